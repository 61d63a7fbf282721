// A shader as the game has it, and what a translator makes of it.
#ifndef PREHEAT_PROGRAM_H
#define PREHEAT_PROGRAM_H

#include <preheat/base.h>

// Programs are equal if these fields are. A program has no path: where it lies shows only in the answers.
typedef struct preheat_program {
    uint32_t struct_size;
    preheat_stage_kind stage;
    const char* format; // "spirv", "glsl", "hlsl", or a translator's own.
    const char* entry;  // The function to translate, in a source with several. Else null or "".
    preheat_bytes bytes;
} preheat_program;

typedef struct preheat_stage_bytes {
    preheat_bytes spirv; // In this machine's byte order, aligned to 4 bytes.
    preheat_bytes own;   // The translator's own: bindings, outputs, its IR.
} preheat_stage_bytes;

#endif

// A translator plugin says which programs a file holds, and how one becomes a stage. Either alone is allowed.
//
// A result must depend only on the program, the plugin's code, its settings, the identity that it gives and the
// answers that it got: read no file, variable, clock or address. That is why a stored result can never be stale.
#ifndef PREHEAT_TRANSLATOR_H
#define PREHEAT_TRANSLATOR_H

#include <preheat/plugin.h>
#include <preheat/program.h>
#include <preheat/question.h>

// A stretch of a file, which may lie inside an archive and be larger than memory. The first piece starts at 0
// and holds the whole file or at least 64 KiB.
typedef struct preheat_file_piece {
    uint32_t struct_size;
    uint32_t ends_file;
    const char* name; // Without folders.
    uint64_t offset;
    preheat_bytes bytes;
    // Since ABI 1.1: read these only if struct_size covers them. Either may be null. Both last for the call.
    // Answers PREHEAT_TOPIC_INCLUDE, for a file whose programs depend on what it includes. It gives only files beside
    // or below this one and in its archive, within limits, so a translation may get an include that it cannot give.
    const preheat_answerer* includes;
    // If the file looks like a shader and you report no program, write why: "no translator reads Slang". `preheat scan`
    // shows that unless another translator finds a program in the file.
    const preheat_sink* passed_over;
} preheat_file_piece;

typedef struct preheat_finds {
    void* context;
    // `offset` is where the program starts in the file. Its bytes need not be the file's: they may be unpacked.
    void (*found)(void* context, uint64_t offset, const preheat_program* program);
} preheat_finds;

#define PREHEAT_FIND_DONE UINT64_MAX

typedef struct preheat_stage_sinks {
    uint32_t struct_size;
    preheat_sink spirv; // Valid for Vulkan: the host hands it to the driver.
    preheat_sink own;   // Stored with the stage, and given to the game and to `finish`.
} preheat_stage_sinks;

typedef struct preheat_finish_inputs {
    uint32_t struct_size;
    preheat_stage_bytes stage;    // As `translate` made it.
    preheat_stage_bytes previous; // The stage before it in the pipeline; empty for the first.
    preheat_bytes state;          // The pipeline's state, in a form that the game and the translator agree on.
} preheat_finish_inputs;

// A file or a program may be empty, damaged or no shader at all. On failure, tell `error` where in it, and why.
typedef struct preheat_translator {
    uint32_t struct_size;
    const char* formats; // Those that `translate` takes, with '|' between them.
    // Optional. Names this build of the translator's code, and must change whenever a result could. With null
    // the host hashes the file that holds the plugin. Give one if the same code is both loaded and linked in.
    const char* code_id;

    // Optional. Reports the programs in `piece`, each once, and sets `resume` to the file offset at which the next
    // piece shall start: at least `piece->offset`, or PREHEAT_FIND_DONE. To see more at once, name an offset inside
    // this piece; the next one then reaches further, up to 256 MiB in all. [any thread, concurrent]
    preheat_status (*find)(const void* self, const preheat_file_piece* piece, const preheat_finds* finds,
                           uint64_t* resume, const preheat_sink* error);
    // Optional. Equal answers must lead to equal questions, in order. `host` never replies PREHEAT_REPLY_DEFAULT.
    // A program that is newer than the translator is PREHEAT_UNSUPPORTED, not failed. With PREHEAT_UNAVAILABLE no
    // failure is stored, and the next run tries again. [any thread, concurrent]
    preheat_status (*translate)(const void* self, const preheat_program* program, const preheat_answerer* host,
                                const preheat_stage_sinks* stage, const preheat_sink* error);
    // Optional. A cheap last step that makes the final SPIR-V, so that pipeline state needs no translation of
    // its own. With no previous stage and no state it must give the SPIR-V that `translate` gave, which is what is
    // built ahead; a stage for which it does not is not stored. [any thread, concurrent]
    preheat_status (*finish)(const void* self, const preheat_finish_inputs* inputs, const preheat_stage_sinks* stage,
                             const preheat_sink* error);
} preheat_translator;

// An extension, for a translator whose results depend on more than its own code, such as on a tool that it runs.
#define PREHEAT_TRANSLATOR_IDENTITY "preheat.translator_identity/1"
typedef struct preheat_translator_identity {
    uint32_t struct_size;
    // Writes bytes that change whenever a result could, such as the tool's hash. If the tool is missing, tell `error`
    // and return PREHEAT_UNAVAILABLE: this instance then translates nothing, and what is stored stays for a later run.
    // If the tool changes after this call, `translate` must return PREHEAT_UNAVAILABLE too.
    // [any thread, once for each instance]
    preheat_status (*identify)(const void* self, const preheat_sink* identity, const preheat_sink* error);
} preheat_translator_identity;

// An extension, for a translator that reads parts of the game through questions, such as code or tables in its memory.
#define PREHEAT_TRANSLATOR_CONTENT "preheat.translator_content/1"
typedef struct preheat_translator_content {
    uint32_t struct_size;
    // The topics of those questions, with '|' between them. No answer to one goes into a list, however short it is.
    const char* topics;
} preheat_translator_content;

#endif

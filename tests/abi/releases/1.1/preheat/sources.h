// The embedding API: files and programs that only the game can read, such as those inside an encrypted image.
//
// Add them before preheat_start or preheat_precompile. Those calls then treat them as they treat the files under their
// `paths`: the work is scheduled, runs in parallel, and goes on where an earlier run has stopped. What is added lasts
// until preheat_close, and Preheat stores the bytes only of the programs that play uses. Their includes are looked for
// only in translate.include_folders.
#ifndef PREHEAT_SOURCES_H
#define PREHEAT_SOURCES_H

#include <preheat/game.h>

typedef struct preheat_file {
    uint32_t struct_size;
    // Tells the file from the game's others. Messages show it, and translators see its last part.
    const char* name;
    uint64_t size;
    // Any bytes that change whenever the content does, such as the title's version. With them, a start that has
    // nothing to do reads no file. If it is empty, every start reads the file.
    preheat_bytes version;
    void* context;
    // Reads exactly `size` bytes, all of which lie inside the file. It must not call Preheat.
    // [any thread, concurrent, until preheat_close]
    preheat_status (*read)(void* context, uint64_t offset, void* buffer, uint64_t size);
} preheat_file;

// Translators search the file for programs, also inside archives. It replaces an added file of the same name. Nothing
// is read in this call. [any thread, concurrent]
PREHEAT_API preheat_status preheat_add_file(preheat_game* game, const preheat_file* file);
// The program is copied, so add a large pack as a file. `name` is for messages, and may be null.
// [any thread, concurrent]
PREHEAT_API preheat_status preheat_add_program(preheat_game* game, const preheat_program* program, const char* name);

#endif

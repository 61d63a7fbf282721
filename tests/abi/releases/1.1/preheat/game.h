// The embedding API starts here: open Preheat for a game and turn programs into stages. Link with libpreheat.
// <preheat/device.h> turns stages into pipelines, <preheat/frame.h> draws with them, and <preheat/menu.h> has the
// player's settings.
//
// Inside a game, Preheat never prints, exits or throws. A bad INI line, a missing plugin or an unusable cache is
// logged, and the game goes on without it.
#ifndef PREHEAT_GAME_H
#define PREHEAT_GAME_H

#include <preheat/plugin.h>
#include <preheat/program.h>
#include <preheat/question.h>

#define PREHEAT_API PREHEAT_EXTERN_C

typedef struct preheat_game preheat_game;
typedef struct preheat_stage preheat_stage;

typedef uint32_t preheat_log_level;
enum {
    PREHEAT_LOG_DEBUG = 1,
    PREHEAT_LOG_INFO = 2,
    PREHEAT_LOG_WARNING = 3,
    PREHEAT_LOG_ERROR = 4,
};

// Zero is the default for every field but the first.
typedef struct preheat_options {
    uint32_t struct_size;
    // 1: a bad INI or override makes preheat_open fail with PREHEAT_INVALID, as it makes the command fail.
    uint32_t strict;
    // These four are the command's --game, --config, --cache-dir and --set. A list ends with a null.
    const char* game;
    const char* config_file;
    const char* cache_dir;
    const char* const* overrides;
    const char* const* plugin_folders;       // Searched before the install's.
    const preheat_library* const* linked_in; // Plugins inside the game. They last until preheat_close.
    // Gets the log's lines until preheat_close returns. It must not call Preheat. [any thread, one at a time]
    void (*log)(void* context, preheat_log_level level, const char* line);
    void* log_context;
} preheat_options;

// Why this thread's last failed call failed. It lasts until this thread's next failure. [any thread]
PREHEAT_API const char* preheat_last_error(void);

// Reads the configuration and opens the cache. Its time does not grow with the cache. `options` may be null.
PREHEAT_API preheat_status preheat_open(const preheat_options* options, preheat_game** game);
// Saves what is not saved yet. While a device is attached it frees nothing, and gives PREHEAT_BUSY. Null is allowed.
// [no other call with `game` running]
PREHEAT_API preheat_status preheat_close(preheat_game* game);

// How many games are open in this process. Preheat's Vulkan layer leaves such a process alone. [any thread]
PREHEAT_API uint32_t preheat_open_games(void);

// A use of a program: gives the stored stage if `answerer` still gives every answer that made it, and else
// translates now and stores the result. It may read the disk, so keep the stage or its pipeline.
// With a null `answerer` every reply is PREHEAT_REPLY_DEFAULT. [any thread, concurrent]
PREHEAT_API preheat_status preheat_resolve(preheat_game* game, const preheat_program* program,
                                           const preheat_answerer* answerer, preheat_stage** stage);
// The same for a program in a file. Its default includes must lie in its folder or archive, in a path that this run
// or an earlier one has scanned, or in translate.include_folders. `path` is as `preheat scan` prints it, and may lead
// into an archive, which is then searched from start to end. [any thread, concurrent]
PREHEAT_API preheat_status preheat_resolve_file(preheat_game* game, const char* path, const preheat_answerer* answerer,
                                                preheat_stage** stage);

// Answers that no longer depend on the game's live state.
typedef struct preheat_snapshot {
    uint32_t struct_size;
    preheat_answerer answerer; // [any thread, one at a time, until `release`]
    // Optional. Called once with the answerer's context, also if the request fails. It must not call Preheat.
    // [any thread]
    void (*release)(void* context);
} preheat_snapshot;

// These two return at once, and leave the use to whoever first needs the stage. For a draw that may be left out that
// is a worker, so no frame waits for a translator. The program is copied. A null `snapshot` is as a null `answerer`.
// A program that does not translate shows as a pipeline that fails. [any thread, concurrent]
PREHEAT_API preheat_status preheat_request(preheat_game* game, const preheat_program* program,
                                           const preheat_snapshot* snapshot, preheat_stage** stage);
PREHEAT_API preheat_status preheat_request_file(preheat_game* game, const char* path, preheat_stage_kind kind,
                                                const preheat_snapshot* snapshot, preheat_stage** stage);

// Gives the final stage for one pipeline, through the `finish` step of the translator that made `stage`; without
// such a step it is an equal stage. `previous` is the finished stage before it, or null. `state` is in a form that the
// game and the translator agree on. It makes no record, and the result is cached by these inputs. If either stage is
// still only requested, so is the result. [any thread, concurrent]
PREHEAT_API preheat_status preheat_finish(preheat_game* game, const preheat_stage* stage, const preheat_stage* previous,
                                          preheat_bytes state, preheat_stage** finished);

// The bytes last until the stage is released. They are empty while it is only requested.
// [any thread, concurrent; no lock, allocation or system call]
PREHEAT_API preheat_stage_bytes preheat_stage_get(const preheat_stage* stage);
// A pipeline keeps what it needs of its stages, so they may be released once it is declared. Null is allowed.
PREHEAT_API void preheat_stage_release(preheat_stage* stage);

// Counts since preheat_open.
typedef struct preheat_figures {
    uint32_t struct_size;
    uint64_t hits;            // Uses served from the cache.
    uint64_t translated_live; // Uses that had to translate.
    uint64_t mismatches;      // Of those, the ones whose program had records, but none that fitted.
    uint64_t learned;         // Records made from live translations.
    uint64_t verified;        // Hits that verify mode translated again.
    uint64_t verify_differences;
    // The time that the calling threads spent on each.
    uint64_t hit_ns;
    uint64_t translate_ns;
    uint64_t mismatch_ns;
    uint64_t learn_ns;
    uint64_t verify_ns;
} preheat_figures;

// Set `struct_size` first. [any thread, concurrent]
PREHEAT_API void preheat_get_figures(const preheat_game* game, preheat_figures* figures);

#endif

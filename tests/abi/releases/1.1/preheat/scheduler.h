// A scheduler plugin says what is made when. It is immutable and owns no thread or queue: the host does the work.
#ifndef PREHEAT_SCHEDULER_H
#define PREHEAT_SCHEDULER_H

#include <preheat/plugin.h>

// Put a kind that you do not know behind play.
typedef uint32_t preheat_work_kind;
enum {
    PREHEAT_WORK_TRANSLATION = 1, // All variants of one program.
    PREHEAT_WORK_STAGE = 2,       // One stage built alone: a library or a compute pipeline.
    PREHEAT_WORK_PIPELINE = 3,    // A described pipeline.
    PREHEAT_WORK_OPTIMISED_LINK = 4,
    PREHEAT_WORK_PREDICTION = 5, // A guess at what the game will ask for.
};

typedef uint32_t preheat_area;
enum {
    PREHEAT_AREA_NONE = 0,
    PREHEAT_AREA_CURRENT = 1,
    PREHEAT_AREA_NEIGHBOUR = 2,
    PREHEAT_AREA_OTHER = 3,
};

typedef struct preheat_work_item {
    uint32_t struct_size;
    preheat_work_kind kind;
    preheat_stage_kind stage; // UNKNOWN for a graphics pipeline.
    uint32_t variant;         // 0 has the default answers. Of predictions 0 is the likeliest, and higher less so.
    preheat_area area;
    // For a translation or a stage, these three and `area` are those of its program, whichever variant was used.
    uint32_t listed;       // 1 if a shipped list names it.
    uint32_t seen_in_play; // 1 if play on this machine used it.
    uint32_t first_use;    // Its place in the order of first use; UINT32_MAX if it was never used.
} preheat_work_item;

typedef struct preheat_placement {
    uint32_t before_play; // 1: the game's start waits for it. 0: it is made behind play.
    int32_t rank;         // Lower goes first; equal ranks keep the order of first use.
} preheat_placement;

typedef struct preheat_machine {
    uint32_t struct_size;
    uint32_t playing; // 0 while the player waits for the work.
    uint32_t cores;   // Those that this process may really use.
    uint32_t available_memory_mib;
    uint32_t memory_pressure_percent; // The share of recent time in which some task waited for memory.
} preheat_machine;

typedef struct preheat_scheduler {
    uint32_t struct_size;
    const char* default_draw_policy; // Used while the player has chosen none. The layer does not use it.
    // Sets both fields of `placement`, and always alike for equal items. [any thread, concurrent; no blocking]
    void (*place)(const void* self, const preheat_work_item* item, preheat_placement* placement);
    // How many workers may build ahead now; asked before each item. What a frame needs is built even with 0.
    // The host uses no more than there are cores, and at least one while the player waits.
    // [any thread, concurrent; no blocking]
    uint32_t (*workers)(const void* self, const preheat_machine* machine);
} preheat_scheduler;

#endif

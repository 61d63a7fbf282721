// A draw policy plugin says how long a draw waits for its pipeline. It is immutable and owns no thread.
#ifndef PREHEAT_DRAW_POLICY_H
#define PREHEAT_DRAW_POLICY_H

#include <preheat/plugin.h>

// A draw whose pipeline is not ready.
typedef struct preheat_late_draw {
    uint32_t struct_size;
    uint32_t frame_us;      // The game's capped frame time; never 0.
    uint32_t waited_us;     // What this frame's draws have waited so far, on all threads.
    uint32_t frames_late;   // In how many earlier frames a draw with this pipeline was left out.
    uint32_t has_stand_in;  // 1 if the game draws something else in its place.
    uint32_t waits_in_vain; // How often a draw has waited for this pipeline as long as it might, and not got it.
} preheat_late_draw;

#define PREHEAT_WAIT_UNTIL_READY UINT32_MAX

// Asked only about draws that are safe to leave out. The host does the waiting. Equal draws get equal answers.
typedef struct preheat_draw_policy {
    uint32_t struct_size;
    // How long this draw may wait; 0 leaves it out at once. [any thread, concurrent; no blocking, no allocation]
    uint32_t (*wait_us)(const void* self, const preheat_late_draw* draw);
} preheat_draw_policy;

#endif

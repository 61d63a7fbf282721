// The embedding API: play. The player's scheduler says what is made when, and their draw policy says how long a draw
// waits for a pipeline that is not ready.
#ifndef PREHEAT_FRAME_H
#define PREHEAT_FRAME_H

#include <preheat/device.h>

// Zero is the default for every field but the first.
typedef struct preheat_start_options {
    uint32_t struct_size;
    const char* const* paths; // The game's files, ended by a null. By default what earlier runs scanned.
    // `total` is 0 until the scan has ended, and grows as translations show more stages. Returns 0 to start play now.
    // [the calling thread, about ten times a second]
    uint32_t (*progress)(void* context, uint64_t done, uint64_t total);
    void* progress_context;
} preheat_start_options;

// Makes what the scheduler puts before play, and returns; the rest goes on behind play. If all of that is known to be
// done, it reads no file's content. `options` may be null. [control thread, once]
PREHEAT_API preheat_status preheat_start(preheat_device* device, const preheat_start_options* options);

// What the game knows of a draw. With 0 it always waits. It may be left out only with TARGET_REDRAWN, and with none of
// the next three: otherwise the game's state would be wrong, or a picture empty for good.
typedef uint32_t preheat_draw_flags;
enum {
    PREHEAT_DRAW_TARGET_REDRAWN = 1,   // Every attachment is drawn anew in every frame. Later passes may sample it.
    PREHEAT_DRAW_TARGET_NEW = 2,       // One was created in this frame.
    PREHEAT_DRAW_TARGET_READ_BACK = 4, // The host reads one.
    PREHEAT_DRAW_WRITES_MEMORY = 8,    // Through a query, say. What its shaders declare, Preheat sees for itself.
    // The game vouches that its shaders store nothing. Without this, a draw waits for a requested stage to be
    // translated, to see; and it always waits if a stage uses buffer addresses.
    PREHEAT_DRAW_NO_SHADER_STORES = 16,
};

typedef uint32_t preheat_binding;
enum {
    PREHEAT_BOUND = 1,
    PREHEAT_BOUND_STAND_IN = 2,
    // With these, and with any that you do not know, nothing is bound.
    PREHEAT_LEFT_OUT = 3,     // It is being built, ahead of all other work. Ask again in the next frame.
    PREHEAT_TIMED_OUT = 4,    // The same, for a dispatch that has waited for shaders.dispatch_wait_ms.
    PREHEAT_BUILD_FAILED = 5, // For good. preheat_wait tells why.
};

// As preheat_bind, but waits only as long as the draw policy allows. `stand_in` may be null; if it is ready, it is
// bound in place of nothing. [any thread, concurrent; once ready, no lock, allocation or system call]
PREHEAT_API preheat_binding preheat_bind_draw(preheat_pipeline* pipeline, VkCommandBuffer commands,
                                              preheat_draw_flags flags, preheat_pipeline* stand_in);
// Waits for the build up to shaders.dispatch_wait_ms in a frame. A stage that is not translated yet follows the draw
// policy. For a dispatch that cannot be made up for later, use preheat_bind. [as preheat_bind_draw]
PREHEAT_API preheat_binding preheat_bind_dispatch(preheat_pipeline* pipeline, VkCommandBuffer commands);
// Says that a frame is about to need the pipeline, so that several are built at once. It counts as a use.
// [any thread, concurrent]
PREHEAT_API void preheat_hurry(preheat_pipeline* pipeline);

#define PREHEAT_ALL_FRAMES UINT32_MAX

// Call it after a frame's last submit. It gives 1 to show the frame, and 0 during a hold.
// `frame_us` is the capped frame time, or 0 for no cap. `in_flight` is not read: what a bind has given stays
// valid until the pipeline is released, so a command buffer may be submitted at any later time.
// [one thread at a time]
PREHEAT_API uint32_t preheat_end_frame(preheat_device* device, uint32_t frame_us, uint32_t in_flight);
// Call it after a load. Then render frames, and neither show them nor advance the game, until preheat_end_frame
// gives 1: when one lacked no pipeline, or after 3 s. It paces them. [the thread that ends frames]
PREHEAT_API void preheat_hold(preheat_device* device);

// Names where the player is, and may be next. The pipelines that are asked for are stored as this area's, and those
// that are known for these areas go first. `area` and `neighbours`, which ends with a null, may be null. [any thread]
PREHEAT_API preheat_status preheat_set_area(preheat_device* device, const char* area, const char* const* neighbours);

// Since preheat_attach.
typedef struct preheat_play_figures {
    uint32_t struct_size;
    // For "Shaders: NN%". It is 100 only once all that can be made is done. Until the work is counted, which may be
    // after preheat_start has returned, it is the figure at which precompiling last stopped.
    uint32_t percent;
    uint64_t frames;
    uint64_t left_out; // Draws and dispatches, with those that got a stand-in.
    // Pipelines that were asked for or hurried, and lacked more than a load or a link. A driver that keeps no compiled
    // code, such as lavapipe, compiles them all again. There it counts only those that had not been precompiled.
    uint64_t compiled_live;
    uint64_t wait_ns;      // The time that the calling threads spent on pipelines that were not ready.
    uint64_t must_wait_ns; // Of that, on draws that could not be left out.
    // 1 while `percent` may still grow. It ends below 100 if an item was given up, play has used a pipeline that cannot
    // be made ahead, or the cache is full or unusable.
    uint32_t preparing;
} preheat_play_figures;

// Set `struct_size` first. [any thread, concurrent; no lock, allocation or system call]
PREHEAT_API void preheat_get_play_figures(const preheat_device* device, preheat_play_figures* figures);

#endif

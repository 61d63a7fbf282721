// What every part of Preheat's C interface shares.
//
// Rules that hold everywhere:
// - A struct that starts with `struct_size` may grow at its end in a later minor version. Whoever fills it sets
//   that field to its own sizeof; read a newer field only if `struct_size` covers it. Other structs never change.
// - Whoever allocates frees. A pointer passed to a call lasts for that call unless said otherwise.
// - No exception or longjmp crosses a call. Text and paths are UTF-8.
// - Brackets say who may call. [control thread] is one thread at a time, not always the same one.
#ifndef PREHEAT_BASE_H
#define PREHEAT_BASE_H

#include <stdint.h>

// The major version must match. A minor version only adds.
#define PREHEAT_ABI_MAJOR 1
#define PREHEAT_ABI_MINOR 1

#ifdef __cplusplus
#define PREHEAT_EXTERN_C extern "C"
#else
#define PREHEAT_EXTERN_C
#endif

// Treat a code that you do not know as PREHEAT_FAILED.
typedef uint32_t preheat_status;
enum {
    PREHEAT_OK = 0,
    PREHEAT_FAILED = 1,      // The work failed.
    PREHEAT_INVALID = 2,     // A wrong call or setting.
    PREHEAT_UNSUPPORTED = 3, // This device cannot do it, or it is newer than this build knows.
    PREHEAT_STOPPED = 4,     // The caller asked to stop.
    PREHEAT_EXHAUSTED = 5,   // The driver is out of memory, or the device is lost.
    PREHEAT_BUSY = 6,        // A worker is still in the driver, so nothing was freed.
    PREHEAT_UNAVAILABLE = 7, // Something that the work needs is missing for now. Try again later.
};

// `data` may be null when `size` is 0, and has no alignment unless said.
typedef struct preheat_bytes {
    const void* data;
    uint64_t size;
} preheat_bytes;

// Takes a result or an error message, in memory that belongs to the sink's owner.
typedef struct preheat_sink {
    void* context;
    // Appends a copy of `bytes`. Text needs no closing zero. [the thread that was given the sink]
    void (*write)(void* context, preheat_bytes bytes);
} preheat_sink;

typedef uint32_t preheat_stage_kind;
enum {
    PREHEAT_STAGE_UNKNOWN = 0,
    PREHEAT_STAGE_VERTEX = 1,
    PREHEAT_STAGE_TESS_CONTROL = 2,
    PREHEAT_STAGE_TESS_EVALUATION = 3,
    PREHEAT_STAGE_GEOMETRY = 4,
    PREHEAT_STAGE_FRAGMENT = 5,
    PREHEAT_STAGE_COMPUTE = 6,
    PREHEAT_STAGE_TASK = 7,
    PREHEAT_STAGE_MESH = 8,
    PREHEAT_STAGE_RAY_GENERATION = 9,
    PREHEAT_STAGE_INTERSECTION = 10,
    PREHEAT_STAGE_ANY_HIT = 11,
    PREHEAT_STAGE_CLOSEST_HIT = 12,
    PREHEAT_STAGE_MISS = 13,
    PREHEAT_STAGE_CALLABLE = 14,
};

#endif

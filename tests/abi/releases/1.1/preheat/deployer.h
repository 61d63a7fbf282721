// A deployer plugin decides how bytes reach their target. The host names versions, verifies and edits INIs.
#ifndef PREHEAT_DEPLOYER_H
#define PREHEAT_DEPLOYER_H

#include <preheat/plugin.h>

typedef struct preheat_deploy_target {
    uint32_t struct_size;
    const char* folder;  // Absolute.
    const char* version; // One path part. What is committed under a version is never replaced.
} preheat_deploy_target;

typedef uint32_t preheat_product_kind;
enum {
    PREHEAT_PRODUCT_FILE = 1,
    PREHEAT_PRODUCT_EXECUTABLE = 2,
    PREHEAT_PRODUCT_FOLDER = 3,
    PREHEAT_PRODUCT_OTHER = 4, // In `read_back` only: a link, say, that someone else put there.
};

typedef struct preheat_product {
    uint32_t struct_size;
    preheat_product_kind kind;
    const char* path; // Relative, with '/' between its parts and no "..".
    uint64_t size;
} preheat_product;

typedef struct preheat_product_source {
    void* context;
    // The next bytes, which last until the next call; empty at the end.
    preheat_bytes (*read)(void* context);
} preheat_product_source;

typedef struct preheat_product_visitor {
    void* context;
    // Starts a product. Write its content to the sink that this returns, before you start the next.
    const preheat_sink* (*visit)(void* context, const preheat_product* product);
} preheat_product_visitor;

// A job is: begin, put for each product, read_back, then commit or abort, either of which frees the job.
// A job whose process dies leaves no version, and does not hinder the next. Jobs for different folders may run side
// by side. On failure, tell `error` why. [control thread, for each job]
typedef struct preheat_deployer {
    uint32_t struct_size;
    // If the version is already there, sets `exists` to 1; the host then puts nothing, and `commit` only writes its
    // path.
    preheat_status (*begin)(const void* self, const preheat_deploy_target* target, uint32_t* exists, void** job,
                            const preheat_sink* error);
    // Products come sorted by path. Nothing shows at the target yet.
    preheat_status (*put)(void* job, const preheat_product* product, const preheat_product_source* source,
                          const preheat_sink* error);
    // Reports everything that the version holds, as read from where it really is.
    preheat_status (*read_back)(void* job, const preheat_product_visitor* visitor, const preheat_sink* error);
    // Makes the version appear whole or not at all, and writes its path from the target's folder to `path`.
    preheat_status (*commit)(void* job, const preheat_sink* path, const preheat_sink* error);
    // Leaves the target as it was before `begin`.
    void (*abort)(void* job);
} preheat_deployer;

#endif

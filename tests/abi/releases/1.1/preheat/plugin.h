// How the host finds the plugins in a library. A library exports only `preheat_entry`, and can be unloaded.
#ifndef PREHEAT_PLUGIN_H
#define PREHEAT_PLUGIN_H

#include <preheat/settings.h>

typedef uint32_t preheat_kind;
enum {
    PREHEAT_KIND_CACHE = 1,       // preheat_cache
    PREHEAT_KIND_TRANSLATOR = 2,  // preheat_translator
    PREHEAT_KIND_SCHEDULER = 3,   // preheat_scheduler
    PREHEAT_KIND_DRAW_POLICY = 4, // preheat_draw_policy
    PREHEAT_KIND_DEPLOYER = 5,    // preheat_deployer
    PREHEAT_KIND_CONTAINER = 6,   // preheat_container
};

// This struct and all that it points to last until the library is unloaded.
typedef struct preheat_plugin {
    uint32_t struct_size;
    preheat_kind kind;
    const char* name;    // Lower-case letters, digits and '_'. The INI selects the plugin by it.
    const char* version; // For people; the host only shows it.
    const preheat_setting* const* settings;
    uint32_t setting_count;
    const void* table; // The struct that `kind` names. Its calls take the `self` that `create` gave.

    // Copy what you need from `settings`: a change makes a new instance, which may live beside the old one.
    // On failure, tell `error` why; PREHEAT_INVALID refuses the settings. [control thread]
    preheat_status (*create)(const preheat_settings* settings, const preheat_sink* error, void** self);
    // [control thread, once every other call with `self` has returned]
    void (*destroy)(void* self);
    // Optional. The table of an optional ability, by a versioned name such as "vendor.ability/1"; null for a
    // name that you do not know. [any thread, concurrent]
    const void* (*extension)(const char* name);
} preheat_plugin;

// The first three fields keep their place in every major version.
typedef struct preheat_library {
    uint32_t struct_size;
    uint32_t abi_major; // PREHEAT_ABI_MAJOR
    uint32_t abi_minor; // PREHEAT_ABI_MINOR
    uint32_t plugin_count;
    const preheat_plugin* const* plugins;
} preheat_library;

#ifdef _WIN32
#define PREHEAT_PLUGIN_EXPORT PREHEAT_EXTERN_C __declspec(dllexport)
#else
#define PREHEAT_PLUGIN_EXPORT PREHEAT_EXTERN_C __attribute__((visibility("default")))
#endif

// A game that links plugins in compiles each with another name here, and passes its result to preheat_open.
#ifndef PREHEAT_ENTRY
#define PREHEAT_ENTRY preheat_entry
#endif

// Always returns the same table. Do no work here: every process that lists plugins calls it. [any thread, concurrent]
PREHEAT_PLUGIN_EXPORT const preheat_library* PREHEAT_ENTRY(void);

#endif

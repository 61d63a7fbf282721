// A cache plugin decides where bytes live. The host compresses and checks them, so a backend may lose or damage
// a value without harm, as a full one does. A value may be empty or have many MiB, and a `count` may be 0.
#ifndef PREHEAT_CACHE_H
#define PREHEAT_CACHE_H

#include <preheat/plugin.h>

typedef uint32_t preheat_table_class;
enum {
    PREHEAT_TABLE_SHAREABLE = 1, // The same on every machine, and can be made again.
    PREHEAT_TABLE_LOCAL = 2,     // Of use on this machine only, and can be made again.
    PREHEAT_TABLE_PRECIOUS = 3,  // What play recorded. It cannot be made again.
};

// A table needs no creation: one never written to is empty. All but SHAREABLE ones may get PREHEAT_UNSUPPORTED.
typedef struct preheat_table {
    const char* name; // Lower-case letters, digits and '_'.
    preheat_table_class table_class;
} preheat_table;

enum { PREHEAT_KEY_SIZE = 16 };

typedef struct preheat_key {
    preheat_table table;
    uint8_t hash[PREHEAT_KEY_SIZE]; // Evenly spread, but keys that are read together may share their first half.
} preheat_key;

typedef struct preheat_cache_entry {
    preheat_key key;
    preheat_bytes value;
    uint32_t keep_existing; // 1 leaves a value that the key already has; 0 replaces it.
} preheat_cache_entry;

typedef struct preheat_cache_place {
    uint32_t struct_size;
    const char* game; // No game sees the entries of another.
    // The game's own folder, absolute. It may not exist yet. It will hold the game's code, so create it private
    // to the user. Give each file a name that starts with "cache." and the plugin's name: those are what the host
    // measures and removes. In a folder with no other files, "cache." alone is enough. A file with ".damaged" in its
    // name does not count towards the size limit. Unless cache.dir is set, the host opens a second instance in another
    // folder, for what play records.
    const char* folder;
} preheat_cache_place;

// Neither callback calls back into the cache, and `value` lasts for the callback.
typedef struct preheat_cache_reader {
    void* context;
    void (*found)(void* context, uint32_t index, preheat_bytes value);
} preheat_cache_reader;

typedef struct preheat_cache_visitor {
    void* context;
    uint32_t wants_values; // With 0, `value.data` may be null; `value.size` is always right.
    // Returns 0 to end the walk.
    uint32_t (*visit)(void* context, const preheat_key* key, preheat_bytes value);
} preheat_cache_visitor;

// Other processes may use the same place at the same time. On failure, tell `error` why.
typedef struct preheat_cache {
    uint32_t struct_size;
    // PREHEAT_INVALID refuses the settings. [control thread, once, before the calls below]
    preheat_status (*open)(void* self, const preheat_cache_place* place, const preheat_sink* error);
    // Calls `reader` once for each key that has a value. A miss is no failure. [any thread, concurrent]
    preheat_status (*get)(void* self, const preheat_key* keys, uint32_t count, const preheat_cache_reader* reader,
                          const preheat_sink* error);
    // Stores all entries, in order, or none. Once it returns they survive the death of the process, unless the cache
    // never keeps anything beyond its instance. [any thread, concurrent]
    preheat_status (*put)(void* self, const preheat_cache_entry* entries, uint32_t count, const preheat_sink* error);
    // A key without a value is no failure. [any thread, concurrent]
    preheat_status (*erase)(void* self, const preheat_key* keys, uint32_t count, const preheat_sink* error);
    // Visits each entry once, in any order. Entries put meanwhile may be left out. [any thread, concurrent]
    preheat_status (*iterate)(void* self, const preheat_table* table, const preheat_cache_visitor* visitor,
                              const preheat_sink* error);
    // Optional. Gives the room of erased entries back to the system. [any thread, concurrent]
    preheat_status (*compact)(void* self, const preheat_sink* error);
} preheat_cache;

#endif

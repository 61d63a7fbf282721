// A container plugin recognises a pack, such as an archive or an engine's bundle, names its entries, and reads them.
//
// The host treats each entry as it treats a file: containers unpack it further, translators search it, and programs may
// include it. The entries must depend only on the source, its siblings, the plugin's code and its settings.
#ifndef PREHEAT_CONTAINER_H
#define PREHEAT_CONTAINER_H

#include <preheat/plugin.h>

#define PREHEAT_SIZE_UNKNOWN UINT64_MAX

// A file on disk, or an entry of another pack. Once one of its reads has failed, return: the host knows the cause.
// [the thread that was given the source, during that call]
typedef struct preheat_source {
    uint32_t struct_size;
    // Each read must start at or after the end of the one before, and `size` may be wrong or PREHEAT_SIZE_UNKNOWN.
    uint32_t in_order;
    const char* name; // Without folders.
    uint64_t size;
    void* context;
    // Sets `got` to the count of bytes read, which is less than `size` only at the end of the source or past it.
    preheat_status (*read)(void* context, uint64_t offset, void* buffer, uint64_t size, uint64_t* got);
    // Opens the file of that name, which has no folders, beside this one. It can be read in any order, and lasts as
    // long as this source. Sets `sibling` to null if there is no such file. Fails as a read does.
    preheat_status (*open_sibling)(void* context, const char* name, const struct preheat_source** sibling);
} preheat_source;

// How a container reads a pack. To give any order to an entry that is compressed, the host must hold it in memory.
typedef uint32_t preheat_access;
enum {
    PREHEAT_ACCESS_NONE = 0,              // It is no pack of this container's.
    PREHEAT_ACCESS_IN_ORDER = 1,          // From start to end, as with a tar.
    PREHEAT_ACCESS_PREFERS_ANY_ORDER = 2, // In any order if the source allows it, as with a zip.
    PREHEAT_ACCESS_ANY_ORDER = 3,         // If the source is too large for that, the host says so and does not list it.
};

// The host sets `struct_size`, and zeroes the rest.
typedef struct preheat_pack {
    uint32_t struct_size;
    preheat_access access;
    // Where the pack starts in the source. Translators search the bytes before it, such as an executable's. Of several
    // containers that recognise a source, the one with the lowest start lists it. Unless 0, it implies any order.
    uint64_t start;
    // Translators search the whole source as well, for programs that no entry holds. It implies any order.
    uint32_t is_searched_too;
    uint64_t own; // Anything that `recognise` wants to tell `list`, which may not be called.
} preheat_pack;

typedef struct preheat_pack_entry {
    uint32_t struct_size;
    // Set it if `read` can only go forward. Each read then starts where the one before has ended, and `size` is a hint.
    uint32_t in_order;
    // With '/' between folders. The host removes "." and "..". A later entry replaces an earlier one of the same name.
    const char* name;
    uint64_t size; // Only in order may it be PREHEAT_SIZE_UNKNOWN.
    void* context;
    // As that of a source. If it fails, as for an encrypted entry, tell `error` why: the host names the entry and goes
    // on. Null for a link or a folder. [the thread that adds the entry, during `add`]
    preheat_status (*read)(void* context, uint64_t offset, void* buffer, uint64_t size, uint64_t* got,
                           const preheat_sink* error);
    // The source is only this entry, compressed. It keeps the source's path, and `name` is what translators see.
    uint32_t replaces_source;
} preheat_pack_entry;

typedef struct preheat_layout_binding {
    uint32_t set;
    uint32_t binding;
    uint32_t type; // A VkDescriptorType.
    uint32_t count;
    uint32_t stages; // VkShaderStageFlags.
} preheat_layout_binding;

// A pipeline layout as the game will create it.
typedef struct preheat_layout_hint {
    uint32_t struct_size;
    uint32_t set_count; // With the empty sets.
    const preheat_layout_binding* bindings;
    uint32_t binding_count;
    uint32_t push_constant_bytes;  // One range, from offset 0.
    uint32_t push_constant_stages; // VkShaderStageFlags.
} preheat_layout_hint;

// Stages that the game uses in one pipeline. A hint only steers predictions: a wrong one wastes work, and no more.
typedef struct preheat_pipeline_hint {
    uint32_t struct_size;
    uint32_t stage_count;
    const char* const* stages;         // The names of entries that have been added, and hold one program each.
    const preheat_layout_hint* layout; // Null if the pack does not say.
} preheat_pipeline_hint;

// [the thread that was given it, during that call, and not from inside an entry's `read`]
typedef struct preheat_pack_visitor {
    uint32_t struct_size;
    void* context;
    // The host reads as much of the entry as it needs, which may be nothing, and may call this container again
    // meanwhile. Returns 0 if no more entries are needed: then return PREHEAT_OK.
    uint32_t (*add)(void* context, const preheat_pack_entry* entry);
    // Returns 0 if the host needs no entry of that name, nor any in a folder of that name. Those may be left out, so
    // ask before you unpack something only to list what it holds.
    uint32_t (*wants)(void* context, const char* name);
    void (*hint)(void* context, const preheat_pipeline_hint* pipeline);
    // Names a part of the pack that is passed over, and the cause. The host puts the source's path before the text.
    void (*problem)(void* context, const char* text);
} preheat_pack_visitor;

// A source may be empty, cut, damaged, or larger than memory. Believe no size or count in it that you have not checked.
typedef struct preheat_container {
    uint32_t struct_size;
    // Optional. Names this build of the container's code, as a translator's `code_id` does.
    const char* code_id;

    // It is called for every file and entry, so it must be quick. `head` is the whole source, or at least its first
    // 64 KiB. If the source is in order, do not read it here. Recognise an encrypted pack and an unknown version too,
    // so that `list` can name them. [any thread, concurrent]
    void (*recognise)(const void* self, const preheat_source* source, preheat_bytes head, preheat_pack* pack);
    // Adds the entries, always in the same order. `pack` is as `recognise` has left it, and offsets in `source` still
    // count from the start of the file. On failure, tell `error` why, without the path; the entries so far count. A
    // pack that is encrypted or newer than the container is PREHEAT_UNSUPPORTED. If there is no entry, translators
    // search the source as a plain file. [any thread, concurrent]
    preheat_status (*list)(const void* self, const preheat_source* source, const preheat_pack* pack,
                           const preheat_pack_visitor* visitor, const preheat_sink* error);
} preheat_container;

#endif

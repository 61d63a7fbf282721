#pragma once
#include "host/core/plugins/container.hpp"
#include "host/shaders/scan/pack_source.hpp"
#include "host/shaders/scan/pipeline_hint.hpp"

namespace preheat::scan {

// What a container plugin reports while it lists a pack, in the host's types. Each name is from the pack's root, with
// '/' between its parts and none of them "." or "..".
struct PackVisitor {
    struct Entry {
        std::string name;
        std::optional<uint64_t> size;
        Input::Access access = Input::Access::in_order;
        Input::Read read; // It is empty for a link or a folder. Its Error names the entry.
        bool replaces_source = false;
    };

    // An Error from `add` is a problem with that entry, and the listing goes on.
    std::function<void(const Entry& entry)> add;
    std::function<bool(const std::string& name)> wants;
    std::function<void(std::vector<std::string> stages, std::optional<LayoutHint> layout)> hint;
    std::function<void(std::string message)> problem; // The message starts with a path.
};

// Throws an Error that starts with a path if the pack cannot be listed to its end. Any other exception of the source or
// the visitor ends the listing and passes through. `path` is the source's.
void list_pack(const plugins::Container& container, PackSource& source, const preheat_pack& pack,
               const std::string& path, const PackVisitor& visitor);

} // namespace preheat::scan

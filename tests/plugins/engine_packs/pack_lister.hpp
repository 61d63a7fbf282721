// Drives one container through its C table, as a strict host would, on a pack in memory.
#pragma once
#include <preheat/container.hpp>

#include <map>

namespace preheat::test {

struct PackListing {
    struct Hint {
        std::vector<std::string> paths;
        std::optional<PackVisitor::Layout> layout;
    };

    preheat_pack pack{};                      // Of the outermost source.
    std::map<std::string, std::string> files; // By path. An entry that is a pack itself shows only through its entries.
    std::vector<Hint> hints;
    std::vector<std::string> problems;
    uint64_t read_bytes = 0; // From the outermost source, while it is listed.
    bool is_complete = true; // False if `PackRequest` has ended it.
};

struct PackRequest {
    std::string name;
    bool in_order = false; // Where the container allows it.
    std::string wanted;    // A path, or empty for all.
    size_t max_entries = SIZE_MAX;
    uint64_t max_bytes = UINT64_MAX; // Of all entries.
};

// Throws std::logic_error if the container breaks a rule of <preheat/container.h>.
PackListing list_pack(const preheat_plugin& plugin, std::string_view bytes, const PackRequest& request);

} // namespace preheat::test

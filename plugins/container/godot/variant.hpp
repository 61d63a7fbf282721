// One variant of a Godot shader: the stages of one pipeline, and their layout.
#pragma once
#include <preheat/container.hpp>

namespace preheat::container {

struct StoredStage {
    std::string name;
    std::string_view bytes;
    std::optional<uint32_t> bytes_after_zstd; // None if it is not compressed.
    bool is_smolv = false;
};

struct Variant {
    std::vector<StoredStage> stages;
    std::optional<PackVisitor::Layout> layout; // None if it has a stage or a type of binding that is unknown here.
};

bool starts_like_variant(std::string_view bytes);

// The result points into `bytes`. Throws `Unreadable`.
Variant read_variant(std::string_view bytes);

} // namespace preheat::container

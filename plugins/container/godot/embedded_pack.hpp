#pragma once
#include <preheat/container.hpp>

namespace preheat::container {

// Where the pack inside a game's executable starts. `source` can be read in any order.
std::optional<uint64_t> find_embedded_pack(const Source& source, std::string_view head);

} // namespace preheat::container

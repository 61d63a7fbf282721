// A pack is the signature and then programs up to the end of the file. Each is its stage (a word: 0 vertex,
// 1 fragment, 2 compute), its size in bytes (a word) and its instructions.
#pragma once
#include <preheat/base.h>

#include <optional>
#include <string>
#include <string_view>

namespace console {

constexpr std::string_view pack_signature{"\x89"
                                          "CPAK\r\n1"};
constexpr size_t entry_header_bytes = 8;

struct PackEntry {
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    std::string_view code;
};

// Takes the first entry off `bytes`, if all of it is there. Throws if it is damaged.
std::optional<PackEntry> take_entry(std::string_view& bytes);
void append_entry(std::string& pack, const PackEntry& entry);

} // namespace console

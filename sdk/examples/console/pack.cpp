#include "pack.hpp"

#include "bytecode.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>

namespace console {
namespace {

constexpr std::array<preheat_stage_kind, 3> stages{PREHEAT_STAGE_VERTEX, PREHEAT_STAGE_FRAGMENT, PREHEAT_STAGE_COMPUTE};

struct EntryHeader {
    uint32_t stage;
    uint32_t code_bytes;
};
static_assert(sizeof(EntryHeader) == entry_header_bytes);

} // namespace

std::optional<PackEntry> take_entry(std::string_view& bytes) {
    EntryHeader header{};
    if (bytes.size() < sizeof header) {
        return std::nullopt;
    }
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.stage >= stages.size()) {
        throw std::runtime_error{"the pack is damaged: there is no stage " + std::to_string(header.stage)};
    }
    if (header.code_bytes > max_program_bytes) {
        throw std::runtime_error{"a program in the pack has more than the limit of 1 MiB"};
    }
    if (bytes.size() < sizeof header + header.code_bytes) {
        return std::nullopt;
    }
    const PackEntry entry{stages[header.stage], bytes.substr(sizeof header, header.code_bytes)};
    bytes.remove_prefix(sizeof header + header.code_bytes);
    return entry;
}

void append_entry(std::string& pack, const PackEntry& entry) {
    const EntryHeader header{static_cast<uint32_t>(std::ranges::find(stages, entry.stage) - stages.begin()),
                             static_cast<uint32_t>(entry.code.size())};
    pack.append(reinterpret_cast<const char*>(&header), sizeof header).append(entry.code);
}

} // namespace console

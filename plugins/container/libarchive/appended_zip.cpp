// A zip ends like this, with little-endian numbers:
//
//   directory      for each entry "PK\1\2", and at byte 42 the u32 offset of its header, which starts with "PK\3\4"
//   zip64 record   optional, 56 bytes: "PK\6\6", and at byte 40 the directory's u64 size and u64 offset
//   zip64 locator  with that record, 20 bytes: "PK\6\7"
//   end record     22 bytes: "PK\5\6", at byte 12 the directory's u32 size and u32 offset, and the comment's u16 size
//   comment
#include "appended_zip.hpp"

#include "little_endian.hpp"

namespace preheat::container {
namespace {

constexpr size_t end_record_bytes = 22;
constexpr size_t zip64_record_bytes = 56;
constexpr size_t zip64_bytes = zip64_record_bytes + 20;
constexpr size_t directory_entry_bytes = 46;
constexpr uint64_t tail_bytes = end_record_bytes + UINT16_MAX;
// A signature may follow the zip in an executable.
constexpr uint64_t executable_tail_bytes = 1 << 20;
constexpr int max_tries = 16;

// Returns nothing if the source does not hold them.
std::string bytes_at(const Source& source, uint64_t offset, uint64_t count) {
    std::string bytes;
    return source.read(offset, count, bytes).ok() ? bytes : std::string{};
}

std::optional<AppendedZip> zip_that_ends_with(const Source& source, std::string_view record, uint64_t record_offset) {
    uint64_t directory_end = record_offset;
    uint64_t directory_bytes = number_at(record, 12, 4);
    uint64_t stated_offset = number_at(record, 16, 4);
    if (const std::string zip64 = bytes_at(source, record_offset - zip64_bytes, zip64_bytes);
        zip64.starts_with("PK\6\6") && zip64.compare(zip64_record_bytes, 4, "PK\6\7") == 0) {
        directory_end -= zip64_bytes;
        directory_bytes = number_at(zip64, 40, 8);
        stated_offset = number_at(zip64, 48, 8);
    }
    if (directory_bytes > directory_end || stated_offset > directory_end - directory_bytes) {
        return std::nullopt;
    }
    const uint64_t directory = directory_end - directory_bytes;
    const std::string entry = bytes_at(source, directory, directory_entry_bytes);
    if (!entry.starts_with("PK\1\2")) {
        return std::nullopt;
    }
    const uint64_t origin = directory - stated_offset;
    // An offset that needs more than 32 bits stands elsewhere, and the directory is then taken for the zip's start.
    const uint64_t offset = number_at(entry, 42, 4);
    const uint64_t first_entry = offset != UINT32_MAX ? std::min(origin + offset, directory) : directory;
    return AppendedZip{origin, first_entry, record_offset + end_record_bytes, number_at(record, 20, 2)};
}

} // namespace

std::optional<AppendedZip> find_appended_zip(const Source& source, std::string_view head) {
    if (source.in_order()) {
        return std::nullopt;
    }
    const bool is_executable = head.starts_with("MZ") || head.starts_with("\177ELF");
    const uint64_t start = source.size() - std::min(source.size(), is_executable ? executable_tail_bytes : tail_bytes);
    const bool is_whole = head.size() == source.size();
    const std::string read = is_whole ? std::string{} : bytes_at(source, start, source.size() - start);
    const std::string_view tail = is_whole ? head.substr(static_cast<size_t>(start)) : read;

    std::vector<size_t> records;
    for (size_t at = tail.find("PK\5\6"); at != std::string_view::npos && at + end_record_bytes <= tail.size();
         at = tail.find("PK\5\6", at + 1)) {
        records.push_back(at);
    }
    // An earlier one may be that of a zip inside the zip, and a later one may be chance.
    for (int tries = 0; tries != max_tries && !records.empty(); ++tries, records.pop_back()) {
        if (const auto zip = zip_that_ends_with(source, tail.substr(records.back()), start + records.back())) {
            return zip;
        }
    }
    return std::nullopt;
}

} // namespace preheat::container

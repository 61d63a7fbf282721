#include "host/precompile/usage/list_format.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/store/envelope.hpp"
#include "host/precompile/usage/list_kinds.hpp"
#include "host/precompile/usage/list_signature.hpp"
#include "host/precompile/usage/uncompressed_list.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <zstd.h>

#include <algorithm>
#include <chrono>

namespace preheat::precompile {
namespace {

constexpr char newest_format = 2;
constexpr size_t checksum_bytes = 8;

// An index is a place in one of the two tables at the start of the list.
struct PackedUsage {
    uint32_t lists = 0;
    uint32_t first_use_step = 0; // From the entry before. It wraps around.
    uint32_t month = 0;
    uint64_t game_version = 0; // An index.
    // The areas and then the configurations follow: a count, and as many indices.
};

struct EntryOfFormat1 {
    Hash subject;
    ByteView description; // Empty for a program. A set of the names of its areas follows.
};

// Numbers the values in the order in which they first come.
template <class Value> struct Table {
    uint64_t index_of(const Value& value) {
        const auto [found, is_new] = indices.try_emplace(value, values.size());
        if (is_new) {
            values.push_back(value);
        }
        return found->second;
    }

    std::map<Value, uint64_t> indices;
    std::vector<Value> values;
};

void require_at_most(uint64_t count, uint64_t limit, const char* what) {
    if (count > limit) {
        fail("it has more than {} {}", limit, what);
    }
}

// A reference takes a byte in the file, and a copy of the name in memory.
void require_area_bytes_within_limit(uint64_t bytes) {
    require_at_most(bytes, max_list_bytes, "bytes of areas' names, if each reference counts");
}

Bytes with_checksum(const Bytes& body) {
    return Bytes{hash_after({}, body).view().substr(0, checksum_bytes)} + body;
}

// Modules that are alike may lie far apart, so the whole list is one frame with a long window.
Bytes sealed(ByteView value, Compression compression) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
    if (!context) {
        throw std::bad_alloc{};
    }
    const bool is_thorough = compression == Compression::thorough;
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, is_thorough ? 12 : 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, is_thorough ? 1 : 0);
    Bytes frame(ZSTD_compressBound(value.size()), '\0');
    const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), value.data(), value.size());
    if (ZSTD_isError(size) != 0) {
        fail("it cannot be compressed: {}", ZSTD_getErrorName(size));
    }
    return with_checksum(Bytes{newest_format, 1}.append(frame, 0, size));
}

// Refuses what is past a limit before it allocates memory for it.
class ListReader {
public:
    explicit ListReader(ByteView value) : m_in(value) {}

    List read_format_1() {
        List list;
        const ListOrigin today{this_month()};
        for (uint32_t place = 0, count = entry_count(); place != count; ++place) {
            const auto [subject, description] = m_in.get<EntryOfFormat1>();
            EntryUsage usage{1, place, today};
            for (size_t left = reference_count(); left != 0; --left) {
                usage.areas.emplace(area());
            }
            list.entries.push_back({description.empty() ? EntryKind::program : EntryKind::pipeline, subject,
                                    Bytes{description}, std::move(usage)});
        }
        m_in.expect(m_in.rest().empty());
        return list;
    }

    List read_format_2() {
        for (size_t left = reference_count(); left != 0; --left) {
            m_areas.push_back(area());
        }
        m_in.read(m_hashes);
        List list;
        for (uint32_t left = entry_count(); left != 0; --left) {
            ListEntry& entry = list.entries.emplace_back();
            m_in.read(entry.kind);
            const auto hash = m_in.get<std::optional<Hash>>();
            m_in.read(entry.bytes);
            entry.hash = hash ? *hash : hash_bytes(entry.bytes);
        }
        uint32_t first_use = 0;
        for (ListEntry& entry : list.entries) {
            const auto packed = m_in.get<PackedUsage>();
            first_use += packed.first_use_step;
            entry.usage = {packed.lists, first_use, {packed.month, element_of(m_hashes, packed.game_version)}};
            read_references(entry.usage);
        }
        m_in.expect(m_in.rest().empty());
        return list;
    }

private:
    template <class Value> const Value& element_of(const std::vector<Value>& table, uint64_t index) const {
        m_in.expect(index < table.size());
        return table[index];
    }

    uint32_t entry_count() {
        const size_t count = m_in.count();
        require_at_most(count, max_list_entries, "entries");
        return static_cast<uint32_t>(count);
    }

    size_t reference_count() {
        const size_t count = m_in.count();
        require_at_most(m_references += count, max_list_references, "references to areas and configurations");
        return count;
    }

    ByteView area() {
        const auto name = m_in.get<ByteView>();
        if (name.size() > max_area_name_bytes) {
            fail("an area's name has more than {} bytes", max_area_name_bytes);
        }
        return name;
    }

    void read_references(EntryUsage& usage) {
        for (size_t left = reference_count(); left != 0; --left) {
            const ByteView name = element_of(m_areas, m_in.number());
            require_area_bytes_within_limit(m_area_bytes += name.size());
            usage.areas.emplace(name);
        }
        for (size_t left = reference_count(); left != 0; --left) {
            usage.configurations.push_back(element_of(m_hashes, m_in.number()));
        }
    }

    Unpacker m_in;
    std::vector<ByteView> m_areas;
    std::vector<Hash> m_hashes;
    uint64_t m_references = 0;
    uint64_t m_area_bytes = 0;
};

} // namespace

uint32_t this_month() {
    using namespace std::chrono;
    const year_month_day today{floor<days>(system_clock::now())};
    return static_cast<uint32_t>(std::max(static_cast<int>(today.year()) - 1970, 0)) * 12 +
           static_cast<unsigned>(today.month()) - 1;
}

uint64_t List::count(EntryKind kind) const {
    return static_cast<uint64_t>(std::ranges::count(entries, kind, &ListEntry::kind));
}

ListOrigin List::newest() const {
    ListOrigin newest;
    for (const ListEntry& entry : entries) {
        newest = std::max(newest, entry.usage.newest);
    }
    return newest;
}

List without(List list, const std::unordered_set<Hash>& known) {
    std::erase_if(list.entries, [&](const ListEntry& entry) { return known.contains(entry.hash); });
    return list;
}

std::vector<Hash> modules_needed_by(const List& list) {
    std::vector<Hash> modules;
    std::unordered_set<Hash> seen;
    for (const ListEntry& entry : list.entries) {
        if (entry.kind == EntryKind::pipeline) {
            std::ranges::copy_if(vulkan::modules_if_readable(entry.bytes), std::back_inserter(modules),
                                 [&](const Hash& module) { return seen.insert(module).second; });
        }
    }
    return modules;
}

Bytes encode_list(const List& list, Compression compression) try {
    Table<std::string> areas;
    Table<Hash> hashes;
    Packer contents;
    Packer usages;
    uint32_t first_use = 0;
    uint64_t references = 0;
    uint64_t area_bytes = 0;
    const auto add_indices = [&](const auto& values, auto& table) {
        usages.number(values.size());
        for (const auto& value : values) {
            usages.number(table.index_of(value));
        }
        references += values.size();
    };
    for (const auto& [kind, hash, bytes, usage] : list.entries) {
        contents.add(kind);
        contents.add(hash != hash_bytes(bytes) ? std::optional{hash} : std::nullopt);
        contents.add(bytes);
        usages.add(PackedUsage{usage.lists, usage.first_use - first_use, usage.newest.month,
                               hashes.index_of(usage.newest.game_version)});
        first_use = usage.first_use;
        add_indices(usage.areas, areas);
        for (const std::string& area : usage.areas) {
            require_area_bytes_within_limit(area_bytes += area.size());
        }
        add_indices(usage.configurations, hashes);
    }
    require_at_most(list.entries.size(), max_list_entries, "entries");
    require_at_most(list.count(EntryKind::configuration), max_list_configurations, "device configurations");
    require_at_most(references + areas.values.size(), max_list_references, "references to areas and configurations");
    const Bytes value = pack(areas.values, hashes.values, list.entries.size()) + contents.take() + usages.take();
    require_at_most(value.size(), store::max_value_bytes, "bytes before it is compressed");
    Bytes file = Bytes{list_signature} + sealed(value, compression);
    require_at_most(file.size(), max_list_bytes, "bytes");
    return file;
} catch (const Error& error) {
    fail("the list cannot be written: {}", error.what());
}

Bytes encode_uncompressed_list(const List& list) {
    const Bytes value = store::unseal(ByteView{encode_list(list, Compression::quick)}.substr(list_signature.size()));
    return Bytes{list_signature} + with_checksum(Bytes{newest_format, 0} + value);
}

List decode_list(ByteView bytes, const WasChecked& was_checked) {
    if (!bytes.starts_with(list_signature)) {
        fail("it is not a list from `preheat cache export`");
    }
    require_at_most(bytes.size(), max_list_bytes, "bytes");
    bytes.remove_prefix(list_signature.size());
    if (store::inspect({}, bytes) == store::Condition::damaged || bytes.size() < checksum_bytes + 2) {
        fail("it is damaged or cut short");
    }
    const auto version = static_cast<uint8_t>(bytes[checksum_bytes]);
    if (version > newest_format) {
        fail("a newer Preheat wrote it");
    }
    const Bytes value = store::unseal(bytes);
    ListReader reader{value};
    List list = version < 2 ? reader.read_format_1() : reader.read_format_2();

    std::erase_if(list.entries, [](const ListEntry& entry) { return find_entry_kind(entry.kind) == nullptr; });
    require_at_most(list.count(EntryKind::configuration), max_list_configurations, "device configurations");
    // A date that has not come would age out every other list.
    const uint32_t latest_month = this_month();
    for (ListEntry& entry : list.entries) {
        entry.usage.newest.month = std::min(entry.usage.newest.month, latest_month);
        const EntryKindRules& rules = *find_entry_kind(entry.kind);
        try {
            if (!was_checked || !was_checked(entry)) {
                rules.check(entry);
            }
        } catch (const Error& error) {
            fail("the {} {} cannot be used: {}", rules.word, entry.hash.hex(), error.what());
        }
    }
    return list;
}

List read_list(const std::filesystem::path& file, const WasChecked& was_checked) {
    const Bytes bytes = platform::read_file(file, max_list_bytes);
    try {
        return decode_list(bytes, was_checked);
    } catch (const Error& error) {
        fail("{}: cannot be imported: {}", file.string(), error.what());
    }
}

std::vector<std::filesystem::path> list_files_in(const std::filesystem::path& path) {
    if (std::error_code unreadable; !is_directory(path, unreadable)) {
        return {path};
    }
    std::vector<std::filesystem::path> files;
    std::copy_if(std::filesystem::directory_iterator{path}, {}, std::back_inserter(files),
                 [](const std::filesystem::path& file) { return file.extension() == ".list"; });
    if (files.empty()) {
        fail("{}: this folder has no file named *.list", path.string());
    }
    std::ranges::sort(files);
    return files;
}

} // namespace preheat::precompile

#include "host/precompile/usage/lists.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/store/envelope.hpp"
#include "host/vulkan/create_info/validate.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

constexpr ByteView signature = "preheat list\n";
constexpr uint64_t max_file_bytes = 128 << 20;

// A list has these in the order of first use.
struct Entry {
    Hash subject;
    Bytes description; // Empty for a program.
    std::set<std::string> areas;
};
using Entries = std::vector<Entry>;

void require_pipeline(const Entry& entry) {
    if (hash_bytes(entry.description) != entry.subject) {
        fail("the pipeline {} is not what its hash says", entry.subject.hex());
    }
    try {
        vulkan::require_well_formed(entry.description);
    } catch (const Error& error) {
        fail("the pipeline {} cannot be used: {}", entry.subject.hex(), error.what());
    }
}

Entries parse(ByteView bytes, const std::filesystem::path& file) try {
    if (!bytes.starts_with(signature)) {
        fail("it is not a list from `preheat cache export`");
    }
    bytes.remove_prefix(signature.size());
    if (const store::Condition condition = store::inspect({}, bytes); condition != store::Condition::whole) {
        fail("{}", condition == store::Condition::newer ? "a newer Preheat wrote it" : "it is damaged or cut short");
    }
    auto entries = unpack<Entries>(store::unseal(bytes));
    for (const Entry& entry : entries) {
        const auto too_long = [](const std::string& area) { return area.size() > max_area_name_bytes; };
        if (std::ranges::any_of(entry.areas, too_long)) {
            fail("an area's name has more than {} bytes", max_area_name_bytes);
        }
        if (!entry.description.empty()) {
            require_pipeline(entry);
        }
    }
    return entries;
} catch (const Error& error) {
    fail("{}: cannot be imported: {}", file.string(), error.what());
}

std::vector<std::filesystem::path> files_of(const std::filesystem::path& path) {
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

} // namespace

Bytes export_list(History& history, store::Store& store, ListCounts& counts) {
    Entries entries;
    for (auto& [subject, uses] : history.all()) {
        if (auto description = uses.is_pipeline ? store.get({store::tables::pipelines, subject}) : Bytes{}) {
            ++(uses.is_pipeline ? counts.pipelines : counts.programs);
            entries.push_back({subject, std::move(*description), std::move(uses.areas)});
        }
    }
    return Bytes{signature} + store::seal({}, pack(entries));
}

ListCounts import_lists(std::span<const std::filesystem::path> paths, History& history, store::Store& store) {
    std::vector<std::filesystem::path> files;
    for (const std::filesystem::path& path : paths) {
        std::ranges::move(files_of(path), std::back_inserter(files));
    }
    // Each is read twice, so that only one is in memory.
    for (const std::filesystem::path& file : files) {
        parse(platform::read_file(file, max_file_bytes), file);
    }
    ListCounts counts;
    std::set<Hash> counted;
    for (const std::filesystem::path& file : files) {
        uint32_t place = 0;
        for (Entry& entry : parse(platform::read_file(file, max_file_bytes), file)) {
            const bool is_pipeline = !entry.description.empty();
            if (counted.insert(entry.subject).second) {
                ++(is_pipeline ? counts.pipelines : counts.programs);
                if (is_pipeline) {
                    store.put_if_absent({store::tables::pipelines, entry.subject}, std::move(entry.description));
                }
            }
            const HistoryEntry uses{
                .is_pipeline = is_pipeline, .listed = true, .first_use = place++, .areas = std::move(entry.areas)};
            counts.added += history.merge(entry.subject, uses) ? 1 : 0;
        }
    }
    store.flush();
    return counts;
}

void import_list_once(const std::filesystem::path& file, History& history, store::Store& store) {
    for (const std::filesystem::path& list : files_of(file)) {
        if (const store::Key imported{store::tables::prepared, platform::hash_file(list)}; !store.holds(imported)) {
            import_lists({&list, 1}, history, store);
            store.put(imported, {});
        }
    }
}

} // namespace preheat::precompile

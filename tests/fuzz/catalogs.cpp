// A catalog's index and updates. The readers see only what the catalog's key has signed, but that key may be a
// stranger's.
#include "host/tools/catalog/index.hpp"
#include "host/tools/catalog/update_format.hpp"
#include "host/tools/files/relative_path.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/host/precompile/sample_lists.hpp"

namespace preheat::fuzz {
namespace {

using namespace catalog;

void require_bounded_download(const CatalogEntry& entry, uint64_t imported_revision) {
    const std::vector<CatalogFile> lists = entry.lists_after(imported_revision);
    uint64_t bytes = 0;
    for (const CatalogFile& list : lists) {
        bytes += list.size;
    }
    require(bytes <= entry.whole.size, "an update is no larger than the whole list");
    require(lists.empty() == (imported_revision >= entry.revision), "only a cache that is current gets nothing");
}

bool catalog_index(ByteView input) {
    CatalogIndex index;
    if (!accepts([&] { index = parse_index(input, "index"); })) {
        return false;
    }
    require(parse_index(index_text(index), "index") == index, "an index is written as it was read");
    require(date_text(index.expires).size() == date_text(0).size(), "an expiry is a date");
    for (const auto& [hash, file] : index.current_files()) {
        require(accepts([path = file.path()] { files::check_path(path); }), "no file is outside the catalog");
    }
    for (const auto& [name, game] : index.games) {
        for (const auto& [engine, entry] : game.entries) {
            require_bounded_download(entry, 0);
            require_bounded_download(entry, entry.revision);
            for (const CatalogUpdate& update : entry.updates) {
                require_bounded_download(entry, update.after + 1);
            }
        }
    }
    return true;
}

Seeds some_indexes() {
    const auto file = [](ByteView content) { return CatalogFile{files::sha256_of(content), content.size()}; };
    const CatalogEntry entry{"a1", 9, file("the whole list"), {{3, file("one")}, {7, file("two")}}};
    const CatalogGame game{file("lists"), {{{"DXVK", 2}, entry}, {{}, {"b2", 1, file("another")}}}};
    return {index_text({}), index_text({9, 1'800'000'000, {{"a", game}, {"b", {}}}, {{file("old"), 12}}})};
}

const std::vector<precompile::ListEntry>& imported_entries() {
    static const std::vector entries{test::pipeline_entry(0), test::pipeline_entry(1), test::module_entry(0)};
    return entries;
}

std::optional<Bytes> find_imported(precompile::EntryKind kind, ByteView start_of_hash) {
    for (const precompile::ListEntry& entry : imported_entries()) {
        if (entry.kind == kind && entry.hash.view().starts_with(start_of_hash)) {
            return entry.bytes;
        }
    }
    return std::nullopt;
}

Bytes update_of(const precompile::List& gained) {
    std::vector<const precompile::ListEntry*> known;
    for (const precompile::ListEntry& entry : imported_entries()) {
        known.push_back(&entry);
    }
    return encode_update(gained, known).value_or("");
}

// The list inside an update is the business of the lists' own target.
bool catalog_update(ByteView input) {
    std::optional<precompile::List> list;
    if (!accepts([&] { list = decode_update(input, find_imported); }) || !list) {
        return false;
    }
    require(decode_update(update_of(*list), find_imported) == list, "an update is written as it was read");
    return true;
}

Seeds some_updates() {
    return {update_of({}), update_of(test::players_list({2, 3, 17}, {})), update_of({{test::module_entry(1)}})};
}

} // namespace

std::vector<Target> catalog_targets() {
    return {{"catalog_index", catalog_index, some_indexes}, {"catalog_update", catalog_update, some_updates}};
}

} // namespace preheat::fuzz

#include "host/tools/catalog/publish.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/precompile/usage/list_merger.hpp"
#include "host/tools/catalog/catalog_folder.hpp"
#include "host/tools/catalog/engines.hpp"
#include "host/tools/files/manifest.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::catalog {
namespace {

namespace fs = std::filesystem;
using precompile::EntryKind;
using precompile::List;
using precompile::ListEntry;

constexpr uint64_t day_s = uint64_t{24} * 60 * 60;
constexpr size_t sha256_bytes = sizeof(files::Sha256);

std::unordered_set<Hash> hashes_in(const List& list) {
    std::unordered_set<Hash> hashes;
    for (const ListEntry& entry : list.entries) {
        hashes.insert(entry.hash);
    }
    return hashes;
}

// Code is stored with the pipelines that use it, so a pipeline whose code is new counts as new itself.
List gained_since(List whole, std::unordered_set<Hash> published) {
    std::unordered_set<Hash> new_modules;
    for (const ListEntry& entry : whole.entries) {
        if (entry.kind == EntryKind::module && !published.contains(entry.hash)) {
            new_modules.insert(entry.hash);
        }
    }
    const auto is_new = [&](const Hash& module) { return new_modules.contains(module); };
    for (const ListEntry& entry : whole.entries) {
        if (!new_modules.empty() && entry.kind == EntryKind::pipeline &&
            std::ranges::any_of(vulkan::modules_if_readable(entry.bytes), is_new)) {
            published.erase(entry.hash);
        }
    }
    return precompile::without(std::move(whole), published);
}

List read_published(const CatalogFolder& folder, const CatalogFile& file) {
    const Bytes bytes = folder.read(file);
    try {
        return precompile::decode_list(bytes);
    } catch (const Error& error) {
        fail("{}: cannot be read: {}", folder.path_of(file).string(), error.what());
    }
}

// Joins the two neighbouring updates that are smallest together. So the index stays small however often a game is
// published, and a player who has missed many versions downloads little of what they have.
void join_smallest_updates(const CatalogFolder& folder, std::vector<CatalogUpdate>& updates) {
    const auto size_with_next = [&](size_t index) { return updates[index].list.size + updates[index + 1].list.size; };
    size_t first = 0;
    // The newest stays as it is, since most players need only that one.
    for (size_t index = 1; index + 2 < updates.size(); ++index) {
        first = size_with_next(index) < size_with_next(first) ? index : first;
    }
    List joined = read_published(folder, updates[first].list);
    List later = precompile::without(read_published(folder, updates[first + 1].list), hashes_in(joined));
    std::ranges::move(later.entries, std::back_inserter(joined.entries));
    std::ranges::stable_sort(joined.entries, {}, [](const ListEntry& entry) {
        return std::pair{entry.kind, entry.usage.first_use};
    });
    updates[first].list = folder.write(precompile::encode_list(joined));
    updates.erase(updates.begin() + static_cast<ptrdiff_t>(first) + 1);
}

void drop_updates_larger_than_whole(CatalogEntry& entry) {
    uint64_t bytes = 0;
    const auto too_old = std::find_if(entry.updates.rbegin(), entry.updates.rend(), [&](const CatalogUpdate& update) {
        bytes += update.list.size;
        return bytes > entry.whole.size;
    });
    entry.updates.erase(entry.updates.begin(), too_old.base());
}

// Merges lists into the entries of one game.
class GamePublisher {
public:
    // The references outlive this object.
    GamePublisher(const CatalogFolder& folder, CatalogGame& game, bool with_code)
        : m_folder(folder), m_game(game), m_with_code(with_code) {
        const Bytes hashes = game.merged_lists.size == 0 ? Bytes{} : folder.read(game.merged_lists);
        for (size_t offset = 0; offset < hashes.size(); offset += sha256_bytes) {
            m_merged_lists.insert(hashes.substr(offset, sha256_bytes));
        }
    }

    // Returns false if the list has been merged before.
    bool add(const fs::path& file) {
        const bool is_new = m_merged_lists.emplace(files::entry_of_file(file).sha256.view()).second;
        List list = is_new && m_last_merger != nullptr
                        ? m_last_merger->read(file)
                        : precompile::read_list(file, [=](const ListEntry&) { return !is_new; });
        if (list.has_code() && !m_with_code) {
            refuse("{}: this list holds the game's shader code. If you have the right to distribute that, give "
                   "--with-code.",
                   file.string());
        }
        if (!is_new) {
            return false;
        }
        try {
            for (auto& [engine, part] : split_by_engine(std::move(list))) {
                m_last_merger = &merging_for(engine).merger;
                m_last_merger->add(std::move(part));
            }
        } catch (const Error& error) {
            fail("{}: cannot be published: {}", file.string(), error.what());
        }
        return true;
    }

    // Writes the new files, and names them in the game's entries.
    std::vector<PublishedEntry> finish(uint64_t version) && {
        std::vector<PublishedEntry> published;
        for (auto& [engine, merging] : m_merging) {
            published.push_back(write_entry(engine, std::move(merging), version));
        }
        Bytes hashes;
        for (const Bytes& hash : m_merged_lists) {
            hashes += hash;
        }
        m_game.merged_lists = m_folder.write(hashes);
        return published;
    }

private:
    struct EntryMerge {
        precompile::ListMerger merger;
        std::unordered_set<Hash> published;
    };

    EntryMerge& merging_for(const EngineVersion& engine) {
        const auto [merging, is_first] = m_merging.try_emplace(engine);
        const auto [entry, is_new] = m_game.entries.try_emplace(engine);
        if (m_game.entries.size() > max_entries_of_game) {
            fail("the game would have more than {} engines and major versions", max_entries_of_game);
        }
        if (is_first && !is_new) {
            List whole = read_published(m_folder, entry->second.whole);
            merging->second.published = hashes_in(whole);
            merging->second.merger.add(std::move(whole));
        }
        return merging->second;
    }

    PublishedEntry write_entry(const EngineVersion& engine, EntryMerge merging, uint64_t version) {
        auto [whole, aged_out] = std::move(merging.merger).finish();
        CatalogEntry& entry = m_game.entries.at(engine);
        entry.whole = m_folder.write(precompile::encode_list(whole));
        PublishedEntry published{.engine = engine,
                                 .pipelines = whole.pipelines(),
                                 .programs = whole.count(EntryKind::program),
                                 .aged_out = aged_out,
                                 .has_code = whole.has_code(),
                                 .bytes = entry.whole.size};
        published.added = static_cast<uint64_t>(std::ranges::count_if(whole.entries, [&](const ListEntry& one) {
            return (one.kind == EntryKind::pipeline || one.kind == EntryKind::pipeline_inputs ||
                    one.kind == EntryKind::program) &&
                   !merging.published.contains(one.hash);
        }));

        const List gained = gained_since(std::move(whole), std::move(merging.published));
        const uint64_t revision_before = entry.revision;
        if (entry.series.empty()) {
            entry.series = unique_id().hex();
            entry.revision = version;
        } else if (!gained.entries.empty()) {
            entry.updates.push_back({revision_before, m_folder.write(precompile::encode_list(gained))});
            entry.revision = version;
        }
        if (entry.updates.size() > max_updates_of_entry) {
            join_smallest_updates(m_folder, entry.updates);
        }
        drop_updates_larger_than_whole(entry);
        for (const CatalogFile& list : entry.lists_after(revision_before)) {
            published.update_bytes += list.size;
        }
        return published;
    }

    const CatalogFolder& m_folder;
    CatalogGame& m_game;
    bool m_with_code;
    std::set<Bytes> m_merged_lists;
    std::map<EngineVersion, EntryMerge> m_merging;
    precompile::ListMerger* m_last_merger = nullptr; // Most entries of the next list have been checked there.
};

} // namespace

PublishResult publish(const PublishRequest& request, const signature::SecretKey& key) {
    std::vector<fs::path> lists;
    for (const fs::path& path : request.lists) {
        std::ranges::move(precompile::list_files_in(path), std::back_inserter(lists));
    }
    CatalogFolder folder{request.folder, key, request.before_waiting};
    CatalogIndex index = folder.index();
    if (lists.empty() && index.version == 0) {
        refuse("{}: there is no catalog to renew. Name the lists to publish.", request.folder.string());
    }
    // As a time, the version also rises if the folder is lost, and is made anew or restored from a backup.
    index.version = std::max(index.version + 1, current_time());
    index.expires = current_time() + request.valid_days * day_s;
    PublishResult result{index.version, index.expires};
    if (!lists.empty()) {
        GamePublisher game{folder, index.games[request.game], request.with_code};
        for (const fs::path& list : lists) {
            ++(game.add(list) ? result.lists_merged : result.lists_known);
            request.progress(result.lists_merged + result.lists_known, lists.size());
        }
        result.entries = std::move(game).finish(index.version);
    }
    folder.publish(std::move(index));
    return result;
}

} // namespace preheat::catalog

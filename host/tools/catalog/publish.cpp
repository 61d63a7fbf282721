#include "host/tools/catalog/publish.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/precompile/usage/list_merger.hpp"
#include "host/tools/catalog/catalog_folder.hpp"
#include "host/tools/catalog/engines.hpp"
#include "host/tools/catalog/update_format.hpp"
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
constexpr size_t series_digits = 16;

// The hashes of the entries of each update, by its `after`.
using Gains = std::map<uint64_t, std::vector<Hash>>;

// What a publisher must remember of a game. This is a stored value, whose version is the index's format.
struct GameHistory {
    std::set<Bytes> merged_lists;       // Their SHA-256 hashes, so that none is counted twice.
    std::map<std::string, Gains> gains; // By series.
};

std::unordered_set<Hash> hashes_in(const List& list) {
    std::unordered_set<Hash> hashes;
    for (const ListEntry& entry : list.entries) {
        hashes.insert(entry.hash);
    }
    return hashes;
}

// Code is stored with the pipelines that use it, so a pipeline whose code is new counts as new itself.
std::vector<Hash> gained_since(const List& whole, std::unordered_set<Hash> published) {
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
    std::vector<Hash> gained;
    for (const ListEntry& entry : whole.entries) {
        if (!published.contains(entry.hash)) {
            gained.push_back(entry.hash);
        }
    }
    return gained;
}

List read_published(const CatalogFolder& folder, const CatalogFile& file) {
    const Bytes bytes = folder.read(file);
    try {
        return precompile::decode_list(bytes);
    } catch (const Error& error) {
        fail("{}: cannot be read: {}", folder.path_of(file).string(), error.what());
    }
}

// Keeps the updates of one entry. It makes each from the current whole list.
class UpdateWriter {
public:
    // The references outlive this object.
    UpdateWriter(const CatalogFolder& folder, const List& whole, CatalogEntry& entry, Gains& gains)
        : m_folder(folder), m_whole(whole), m_entry(entry), m_gains(gains) {}

    // Call it before the entry's revision is raised.
    void add(std::vector<Hash> gained) {
        m_gains[m_entry.revision] = std::move(gained);
        m_entry.updates.push_back({m_entry.revision});
        write(m_entry.updates.size() - 1);
        if (m_entry.updates.size() > max_updates_of_entry) {
            join_smallest();
        }
    }

    void drop_what_is_larger_than_whole() {
        std::vector<CatalogUpdate>& updates = m_entry.updates;
        uint64_t bytes = 0;
        const auto too_old = std::find_if(updates.rbegin(), updates.rend(), [&](const CatalogUpdate& update) {
            bytes += update.list.size;
            return bytes > m_entry.whole.size;
        });
        drop_first(static_cast<size_t>(updates.rend() - too_old));
    }

private:
    // Joins the two neighbours that are smallest together. So the index stays small however often a game is published,
    // and a player who has missed many versions downloads little of what they have.
    void join_smallest() {
        std::vector<CatalogUpdate>& updates = m_entry.updates;
        const auto size_with_next = [&](size_t at) { return updates[at].list.size + updates[at + 1].list.size; };
        size_t first = 0;
        // The newest stays as it is, since most players need only that one.
        for (size_t index = 1; index + 2 < updates.size(); ++index) {
            first = size_with_next(index) < size_with_next(first) ? index : first;
        }
        const uint64_t later = updates[first + 1].after;
        std::ranges::copy(m_gains[later], std::back_inserter(m_gains[updates[first].after]));
        m_gains.erase(later);
        updates.erase(updates.begin() + static_cast<ptrdiff_t>(first) + 1);
        write(first);
    }

    void write(size_t index) {
        const uint64_t after = m_entry.updates[index].after;
        const std::unordered_set<Hash> own{m_gains[after].begin(), m_gains[after].end()};
        std::unordered_set<Hash> later;
        for (auto gain = m_gains.upper_bound(after); gain != m_gains.end(); ++gain) {
            later.insert(gain->second.begin(), gain->second.end());
        }
        List gained;
        std::vector<const ListEntry*> known; // Every revision since `after` has had these.
        for (const ListEntry& entry : m_whole.entries) {
            if (own.contains(entry.hash)) {
                gained.entries.push_back(entry);
            } else if (!later.contains(entry.hash)) {
                known.push_back(&entry);
            }
        }
        if (const std::optional<Bytes> file = encode_update(gained, known)) {
            m_entry.updates[index].list = m_folder.write(*file);
        } else {
            drop_first(index + 1);
        }
    }

    // Players who would need one of them download the whole list.
    void drop_first(size_t count) {
        for (const CatalogUpdate& update : std::span{m_entry.updates}.first(count)) {
            m_gains.erase(update.after);
        }
        m_entry.updates.erase(m_entry.updates.begin(), m_entry.updates.begin() + static_cast<ptrdiff_t>(count));
    }

    const CatalogFolder& m_folder;
    const List& m_whole;
    CatalogEntry& m_entry;
    Gains& m_gains;
};

// Merges lists into the entries of one game.
class GamePublisher {
public:
    // The references outlive this object.
    GamePublisher(const CatalogFolder& folder, CatalogGame& game, bool with_code)
        : m_folder(folder), m_game(game), m_with_code(with_code),
          m_history(game.history.size == 0 ? GameHistory{} : unpack<GameHistory>(folder.read(game.history))) {}

    // Returns false if the list has been merged before.
    bool add(const fs::path& file) {
        const bool is_new = m_history.merged_lists.emplace(files::entry_of_file(file).sha256.view()).second;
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
        published.reserve(m_merging.size());
        for (auto& [engine, merging] : m_merging) {
            published.push_back(write_entry(engine, std::move(merging), version));
        }
        m_game.history = m_folder.write(pack(m_history));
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

        const uint64_t revision_before = entry.revision;
        if (entry.series.empty()) {
            entry.series = unique_id().hex().substr(0, series_digits);
            entry.revision = version;
        }
        UpdateWriter updates{m_folder, whole, entry, m_history.gains[entry.series]};
        if (auto gained = gained_since(whole, std::move(merging.published)); revision_before != 0 && !gained.empty()) {
            updates.add(std::move(gained));
            entry.revision = version;
        }
        updates.drop_what_is_larger_than_whole();
        for (const CatalogFile& list : entry.lists_after(revision_before)) {
            published.update_bytes += list.size;
        }
        return published;
    }

    const CatalogFolder& m_folder;
    CatalogGame& m_game;
    bool m_with_code;
    GameHistory m_history;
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

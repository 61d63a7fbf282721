#include "host/tools/catalog/catalog_client.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/shaders/translate/stages.hpp"
#include "host/tools/catalog/engines.hpp"
#include "host/tools/catalog/update_format.hpp"
#include "host/tools/download/url.hpp"
#include "host/tools/files/manifest.hpp"
#include "host/tools/launcher/games.hpp"

#include <algorithm>
#include <thread>

namespace preheat::catalog {
namespace {

namespace fs = std::filesystem;
using Cause = download::Failure::Cause;
using Phase = FetchProgress::Phase;
using std::chrono::seconds;

constexpr seconds signature_time_limit{10};
constexpr seconds index_time_limit{120};
constexpr seconds stall_limit{15};
constexpr unsigned max_index_attempts = 10;
constexpr std::chrono::milliseconds lock_period{100};

// The connection has ended early, which says nothing against what has arrived.
bool is_interruption(const std::exception& error) {
    const auto* failure = dynamic_cast<const download::Failure*>(&error);
    return failure != nullptr && failure->cause() != Cause::not_found && failure->cause() != Cause::too_large &&
           failure->cause() != Cause::wrong_content;
}

// Waits until no other process fetches from the catalog.
std::unique_ptr<platform::FileLock> lock_state(const AddedCatalog& catalog, const OnFetchProgress& progress) {
    struct IsHeld : std::exception {};
    platform::make_folders(catalog.state_folder());
    while (true) {
        try {
            return std::make_unique<platform::FileLock>(catalog.state_folder() / "lock", [] { throw IsHeld{}; });
        } catch (const IsHeld&) {
            if (!progress({Phase::waiting_for_another_fetch})) {
                throw download::Failure{Cause::cancelled, "another process is fetching from it"};
            }
            std::this_thread::sleep_for(lock_period);
        }
    }
}

// With the key in it, one catalog cannot make a cache pass over the entries of another.
store::Key imported_revision_key(const AddedCatalog& catalog, const CatalogEntry& entry) {
    return {store::tables::imports, hash_of(ByteView{"catalog"}, catalog.key.text(), entry.series)};
}

// Finds what an update refers to among all that is written to a cache.
class CachedReferences {
public:
    // `store` outlives this object.
    explicit CachedReferences(store::Store& store) : m_store(store) {}

    std::optional<Bytes> operator()(precompile::EntryKind kind, ByteView start_of_hash) {
        const bool is_module = kind == precompile::EntryKind::module;
        const store::Table& table = is_module ? store::tables::modules : store::tables::pipelines;
        const auto [known, is_first] = m_sorted_keys.try_emplace(kind);
        std::vector<Hash>& keys = known->second;
        if (is_first) {
            keys = m_store.keys(table);
            std::ranges::sort(keys, {}, &Hash::view);
        }
        const auto key = std::ranges::lower_bound(keys, start_of_hash, {}, &Hash::view);
        if (key == keys.end() || !key->view().starts_with(start_of_hash)) {
            return std::nullopt;
        }
        if (!is_module) {
            return m_store.get({table, *key});
        }
        const std::optional<Bytes> spirv = translate::Stages{m_store, 0}.spirv(*key);
        return spirv ? std::optional{spirv_codec::encode_alone(*spirv)} : std::nullopt;
    }

private:
    store::Store& m_store;
    std::map<precompile::EntryKind, std::vector<Hash>> m_sorted_keys;
};

std::string engines_text(const std::set<EngineVersion>& engines) {
    std::string text;
    for (const EngineVersion& engine : engines) {
        text += (text.empty() ? "" : ", ") + (engine == EngineVersion{} ? "an unnamed engine" : engine.text());
    }
    return text;
}

} // namespace

CatalogClient::CatalogClient(AddedCatalog catalog, OnFetchProgress progress)
    : m_catalog(std::move(catalog)), m_progress(std::move(progress)) {
    const std::optional<SignedIndex> stored = m_catalog.last_index();
    m_index = get_index(stored);
    m_is_index_stored = stored && stored->signature == m_index.signature;
    const std::string url = download::shown_url(url_of(index_name));
    if (stored && index().version < stored->index.version) {
        fail("{}: this index has version {}, which is older than version {} that was fetched before", url,
             index().version, stored->index.version);
    }
    if (index().expires <= current_time()) {
        fail("{}: this index has expired on {}. Unless this machine's clock is wrong, its publisher must renew it.",
             url, date_text(index().expires));
    }
}

std::string CatalogClient::url_of(const std::string& path) const {
    return download::url_below(m_catalog.url, path);
}

Bytes CatalogClient::get(const std::string& path, uint64_t max_bytes, seconds time_limit) {
    return m_client.get(url_of(path), {max_bytes, download::Clock::now() + time_limit, stall_limit,
                                       [this](uint64_t, uint64_t) { return m_progress({}); }});
}

// An index and its signature disagree if the publisher has been at work between the two requests. They are refused
// once the same signature has failed twice.
SignedIndex CatalogClient::get_index(const std::optional<SignedIndex>& stored) {
    const std::string signature_url = download::shown_url(url_of(signature_name));
    std::optional<signature::Signature> failed;
    for (unsigned attempt = 1;; ++attempt) {
        const auto signed_by = signature::Signature::parse(
            get(signature_name, signature::max_file_bytes, signature_time_limit), signature_url);
        if (stored && stored->signature == signed_by) {
            return *stored;
        }
        signature::verify_comment(signed_by, m_catalog.key, signature_url);
        try {
            return SignedIndex::verify(signed_by, get(index_name, max_index_bytes, index_time_limit), m_catalog.key,
                                       download::shown_url(url_of(index_name)));
        } catch (const Error& error) {
            if (is_interruption(error)) {
                throw;
            }
            if (auto next = get_next_index(signed_by)) {
                return std::move(*next);
            }
            if (std::exchange(failed, signed_by) == signed_by || attempt == max_index_attempts) {
                throw;
            }
        }
    }
}

std::optional<SignedIndex> CatalogClient::get_next_index(const signature::Signature& signature) try {
    return SignedIndex::verify(signature, get(next_index_name, max_index_bytes, index_time_limit), m_catalog.key,
                               next_index_name);
} catch (const Error&) {
    return std::nullopt; // The caller reports what is wrong with the index itself.
}

FetchResult CatalogClient::fetch(const config::Flags& flags, const std::set<std::string>& games) {
    const auto lock = lock_state(m_catalog, m_progress);
    FetchResult result;
    for (const std::string& name : games) {
        try {
            if (const auto game = index().games.find(name); game != index().games.end()) {
                const runtime::Setup setup{launcher::without_translators(launcher::flags_for_game(flags, name))};
                result.games.push_back(setup.enabled() ? fetch_game(setup, game->second)
                                                       : FetchedGame{.game = name, .remark = "it is switched off"});
            }
        } catch (const std::exception& error) {
            result.problems.push_back(format("the game \"{}\": {}", name, error.what()));
            if (is_interruption(error)) {
                break;
            }
        }
    }
    if (!m_is_index_stored && (result.problems.empty() || !result.games.empty())) {
        // Another process may have stored a newer one meanwhile.
        if (const auto stored = m_catalog.last_index(); !stored || stored->index.version <= index().version) {
            m_catalog.store_index(m_index);
            remove_outdated_downloads();
        }
        m_is_index_stored = true;
    }
    return result;
}

FetchedGame CatalogClient::fetch_game(const runtime::Setup& setup, const CatalogGame& game) {
    // A cache is made only when there is something to put in it.
    std::optional<store::Store> store;
    if (!launcher::has_no_cache(setup)) {
        store.emplace(runtime::open_local_cache(setup), setup.log());
    }
    const std::set<EngineVersion> played = store ? played_engines(*store) : std::set<EngineVersion>{};
    const std::vector<CatalogEntry> entries = entries_for(game, played);
    std::vector<CatalogFile> lists;
    std::vector<std::pair<const CatalogEntry*, std::vector<CatalogFile>>> lists_of_entries;
    for (const CatalogEntry& entry : entries) {
        const auto revision = store ? store->get(imported_revision_key(m_catalog, entry)) : std::nullopt;
        lists_of_entries.emplace_back(
            &entry, entry.lists_after(revision ? std::optional{unpack<uint64_t>(*revision)} : std::nullopt));
        std::ranges::copy(lists_of_entries.back().second, std::back_inserter(lists));
    }
    FetchedGame fetched{setup.config().game()};
    if (entries.empty()) {
        fetched.remark = format("it has no entry for {}", engines_text(played));
    }

    download_lists(lists);
    std::optional<precompile::History> history;
    // Only one list is in memory at a time.
    const auto import_downloaded = [&](const CatalogFile& file, const CatalogEntry& entry) {
        m_progress({Phase::importing});
        const std::optional<precompile::List> list = read_downloaded(file, entry, store);
        if (!list) {
            return false;
        }
        if (!history) {
            history.emplace(store ? *store : store.emplace(runtime::open_local_cache(setup), setup.log()));
        }
        const auto counts = precompile::import_list(*list, precompile::ListAuthor::stranger, *history, *store);
        ++fetched.lists;
        fetched.pipelines += counts.pipelines;
        fetched.programs += counts.programs;
        fetched.added += counts.added;
        // The next update may refer to these entries. And if a write has failed, the revision must not be stored, or no
        // later fetch would bring what is missing.
        store->flush();
        return true;
    };
    for (const auto& [of_entry, its_lists] : lists_of_entries) {
        const CatalogEntry& entry = *of_entry;
        if (!std::ranges::all_of(its_lists, [&](const CatalogFile& file) { return import_downloaded(file, entry); })) {
            download_lists({&lists.emplace_back(entry.whole), 1});
            import_downloaded(entry.whole, entry);
        }
        if (store && !its_lists.empty()) {
            store->put(imported_revision_key(m_catalog, entry), pack(entry.revision));
            store->flush();
        }
    }
    for (const CatalogFile& list : lists) {
        platform::remove_tree(downloaded(list));
    }
    return fetched;
}

void CatalogClient::download_lists(std::span<const CatalogFile> lists) {
    uint64_t total_bytes = 0;
    for (const CatalogFile& list : lists) {
        total_bytes += list.size;
    }
    uint64_t finished_bytes = 0;
    const auto progress = [&](uint64_t done_bytes, uint64_t) {
        return m_progress({Phase::lists, finished_bytes + done_bytes, total_bytes});
    };
    for (const CatalogFile& list : lists) {
        const fs::path file = downloaded(list);
        platform::make_folders(file.parent_path());
        if (!exists(file) || files::entry_of_file(file).sha256 != list.sha256) {
            m_client.get_file(url_of(list.path()), file,
                              {.max_bytes = list.size, .stall_limit = stall_limit, .progress = progress}, list.sha256);
        }
        finished_bytes += list.size;
    }
}

std::optional<precompile::List> CatalogClient::read_downloaded(const CatalogFile& list, const CatalogEntry& entry,
                                                               std::optional<store::Store>& store) const try {
    const Bytes bytes = platform::read_file(downloaded(list), list.size);
    if (list == entry.whole || !store) {
        return precompile::decode_list(bytes);
    }
    return decode_update(bytes, CachedReferences{*store});
} catch (const Error& error) {
    fail("{}: cannot be imported: {}", download::shown_url(url_of(list.path())), error.what());
}

fs::path CatalogClient::downloaded(const CatalogFile& list) const {
    return m_catalog.state_folder() / list.path();
}

void CatalogClient::remove_outdated_downloads() const {
    const auto current = index().current_files();
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator{m_catalog.state_folder() / files_folder, ignored}) {
        if (const auto hash = files::Sha256::from_hex(file.stem().string()); !hash || !current.contains(*hash)) {
            fs::remove(file, ignored);
        }
    }
}

} // namespace preheat::catalog

#include "host/precompile/listing_cache.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/shaders/scan/nearby_files.hpp"

namespace preheat::precompile {
namespace {

// Only `preheat scan` shows what was passed over, and that uses no cache.
struct StoredListing {
    Hash version;
    std::vector<scan::Find> finds;
    std::vector<std::string> problems;
    std::optional<std::string> crash;
    std::vector<scan::PipelineHint> pipelines;
    scan::SiblingVersions siblings;
};

StoredListing list_now(Executor& executor, const scan::File& file) {
    try {
        scan::Listing listing = executor.list(file);
        return {.finds = std::move(listing.finds),
                .problems = std::move(listing.problems),
                .pipelines = std::move(listing.pipelines),
                .siblings = std::move(listing.siblings)};
    } catch (const Error& error) {
        return {.crash = error.what()};
    }
}

scan::Listing listing_of(StoredListing result, const scan::File& file) {
    if (result.crash) {
        result.problems.push_back(format("{}: {}", file.path.string(), *result.crash));
    }
    return {std::move(result.finds), std::move(result.problems), std::move(result.pipelines),
            std::move(result.siblings)};
}

} // namespace

scan::Listing list_in(Executor& executor, const scan::File& file) {
    try {
        return executor.list(file);
    } catch (const Error& error) {
        return listing_of({.crash = error.what()}, file);
    }
}

ListingCache::ListingCache(Executor& executor, store::Store& store, const Hash& scanner_identity, bool retry_failed)
    : m_executor(executor), m_store(store), m_scanner_identity(scanner_identity), m_retry_failed(retry_failed) {}

store::Key ListingCache::key_of(const scan::File& file) {
    const std::filesystem::path name = file.read ? file.path : std::filesystem::absolute(file.path);
    return {store::tables::listings, hash_bytes(name.lexically_normal().string())};
}

scan::Listing ListingCache::of(const scan::File& file) {
    platform::FileState state;
    try {
        state = file.state();
    } catch (const Error& error) {
        return {.problems = {error.what()}};
    }
    const store::Key key = key_of(file);
    const Hash version = hash_of(state.version, m_scanner_identity);
    const auto stored = m_store.get(key);
    // A listing of another version may have other fields.
    const bool is_current = stored && stored->starts_with(version.view());
    StoredListing result = is_current ? unpack<StoredListing>(*stored) : StoredListing{};
    const bool has_failed = result.crash || !result.problems.empty();
    if (!is_current || (has_failed && m_retry_failed) || !scan::are_unchanged(result.siblings, file.path)) {
        result = list_now(m_executor, file);
        result.version = version;
        // After a problem that is not the content's, as when the disk fails, the siblings count as changed.
        if (result.crash ||
            (state.size >= scan::min_remembered_bytes && scan::are_unchanged(result.siblings, file.path))) {
            m_store.put(key, pack(result));
        } else if (stored) {
            m_store.erase(key);
        }
    }
    if (result.crash) {
        m_gave_up = true;
    }
    return listing_of(std::move(result), file);
}

} // namespace preheat::precompile

#pragma once
#include "host/core/store/store.hpp"
#include "host/precompile/executors/executor.hpp"

namespace preheat::precompile {

// Lists a file without the cache. If the scan crashes or hangs, that is one more problem in the listing.
scan::Listing list_in(Executor& executor, const scan::File& file);

// Remembers what large files hold, so that a run with nothing to do need not read a whole game. A listing only
// says what to prepare: play checks each program by its bytes. [any thread]
class ListingCache {
public:
    // `executor` and `store` outlive this object.
    ListingCache(Executor& executor, store::Store& store, const Hash& scanner_identity, bool retry_failed);

    [[nodiscard]] scan::Listing of(const scan::File& file);
    // Whether the scan of one of those files has crashed or hung, now or earlier.
    [[nodiscard]] bool gave_up() const { return m_gave_up; }
    [[nodiscard]] static store::Key key_of(const scan::File& file);

private:
    Executor& m_executor;
    store::Store& m_store;
    Hash m_scanner_identity;
    bool m_retry_failed;
    std::atomic<bool> m_gave_up = false;
};

} // namespace preheat::precompile

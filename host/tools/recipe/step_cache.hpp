#pragma once
#include "host/core/store/lru_order.hpp"
#include "host/tools/files/manifest.hpp"

namespace preheat::recipe {

// What steps have written, by the hash of all that they depended on. [any thread]
class StepCache {
public:
    // With no backend nothing is kept. `log` outlives this object.
    StepCache(std::unique_ptr<store::Backend> backend, const Log& log);
    // Writes what is waiting. A cache that fails costs only time, and is logged.
    ~StepCache();

    // Writes the files into the empty `folder`, and checks each against its SHA-256. After a miss, which is also what
    // damage is, the folder may hold a part.
    [[nodiscard]] std::optional<files::Manifest> restore(const files::Sha256& key, const std::filesystem::path& folder);
    void keep(const files::Sha256& key, const files::Manifest& written, const std::filesystem::path& folder);

private:
    void restore_file(const files::Entry& entry, const std::filesystem::path& path);

    const Log& m_log;
    store::Store m_store;
    store::LruOrder m_usage;
};

} // namespace preheat::recipe

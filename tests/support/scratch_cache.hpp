#pragma once
#include "host/core/store/envelope.hpp"
#include "host/core/store/store.hpp"
#include "tests/support/files.hpp"

namespace preheat::test {

// What the next format version might store.
inline Bytes newer_envelope(const store::Key& key) {
    const Bytes body = static_cast<char>(store::format_version + 1) + Bytes{"whatever comes then"};
    return Bytes{hash_after(key.hash, body).view().substr(0, 8)} + body;
}

// A real cache in a folder of its own. Each Store on it is what another process would be.
struct ScratchCache {
    TempFolder folder;
    config::Config config{{}};
    plugins::PluginList plugin_list{{}, std::vector{build_folder() / "lib/preheat"}};
    Log log;

    [[nodiscard]] std::unique_ptr<store::Backend> backend() const {
        return std::make_unique<store::Backend>(*plugin_list.find(PREHEAT_KIND_CACHE, "sqlite"), config, folder.path());
    }
    [[nodiscard]] store::Store open() const { return {backend(), log}; }

    // The value as the backend holds it.
    [[nodiscard]] std::optional<Bytes> raw(const store::Key& key) const {
        std::optional<Bytes> value;
        backend()->get({&key, 1}, [&](size_t, ByteView found) { value = found; });
        return value;
    }
    void set_raw(const store::Key& key, Bytes value) const {
        backend()->put(std::array{store::Backend::Entry{key, std::move(value)}});
    }
    // Stores a newer_envelope(), and returns that.
    Bytes set_newer(const store::Key& key) const {
        Bytes envelope = newer_envelope(key);
        set_raw(key, envelope);
        return envelope;
    }
};

} // namespace preheat::test

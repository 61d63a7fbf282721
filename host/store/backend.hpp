#pragma once
#include "host/plugins/instance.hpp"
#include "host/store/tables.hpp"

namespace preheat::store {

struct Key {
    Table table;
    Hash hash;
};

// A cache plugin, opened for one game, behind C++ types. Its failure is an Error that names it. [any thread]
class Backend {
public:
    struct Entry {
        Key key;
        Bytes value;
        bool keep_existing = false;
    };

    Backend(const plugins::Plugin& plugin, const config::Config& config, const std::filesystem::path& folder);

    void get(std::span<const Key> keys, const std::function<void(size_t index, ByteView value)>& found) const;
    void put(std::span<const Entry> entries) const;
    void erase(std::span<const Key> keys) const;
    // `visit` must not call the backend.
    void list(const Table& table, const std::function<void(const Hash& key, uint64_t size)>& visit) const;
    void compact() const;

private:
    template <class Function, class... Argument> void call(Function function, Argument... arguments) const;

    plugins::Instance m_instance;
};

} // namespace preheat::store

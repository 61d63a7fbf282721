#include "host/core/store/backend.hpp"

#include "host/core/base/error.hpp"
#include "host/core/plugins/deferred_exception.hpp"

#include <boost/container/small_vector.hpp>
#include <preheat/plugin.hpp>

#include <algorithm>

namespace preheat::store {
namespace {

preheat_key abi_key(const Key& key) {
    preheat_key result{key.table, {}};
    std::ranges::copy(key.hash.bytes, result.hash);
    return result;
}

auto abi_keys(std::span<const Key> keys) {
    boost::container::small_vector<preheat_key, 1> result(keys.size());
    std::ranges::transform(keys, result.begin(), abi_key);
    return result;
}

} // namespace

template <class Function, class... Argument> void Backend::call(Function function, Argument... arguments) const {
    std::string message;
    const preheat_sink error = sink_into(message);
    if ((m_instance->table<preheat_cache>().*function)(m_instance->self(), arguments..., &error) != PREHEAT_OK) {
        fail("cache \"{}\": {}", m_instance->plugin().name, message);
    }
}

Backend::Backend(const plugins::Plugin& plugin, const config::Config& config, const std::filesystem::path& folder)
    : m_instance(std::make_unique<plugins::Instance>(plugin, config)) {
    const std::string folder_text = folder.string();
    const preheat_cache_place place{sizeof place, config.game().c_str(), folder_text.c_str()};
    call(&preheat_cache::open, &place);
}

void Backend::get(std::span<const Key> keys, const Found& found) const {
    plugins::Callback callback{[&](uint32_t index, preheat_bytes value) {
        if (index < keys.size()) {
            found(index, view(value));
        }
    }};
    const preheat_cache_reader reader{&callback, decltype(callback)::call};
    call(&preheat_cache::get, abi_keys(keys).data(), static_cast<uint32_t>(keys.size()), &reader);
    callback.rethrow();
}

void Backend::put(std::span<const Entry> entries) const {
    std::vector<preheat_cache_entry> batch(entries.size());
    std::ranges::transform(entries, batch.begin(), [](const Entry& entry) {
        return preheat_cache_entry{abi_key(entry.key), bytes_of(entry.value), entry.keep_existing};
    });
    call(&preheat_cache::put, batch.data(), static_cast<uint32_t>(batch.size()));
}

void Backend::erase(std::span<const Key> keys) const {
    call(&preheat_cache::erase, abi_keys(keys).data(), static_cast<uint32_t>(keys.size()));
}

void Backend::iterate(const Table& table, bool wants_values,
                      const std::function<void(const Hash&, preheat_bytes)>& visit) const {
    plugins::Callback callback{
        [&](const preheat_key* key, preheat_bytes value) { visit(Hash{std::to_array(key->hash)}, value); }};
    const preheat_cache_visitor visitor{&callback, wants_values, decltype(callback)::call};
    call(&preheat_cache::iterate, &table, &visitor);
    callback.rethrow();
}

void Backend::list(const Table& table, const VisitSize& visit) const {
    iterate(table, false, [&](const Hash& key, preheat_bytes value) { visit(key, value.size); });
}

void Backend::read_all(const Table& table, const VisitValue& visit) const {
    iterate(table, true, [&](const Hash& key, preheat_bytes value) { visit(key, view(value)); });
}

void Backend::compact() const {
    if (m_instance->table<preheat_cache>().compact != nullptr) {
        call(&preheat_cache::compact);
    }
}

bool Backend::serves(const Table& table) const {
    std::string message;
    const preheat_sink error = sink_into(message);
    const preheat_key key{table, {}};
    const preheat_cache_reader reader{nullptr, [](void*, uint32_t, preheat_bytes) {}};
    return m_instance->table<preheat_cache>().get(m_instance->self(), &key, 1, &reader, &error) != PREHEAT_UNSUPPORTED;
}

} // namespace preheat::store

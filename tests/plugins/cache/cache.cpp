#include "tests/plugins/cache/cache.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "tests/support/files.hpp"
#include "tests/support/library.hpp"

#include <preheat/plugin.hpp>

namespace preheat::test {
namespace {

// In a folder of its own, so that a test loads no plugin but the one that it is about.
plugins::Plugin load(const std::string& backend) {
    const TempFolder folder;
    const std::string file = "cache_" + backend + DOT_LIB;
    platform::make_link_or_copy(build_folder() / "lib/preheat" / file, folder / file);
    return plugins::PluginList{{}, std::array{folder.path()}}.plugins().at(0);
}

template <class Function, class... Argument> void call(Function function, Argument... arguments) {
    std::string message;
    const preheat_sink error = sink_into(message);
    if (function(arguments..., &error) != PREHEAT_OK) {
        throw Error{message};
    }
}

} // namespace

preheat_key key(uint64_t number, const char* table) {
    preheat_key result{{table, PREHEAT_TABLE_SHAREABLE}};
    std::memcpy(result.hash, hash_bytes(std::to_string(number)).bytes.data(), sizeof result.hash);
    return result;
}

Bytes noise(uint64_t seed, size_t size) {
    Bytes bytes = std::to_string(seed);
    for (Hash hash = hash_bytes(bytes); bytes.size() < size; hash = hash_bytes(hash.view())) {
        bytes += hash.view();
    }
    return bytes.substr(0, size);
}

std::vector<Cache::Entry> batch(uint64_t writer, uint64_t number) {
    std::vector<Cache::Entry> entries;
    for (uint64_t i = 0; i != 8; ++i) {
        const uint64_t id = writer << 32 | number << 3 | i;
        entries.push_back({key(id), noise(id, size_t{100} << i)});
    }
    return entries;
}

Cache::Cache(const std::string& backend, const std::vector<std::string>& overrides)
    : m_instance(load(backend), config::Config{{.overrides = overrides}}) {}

Cache& Cache::open(const std::filesystem::path& folder) {
    const std::string folder_text = folder.string();
    const preheat_cache_place place{sizeof(preheat_cache_place), "game", folder_text.c_str()};
    call(table().open, m_instance.self(), &place);
    return *this;
}

std::map<uint32_t, Bytes> Cache::get_all(const std::vector<preheat_key>& keys) const {
    std::map<uint32_t, Bytes> values;
    const preheat_cache_reader reader{&values, [](void* context, uint32_t index, preheat_bytes value) {
                                          (*static_cast<decltype(values)*>(context))[index] += view(value);
                                      }};
    call(table().get, m_instance.self(), keys.data(), keys.size(), &reader);
    return values;
}

Bytes Cache::get(const preheat_key& key) const {
    const auto values = get_all({key});
    return values.empty() ? "(miss)" : values.at(0);
}

void Cache::put(const std::vector<Entry>& entries) const {
    std::vector<preheat_cache_entry> raw;
    raw.reserve(entries.size());
    for (const Entry& entry : entries) {
        raw.push_back({entry.key, entry.value.empty() ? preheat_bytes{} : bytes_of(entry.value), entry.keep_existing});
    }
    call(table().put, m_instance.self(), raw.data(), raw.size());
}

void Cache::erase(const std::vector<preheat_key>& keys) const {
    call(table().erase, m_instance.self(), keys.data(), keys.size());
}

void Cache::iterate(const char* name, bool wants_values, Visit visit) const {
    const preheat_table which{name, PREHEAT_TABLE_SHAREABLE};
    const preheat_cache_visitor visitor{&visit, wants_values,
                                        [](void* context, const preheat_key* key, preheat_bytes value) -> uint32_t {
                                            return (*static_cast<Visit*>(context))(*key, value);
                                        }};
    call(table().iterate, m_instance.self(), &which, &visitor);
}

size_t Cache::count(const char* name) const {
    size_t entries = 0;
    iterate(name, false, [&](const preheat_key&, preheat_bytes) { return ++entries != 0; });
    return entries;
}

void Cache::compact() const {
    if (table().compact != nullptr) {
        call(table().compact, m_instance.self());
    }
}

} // namespace preheat::test

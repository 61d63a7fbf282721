#include "host/runtime/device/library_cache.hpp"

#include "host/core/base/packing.hpp"
#include "host/vulkan/pipelines/generic_form.hpp"
#include "host/vulkan/pipelines/similar_data.hpp"

#include <algorithm>

namespace preheat::runtime {

using frame::Cause;
using Compile = vulkan::ObjectFactory::Compile;
using vulkan::SharedHandle;

SharedHandle LibraryCache::find_shared(const Hash& name) {
    const std::lock_guard lock{m_mutex};
    const auto found = m_shared.find(name);
    return found != m_shared.end() ? found->second.lock() : nullptr;
}

// The entries of destroyed pipelines are removed whenever the table has doubled.
void LibraryCache::share(const Hash& name, const SharedHandle& pipeline) {
    const std::lock_guard lock{m_mutex};
    m_shared[name] = pipeline;
    if (m_shared.size() > m_size_of_next_sweep) {
        std::erase_if(m_shared, [](const auto& entry) { return entry.second.expired(); });
        m_size_of_next_sweep = 2 * m_shared.size();
    }
}

LibraryCache::Result LibraryCache::get_shared(const vulkan::BuildUnit& unit, const BuildInputs& inputs,
                                              bool may_compile) {
    const store::Key key = driver_data_key(profile(), unit);
    const Hash name = inputs.games_layout ? hash_of(key.hash, inputs.samplers) : key.hash;
    if (SharedHandle live = find_shared(name)) {
        return {std::move(live)};
    }
    KeyLock loading = m_loading.lock(name);
    KeyLock building = m_building.try_lock(name);
    const bool another_thread_compiles = !building;
    if (another_thread_compiles) {
        loading.reset();
        m_preloaded.note_request(key.hash);
        if (!may_compile) {
            return {find_shared(name)};
        }
        building.emplace(m_building.lock(name));
    }
    Result result{find_shared(name)};
    if (!result.pipeline) {
        result = build(unit, key, inputs, may_compile, loading);
        share(name, result.pipeline);
    }
    result.cause = std::max(result.cause, another_thread_compiles ? Cause::awaited : Cause::loaded);
    return result;
}

LibraryCache::Result LibraryCache::build(const vulkan::BuildUnit& unit, const BuildInputs& inputs) {
    const store::Key key = driver_data_key(profile(), unit);
    // Games often create one pipeline many times. The others wait for the first, and then find its data.
    const auto building = m_building.lock(key.hash);
    KeyLock none;
    return build(unit, key, inputs, true, none);
}

CachedPipeline LibraryCache::find(const store::Key& key, bool takes_pipeline) {
    CachedPipeline cached = m_preloaded.take(key.hash);
    if (cached.data || (cached.pipeline && takes_pipeline)) {
        return cached;
    }
    return {m_data.load(key, CacheDataStore::Lookup::also_shared)};
}

std::optional<Bytes> LibraryCache::find_similar(const vulkan::BuildUnit& unit) {
    if (!m_driver.can_be_asked_for_hits()) {
        return std::nullopt;
    }
    const auto read = [this](const store::Key& key) { return m_data.load(key, CacheDataStore::Lookup::local); };
    std::optional<store::Key> key;
    if (profile().splits) {
        key = vulkan::similar_data_key(read, profile(), unit);
    } else if (const auto generic = vulkan::generic_form(unit); generic && *generic != unit.description) {
        key = driver_data_key_of_hash(profile(), hash_bytes(*generic));
    }
    if (!key) {
        return std::nullopt;
    }
    std::optional<Bytes> preloaded = m_preloaded.data_of(key->hash);
    return preloaded ? std::move(preloaded) : read(*key);
}

LibraryCache::Result
LibraryCache::try_similar(const vulkan::BuildUnit& unit, const Hash& key, bool may_compile, bool is_stored,
                          const std::function<vulkan::ObjectFactory::Built(ByteView data)>& create) {
    std::unique_lock lock{m_mutex};
    if (const auto refused = m_refused.find(key); refused != m_refused.end()) {
        return {.offered = may_compile ? m_refused.extract(refused).mapped() : refused->second};
    }
    lock.unlock();
    std::optional<Bytes> data = find_similar(unit);
    if (!data) {
        return {};
    }
    vulkan::ObjectFactory::Built built = create(*data);
    if (!built.pipeline) {
        const OfferedData offered = vulkan::is_empty_cache_data(*data) ? OfferedData::own : OfferedData::similar;
        if (!may_compile) {
            lock.lock();
            m_refused.emplace(key, offered);
        }
        return {.offered = offered};
    }
    // If the data has grown, the driver found the unit in its own cache instead. A declared pipeline gets a copy in any
    // case, since precompiling would otherwise compile it.
    if (!built.new_data && profile().splits) {
        m_data.note_preloaded_use(unit);
    } else if (is_stored) {
        m_data.note_build(unit, false, built.new_data ? std::move(built.new_data) : std::move(data));
    }
    return {std::move(built.pipeline)};
}

LibraryCache::Result LibraryCache::build(const vulkan::BuildUnit& unit, const store::Key& key,
                                         const BuildInputs& inputs, bool may_compile, KeyLock& loading) {
    std::vector<vulkan::ModuleCode> modules;
    bool is_stored = true;
    for (const Code& code : inputs.code) {
        if (std::ranges::count(unit.modules, code.module.hash) != 0) {
            modules.push_back(code.module);
            is_stored = is_stored && code.stored;
        }
    }
    const auto create = [&](ByteView data, Compile compile) {
        return m_driver.build(unit.description, modules, data, compile, {}, inputs.games_layout);
    };
    if (unit.modules.empty()) {
        return {create({}, Compile::after_a_miss).pipeline};
    }
    const auto start = std::chrono::steady_clock::now();
    auto [data, preloaded] = find(key, !inputs.games_layout);
    if (preloaded) {
        if (is_stored) {
            m_data.note_preloaded_use(unit);
        }
        return {std::move(preloaded)};
    }
    vulkan::ObjectFactory::Built built;
    if (data && (loading || !may_compile)) {
        // Empty data says that the driver keeps nothing, and then no other thread could do better.
        built = create(*data, vulkan::is_empty_cache_data(*data) ? Compile::after_a_miss : Compile::never);
    }
    OfferedData offered = data ? OfferedData::own : OfferedData::none;
    if (!data && loading) {
        Result similar = try_similar(unit, key.hash, may_compile, is_stored,
                                     [&](ByteView other) { return create(other, Compile::never); });
        if (similar.pipeline) {
            return similar;
        }
        offered = similar.offered;
    }
    if (!built.pipeline && may_compile) {
        loading.reset();
        built = create(data ? *data : ByteView{}, Compile::after_a_miss);
    }
    if (!built.pipeline) {
        return {};
    }
    m_log.debug("a library or pipeline with the module {} was {} in {} us", unit.modules.front().hex(),
                built.compiled ? "compiled" : "loaded",
                (std::chrono::steady_clock::now() - start) / std::chrono::microseconds{1});
    if (data && vulkan::is_empty_cache_data(*data) && !built.new_data) {
        offered = OfferedData::empty;
    }
    if (is_stored) {
        m_data.note_build(unit, data.has_value(), std::move(built.new_data));
    }
    return {std::move(built.pipeline), built.compiled ? Cause::compiled : Cause::loaded, offered};
}

Bytes LibraryCache::build_ahead(ByteView description, std::span<const vulkan::ModuleCode> modules,
                                vulkan::Libraries libraries) {
    const store::Key key = driver_data_key_of_hash(profile(), hash_bytes(description));
    // A frame may have needed it first. Looking that up must not seem like a compile to another frame.
    if (auto stored = m_data.load(key, CacheDataStore::Lookup::also_shared)) {
        return std::move(*stored);
    }
    const auto building = m_building.lock(key.hash);
    if (auto stored = m_data.load(key, CacheDataStore::Lookup::local)) {
        return std::move(*stored);
    }
    std::optional<Bytes> similar =
        modules.size() == 1 ? find_similar({Bytes{description}, {modules.front().hash}}) : std::nullopt;
    vulkan::ObjectFactory::Built built;
    if (similar && libraries.empty()) {
        built = m_driver.build(description, modules, *similar, Compile::never);
    }
    if (!built.pipeline) {
        similar.reset();
        built = m_driver.build(description, modules, {}, Compile::without_asking, libraries);
    }
    std::optional<Bytes>& data = built.new_data ? built.new_data : similar;
    if (!data) {
        fail("the driver did not hand out its data");
    }
    if (!find_shared(key.hash)) {
        m_preloaded.offer(key.hash, {{.pipeline = std::move(built.pipeline)}, vulkan::live_bytes(*data, modules)});
    }
    return std::move(*data);
}

} // namespace preheat::runtime

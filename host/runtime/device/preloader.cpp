#include "host/runtime/device/preloader.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/precompile/stored_spirv.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/support.hpp"
#include "host/vulkan/pipelines/recorded_split.hpp"
#include "host/vulkan/pipelines/replay.hpp"

#include <algorithm>
#include <utility>

namespace preheat::runtime {

// What the game takes leaves room for more, but waking the thread then would cost the game a system call.
constexpr std::chrono::milliseconds room_check_period{250};
// A precompile on many cores stores the quick vertex stages first, so the first frames' layouts come this late at most.
constexpr size_t units_searched_for_layouts = 128;

Preloader::Preloader(const Context& context, Options options)
    : m_context(context), m_options(std::move(options)), m_device(context.driver.profile()) {
    if (context.preloaded.is_enabled()) {
        m_task.emplace(
            room_check_period, [this] { run(); }, platform::WorkThread::Options{});
    }
}

void Preloader::begin(bool also_stages_built_alone) {
    const std::lock_guard lock{m_mutex};
    m_also_stages_built_alone = also_stages_built_alone;
    if (!std::exchange(m_has_begun, true) && m_task) {
        m_task->wake();
    }
}

void Preloader::set_player_location(precompile::PlayerLocation player) {
    const std::lock_guard lock{m_mutex};
    m_new_player_location = std::move(player);
    m_has_moved = true;
    if (m_task) {
        m_task->wake();
    }
}

bool Preloader::close(platform::Deadline deadline) {
    m_closing = true;
    return !m_task || m_task->close(deadline);
}

void Preloader::run() {
    std::unique_lock lock{m_mutex};
    if (!m_has_begun) {
        return;
    }
    const std::optional<precompile::PlayerLocation> player = std::exchange(m_new_player_location, std::nullopt);
    m_has_moved = false;
    lock.unlock();
    try {
        if (!std::exchange(m_has_listed, true)) {
            list_work();
        }
        if (player) {
            const std::vector<Hash> near = m_context.history.pipelines_near(*player);
            m_near.assign(near.begin(), near.end());
            ++m_moves;
        }
        if (!m_near.empty() || m_context.preloaded.has_room()) {
            while (!m_has_moved && !m_closing && load_next()) {
            }
        }
        // An unmodified game names no areas, so no more work can come.
        if (m_options.loads_recordings && m_used.empty() && m_rest.empty()) {
            close({});
        }
    } catch (const std::exception& error) {
        m_context.log.info("preloading has stopped: {}", error.what());
        close({});
    }
    // A crash while nothing is being loaded is not the preloader's.
    m_series.reset();
}

void Preloader::list_work() {
    for (const auto& [subject, uses] : m_context.history.all()) {
        if (uses.is_pipeline) {
            m_used.push_back(subject);
        }
    }
    std::ranges::copy(m_options.loads_recordings ? precompile::guesses_by_likeliness(m_context.store)
                                                 : m_context.store.keys(store::tables::parts),
                      std::back_inserter(m_rest));
    const bool takes_our_layouts = m_also_stages_built_alone && !m_device.conventions.own_layouts;
    if (m_used.empty() && m_options.creates_pipelines && !m_options.loads_recordings && takes_our_layouts) {
        create_first_layouts();
    }
}

// In a first play nothing says which libraries come first. A new layout costs a frame more than loading its libraries
// does, and many libraries share it.
void Preloader::create_first_layouts() {
    const auto create = [this](VkObjectType type, ByteView name) {
        return type == VK_OBJECT_TYPE_PIPELINE_LAYOUT ? m_context.driver.shared_object(name) : 0;
    };
    for (size_t index = 0; index != std::min(m_rest.size(), units_searched_for_layouts) && !m_closing; ++index) {
        try {
            const auto value = m_context.store.get({store::tables::parts, m_rest[index]});
            const auto stored = value ? unpack<vulkan::StoredBuildUnit>(*value) : vulkan::StoredBuildUnit{};
            if (stored.alone && stored.device == m_device.key) {
                std::ignore = vulkan::CreateInfo{stored.unit.description, create};
            }
        } catch (const Error& error) {
            m_context.log.debug("the layout of {} is not preloaded: {}", m_rest[index].hex(), error.what());
        }
    }
}

bool Preloader::load_next() {
    std::deque<Hash>& list = !m_near.empty() ? m_near : !m_used.empty() ? m_used : m_rest;
    if (list.empty()) {
        return false;
    }
    try {
        if (&list == &m_rest ? !load_stored(list.front())
                             : !load_pipeline(list.front(), &list == &m_near ? m_moves : 0)) {
            m_near.clear();
            return false;
        }
    } catch (const Error& error) {
        m_context.log.debug("{} is not preloaded: {}", list.front().hex(), error.what());
    }
    list.pop_front();
    return true;
}

bool Preloader::load_pipeline(const Hash& name, uint64_t priority) {
    const auto read = [&](const store::Key& key) {
        auto stored = m_context.store.get(key);
        return stored ? std::move(*stored) : throw Error{"it was never built here"};
    };
    const Bytes description = read({store::tables::pipelines, name});
    if (m_options.loads_recordings) {
        return load({description, vulkan::modules_of(description)}, priority, Likelihood::used);
    }
    std::deque<vulkan::ShaderReflection> reflections;
    const auto find_reflection = [&](const Hash& module) -> const vulkan::ShaderReflection& {
        return reflections.emplace_back(
            unpack<vulkan::ShaderReflection>(read({store::tables::interfaces, vulkan::reflection_key(module)})));
    };
    // It needs no checks, since only what this device has built before is loaded.
    const vulkan::Plan plan = vulkan::plan_pipeline(description, find_reflection, m_device, vulkan::Checks::none);
    return std::ranges::all_of(plan.units,
                               [&](const vulkan::BuildUnit& unit) { return load(unit, priority, Likelihood::used); });
}

bool Preloader::load_stored(const Hash& key) {
    const auto value = m_context.store.get({store::tables::parts, key});
    if (!value) {
        return true;
    }
    const auto stored = unpack<vulkan::StoredBuildUnit>(*value);
    // A game's own state may need a feature that only an earlier run had enabled. A recording's data is still read.
    const bool fits = m_options.loads_recordings ||
                      (stored.alone ? m_also_stages_built_alone.load() : stored.enabled == m_device.enabled_hash);
    const bool is_stand_in = stored.alone && (m_device.conventions.own_layouts || m_device.conventions.render_passes);
    return stored.device != m_device.key || !fits ||
           load(stored.unit, 0, is_stand_in ? Likelihood::stand_in : Likelihood::possible);
}

// A recorded pipeline is given to the game as its own, so it must be valid here and need none of the game's objects.
bool Preloader::can_create(const vulkan::BuildUnit& unit, const Hash& key) const {
    if (!m_options.creates_pipelines || !m_options.loads_recordings) {
        return m_options.creates_pipelines;
    }
    const auto stored = m_context.store.get({store::tables::parts, key});
    return stored && unpack<vulkan::StoredBuildUnit>(*stored).enabled == m_device.enabled_hash &&
           vulkan::dependencies_of(unit.description) == vulkan::ObjectDependencies::none;
}

bool Preloader::can_try_listed(const vulkan::BuildUnit& unit) const {
    return m_options.listed != nullptr && m_options.listed->exists() && m_options.creates_pipelines &&
           m_context.driver.can_be_asked_for_hits() &&
           vulkan::dependencies_of(unit.description) == vulkan::ObjectDependencies::none;
}

bool Preloader::load(const vulkan::BuildUnit& unit, uint64_t priority, Likelihood likelihood) {
    using Item = PreloadedPipelines::Item;
    using Compile = vulkan::ObjectFactory::Compile;
    const store::Key key = driver_data_key(m_device, unit);
    if (unit.modules.empty() || !m_context.preloaded.is_wanted(key.hash, priority)) {
        return true;
    }
    std::optional<Bytes> data = m_context.store.get(key);
    // Beside the game's own calls, a ray tracing pipeline would meet the quirks in ray_tracing_quirks.hpp.
    const bool only_data =
        vulkan::type_of_description(unit.description) == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
    const bool is_valid_here = !only_data && data && likelihood != Likelihood::stand_in && can_create(unit, key.hash);
    // A worker has compiled it, but with other extensions or features than the game has.
    const bool is_listed = !only_data && !is_valid_here && likelihood == Likelihood::used && can_try_listed(unit);
    if (is_listed && !data) {
        data = m_options.listed->find(unit);
    }
    // A driver that saves no more than the header would compile all over again.
    if (!data || vulkan::is_empty_cache_data(*data)) {
        return true;
    }
    if (!is_valid_here && !is_listed) {
        const uint64_t bytes = data->size();
        return m_context.preloaded.preload(key.hash, bytes, priority, [&] { return Item{{std::move(data)}, bytes}; });
    }
    const precompile::StoredSpirv code{m_context.stages, unit};
    if (is_listed) {
        vulkan::require_state_support(unit.description, m_device);
        for (const vulkan::ModuleCode& module : code.modules()) {
            require_support(vulkan::read_preamble(module.spirv), m_device);
        }
    }
    Item item{.bytes = vulkan::live_bytes(*data, code.modules())};
    const auto create = [&] {
        vulkan::ObjectFactory::Built built = m_context.driver.build(unit.description, code.modules(), *data,
                                                                    is_listed ? Compile::never : Compile::after_a_miss);
        if (!built.pipeline) {
            item.bytes = 0;
            return;
        }
        if (is_listed) {
            keep_driver_data(m_context.store, m_device, unit, vulkan::Basis::recording,
                             std::move(built.new_data ? *built.new_data : *data));
        } else if (built.new_data) {
            m_context.store.put(key, std::move(*built.new_data));
        }
        item.cached.pipeline = std::move(built.pipeline);
        if (likelihood == Likelihood::used && m_options.create_modules) {
            m_options.create_modules(code.modules(), item);
        }
    };
    return m_context.preloaded.preload(key.hash, item.bytes, priority, [&] {
        (m_series ? *m_series : m_series.emplace(m_context.guard, "preloading")).run(key.hash, create);
        return std::move(item);
    });
}

} // namespace preheat::runtime

#include "host/precompile/pipeline_jobs.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/predict/predictions.hpp"
#include "host/precompile/stored_spirv.hpp"
#include "host/vulkan/device/support.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace preheat::precompile {

namespace tables = store::tables;
using vulkan::Basis;

PipelineJobs::PipelineJobs(const Context& context, vulkan::DeviceProfile device, bool retry_failed)
    : m_executor(context.executor), m_store(context.store), m_usage(context.usage),
      m_stages(context.translations.stages()), m_device(std::move(device)),
      m_configuration(context.selection.configuration), m_retry_failed(retry_failed), m_listed_data(m_store, m_device) {
}

void PipelineJobs::catch_verdict(std::string_view path, Outcome& outcome, const std::function<void()>& steps) {
    try {
        steps();
    } catch (const Left&) {
        outcome.worsen(Verdict::left, path);
    } catch (const vulkan::NeedsPipeline& error) {
        outcome.worsen(Verdict::needs_pipeline, path, error.what());
    } catch (const Error& error) {
        outcome.worsen(error.code() == PREHEAT_UNSUPPORTED ? Verdict::unsupported : Verdict::given_up, path,
                       error.what());
    }
}

void PipelineJobs::list_failures() try {
    const std::vector<Hash> keys = m_store.keys(tables::failed_builds);
    const std::lock_guard lock{m_mutex};
    m_failed.insert(keys.begin(), keys.end());
    m_has_listed_failures = true;
} catch (const Error&) {
    return; // Each build goes on looking for its own, and what cannot be read is a miss.
}

void PipelineJobs::require_buildable(const Hash& key, JobMode mode) {
    std::unique_lock lock{m_mutex};
    const bool heeds_failure = !m_retry_failed && (!m_has_listed_failures || m_failed.contains(key));
    lock.unlock();
    if (const auto failure = heeds_failure ? m_store.get({tables::failed_builds, key}) : std::nullopt) {
        throw Error{*failure};
    }
    if (mode == JobMode::check) {
        throw Left{};
    }
}

void PipelineJobs::remember_failure_of(const Hash& key, const std::function<void()>& step) {
    try {
        step();
        if (m_retry_failed && m_store.holds({tables::failed_builds, key})) {
            m_store.erase({tables::failed_builds, key});
        }
    } catch (const Error& error) {
        if (error.code() != PREHEAT_EXHAUSTED) {
            m_store.put({tables::failed_builds, key}, error.what());
            const std::lock_guard lock{m_mutex};
            m_failed.insert(key);
        }
        throw Error{error.what()};
    }
}

vulkan::ShaderReflection PipelineJobs::reflection_of(const Hash& module, JobMode mode) {
    const store::Key key{tables::interfaces, vulkan::reflection_key(module)};
    // Reading or writing that table sends the entry to the shared cache.
    const bool is_private = m_store.shared() != nullptr && candidate_kind_of(m_store, module) == CandidateModule::found;
    auto stored = is_private ? std::nullopt : m_store.get(key);
    if (!stored) {
        const Bytes spirv = StoredSpirv::spirv_of(m_stages, module);
        require_buildable(key.hash, mode);
        remember_failure_of(key.hash, [&] { stored = pack(m_executor.reflect(spirv)); });
        if (!is_private) {
            m_store.put(key, *stored);
        }
    }
    return unpack<vulkan::ShaderReflection>(*stored);
}

void PipelineJobs::build(const vulkan::BuildUnit& unit, Basis basis, JobMode mode, Outcome& outcome,
                         std::span<const vulkan::ReplayStep> libraries) {
    const store::Key key = driver_data_key(m_device, unit);
    if (unit.modules.empty() || m_store.holds(key)) {
        return;
    }
    const StoredSpirv code{m_stages, unit};
    require_buildable(key.hash, mode);
    std::deque<Bytes> data;
    std::vector<vulkan::LibraryData> saved;
    for (const vulkan::ReplayStep& library : libraries) {
        if (auto stored = m_store.get(driver_data_key(m_device, library.unit))) {
            saved.push_back({hash_bytes(library.unit.description), data.emplace_back(std::move(*stored))});
        }
    }
    if (auto listed = m_listed_data.find(unit)) {
        saved.push_back({hash_bytes(unit.description), data.emplace_back(std::move(*listed))});
    }

    // Waiting for an equal unit that another job is building would idle a core.
    const auto building = m_building.try_lock(key.hash);
    if (!building || is_unbuilt(key.hash)) {
        outcome.awaiting.push_back(key.hash);
        return;
    }
    // That job may also have ended since the first look.
    if (m_store.holds(key)) {
        return;
    }
    try {
        store_driver_data(unit, basis, [&] { return m_executor.build(unit.description, code.modules(), saved); });
    } catch (const Error& error) {
        note_unbuilt(key.hash, Verdict::given_up, error.what());
        outcome.awaiting.push_back(key.hash);
    } catch (...) {
        note_unbuilt(key.hash, Verdict::left, "");
        throw;
    }
    ++m_built_count;
}

void PipelineJobs::store_driver_data(const vulkan::BuildUnit& unit, Basis basis,
                                     const std::function<Bytes()>& compile) {
    const Hash key = driver_data_key(m_device, unit).hash;
    remember_failure_of(key, [&] { keep_driver_data(m_store, m_device, unit, basis, compile()); });
    m_usage.note(key);
}

void PipelineJobs::note_unbuilt(const Hash& key, Verdict verdict, const char* reason) {
    const std::lock_guard lock{m_mutex};
    m_unbuilt[key] = {verdict, reason};
}

bool PipelineJobs::is_unbuilt(const Hash& key) {
    const std::lock_guard lock{m_mutex};
    return m_unbuilt.contains(key);
}

// Reflection costs a good part of what a driver takes, so only stages with work groups get it, for their limits.
void PipelineJobs::require_code_support(const Hash& module, JobMode mode) {
    vulkan::ShaderReflection reflection = vulkan::read_preamble(StoredSpirv::spirv_of(m_stages, module));
    require_support(reflection, m_device);
    const auto has_groups = [](const vulkan::EntryPoint& entry) {
        return entry.stage >= PREHEAT_STAGE_COMPUTE && entry.stage <= PREHEAT_STAGE_MESH;
    };
    if (reflection.entry_points.size() == 1 && has_groups(reflection.entry_points.front())) {
        try {
            reflection = reflection_of(module, mode);
        } catch (const Error&) {
            reflection = {}; // The driver may read what we cannot.
        }
        for (const vulkan::EntryPoint& entry : reflection.entry_points) {
            require_support(reflection, entry, m_device);
        }
    }
}

void PipelineJobs::require_support_once(const Hash& object, const std::function<void()>& require) {
    std::unique_lock lock{m_mutex};
    if (!m_supported.contains(object)) {
        lock.unlock();
        require();
        lock.lock();
        m_supported.insert(object);
    }
}

bool PipelineJobs::was_created_on_this_device(const Hash& description) const {
    return m_device.is_games_device && m_store.holds(origin_key(m_configuration, description));
}

void PipelineJobs::require_device_support(const vulkan::BuildUnit& recorded, JobMode mode) {
    require_state_support(recorded.description, m_device, [this](uint32_t type, ByteView object, const auto& look) {
        require_support_once(hash_of(type, object), look);
    });
    for (const Hash& module : recorded.modules) {
        require_support_once(module, [&] { require_code_support(module, mode); });
    }
}

void PipelineJobs::replay(ByteView description, Basis basis, JobMode mode, std::string_view path, Outcome& outcome) {
    const std::vector<vulkan::ReplayStep> steps = vulkan::plan_replay(description);
    for (auto step = steps.begin(); step != steps.end(); ++step) {
        if (m_store.holds(driver_data_key(m_device, step->unit))) {
            continue;
        }
        if (!was_created_on_this_device(hash_bytes(description))) {
            require_device_support(step->unit, mode);
        } else if (mode == JobMode::check && !has_code(step->unit.modules)) {
            std::ignore = StoredSpirv{m_stages, step->unit}; // It throws for the module that is lost.
        }
        require_buildable(driver_data_key(m_device, step->unit).hash, mode);
        const std::span libraries{steps.begin() + static_cast<ptrdiff_t>(step->first_library), step};
        if (!libraries.empty()) {
            // Without the data of its libraries, the driver would compile them again.
            await_builds(outcome, path);
        }
        if (outcome.verdict == Verdict::ready) {
            build(step->unit, step->unit.description == description ? basis : Basis::plan, mode, outcome, libraries);
        }
    }
}

Outcome PipelineJobs::build_stage(const VariantStage& stage, JobMode mode) {
    Outcome outcome;
    catch_verdict(stage.path, outcome, [&] {
        const vulkan::ShaderReflection reflection = reflection_of(stage.module, mode);
        for (const vulkan::EntryPoint& entry : reflection.entry_points) {
            catch_verdict(stage.path, outcome, [&] {
                build(vulkan::plan_alone(stage.module, reflection, entry, m_device), Basis::stage_alone, mode, outcome);
            });
        }
    });
    return stage.variant != 0 && is_passed_over(outcome.verdict) ? Outcome{.awaiting = outcome.awaiting} : outcome;
}

Outcome PipelineJobs::build_pipeline(const Hash& description, JobMode mode) {
    Outcome outcome;
    const std::string name = name_of(description);
    catch_verdict(name, outcome, [&] {
        const auto stored = m_store.get({tables::pipelines, description});
        if (!stored) {
            throw vulkan::NeedsPipeline{"its description cannot be read, until the game declares it again"};
        }
        if (vulkan::is_recorded(*stored)) {
            return replay(*stored, Basis::recording, mode, name, outcome);
        }
        std::deque<vulkan::ShaderReflection> reflections;
        const auto find_reflection = [&](const Hash& module) -> const vulkan::ShaderReflection& {
            return reflections.emplace_back(reflection_of(module, mode));
        };
        const auto checks = m_device.is_games_device ? vulkan::Checks::known : vulkan::Checks::all;
        for (const vulkan::BuildUnit& unit : vulkan::plan_pipeline(*stored, find_reflection, m_device, checks).units) {
            build(unit, Basis::plan, mode, outcome);
        }
    });
    return outcome;
}

bool PipelineJobs::has_built(const Hash& description) const {
    return m_store.holds(driver_data_key_of_hash(m_device, description));
}

std::optional<vulkan::BuildUnit> PipelineJobs::single_unit_of(const Hash& description) {
    const auto stored = m_store.get({tables::pipelines, description});
    try {
        auto steps =
            stored && vulkan::is_recorded(*stored) ? vulkan::plan_replay(*stored) : std::vector<vulkan::ReplayStep>{};
        if (steps.size() != 1 || steps.front().is_library || steps.front().unit.description != *stored) {
            return std::nullopt;
        }
        // A batch carries no data.
        if (m_listed_data.find(steps.front().unit)) {
            return std::nullopt;
        }
        if (!was_created_on_this_device(description)) {
            require_device_support(steps.front().unit, JobMode::build);
        }
        require_buildable(driver_data_key(m_device, steps.front().unit).hash, JobMode::build);
        return std::move(steps.front().unit);
    } catch (const Error&) {
        return std::nullopt; // build_pipeline() will tell why.
    }
}

std::vector<Hash> PipelineJobs::build_batch(std::span<const Hash> descriptions) {
    std::vector<vulkan::BuildUnit> units;
    std::vector<Hash> built;
    for (const Hash& description : descriptions) {
        if (auto unit = single_unit_of(description)) {
            units.push_back(std::move(*unit));
            built.push_back(description);
        }
    }
    const auto find_code = [this](const Hash& module) { return StoredSpirv::spirv_of(m_stages, module); };
    std::vector<Bytes> data = units.empty() ? std::vector<Bytes>{} : m_executor.build_batch(units, find_code);
    for (size_t i = 0; i != data.size(); ++i) {
        store_driver_data(units.at(i), Basis::recording, [&] { return std::move(data[i]); });
    }
    m_built_count += data.size();
    built.resize(data.size());
    return built;
}

Outcome PipelineJobs::build_unit(const vulkan::BuildUnit& unit, Basis basis) {
    Outcome outcome;
    catch_verdict({}, outcome, [&] { replay(unit.description, basis, JobMode::build, {}, outcome); });
    await_builds(outcome, {});
    return outcome;
}

std::vector<Hash> PipelineJobs::modules_of(const Hash& description) const {
    try {
        const auto stored = m_store.get({tables::pipelines, description});
        return stored ? vulkan::modules_of(*stored) : std::vector<Hash>{};
    } catch (const Error&) {
        return {};
    }
}

bool PipelineJobs::has_code(std::span<const Hash> modules) const {
    return std::ranges::all_of(modules, [&](const Hash& module) { return m_stages.holds({module}); });
}

void PipelineJobs::await_builds(Outcome& outcome, std::string_view path) {
    for (const Hash& key : std::exchange(outcome.awaiting, {})) {
        const auto ended = m_building.lock(key);
        const std::lock_guard lock{m_mutex};
        if (const auto unbuilt = m_unbuilt.find(key); unbuilt != m_unbuilt.end()) {
            outcome.worsen(unbuilt->second.first, path, unbuilt->second.second);
        }
    }
}

} // namespace preheat::precompile

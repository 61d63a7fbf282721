#include "host/precompile/executors/worker_pool.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/precompile/executors/driver_requests.hpp"
#include "host/precompile/executors/worker.hpp"

#include <algorithm>

namespace preheat::precompile {

using Lost = WorkerConnection::Lost;

// This leaves half of its address space for what the driver only reserves, and for the jobs under way.
constexpr uint64_t max_bytes_of_32_bit_worker = uint64_t{2} << 30;

WorkerPool::WorkerPool(const Settings& settings, const plugins::Translators& translators, const Log& log) : m_log(log) {
    WorkerConnection::Setup setup{settings.arguments, settings.variables, identity_of(translators),
                                  pack(Request::open_device, settings.device, settings.options), settings.time_limit};
    m_programs.emplace_back(setup, settings.jobs, settings.memory_limit_bytes, log);
    if (settings.device.configuration && settings.device.configuration->pointer_bits == 32) {
        setup.program = platform::install_folder() / platform::part_for_32_bits::worker;
        setup.arguments.clear();
        setup.identity = identity_of_32_bit_worker();
        const uint64_t limit_bytes = std::min(settings.memory_limit_bytes, max_bytes_of_32_bit_worker);
        m_programs.emplace_back(std::move(setup), settings.jobs, limit_bytes, log);
    }
}

void WorkerPool::release_if_idle() {
    std::ranges::for_each(m_programs, &WorkerProcesses::release_if_idle);
}

void WorkerPool::run_only_when_idle() {
    std::ranges::for_each(m_programs, &WorkerProcesses::run_only_when_idle);
}

void WorkerPool::release() {
    std::ranges::for_each(m_programs, &WorkerProcesses::release);
}

void WorkerPool::stop() {
    std::ranges::for_each(m_programs, &WorkerProcesses::stop);
}

vulkan::DeviceProfile WorkerPool::open_device() {
    const bool has_32_bits = &device_workers() != &own_workers();
    vulkan::DeviceProfile profile = has_32_bits ? open_32_bit_device() : ask_for_device();
    m_device_key = profile.key;
    return profile;
}

vulkan::DeviceProfile WorkerPool::ask_for_device() {
    const auto step = [](const Slot& slot) { return pack(slot.device()); };
    return unpack<vulkan::DeviceProfile>(device_workers().run("opening the device", step));
}

// Whatever is missing becomes an Error, so that the game's other devices are still prepared.
vulkan::DeviceProfile WorkerPool::open_32_bit_device() {
    if (!platform::part_for_32_bits::is_installed(platform::part_for_32_bits::worker)) {
        fail("a 32-bit game needs Preheat's 32-bit part, which is not installed. {}", platform::how_to_get_32_bit_part);
    }
    try {
        return ask_for_device();
    } catch (const Error& error) {
        if (error.code() == PREHEAT_INVALID) {
            throw;
        }
        fail("a 32-bit program gets none: {}. {}", error.what(), platform::how_to_get_32_bit_driver);
    } catch (const WorkerConnection::OtherVersion& error) {
        fail("{}. {}", error.what(), platform::how_to_get_32_bit_part);
    } catch (const std::runtime_error& error) {
        if (device_workers().is_stopped()) {
            throw;
        }
        // It cannot start without the 32-bit C and C++ libraries, on which every such driver depends.
        fail("the 32-bit worker does not run: {}. {}", error.what(), platform::how_to_get_32_bit_driver);
    }
}

scan::Listing WorkerPool::list(const scan::File& file) {
    return std::move(list_some({file.path.string()}).at(0));
}

std::vector<scan::Listing> WorkerPool::list_some(const std::vector<std::string>& files) {
    const Bytes request = pack(Request::list, files);
    return unpack<std::vector<scan::Listing>>(
        own_workers().run("the scan", [&](const Slot& slot) { return slot.call(request); }));
}

Stage WorkerPool::translate(const Program& program, const Answerer& answerer) {
    const Bytes request = pack(Request::translate, program);
    return unpack<Stage>(
        own_workers().run("the translator", [&](const Slot& slot) { return slot.call(request, answerer); }));
}

Stage WorkerPool::finish(const FinishJob& job) {
    const Bytes request = pack(Request::finish, job);
    return unpack<Stage>(own_workers().run("the translator", [&](const Slot& slot) { return slot.call(request); }));
}

vulkan::ShaderReflection WorkerPool::reflect(ByteView spirv) {
    const Bytes request = pack(Request::reflect, spirv);
    return unpack<vulkan::ShaderReflection>(
        own_workers().run("reflection", [&](const Slot& slot) { return slot.call(request); }));
}

Bytes WorkerPool::call_driver(const Slot& slot, ByteView request, const WorkerConnection::Reply& reply) const {
    try {
        if (slot.device().key != m_device_key) {
            throw FatalError{"the device or its driver changed during the run. Run the command again."};
        }
    } catch (const Error& error) {
        throw FatalError{format("the device cannot be opened again: {}", error.what())};
    } catch (const Lost& lost) {
        // Only in the shared worker can another item have caused the crash.
        if (!slot.alone() || lost.cause == Lost::starved || lost.cause == Lost::ended_by_us) {
            throw;
        }
        throw FatalError{format("opening the device again {}", lost.text)};
    }
    Bytes data = slot.call(request, reply);
    slot.worker().driver_data_bytes += data.size();
    return data;
}

Bytes WorkerPool::build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                        vulkan::Libraries libraries) {
    const Bytes request = pack(Request::build, description, modules, libraries);
    const auto step = [&](const Slot& slot) { return call_driver(slot, request); };
    // After a lost device or a lack of memory, every later build in that worker would fail too.
    return unpack<Bytes>(device_workers().run("the driver", step, true));
}

std::vector<Bytes> WorkerPool::build_batch(std::span<const vulkan::BuildUnit> units, const FindCode& find_code) {
    const auto reply = [&](ByteView question) {
        const auto modules = unpack<std::vector<Hash>>(question);
        std::vector<Bytes> code(modules.size());
        std::ranges::transform(modules, code.begin(), find_code);
        return pack(code);
    };
    const Slot slot{device_workers(), false};
    try {
        return unpack<std::vector<Bytes>>(call_driver(slot, pack(Request::build_batch, units), reply));
    } catch (const Lost& lost) {
        device_workers().retire(slot.worker(), lost.cause == Lost::killed);
    } catch (const Error&) {
        device_workers().retire(slot.worker(), false);
    }
    m_log.debug("{} builds failed together; trying each by itself", units.size());
    return {};
}

} // namespace preheat::precompile

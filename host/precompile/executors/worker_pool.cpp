#include "host/precompile/executors/worker_pool.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"
#include "host/precompile/executors/driver_requests.hpp"
#include "host/precompile/executors/worker.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {

using Lost = WorkerConnection::Lost;

// A driver keeps a copy of all that it has compiled for as long as its process lives. Replacing the worker after
// this much keeps the memory of a run the same however large the game is.
constexpr uint64_t max_driver_data_of_a_worker = 64 << 20;
constexpr unsigned max_starved_tries = 3;
// This leaves half of its address space for what the driver only reserves, and for the jobs under way.
constexpr uint64_t max_bytes_of_32_bit_worker = uint64_t{2} << 30;

// The right to run one step, in the shared worker or in one of its own.
class WorkerPool::Slot {
public:
    Slot(WorkerPool& pool, bool alone) : m_pool(pool), m_alone(alone) {
        std::unique_lock lock{pool.m_mutex};
        pool.check_memory();
        pool.m_slot_freed.wait(lock, [&] {
            const auto taken = pool.m_slots.size() - static_cast<size_t>(std::ranges::count(pool.m_slots, nullptr));
            return pool.m_stopped || taken < (pool.m_draining ? 1 : pool.m_allowed);
        });
        if (pool.m_stopped) {
            throw FatalError{"stopped"};
        }
        pool.m_draining = false;
        pool.m_has_worked = true;
        const WorkerConnection::Setup& setup = pool.m_idle_setup ? *pool.m_idle_setup : pool.m_setup;
        if (!alone && !pool.m_shared) {
            pool.m_shared = std::make_shared<WorkerConnection>(setup, pool.m_jobs);
        }
        m_worker = alone ? std::make_shared<WorkerConnection>(setup, 1) : pool.m_shared;
        m_index = static_cast<size_t>(std::ranges::find(pool.m_slots, nullptr) - pool.m_slots.begin());
        pool.m_slots[m_index] = m_worker;
    }
    Slot(const Slot&) = delete;
    Slot& operator=(const Slot&) = delete;

    ~Slot() {
        const std::lock_guard lock{m_pool.m_mutex};
        m_pool.m_slots[m_index] = nullptr;
        m_pool.m_slot_freed.notify_all();
    }

    [[nodiscard]] WorkerConnection& worker() const { return *m_worker; }
    [[nodiscard]] bool alone() const { return m_alone; }
    [[nodiscard]] const vulkan::DeviceProfile& device() const { return m_worker->device(channel()); }
    template <class... Reply> [[nodiscard]] Bytes call(ByteView request, const Reply&... reply) const {
        return m_worker->call(channel(), request, reply...);
    }

private:
    [[nodiscard]] size_t channel() const { return m_alone ? 0 : m_index; }

    WorkerPool& m_pool;
    bool m_alone;
    size_t m_index = 0;
    std::shared_ptr<WorkerConnection> m_worker;
};

WorkerPool::WorkerPool(WorkerConnection::Setup setup, unsigned jobs, uint64_t memory_limit_bytes, const Log& log)
    : m_setup(std::move(setup)), m_jobs(jobs), m_memory_limit_bytes(memory_limit_bytes), m_log(log), m_slots(jobs),
      m_allowed(jobs) {}

WorkerPool::WorkerPool(const Settings& settings, const plugins::Translators& translators, const Log& log)
    : WorkerPool({settings.arguments, settings.variables, identity_of(translators),
                  pack(Request::open_device, settings.device, settings.options), settings.time_limit},
                 settings.jobs, settings.memory_limit_bytes, log) {
    if (settings.device.configuration && settings.device.configuration->pointer_bits == 32) {
        WorkerConnection::Setup setup = m_setup;
        setup.program = platform::install_folder() / platform::part_for_32_bits::worker;
        setup.arguments.clear();
        setup.identity = identity_of_32_bit_worker();
        const uint64_t limit_bytes = std::min(m_memory_limit_bytes, max_bytes_of_32_bit_worker);
        m_pool_for_32_bits.reset(new WorkerPool{std::move(setup), m_jobs, limit_bytes, log});
    }
}

void WorkerPool::check_memory() {
    if (!m_shared) {
        return;
    }
    const uint64_t bytes = m_shared->resident_bytes();
    if (bytes > m_memory_limit_bytes) {
        m_allowed = std::max(m_allowed / 2, 1U);
        m_log.info("a worker took {} MiB, past the memory limit; going on with a new one and {} jobs", bytes >> 20,
                   m_allowed);
    }
    if (bytes > m_memory_limit_bytes || m_shared->driver_data_bytes > max_driver_data_of_a_worker) {
        m_shared = nullptr;
        m_draining = true;
    }
}

void WorkerPool::retire(const WorkerConnection& worker, bool short_of_memory) {
    const std::lock_guard lock{m_mutex};
    if (m_shared.get() == &worker) {
        m_shared = nullptr;
        m_allowed = short_of_memory ? std::max(m_allowed / 2, 1U) : m_allowed;
    }
}

void WorkerPool::release_if_idle() {
    if (m_pool_for_32_bits) {
        m_pool_for_32_bits->release_if_idle();
    }
    const std::lock_guard lock{m_mutex};
    if (!std::exchange(m_has_worked, false) && std::ranges::count(m_slots, nullptr) == std::ssize(m_slots)) {
        m_shared = nullptr;
    }
}

void WorkerPool::run_only_when_idle() {
    if (m_pool_for_32_bits) {
        m_pool_for_32_bits->run_only_when_idle();
    }
    const std::lock_guard lock{m_mutex};
    if (!m_idle_setup) {
        WorkerConnection::Setup& setup = m_idle_setup.emplace(m_setup);
        setup.arguments.emplace_back(idle_worker_flag);
        setup.is_idle_only = true;
        m_shared = nullptr;
    }
}

void WorkerPool::release() {
    if (m_pool_for_32_bits) {
        m_pool_for_32_bits->release();
    }
    const std::lock_guard lock{m_mutex};
    m_shared = nullptr;
}

void WorkerPool::stop() {
    if (m_pool_for_32_bits) {
        m_pool_for_32_bits->stop();
    }
    const std::lock_guard lock{m_mutex};
    m_stopped = true;
    for (const auto& worker : m_slots) {
        if (worker) {
            worker->end();
        }
    }
    m_slot_freed.notify_all();
}

Bytes WorkerPool::run(const char* who, const Step& step, bool distrust_failure) {
    unsigned starved_tries = 0;
    for (bool alone = false;;) {
        const Slot slot{*this, alone};
        try {
            return step(slot);
        } catch (const Lost& lost) {
            // A kill that was not ours is most likely the system's, for want of memory.
            retire(slot.worker(), lost.cause == Lost::killed);
            if (lost.cause == Lost::ended_by_us) {
                continue;
            }
            if (lost.cause == Lost::starved && ++starved_tries == max_starved_tries) {
                throw FatalError{"other programs leave the workers too little processor time"};
            }
            if (alone && lost.cause != Lost::starved) {
                throw GivenUp{format("{} {}", who, lost.text)};
            }
            m_log.debug("a worker {}; trying its item alone", lost.text);
        } catch (const Error&) {
            if (alone || !distrust_failure) {
                throw;
            }
            retire(slot.worker(), false);
        }
        alone = true;
    }
}

// Whatever is missing becomes an Error, so that the game's other devices are still prepared.
vulkan::DeviceProfile WorkerPool::open_32_bit_device() {
    if (std::error_code missing; !exists(m_pool_for_32_bits->m_setup.program, missing)) {
        fail("a 32-bit game needs Preheat's 32-bit part, which is not installed. {}", platform::how_to_get_32_bit_part);
    }
    try {
        return m_pool_for_32_bits->open_device();
    } catch (const Error& error) {
        if (error.code() == PREHEAT_INVALID) {
            throw;
        }
        fail("a 32-bit program gets none: {}. {}", error.what(), platform::how_to_get_32_bit_driver);
    } catch (const WorkerConnection::OtherVersion& error) {
        fail("{}. {}", error.what(), platform::how_to_get_32_bit_part);
    } catch (const std::runtime_error& error) {
        if (const std::lock_guard lock{m_pool_for_32_bits->m_mutex}; m_pool_for_32_bits->m_stopped) {
            throw;
        }
        // It cannot start without the 32-bit C and C++ libraries, on which every such driver depends.
        fail("the 32-bit worker does not run: {}. {}", error.what(), platform::how_to_get_32_bit_driver);
    }
}

vulkan::DeviceProfile WorkerPool::open_device() {
    if (m_pool_for_32_bits) {
        return open_32_bit_device();
    }
    auto profile =
        unpack<vulkan::DeviceProfile>(run("opening the device", [](const Slot& slot) { return pack(slot.device()); }));
    m_device_key = profile.key;
    return profile;
}

scan::Listing WorkerPool::list(const scan::File& file) {
    return std::move(list_some({file.path.string()}).at(0));
}

std::vector<scan::Listing> WorkerPool::list_some(const std::vector<std::string>& files) {
    const Bytes request = pack(Request::list, files);
    return unpack<std::vector<scan::Listing>>(run("the scan", [&](const Slot& slot) { return slot.call(request); }));
}

Stage WorkerPool::translate(const Program& program, const Answerer& answerer) {
    const Bytes request = pack(Request::translate, program);
    return unpack<Stage>(run("the translator", [&](const Slot& slot) { return slot.call(request, answerer); }));
}

Stage WorkerPool::finish(const FinishJob& job) {
    const Bytes request = pack(Request::finish, job);
    return unpack<Stage>(run("the translator", [&](const Slot& slot) { return slot.call(request); }));
}

vulkan::ShaderReflection WorkerPool::reflect(ByteView spirv) {
    const Bytes request = pack(Request::reflect, spirv);
    return unpack<vulkan::ShaderReflection>(run("reflection", [&](const Slot& slot) { return slot.call(request); }));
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
    if (m_pool_for_32_bits) {
        return m_pool_for_32_bits->build(description, modules, libraries);
    }
    const Bytes request = pack(Request::build, description, modules, libraries);
    const auto step = [&](const Slot& slot) { return call_driver(slot, request); };
    // After a lost device or a lack of memory, every later build in that worker would fail too.
    return unpack<Bytes>(run("the driver", step, true));
}

std::vector<Bytes> WorkerPool::build_batch(std::span<const vulkan::BuildUnit> units, const FindCode& find_code) {
    if (m_pool_for_32_bits) {
        return m_pool_for_32_bits->build_batch(units, find_code);
    }
    const auto reply = [&](ByteView question) {
        const auto modules = unpack<std::vector<Hash>>(question);
        std::vector<Bytes> code(modules.size());
        std::ranges::transform(modules, code.begin(), find_code);
        return pack(code);
    };
    const Slot slot{*this, false};
    try {
        return unpack<std::vector<Bytes>>(call_driver(slot, pack(Request::build_batch, units), reply));
    } catch (const Lost& lost) {
        retire(slot.worker(), lost.cause == Lost::killed);
    } catch (const Error&) {
        retire(slot.worker(), false);
    }
    m_log.debug("{} builds failed together; trying each by itself", units.size());
    return {};
}

} // namespace preheat::precompile

#pragma once
#include "host/platform/work_thread.hpp"
#include "host/store/usage.hpp"
#include "host/vulkan/driver.hpp"
#include "host/vulkan/driver_data.hpp"

namespace preheat::vulkan {

// The libraries and whole pipelines on a game's device. Each is made once, from the driver's stored data if there is
// any, and what the driver had to compile is stored in turn. [any thread]
class LiveParts {
public:
    using LoadSpirv = std::function<std::optional<Bytes>(const Hash& module)>;

    // The references outlive this object.
    LiveParts(Driver& driver, store::Store& store, store::Usage& usage, const Log& log, LoadSpirv load_spirv,
              uint64_t preload_bytes);
    ~LiveParts();

    struct Got {
        VkPipeline pipeline = VK_NULL_HANDLE;
        bool compiled = false; // Just now, for want of stored data.
    };

    // `modules` are those that `part` names. The result lasts as long as this object.
    Got get(const Part& part, std::span<const Module> modules, bool keep_data);

    // Even from stored data a driver takes half a millisecond over a part, and two over a new layout. So the first
    // call starts a thread that makes stored parts until the budget is spent. Stages that were built alone are of use
    // only to a game that takes Preheat's layouts.
    void preload(bool also_stages_built_alone);

private:
    struct Entry {
        std::mutex building;
        Driver::Object object;
    };

    Got get(const Part& part, std::span<const Module> modules, bool keep_data, std::optional<Bytes> data);
    void preload_all(bool also_stages_built_alone);
    // Returns about how much memory it takes.
    uint64_t preload_one(const Part& part);

    Driver& m_driver;
    store::Store& m_store;
    store::Usage& m_usage;
    const Log& m_log;
    LoadSpirv m_load_spirv;
    uint64_t m_preload_bytes;

    std::mutex m_mutex; // For the map; its elements stay where they are.
    std::unordered_map<Hash, Entry> m_entries;
    std::atomic<bool> m_closing = false;
    std::optional<platform::WorkThread> m_preloader;
};

} // namespace preheat::vulkan

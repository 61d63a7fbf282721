#pragma once
#include "host/precompile/executors/worker_requests.hpp"
#include "host/shaders/translate/recent_stages.hpp"

#include <atomic>

namespace preheat::precompile {

// Names the version of Preheat. The 32-bit worker is installed apart from the command, and their messages have no
// version, so it identifies itself with this.
Hash identity_of_32_bit_worker();

// A worker's device, and the requests that need it: open_device, build and build_batch. [any thread]
class DriverRequests {
public:
    // As for a RequestHandler.
    Bytes result_of(Request kind, Unpacker arguments, const platform::Channel& channel);

private:
    using Modules = std::unordered_map<Hash, std::shared_ptr<const Stage>>;

    // Many pipelines share a module, and it is far larger than they are, so a worker keeps the modules that it was
    // sent.
    static constexpr uint64_t module_cache_bytes = 40 << 20;

    [[nodiscard]] vulkan::PipelineBuilder& device() const;
    Modules modules_of(std::span<const vulkan::BuildUnit> units, const platform::Channel& channel);
    std::vector<Bytes> build_each(const std::vector<vulkan::BuildUnit>& units, const platform::Channel& channel);

    std::unique_ptr<vulkan::PipelineBuilder> m_device;
    std::atomic<bool> m_has_device = false; // One thread opens it, and this hands it to the others.
    translate::RecentStages m_modules{module_cache_bytes};
};

} // namespace preheat::precompile

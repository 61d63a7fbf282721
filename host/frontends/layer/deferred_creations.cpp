#include "host/frontends/layer/deferred_creations.hpp"

#include "host/frontends/layer/device_state.hpp"
#include "host/vulkan/pipelines/pipeline_cache.hpp"

#include <algorithm>

namespace preheat::layer {

struct DeferredCreation::Pending {
    DeviceState& device_state;
    const VkPipeline* pipelines;
    std::vector<PipelineRequest> requests;
    std::optional<vulkan::PipelineCache> our_cache;
    size_t merged_bytes = 0; // The size of a batch's cache before the driver's call.
    frame::Clock::duration time{};

    // A call takes one cache. Where the game has one, ours replaces it only if it has data for the whole call, and
    // not just a list's, which may miss. A pipeline that is not recorded may be made from binaries, which allow no
    // cache.
    [[nodiscard]] bool needs_our_cache(VkPipelineCache games_cache) const {
        const auto has_data = [](const PipelineRequest& one) { return one.data.has_value(); };
        const auto has_own_data = [](const PipelineRequest& one) { return one.data && !one.has_listed_data; };
        if (!std::ranges::all_of(requests, &PipelineRequest::compiles)) {
            return false;
        }
        return games_cache == VK_NULL_HANDLE ? requests.size() == 1 || std::ranges::any_of(requests, has_data)
                                             : std::ranges::all_of(requests, has_own_data);
    }

    void create_our_cache() {
        const vulkan::DispatchTable& vk = device_state.driver().functions();
        if (requests.size() == 1) {
            our_cache.emplace(vk, requests.front().data ? ByteView{*requests.front().data} : ByteView{});
            return;
        }
        our_cache.emplace(vk, ByteView{});
        for (const PipelineRequest& one : requests) {
            if (one.data) {
                our_cache->merge(*one.data);
            }
        }
        merged_bytes = our_cache->data_bytes();
    }

    // The driver was not asked whether it had to compile, so all counts as compiled that our data has not served.
    void note_outcomes() {
        if (requests.size() == 1 && our_cache) {
            PipelineRequest& only = requests.front();
            only.new_data = our_cache->data_if_resized();
            only.was_compiled = only.new_data.has_value();
            return;
        }
        // What a batch adds cannot be given to one pipeline, so it is not kept, and a worker compiles those instead.
        const bool has_grown = our_cache && our_cache->data_bytes() >= merged_bytes + vulkan::max_padding_bytes;
        const bool had_all_data = std::ranges::all_of(requests, &PipelineRequest::is_cached);
        for (PipelineRequest& one : requests) {
            if (!our_cache) {
                one.data.reset();
            }
            const bool has_missed = has_grown && had_all_data;
            one.data_missed = has_missed && !one.has_listed_data;
            one.was_compiled = !one.data || has_missed || (has_grown && one.has_listed_data);
            if (one.was_compiled) {
                one.data.reset();
            }
        }
    }
};

DeferredCreation::DeferredCreation(DeviceState& device_state, std::span<const VkRayTracingPipelineCreateInfoKHR> infos,
                                   VkPipelineCache games_cache, const VkPipeline* pipelines)
    : m_cache(games_cache), m_pending(new Pending{device_state, pipelines}) {
    for (const VkRayTracingPipelineCreateInfoKHR& info : infos) {
        m_pending->requests.push_back(device_state.look_up(device_state.recorder().describe(info), false));
    }
    if (!infos.empty() && m_pending->needs_our_cache(games_cache)) {
        m_pending->create_our_cache();
        m_cache = m_pending->our_cache->handle();
    }
}

DeferredCreation::~DeferredCreation() = default;

void DeferredCreation::add_time(frame::Clock::duration time) {
    const std::lock_guard lock{m_mutex};
    if (m_pending) {
        m_pending->time += time;
    }
}

void DeferredCreation::finish() {
    const std::lock_guard lock{m_mutex};
    const std::unique_ptr<Pending> pending = std::move(m_pending);
    if (!pending) {
        return;
    }
    pending->note_outcomes();
    // The cache points into a request's data.
    pending->our_cache.reset();
    for (size_t i = 0; i != pending->requests.size(); ++i) {
        if (pending->pipelines[i] != VK_NULL_HANDLE) {
            pending->requests[i].time = pending->time / pending->requests.size();
            pending->device_state.created(pending->pipelines[i], std::move(pending->requests[i]));
        }
    }
}

void DeferredCreations::add(VkDeferredOperationKHR operation, std::shared_ptr<DeferredCreation> creation) {
    const std::lock_guard lock{m_mutex};
    m_creations[operation].swap(creation);
}

std::shared_ptr<DeferredCreation> DeferredCreations::find(VkDeferredOperationKHR operation) {
    const std::lock_guard lock{m_mutex};
    const auto found = m_creations.find(operation);
    return found != m_creations.end() ? found->second : nullptr;
}

void DeferredCreations::forget(VkDeferredOperationKHR operation) {
    const std::lock_guard lock{m_mutex};
    m_creations.erase(operation);
}

void DeferredCreations::forget_all() {
    const std::lock_guard lock{m_mutex};
    m_creations.clear();
}

} // namespace preheat::layer

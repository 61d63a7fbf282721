#include "host/frontends/layer/hooks/create_pipelines.hpp"

#include "host/vulkan/create_info/create_flags.hpp"
#include "host/vulkan/pipelines/pipeline_cache.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace preheat::layer {
namespace {

using vulkan::ChainCopy;
using vulkan::change_flags;

constexpr VkPipelineCreateFlags fail_on_compile = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

template <class Info> bool has_any_flag(const Info& info, VkPipelineCreateFlags2 flags) {
    return (vulkan::flags_of(info) & flags) != 0;
}

// Drivers forgive an index that names no earlier pipeline of the batch, so that is passed on as it is.
template <class Info> bool derives_from_neighbour(const Info& info, size_t place) {
    return has_any_flag(info, VK_PIPELINE_CREATE_DERIVATIVE_BIT) && info.basePipelineHandle == VK_NULL_HANDLE &&
           info.basePipelineIndex >= 0 && std::cmp_less(info.basePipelineIndex, place);
}

// A description leaves these out, so a pipeline that was made from one lacks them.
template <class Info> bool accepts_precreated(const Info& info, const VkAllocationCallbacks* allocator) {
    return allocator == nullptr && !has_any_flag(info, VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT) &&
           vulkan::find_chained<void>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO) == nullptr;
}

template <class Info> bool wants_answer_at_once(const Info& info) {
    return has_any_flag(info, fail_on_compile | VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT);
}

// A pipeline that is not recorded may need it too, unless it is made from binaries. That one must not be asked about.
template <class Info> bool may_need_compiling(const Info& info, const PipelineRequest& request) {
    if (std::holds_alternative<vulkan::Recording>(request.described)) {
        return request.compiles();
    }
    const auto* binaries =
        vulkan::find_chained<VkPipelineBinaryInfoKHR>(info.pNext, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    return binaries == nullptr || binaries->binaryCount == 0;
}

// An error outweighs VK_PIPELINE_COMPILE_REQUIRED, and the first error counts.
VkResult worse_of(VkResult earlier, VkResult later) {
    return earlier < 0 || later == VK_SUCCESS ? earlier : later;
}

// Where the game has no cache, ours takes the place of none, and gets the driver's data at no cost.
std::optional<ByteView> data_for_our_cache(const PipelineRequest& request, VkPipelineCache games_cache) {
    if (request.data) {
        return *request.data;
    }
    return games_cache == VK_NULL_HANDLE && request.compiles() ? std::optional{ByteView{}} : std::nullopt;
}

// Creates one pipeline of the game's call, and notes in its request how that went.
template <class Info> class SingleCreation {
public:
    SingleCreation(const Creation<Info>& call, const Info& info, DeviceState& device_state, PipelineRequest& request)
        : m_info(info), m_games_cache(call.cache), m_device_state(device_state), m_request(request),
          m_creation(
              device_state.driver().functions(),
              [&call](const Info& given, VkPipelineCache cache, VkPipeline& pipeline) {
                  return call.next(call.device, cache, 1, &given, call.allocator, &pipeline);
              },
              info, data_for_our_cache(request, call.cache), call.cache) {}

    // Tries what was created ahead, our data, and then the game's cache. Returns null if the driver would have to
    // compile, or cannot be asked.
    [[nodiscard]] VkPipeline without_compiling() {
        VkPipeline pipeline = m_request.ready;
        if (pipeline == VK_NULL_HANDLE && !m_request.is_refused() && may_need_compiling(m_info, m_request) &&
            m_device_state.driver().can_be_asked_for_hits()) {
            timed([&] {
                m_answer = m_creation.ask(pipeline);
                m_request.data_missed = m_request.data && m_creation.has_missed();
                m_request.new_data = m_answer == VK_SUCCESS ? m_creation.new_data() : std::nullopt;
            });
            if (m_request.has_listed_data &&
                (pipeline == VK_NULL_HANDLE || m_request.data_missed || m_request.new_data)) {
                drop_listed_data();
            }
        }
        return pipeline;
    }

    VkResult compiling(VkPipeline& pipeline) {
        if (is_refused()) {
            return VK_PIPELINE_COMPILE_REQUIRED;
        }
        std::optional<VkResult> result;
        timed([&] {
            result = m_creation.compile(pipeline);
            m_request.new_data = m_creation.new_data();
        });
        if (!result) {
            timed([&] { result = m_creation.compile_without_data(pipeline); });
        }
        // A driver may answer that it must compile without having looked, so unchanged data was a hit after all.
        m_request.data_missed = false;
        m_request.was_compiled = may_need_compiling(m_info, m_request) && !has_any_flag(m_info, fail_on_compile) &&
                                 (!m_request.data || m_request.new_data);
        return result.value_or(VK_ERROR_OUT_OF_HOST_MEMORY);
    }

    // Returns whether the game has forbidden compiling, and it is known that the pipeline needs it.
    [[nodiscard]] bool is_refused() const {
        return m_request.is_refused() ||
               (m_answer == VK_PIPELINE_COMPILE_REQUIRED && has_any_flag(m_info, fail_on_compile));
    }

private:
    // It was compiled for another device key. What the driver adds to it must not be stored under the game's.
    void drop_listed_data() {
        m_request.data.reset();
        m_request.new_data.reset();
        m_request.has_listed_data = false;
        m_request.data_missed = false;
        m_creation.replace_data(data_for_our_cache(m_request, m_games_cache));
    }

    // What `step` throws is logged.
    template <class Step> void timed(const Step& step) {
        const auto start = frame::Clock::now();
        m_device_state.guarded(step);
        m_request.time += frame::Clock::now() - start;
    }

    const Info& m_info;
    VkPipelineCache m_games_cache;
    DeviceState& m_device_state;
    PipelineRequest& m_request;
    vulkan::CachedCreation<Info> m_creation;
    std::optional<VkResult> m_answer;
};

// As SingleCreation::without_compiling(), for a pipeline whose base may not have been created yet.
template <class Info>
VkPipeline find_compiled(const Creation<Info>& call, Info info, DeviceState& device_state, PipelineRequest& request) {
    ChainCopy copies;
    return change_flags(info, 0, VK_PIPELINE_CREATE_DERIVATIVE_BIT, copies)
               ? SingleCreation{call, info, device_state, request}.without_compiling()
               : VK_NULL_HANDLE;
}

// Data that misses would keep the pipeline from being compiled in parallel or linked, so the driver is asked first.
template <class Info>
void drop_listed_data_unless_it_hits(const Creation<Info>& call, const Info& info, DeviceState& device_state,
                                     PipelineRequest& request) {
    VkPipeline pipeline = find_compiled(call, info, device_state, request);
    device_state.driver().functions().vkDestroyPipeline(call.device, pipeline, call.allocator);
    if (pipeline == VK_NULL_HANDLE) {
        request = {std::move(request.described)};
    }
}

// Feedback without its VALID bit says that there is none.
template <class Info> void give_no_feedback(const Info& info) {
    if (const auto* asking = vulkan::find_chained<VkPipelineCreationFeedbackCreateInfo>(
            info.pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO)) {
        *asking->pPipelineCreationFeedback = {};
        std::fill_n(asking->pPipelineStageCreationFeedbacks, asking->pipelineStageCreationFeedbackCount,
                    VkPipelineCreationFeedback{});
    }
}

// Lets the layer build some of them itself. If that fails, the game's own creation gives the game's own error.
template <class Info>
void offer_to_layer(const Creation<Info>& call, DeviceState& device_state, CreationMethod method,
                    std::span<PipelineRequest> requests) {
    if (device_state.pipeline_handles() == nullptr) {
        return;
    }
    const bool answers_at_once = std::ranges::any_of(call.infos, wants_answer_at_once<Info>);
    // The game passes such a pipeline to the driver in arrays, where no hook looks for a handle of ours.
    constexpr VkPipelineCreateFlags2 indirect_bindable =
        VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT | VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_NV;
    for (size_t i = 0; i != requests.size(); ++i) {
        const Info& info = call.infos[i];
        if (!requests[i].compiles() || has_any_flag(info, indirect_bindable)) {
            continue;
        }
        const auto start = frame::Clock::now();
        const auto time_before = requests[i].time;
        const auto from_cache = [&] { return find_compiled(call, info, device_state, requests[i]); };
        device_state.guarded([&] {
            const auto taken = device_state.pipeline_handles()->take(
                std::get<vulkan::Recording>(requests[i].described),
                {.layout = info.layout,
                 .is_plain = !requests[i].is_cached() && !answers_at_once && accepts_precreated(info, call.allocator),
                 .is_in_batch = requests.size() != 1,
                 .forbids_compiling = has_any_flag(info, fail_on_compile),
                 .can_be_split = vulkan::pipeline_kind_of(info.sType).can_be_split,
                 .method = method,
                 .from_drivers_cache = from_cache});
            if (taken.handle == VK_NULL_HANDLE && !taken.is_refused) {
                return;
            }
            if (VkPipeline unwanted = std::exchange(requests[i].ready, taken.handle)) {
                device_state.precreated()->destroy(unwanted);
            }
            requests[i].taken = taken;
            give_no_feedback(info);
        });
        requests[i].time = time_before + (frame::Clock::now() - start);
    }
}

// The pool takes them from the front, so this thread builds from the back. One that has failed is created again as the
// game asked, which gives the game the driver's own error.
void wait_for_pool(DeviceState& device_state, std::span<PipelineRequest> requests) {
    for (PipelineRequest& one : std::views::reverse(requests)) {
        if (!one.is_left_to_pool()) {
            continue;
        }
        const auto start = frame::Clock::now();
        if (device_state.pipeline_handles()->find(one.ready)->finish() != VK_NULL_HANDLE) {
            one.taken->cause = frame::Cause::compiled;
        } else {
            device_state.pipeline_handles()->destroy(std::exchange(one.ready, VK_NULL_HANDLE));
            one.taken.reset();
        }
        one.time += frame::Clock::now() - start;
    }
}

// Without this a loading screen would end at once, and its compiles would slow the play that follows.
void help_pool(LayerSession& session, CreationMethod method, size_t left_to_pool) {
    const auto start = frame::Clock::now();
    session.pool_of(method).help_with_backlog(left_to_pool);
    session.frames().waited_in_creation(frame::Clock::now() - start, {}, std::nullopt);
}

// Lets the layer take the pipelines that it can, and does what `method` asks of the calling thread.
template <class Info>
void share_with_layer(const Creation<Info>& call, DeviceState& device_state, CreationMethod method,
                      std::span<PipelineRequest> requests) {
    const DrawSkipper* draws = device_state.draws();
    // If the driver cannot be asked, only a call that compiles can find the pipeline in the game's cache.
    if (draws == nullptr || (call.cache != VK_NULL_HANDLE && !device_state.driver().can_be_asked_for_hits())) {
        method = CreationMethod::serial;
    }
    const bool may_skip_draws = std::is_same_v<Info, VkGraphicsPipelineCreateInfo> && draws != nullptr &&
                                draws->may_skip_draws_of_this_thread();
    offer_to_layer(call, device_state, may_skip_draws ? CreationMethod::early : method, requests);
    const auto left_to_pool = static_cast<size_t>(std::ranges::count_if(requests, &PipelineRequest::is_left_to_pool));
    if (may_skip_draws || left_to_pool == 0) {
        return;
    }
    device_state.guarded([&] {
        if (method == CreationMethod::parallel) {
            wait_for_pool(device_state, requests);
        } else {
            help_pool(device_state.session(), method, left_to_pool);
        }
    });
}

// These go to the driver in one call, for it may share their work among threads.
template <class Info>
VkResult compile_together(const Creation<Info>& call, std::span<const size_t> places,
                          std::span<PipelineRequest> requests) {
    std::vector<Info> infos;
    std::ranges::transform(places, std::back_inserter(infos), [&](size_t place) { return call.infos[place]; });
    std::vector<VkPipeline> pipelines(places.size());
    const auto start = frame::Clock::now();
    const VkResult result =
        Creation<Info>{call.next, call.device, call.cache, infos, call.allocator, pipelines.data()}.as_asked();
    const auto time = (frame::Clock::now() - start) / places.size();
    for (size_t i = 0; i != places.size(); ++i) {
        PipelineRequest& one = requests[places[i]];
        call.pipelines[places[i]] = pipelines[i];
        one.was_compiled = may_need_compiling(infos[i], one) && !has_any_flag(infos[i], fail_on_compile);
        one.time += time;
    }
    return result;
}

// Creates a batch whose pipelines do not depend on each other.
template <class Info>
VkResult create_in_any_order(const Creation<Info>& call, DeviceState& device_state,
                             std::span<PipelineRequest> requests) {
    VkResult result = VK_SUCCESS;
    std::vector<size_t> left;
    for (size_t i = 0; i != requests.size(); ++i) {
        SingleCreation single{call, call.infos[i], device_state, requests[i]};
        call.pipelines[i] = single.without_compiling();
        if (call.pipelines[i] != VK_NULL_HANDLE) {
            continue;
        }
        if (requests.size() == 1 || requests[i].data || single.is_refused()) {
            result = worse_of(result, single.compiling(call.pipelines[i]));
        } else {
            left.push_back(i);
        }
    }
    return left.empty() ? result : worse_of(result, compile_together(call, left, requests));
}

void destroy_taken(DeviceState& device_state, std::span<const PipelineRequest> unwanted) {
    for (const PipelineRequest& one : unwanted) {
        if (one.taken && one.taken->handle != VK_NULL_HANDLE) {
            device_state.pipeline_handles()->destroy(one.taken->handle);
        }
    }
}

// Creates a batch that stops at its first failure, or whose pipelines derive from each other.
template <class Info>
VkResult create_in_order(const Creation<Info>& call, DeviceState& device_state, std::span<PipelineRequest> requests) {
    VkResult worst = VK_SUCCESS;
    for (size_t i = 0; i != requests.size(); ++i) {
        Info info = call.infos[i];
        ChainCopy copies;
        if (derives_from_neighbour(info, i)) {
            const auto base = static_cast<size_t>(std::exchange(info.basePipelineIndex, -1));
            info.basePipelineHandle = requests[base].taken ? VK_NULL_HANDLE : call.pipelines[base];
            if (info.basePipelineHandle == VK_NULL_HANDLE) {
                std::ignore = change_flags(info, 0, VK_PIPELINE_CREATE_DERIVATIVE_BIT, copies);
            }
        }
        SingleCreation single{call, info, device_state, requests[i]};
        call.pipelines[i] = single.without_compiling();
        const VkResult result = call.pipelines[i] != VK_NULL_HANDLE ? VK_SUCCESS : single.compiling(call.pipelines[i]);
        worst = worse_of(worst, result);
        if (result != VK_SUCCESS && has_any_flag(info, VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)) {
            destroy_taken(device_state, requests.subspan(i + 1));
            break;
        }
    }
    return worst;
}

template <class Info> bool has_order(std::span<const Info> infos) {
    return infos.size() > 1 && std::ranges::any_of(infos, [&](const Info& info) {
               return has_any_flag(info, VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) ||
                      derives_from_neighbour(info, infos.size());
           });
}

// Tells CreationPattern of a call for as long as that lasts, unless Preheat has all of its pipelines.
class ObservedCall {
public:
    template <class Info>
    ObservedCall(LayerSession& session, const Creation<Info>& call, std::span<const PipelineRequest> requests)
        : m_pattern(session.creation_pattern()), m_pipelines(call.pipelines) {
        const auto compiles =
            std::ranges::count_if(requests, [](const auto& one) { return one.compiles() && !one.is_cached(); });
        if (compiles == 0) {
            return;
        }
        const auto is_scheduled_by_game = [](const Info& info) {
            return has_any_flag(info, fail_on_compile | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
        };
        if (std::ranges::any_of(call.infos, is_scheduled_by_game)) {
            m_pattern.note_game_schedules_compiles();
        }
        m_method = session.begin_creation_call(static_cast<size_t>(compiles));
    }
    ObservedCall(const ObservedCall&) = delete;
    ObservedCall& operator=(const ObservedCall&) = delete;
    ~ObservedCall() {
        if (m_method) {
            m_pattern.end_call(frame::Clock::now(), m_pipelines[0]);
        }
    }

    [[nodiscard]] CreationMethod method() const { return m_method.value_or(CreationMethod::serial); }

private:
    CreationPattern& m_pattern;
    const VkPipeline* m_pipelines;
    std::optional<CreationMethod> m_method;
};

template <class Info> VkResult create_with(DeviceState& device_state, const Creation<Info>& call) {
    // A game asks at once for the shader group handles of a ray tracing pipeline, so the layer never builds one in its
    // place. Nor does it create one only to ask the driver: see has_ray_tracing_quirks().
    constexpr bool layer_may_build = !std::is_same_v<Info, VkRayTracingPipelineCreateInfoKHR>;
    std::vector<PipelineRequest> requests;
    device_state.guarded([&] {
        requests.reserve(call.infos.size());
        for (const Info& info : call.infos) {
            const auto start = frame::Clock::now();
            requests.push_back(
                device_state.look_up(device_state.recorder().describe(info), accepts_precreated(info, call.allocator)));
            if (layer_may_build && requests.back().has_listed_data) {
                drop_listed_data_unless_it_hits(call, info, device_state, requests.back());
            }
            requests.back().time = frame::Clock::now() - start;
        }
    });
    if (requests.size() != call.infos.size()) {
        return call.as_asked();
    }
    std::fill_n(call.pipelines, requests.size(), VK_NULL_HANDLE);
    std::optional<ObservedCall> observed;
    if constexpr (layer_may_build) {
        observed.emplace(device_state.session(), call, requests);
        share_with_layer(call, device_state, observed->method(), requests);
    }
    const VkResult result = has_order(call.infos) ? create_in_order(call, device_state, requests)
                                                  : create_in_any_order(call, device_state, requests);
    for (size_t i = 0; i != requests.size(); ++i) {
        if (call.pipelines[i] != VK_NULL_HANDLE) {
            device_state.guarded([&] { device_state.created(call.pipelines[i], std::move(requests[i])); });
        }
    }
    return result;
}

} // namespace

template <class Info> VkResult Creation<Info>::on(const Device& ours) const noexcept try {
    Creation call = *this;
    // A game may name one of ours as a base, though the driver has not created it to be one. It is only a hint.
    std::vector<Info> unwrapped;
    ChainCopy copies;
    const auto has_our_base = [&](const Info& info) {
        return ours.pipeline_handles != nullptr && ours.pipeline_handles->find(info.basePipelineHandle);
    };
    if (std::ranges::any_of(infos, has_our_base)) {
        unwrapped.assign(infos.begin(), infos.end());
        for (Info& info : unwrapped) {
            if (has_our_base(info) && change_flags(info, 0, VK_PIPELINE_CREATE_DERIVATIVE_BIT, copies)) {
                info.basePipelineHandle = VK_NULL_HANDLE;
            } else {
                std::ignore = ours.unwrap(info.basePipelineHandle);
            }
        }
        call.infos = unwrapped;
    }
    DeviceState* device_state = ours.device_state();
    return device_state != nullptr ? create_with(*device_state, call) : call.as_asked();
} catch (const std::exception&) {
    std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

template struct Creation<VkGraphicsPipelineCreateInfo>;
template struct Creation<VkComputePipelineCreateInfo>;
template struct Creation<VkRayTracingPipelineCreateInfoKHR>;

} // namespace preheat::layer

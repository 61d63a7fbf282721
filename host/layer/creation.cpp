#include "host/layer/creation.hpp"

#include "host/vulkan/description.hpp"

#include <algorithm>
#include <utility>

namespace preheat::layer {
namespace {

// VkPipelineCreateFlags2CreateInfo, which older headers lack. It replaces `flags`, and has their bits.
struct WideFlags {
    static constexpr auto type = static_cast<VkStructureType>(1000470005);

    VkBaseInStructure head;
    uint64_t flags;
};

template <class Info> const WideFlags* wide_flags_of(const Info& info) {
    return vulkan::find_chained<WideFlags>(info.pNext, WideFlags::type);
}

template <class Info> bool has_flag(const Info& info, VkPipelineCreateFlagBits flag) {
    const WideFlags* wide = wide_flags_of(info);
    return ((wide != nullptr ? wide->flags : info.flags) & flag) != 0;
}

// Drivers forgive an index that names no earlier pipeline of the batch, so that is passed on as it is.
template <class Info> bool derives_from_neighbour(const Info& info, size_t place) {
    return has_flag(info, VK_PIPELINE_CREATE_DERIVATIVE_BIT) && info.basePipelineHandle == VK_NULL_HANDLE &&
           info.basePipelineIndex >= 0 && std::cmp_less(info.basePipelineIndex, place);
}

// A description leaves these out, so a pipeline that was made from one lacks them.
template <class Info> bool takes_ready_made(const Info& info, const VkAllocationCallbacks* allocator) {
    return allocator == nullptr && !has_flag(info, VK_PIPELINE_CREATE_ALLOW_DERIVATIVES_BIT) &&
           vulkan::find_chained<VkBaseInStructure>(info.pNext,
                                                   VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO) == nullptr;
}

template <class Info> bool wants_answer_at_once(const Info& info) {
    return has_flag(info, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) ||
           has_flag(info, VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT);
}

VkPipeline create_unless_it_compiles(Creation<VkGraphicsPipelineCreateInfo> call, VkGraphicsPipelineCreateInfo info) {
    info.flags = (info.flags & ~VkFlags{VK_PIPELINE_CREATE_DERIVATIVE_BIT}) |
                 VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    info.basePipelineHandle = VK_NULL_HANDLE;
    info.basePipelineIndex = -1;
    VkPipeline pipeline = VK_NULL_HANDLE;
    call.infos = {&info, 1};
    call.pipelines = &pipeline;
    return call.as_asked() == VK_SUCCESS ? pipeline : VK_NULL_HANDLE;
}

// Those that the layer makes itself. If that fails, the game's own creation gives the game's own error.
void take_some(const Creation<VkGraphicsPipelineCreateInfo>& call, Guest& guest, std::span<Asked> asked) {
    if (guest.own() == nullptr || std::ranges::any_of(call.infos, wants_answer_at_once<VkGraphicsPipelineCreateInfo>)) {
        return;
    }
    const bool can_ask_driver = guest.driver().profile().enabled.contains("pipelineCreationCacheControl");
    for (size_t i = 0; i != asked.size(); ++i) {
        const VkGraphicsPipelineCreateInfo& info = call.infos[i];
        if (asked[i].held || !asked[i].compiles() || !takes_ready_made(info, call.allocator)) {
            continue;
        }
        const auto start = frame::Clock::now();
        const auto from_cache = [&]() -> VkPipeline {
            return can_ask_driver && wide_flags_of(info) == nullptr ? create_unless_it_compiles(call, info)
                                                                    : VK_NULL_HANDLE;
        };
        guest.guarded([&] {
            const bool early = guest.draws() != nullptr && guest.draws()->may_return_early();
            const auto taken = guest.own()->take(std::get<vulkan::Recording>(asked[i].described),
                                                 {info.layout, asked.size() == 1, early, from_cache});
            if (taken.handle != VK_NULL_HANDLE) {
                asked[i].taken = taken;
                asked[i].held.pipeline = taken.handle;
            }
        });
        asked[i].time += frame::Clock::now() - start;
    }
}

// With a cache of ours, unless none can be made.
template <class Info> VkResult create_one(Creation<Info> call, Guest& guest, Asked& asked) {
    if (asked.held.pipeline != VK_NULL_HANDLE) {
        *call.pipelines = asked.held.pipeline;
        return VK_SUCCESS;
    }
    std::optional<VkResult> result;
    guest.guarded([&] {
        asked.new_data = guest.driver()
                             .with_own_cache(asked.held.data ? *asked.held.data : ByteView{},
                                             [&, own = call](VkPipelineCache cache) mutable {
                                                 own.cache = cache;
                                                 result = own.as_asked();
                                                 return nullptr;
                                             })
                             .new_data;
    });
    return result ? *result : call.as_asked();
}

// A creation takes one cache, so a batch is taken apart. It keeps a batch's rules.
template <class Info> VkResult create_each(const Creation<Info>& call, Guest& guest, std::span<Asked> asked) {
    VkResult worst = VK_SUCCESS;
    for (size_t i = 0; i != call.infos.size(); ++i) {
        Info info = call.infos[i];
        if (derives_from_neighbour(info, i)) {
            const auto base = static_cast<size_t>(std::exchange(info.basePipelineIndex, -1));
            info.basePipelineHandle = asked[base].taken ? VK_NULL_HANDLE : call.pipelines[base];
            info.flags &=
                info.basePipelineHandle != VK_NULL_HANDLE ? ~0U : ~uint32_t{VK_PIPELINE_CREATE_DERIVATIVE_BIT};
        }
        const Creation<Info> one{call.next, call.device, call.cache, {&info, 1}, call.allocator, call.pipelines + i};
        const auto start = frame::Clock::now();
        // Where the game has no cache, ours takes the place of none, and gets the data at no cost.
        const bool with_ours = asked[i].held || (call.cache == VK_NULL_HANDLE && asked[i].compiles());
        const VkResult result = with_ours ? create_one(one, guest, asked[i]) : one.as_asked();
        asked[i].time += frame::Clock::now() - start;
        if (result != VK_SUCCESS) {
            worst = worst < 0 ? worst : result;
            if (has_flag(info, VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)) {
                break;
            }
        }
    }
    return worst;
}

template <class Info> bool can_be_taken_apart(std::span<const Info> infos) {
    return std::ranges::none_of(infos, [&](const Info& info) {
        return derives_from_neighbour(info, infos.size()) && wide_flags_of(info) != nullptr;
    });
}

template <class Info> VkResult create_with(Guest& guest, const Creation<Info>& call) {
    const auto infos = call.infos;
    VkPipeline* const pipelines = call.pipelines;
    std::vector<Asked> asked;
    guest.guarded([&] {
        asked.reserve(infos.size());
        for (const Info& info : infos) {
            const auto start = frame::Clock::now();
            asked.push_back(guest.look_up(guest.recorder().describe(info), takes_ready_made(info, call.allocator)));
            asked.back().time = frame::Clock::now() - start;
        }
    });
    if (asked.size() != infos.size()) {
        return call.as_asked();
    }
    const bool can_take_apart = can_be_taken_apart(infos);
    if constexpr (std::is_same_v<Info, VkGraphicsPipelineCreateInfo>) {
        if (can_take_apart) {
            take_some(call, guest, asked);
        }
    }
    // Not every driver writes those that it has not created.
    std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
    VkResult result = VK_SUCCESS;
    // A driver may share the work of a batch among threads, so it stays whole unless we have one of its pipelines.
    const auto is_held = [](const Asked& one) { return static_cast<bool>(one.held); };
    if (can_take_apart && (infos.size() == 1 || std::ranges::any_of(asked, is_held))) {
        result = create_each(call, guest, asked);
    } else {
        const auto start = frame::Clock::now();
        result = call.as_asked();
        const auto time = frame::Clock::now() - start;
        for (Asked& one : asked) {
            one.held = {};
            one.time += time / asked.size();
        }
    }
    for (size_t i = 0; i != asked.size(); ++i) {
        if (pipelines[i] != VK_NULL_HANDLE) {
            guest.guarded([&] { guest.created(pipelines[i], std::move(asked[i])); });
        }
    }
    return result;
}

} // namespace

template <class Info> VkResult Creation<Info>::on(const Device& ours) const noexcept try {
    Creation call = *this;
    // A game may name one of ours as a base, though it was not created to be one. It is only a hint.
    std::vector<Info> unwrapped;
    const auto has_our_base = [&](const Info& info) {
        return ours.own != nullptr && ours.own->find(info.basePipelineHandle);
    };
    if (std::ranges::any_of(infos, has_our_base)) {
        unwrapped.assign(infos.begin(), infos.end());
        for (Info& info : unwrapped) {
            if (!ours.unwrap(info.basePipelineHandle)) {
                info.flags &= ~VkFlags{VK_PIPELINE_CREATE_DERIVATIVE_BIT};
            }
        }
        call.infos = unwrapped;
    }
    Guest* guest = ours.guest();
    return guest != nullptr ? create_with(*guest, call) : call.as_asked();
} catch (const std::exception&) {
    std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

template struct Creation<VkGraphicsPipelineCreateInfo>;
template struct Creation<VkComputePipelineCreateInfo>;

} // namespace preheat::layer

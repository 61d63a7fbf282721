#include "host/layer/creation.hpp"

#include "host/vulkan/description.hpp"

#include <algorithm>
#include <utility>

namespace preheat::layer {
namespace {

// VkPipelineCreateFlags2CreateInfo, which older headers lack. It replaces `flags`, and has their bits.
struct WideFlags {
    static constexpr uint32_t type = 1000470005;

    VkBaseInStructure head;
    uint64_t flags;
};

template <class Info> const WideFlags* wide_flags_of(const Info& info) {
    const auto* link = static_cast<const VkBaseInStructure*>(info.pNext);
    while (link != nullptr && static_cast<uint32_t>(link->sType) != WideFlags::type) {
        link = link->pNext;
    }
    return reinterpret_cast<const WideFlags*>(link);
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
            info.basePipelineHandle = call.pipelines[std::exchange(info.basePipelineIndex, -1)];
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

// A driver may share the work of a batch among threads, so it stays whole unless there is data to hand over.
template <class Info> bool is_taken_apart(std::span<const Info> infos, std::span<const Asked> asked) {
    const auto cannot_be_edited = [&](const Info& info) {
        return derives_from_neighbour(info, infos.size()) && wide_flags_of(info) != nullptr;
    };
    return (infos.size() == 1 ||
            std::ranges::any_of(asked, [](const Asked& one) { return static_cast<bool>(one.held); })) &&
           std::ranges::none_of(infos, cannot_be_edited);
}

} // namespace

template <class Info> VkResult Creation<Info>::with(Guest& guest) const noexcept {
    std::vector<Asked> asked;
    guest.guarded([&] {
        asked.reserve(infos.size());
        for (const Info& info : infos) {
            const auto start = frame::Clock::now();
            asked.push_back(guest.look_up(guest.recorder().describe(info), takes_ready_made(info, allocator)));
            asked.back().time = frame::Clock::now() - start;
        }
    });
    if (asked.size() != infos.size()) {
        return as_asked();
    }
    // Not every driver writes those that it has not created.
    std::fill_n(pipelines, infos.size(), VK_NULL_HANDLE);
    VkResult result = VK_SUCCESS;
    if (is_taken_apart(infos, std::span<const Asked>{asked})) {
        result = create_each(*this, guest, asked);
    } else {
        const auto start = frame::Clock::now();
        result = as_asked();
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

template struct Creation<VkGraphicsPipelineCreateInfo>;
template struct Creation<VkComputePipelineCreateInfo>;

} // namespace preheat::layer

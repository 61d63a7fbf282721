#include "host/vulkan/create_info/object_tracker.hpp"

#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

template <class RenderPassInfo> std::vector<SubpassAttachments> attachments_of(const void* info) {
    const auto& pass = *static_cast<const RenderPassInfo*>(info);
    const auto used = [](const auto& reference) { return reference.attachment != VK_ATTACHMENT_UNUSED; };
    std::vector<SubpassAttachments> subpasses;
    for (const auto& subpass : span_of(pass.pSubpasses, pass.subpassCount)) {
        subpasses.push_back(
            {subpass.colorAttachmentCount,
             std::ranges::any_of(span_of(subpass.pColorAttachments, subpass.colorAttachmentCount), used),
             subpass.pDepthStencilAttachment != nullptr && used(*subpass.pDepthStencilAttachment)});
    }
    return subpasses;
}

template <class Info> void make_declared(Info& info) {
    if ((flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0) {
        refuse("declare a whole pipeline; Preheat makes the libraries");
    }
    info.basePipelineIndex = 0;
}

} // namespace

VkObjectType object_type_of(const void* info) {
    const VkStructureType type = static_cast<const VkBaseInStructure*>(info)->sType;
    switch (type) {
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO:
        return VK_OBJECT_TYPE_SHADER_MODULE;
    case VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO:
        return VK_OBJECT_TYPE_SAMPLER;
    case VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO:
        return VK_OBJECT_TYPE_SAMPLER_YCBCR_CONVERSION;
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
        return VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT;
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO:
        return VK_OBJECT_TYPE_PIPELINE_LAYOUT;
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO:
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2:
        return VK_OBJECT_TYPE_RENDER_PASS;
    default:
        return find_pipeline_kind(type) != nullptr ? VK_OBJECT_TYPE_PIPELINE : VK_OBJECT_TYPE_UNKNOWN;
    }
}

std::span<const VkSampler> immutable_samplers_of(const VkDescriptorSetLayoutBinding& binding) {
    const bool samples = binding.descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                         binding.descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return span_of(samples ? binding.pImmutableSamplers : nullptr, binding.descriptorCount);
}

std::shared_ptr<const TrackedObject> ObjectTracker::look_up(VkObjectType type, uint64_t handle) const {
    const std::lock_guard lock{m_mutex};
    const auto found = m_entries.find({type, handle});
    return found != m_entries.end() ? found->second.object : nullptr;
}

std::shared_ptr<const TrackedObject> ObjectTracker::find(VkObjectType type, uint64_t handle) const {
    std::shared_ptr<const TrackedObject> object = look_up(type, handle);
    if (!object) {
        const auto number = static_cast<uint32_t>(type);
        throw Indescribable{{Unrecorded::Cause::unknown_object, number,
                             format("it uses an object of VkObjectType {} that was not recorded", number)},
                            Error{format("the object {:#x} of VkObjectType {} is not known; pass it to "
                                         "preheat_describe first",
                                         handle, number),
                                  PREHEAT_INVALID}};
    }
    if (object->failure) {
        throw Indescribable{*object->failure};
    }
    return object;
}

Bytes ObjectTracker::describe_with(const void* info, const Normalizer* normalizer) const {
    const auto name_of = [this](VkObjectType type, uint64_t handle) {
        return type == VK_OBJECT_TYPE_SHADER_MODULE ? PlaceholderHandles::name_of(handle) : find(type, handle)->name;
    };
    return vulkan::describe(info, name_of, normalizer);
}

Bytes ObjectTracker::describe_set_layout(VkDescriptorSetLayoutCreateInfo info) const {
    const auto given = span_of(info.pBindings, info.bindingCount);
    std::vector bindings(given.begin(), given.end());
    for (VkDescriptorSetLayoutBinding& binding : bindings) {
        binding.pImmutableSamplers = immutable_samplers_of(binding).data();
    }
    info.pBindings = bindings.data();
    return describe_with(&info, nullptr);
}

void ObjectTracker::add(VkObjectType type, uint64_t handle, std::shared_ptr<const TrackedObject> object) {
    const std::lock_guard lock{m_mutex};
    Entry& entry = m_entries[{type, handle}];
    entry.object.swap(object);
    ++entry.times_added;
}

void ObjectTracker::add(VkObjectType type, uint64_t handle, Bytes description) {
    add(type, handle, std::make_shared<const TrackedObject>(TrackedObject{std::move(description)}));
}

void ObjectTracker::add(uint64_t handle, const void* info) {
    const VkStructureType creates = static_cast<const VkBaseInStructure*>(info)->sType;
    const VkObjectType type = object_type_of(info);
    if (type == VK_OBJECT_TYPE_UNKNOWN || type == VK_OBJECT_TYPE_SHADER_MODULE || type == VK_OBJECT_TYPE_PIPELINE) {
        refuse("sType {} creates no sampler, layout or render pass", static_cast<int>(creates));
    }
    TrackedObject object;
    if (type == VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT) {
        object.name = describe_set_layout(*static_cast<const VkDescriptorSetLayoutCreateInfo*>(info));
    } else if (type == VK_OBJECT_TYPE_SAMPLER) {
        const VkSamplerCreateInfo sampler = without_ignored_numbers(*static_cast<const VkSamplerCreateInfo*>(info));
        object.name = describe_with(&sampler, nullptr);
    } else {
        object.name = describe_with(info, nullptr);
    }
    if (type == VK_OBJECT_TYPE_RENDER_PASS) {
        object.subpasses = creates == VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO
                               ? attachments_of<VkRenderPassCreateInfo>(info)
                               : attachments_of<VkRenderPassCreateInfo2>(info);
    }
    add(type, handle, std::make_shared<const TrackedObject>(std::move(object)));
}

void ObjectTracker::remove(VkObjectType type, uint64_t handle) {
    const std::lock_guard lock{m_mutex};
    if (const auto found = m_entries.find({type, handle});
        found != m_entries.end() && --found->second.times_added == 0) {
        m_entries.erase(found);
    }
}

Bytes ObjectTracker::describe_any(VkGraphicsPipelineCreateInfo info, std::optional<PreRaster>& pre_raster) const {
    std::vector sorted(info.pStages, info.pStages + info.stageCount);
    std::ranges::sort(sorted, {}, &VkPipelineShaderStageCreateInfo::stage);
    info.pStages = sorted.data();
    // An object that Vulkan ignores stays in the description if its handle is valid, since a driver may put it in its
    // cache key all the same.
    if (!needs_layout(info) && !look_up(VK_OBJECT_TYPE_PIPELINE_LAYOUT, to_number(info.layout))) {
        info.layout = VK_NULL_HANDLE;
    }
    if (!needs_render_pass(info) && !look_up(VK_OBJECT_TYPE_RENDER_PASS, to_number(info.renderPass))) {
        info.renderPass = VK_NULL_HANDLE;
    }
    const UsedState used{info, pre_raster, [this](VkRenderPass handle, uint32_t subpass) {
                             const auto pass = find(VK_OBJECT_TYPE_RENDER_PASS, to_number(handle));
                             if (subpass >= pass->subpasses.size()) {
                                 refuse("the pipeline is for subpass {}, but its render pass has {}", subpass,
                                        pass->subpasses.size());
                             }
                             return pass->subpasses[subpass];
                         }};
    pre_raster = used.pre_raster();
    return describe_with(&info, &used);
}

Bytes ObjectTracker::describe_any(const VkComputePipelineCreateInfo& info) const {
    const WithoutHints normalizer;
    return describe_with(&info, &normalizer);
}

// Its groups name its stages by index, so those stay in the game's order.
Bytes ObjectTracker::describe_any(const VkRayTracingPipelineCreateInfoKHR& info) const {
    const WithoutHints normalizer;
    return describe_with(&info, &normalizer);
}

Bytes ObjectTracker::describe(VkGraphicsPipelineCreateInfo info,
                              std::span<const VkPipelineShaderStageCreateInfo> stages) const {
    make_declared(info);
    info.stageCount = static_cast<uint32_t>(stages.size());
    info.pStages = stages.data();
    std::optional<PreRaster> pre_raster;
    return describe_any(info, pre_raster);
}

Bytes ObjectTracker::describe(VkComputePipelineCreateInfo info) const {
    make_declared(info);
    return describe_any(info);
}

} // namespace preheat::vulkan

#include "host/vulkan/pipelines/object_factory.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/create_flags.hpp"
#include "host/vulkan/create_info/object_tracker.hpp"
#include "host/vulkan/device/results.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"
#include "host/vulkan/pipelines/pipeline_cache.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"
#include "host/vulkan/pipelines/ray_tracing_quirks.hpp"

#include <algorithm>

namespace preheat::vulkan {
namespace {

// The create info of a link, which points into this object.
struct Link {
    Link(std::span<const VkPipeline> linked, VkPipelineLayout layout, VkPipelineCreateFlags flags)
        : libraries{.sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                    .libraryCount = static_cast<uint32_t>(linked.size()),
                    .pLibraries = linked.data()},
          info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
               .pNext = &libraries,
               .flags = flags,
               .layout = layout} {}

    VkPipelineLibraryCreateInfoKHR libraries;
    VkGraphicsPipelineCreateInfo info;
};

template <class Info> const Info& as(const void* info) {
    return *static_cast<const Info*>(info);
}

} // namespace

ObjectFactory::ObjectFactory(PFN_vkGetDeviceProcAddr get_proc_addr, VkDevice device, DeviceProfile profile)
    : m_vk{get_proc_addr, device}, m_profile(std::move(profile)),
      m_can_be_asked(m_profile.enabled.contains("pipelineCreationCacheControl")) {}

template <class Info, class Handle>
ObjectFactory::Object ObjectFactory::create(VkResult(VKAPI_PTR* make)(VkDevice, const Info*,
                                                                      const VkAllocationCallbacks*, Handle*),
                                            void(VKAPI_PTR* destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                                            const Info& info, const char* what) {
    if (make == nullptr) {
        throw Error{format("the device has no {}", what), PREHEAT_UNSUPPORTED};
    }
    Handle handle = VK_NULL_HANDLE;
    check(make(m_vk.device, &info, nullptr, &handle), what);
    return share_handle(handle, [destroy, device = m_vk.device](Handle ended) { destroy(device, ended, nullptr); });
}

#define CREATE(Name, info) create(m_vk.vkCreate##Name, m_vk.vkDestroy##Name, info, "vkCreate" #Name)

ObjectFactory::Object ObjectFactory::own_pipeline(VkResult result, VkPipeline pipeline) {
    if (result == VK_PIPELINE_COMPILE_REQUIRED) {
        fail("its create flags forbid compiling");
    }
    check(result, "creating a pipeline");
    return share_handle(pipeline, [this](VkPipeline ended) { m_vk.vkDestroyPipeline(m_vk.device, ended, nullptr); });
}

ObjectFactory::Object ObjectFactory::create_pipeline(const void* info) {
    VkPipeline pipeline = VK_NULL_HANDLE;
    const VkResult result =
        pipeline_kind_of(as<VkBaseInStructure>(info).sType).create(m_vk, VK_NULL_HANDLE, info, pipeline);
    return own_pipeline(result, pipeline);
}

template <class Info>
ObjectFactory::Built ObjectFactory::create_with_data(const Info& info, ByteView data, Compile compile) {
    const auto call_driver = [this](const Info& given, VkPipelineCache cache, VkPipeline& created) {
        return pipeline_kind_of(given.sType).create(m_vk, cache, &given, created);
    };
    CachedCreation<Info> creation{m_vk, call_driver, info, data, VK_NULL_HANDLE};
    VkPipeline pipeline = VK_NULL_HANDLE;
    const std::optional<VkResult> answer =
        compile != Compile::without_asking && m_can_be_asked ? creation.ask(pipeline) : std::nullopt;
    if (answer && !creation.has_missed()) {
        return {own_pipeline(*answer, pipeline), creation.new_data()};
    }
    if (answer && compile == Compile::never) {
        return {};
    }
    const VkResult result = creation.compile(pipeline);
    Built built{own_pipeline(result, pipeline), creation.new_data()};
    built.compiled = built.new_data || is_empty_cache_data(data);
    return built;
}

ObjectFactory::Object ObjectFactory::create_object(const void* info) {
    switch (as<VkBaseInStructure>(info).sType) {
    case VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO:
        return CREATE(Sampler, as<VkSamplerCreateInfo>(info));
    case VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO:
        return m_profile.enabled.contains("VK_VERSION_1_1")
                   ? CREATE(SamplerYcbcrConversion, as<VkSamplerYcbcrConversionCreateInfo>(info))
                   : CREATE(SamplerYcbcrConversionKHR, as<VkSamplerYcbcrConversionCreateInfo>(info));
    case VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO:
        return CREATE(DescriptorSetLayout, as<VkDescriptorSetLayoutCreateInfo>(info));
    case VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO:
        return CREATE(PipelineLayout, as<VkPipelineLayoutCreateInfo>(info));
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO:
        return CREATE(RenderPass, as<VkRenderPassCreateInfo>(info));
    case VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO_2:
        return create(m_profile.enabled.contains("VK_VERSION_1_2") ? m_vk.vkCreateRenderPass2
                                                                   : m_vk.vkCreateRenderPass2KHR,
                      m_vk.vkDestroyRenderPass, as<VkRenderPassCreateInfo2>(info), "vkCreateRenderPass2");
    default:
        if (object_type_of(info) == VK_OBJECT_TYPE_PIPELINE) {
            return create_pipeline(info);
        }
        fail("sType {} creates no object that a pipeline can name",
             static_cast<int>(as<VkBaseInStructure>(info).sType));
    }
}

// A driver may take milliseconds over a layout. No lock is held meanwhile, so that a frame never waits for a thread of
// low priority. If two threads create the same object, the later one destroys its own.
uint64_t ObjectFactory::shared_object(ByteView description) {
    const Hash key = hash_bytes(description);
    {
        const std::lock_guard lock{m_mutex};
        if (const auto found = m_shared.find(key); found != m_shared.end()) {
            return to_number(found->second);
        }
    }
    const CreateInfo info{description, [this](VkObjectType, ByteView part) { return shared_object(part); }};
    if (object_type_of(&info.as<char>()) == VK_OBJECT_TYPE_PIPELINE) {
        fail("a description has a pipeline in the place of another object");
    }
    const Object created = create_object(&info.as<char>());
    const std::lock_guard lock{m_mutex};
    return to_number(m_shared.emplace(key, created).first->second);
}

void ObjectFactory::destroy_shared_objects() {
    const std::lock_guard lock{m_mutex};
    m_shared.clear();
}

ObjectFactory::Object ObjectFactory::create_module(const Hash& hash, std::span<const ModuleCode> modules) {
    const auto module = std::ranges::find(modules, hash, &ModuleCode::hash);
    if (module == modules.end()) {
        fail("a pipeline's SPIR-V is missing");
    }
    // pCode must be aligned to a word, and a ByteView may start at any byte.
    const ByteView spirv = module->spirv;
    const bool is_aligned = reinterpret_cast<uintptr_t>(spirv.data()) % alignof(uint32_t) == 0;
    const Bytes copy{is_aligned ? ByteView{} : spirv};
    const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = spirv.size() - spirv.size() % sizeof(uint32_t),
                                        .pCode =
                                            reinterpret_cast<const uint32_t*>(is_aligned ? spirv.data() : copy.data())};
    return CREATE(ShaderModule, code);
}

ObjectFactory::Built ObjectFactory::build(ByteView description, std::span<const ModuleCode> modules, ByteView data,
                                          Compile compile, Libraries libraries, const Object& layout) {
    std::unordered_map<Hash, Object> shader_modules;
    std::vector<Object> outliving(layout ? 1 : 0, layout);
    const auto find_handle = [&](VkObjectType type, ByteView name) {
        if (type == VK_OBJECT_TYPE_SHADER_MODULE) {
            const auto hash = unpack<Hash>(name);
            Object& module = shader_modules[hash];
            if (!module) {
                module = create_module(hash, modules);
            }
            return to_number(module);
        }
        if (type == VK_OBJECT_TYPE_PIPELINE) {
            const auto saved = std::ranges::find(libraries, hash_bytes(name), &LibraryData::library);
            const ByteView own_data = saved != libraries.end() ? saved->data : ByteView{};
            return to_number(
                outliving.emplace_back(build(name, modules, own_data, Compile::without_asking, libraries).pipeline));
        }
        return type == VK_OBJECT_TYPE_PIPELINE_LAYOUT && layout ? to_number(layout) : shared_object(name);
    };
    const CreateInfo info{description, find_handle};
    const auto create_from = [&](const auto& typed) {
        return modules.empty() ? Built{create_pipeline(&typed)} : create_with_data(typed, data, compile);
    };
    Built built = visit_pipeline(info, create_from);
    if (built.pipeline && !outliving.empty()) {
        // Libraries must outlive what is linked from them, and a pair's second member is destroyed first.
        using Both = std::pair<std::vector<Object>, Object>;
        built.pipeline = {std::make_shared<Both>(std::move(outliving), built.pipeline), built.pipeline.get()};
    }
    return built;
}

Bytes ObjectFactory::build_ahead(ByteView description, std::span<const ModuleCode> modules, Libraries libraries) {
    // With those quirks, only one ray tracing pipeline and its libraries may exist in the process at a time.
    static std::mutex ray_tracing;
    std::unique_lock alone{ray_tracing, std::defer_lock};
    if (has_ray_tracing_quirks(m_profile, description)) {
        alone.lock();
    }
    // The unit's own name may be among the libraries, with data that was compiled for another configuration.
    const auto own = std::ranges::find(libraries, hash_bytes(description), &LibraryData::library);
    if (own != libraries.end() && m_can_be_asked) {
        const Built loaded = build(description, modules, own->data, Compile::never, libraries);
        if (loaded.pipeline && !loaded.new_data) {
            return Bytes{own->data};
        }
    }
    Built built = build(description, modules, {}, Compile::without_asking, libraries);
    if (!built.new_data) {
        fail("the driver did not hand out its data");
    }
    return std::move(*built.new_data);
}

ObjectFactory::Object ObjectFactory::link(std::span<const VkPipeline> libraries, VkPipelineLayout layout) {
    const Link fast{libraries, layout, 0};
    return create_pipeline(&fast.info);
}

ObjectFactory::Built ObjectFactory::link_optimised(std::span<const VkPipeline> libraries, VkPipelineLayout layout,
                                                   ByteView data, Compile compile) {
    return create_with_data(Link{libraries, layout, VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT}.info, data,
                            compile);
}

} // namespace preheat::vulkan

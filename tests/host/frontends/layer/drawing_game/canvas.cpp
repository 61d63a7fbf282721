#include "canvas.hpp"

#include <array>
#include <cstdlib>

namespace drawing_game {
namespace {

// Constants, as in many games, so a layer that writes to them crashes.
constexpr VkPhysicalDeviceVulkan13Features features_1_3{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                                        .privateData = VK_TRUE,
                                                        .dynamicRendering = VK_TRUE,
                                                        .maintenance4 = VK_TRUE};
constexpr VkPhysicalDeviceFeatures core{.tessellationShader = VK_TRUE, .fragmentStoresAndAtomics = VK_TRUE};

VkAttachmentLoadOp colour_load() {
    return has("undefined") ? VK_ATTACHMENT_LOAD_OP_DONT_CARE : VK_ATTACHMENT_LOAD_OP_CLEAR;
}

VkImageUsageFlags usage_of(VkFormat format) {
    return format == depth_format ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT
                                  : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                        VK_IMAGE_USAGE_TRANSFER_DST_BIT;
}

constexpr std::array<VkClearValue, 2> clears{{{}, {.depthStencil = {1, 0}}}};

} // namespace

const VkAllocationCallbacks* allocator_for(const char* manner) {
    static const VkAllocationCallbacks callbacks{
        nullptr,
        [](void*, size_t size, size_t alignment, VkSystemAllocationScope) {
            return std::aligned_alloc(alignment, (size / alignment + 1) * alignment);
        },
        [](void*, void* old, size_t size, size_t, VkSystemAllocationScope) { return std::realloc(old, size); },
        [](void*, void* memory) { std::free(memory); }};
    return has(manner) ? &callbacks : nullptr;
}

template <class Info, class Handle>
Handle Canvas::make(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                    void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info) {
    Handle handle = VK_NULL_HANDLE;
    create(device, &info, nullptr, &handle);
    m_cleanup.emplace_back([=, this] { destroy(device, handle, nullptr); });
    return handle;
}

void Canvas::create_device() {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const char* debug = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkInstanceCreateInfo instance{
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &debug};
    vkCreateInstance(&instance, nullptr, &m_instance);
    uint32_t count = 1;
    VkPhysicalDevice gpu = VK_NULL_HANDLE;
    vkEnumeratePhysicalDevices(m_instance, &count, &gpu);

    VkPhysicalDeviceVulkan13Features controlling = features_1_3;
    controlling.pipelineCreationCacheControl = VK_TRUE;
    VkPhysicalDeviceImagelessFramebufferFeatures imageless{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGELESS_FRAMEBUFFER_FEATURES,
        has("cache_control") ? &controlling : const_cast<VkPhysicalDeviceVulkan13Features*>(&features_1_3), VK_TRUE};
    VkPhysicalDeviceTransformFeedbackFeaturesEXT capturing{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT, &imageless, VK_TRUE};
    const VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, &capturing, VK_TRUE};
    std::vector<const char*> extensions{VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME};
    if (has("own_libraries")) {
        extensions.insert(extensions.end(),
                          {VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME});
    }
    if (has("future")) {
        extensions.push_back("VK_PREHEAT_of_the_future");
    }
    const void* features = has("own_libraries") ? static_cast<const void*>(&libraries) : &capturing;
    const VkPhysicalDeviceShaderObjectFeaturesEXT objects{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                                          &capturing, VK_TRUE};
    if (has("shader_objects")) {
        extensions.push_back(VK_EXT_SHADER_OBJECT_EXTENSION_NAME);
        features = &objects;
    }
    const VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT generating{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT, &capturing, VK_TRUE};
    if (has("generated_commands")) {
        extensions.insert(extensions.end(),
                          {VK_KHR_MAINTENANCE_5_EXTENSION_NAME, VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME});
        features = &generating;
    }
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data(),
                                  .pEnabledFeatures = &core};
    vkCreateDevice(gpu, &info, allocator_for("device_allocator"), &device);
    vkGetDeviceQueue(device, 0, 0, &m_queue);
}

// lavapipe has one type of memory, which is for everything.
VkDeviceMemory Canvas::allocate(const VkMemoryRequirements& needs) {
    return make(vkAllocateMemory, vkFreeMemory,
                VkMemoryAllocateInfo{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size});
}

Canvas::Image Canvas::new_image(VkFormat format, VkSampleCountFlagBits samples, VkImageTiling tiling) {
    VkImage image = make(vkCreateImage, vkDestroyImage,
                         VkImageCreateInfo{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                           nullptr,
                                           0,
                                           VK_IMAGE_TYPE_2D,
                                           format,
                                           {area.extent.width, area.extent.height, 1},
                                           1,
                                           1,
                                           samples,
                                           tiling,
                                           usage_of(format)});
    VkMemoryRequirements needs{};
    vkGetImageMemoryRequirements(device, image, &needs);
    vkBindImageMemory(device, image, allocate(needs), 0);
    const VkImageAspectFlags aspect = format == depth_format ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    return {image, make(vkCreateImageView, vkDestroyImageView,
                        VkImageViewCreateInfo{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                              nullptr,
                                              0,
                                              image,
                                              VK_IMAGE_VIEW_TYPE_2D,
                                              format,
                                              {},
                                              {aspect, 0, 1, 0, 1}})};
}

Canvas::Canvas() {
    create_device();
    VkCommandPool pool = make(vkCreateCommandPool, vkDestroyCommandPool,
                              VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                                      VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
    VkCommandBufferAllocateInfo buffers{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    vkAllocateCommandBuffers(device, &buffers, &m_primary);
    buffers.level = VK_COMMAND_BUFFER_LEVEL_SECONDARY;
    vkAllocateCommandBuffers(device, &buffers, &m_secondary);
    m_fence = make(vkCreateFence, vkDestroyFence, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
    m_queries =
        make(vkCreateQueryPool, vkDestroyQueryPool,
             VkQueryPoolCreateInfo{VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
    m_buffer =
        make(vkCreateBuffer, vkDestroyBuffer,
             VkBufferCreateInfo{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 1024,
                                VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT});
    VkMemoryRequirements needs{};
    vkGetBufferMemoryRequirements(device, m_buffer, &needs);
    VkDeviceMemory memory = allocate(needs);
    vkBindBufferMemory(device, m_buffer, memory, 0);
    void* pixels = nullptr;
    vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &pixels);
    m_pixels = static_cast<const uint8_t*>(pixels);
    for (const char* name : {"colour", "other_colour"}) {
        m_images[name] = new_image(colour_format, sample_count());
    }
    m_images["between"] = new_image(colour_format, VK_SAMPLE_COUNT_1_BIT);
    m_images["linear"] = new_image(colour_format, VK_SAMPLE_COUNT_1_BIT, VK_IMAGE_TILING_LINEAR);
    m_images["depth"] = new_image(depth_format, sample_count());
    m_images["other_depth"] = new_image(depth_format, sample_count());
}

Canvas::~Canvas() {
    for (; !m_cleanup.empty(); m_cleanup.pop_back()) {
        m_cleanup.back()();
    }
    vkDestroyDevice(device, allocator_for("device_allocator"));
    vkDestroyInstance(m_instance, nullptr);
}

VkRenderPass Canvas::new_render_pass() const {
    constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const auto attachment = [](VkFormat format, VkAttachmentLoadOp load) {
        return VkAttachmentDescription{0, format, VK_SAMPLE_COUNT_1_BIT, load, {}, {}, {}, general, general};
    };
    const std::array attachments{attachment(colour_format, colour_load()),
                                 attachment(depth_format, VK_ATTACHMENT_LOAD_OP_CLEAR)};
    const VkAttachmentReference colour{0, general};
    const VkAttachmentReference depth{1, general};
    // With two, the draws are in the second, and only the first surely has depth.
    const VkSubpassDescription first{.pDepthStencilAttachment = &depth};
    const std::array subpasses{first,
                               VkSubpassDescription{.colorAttachmentCount = 1,
                                                    .pColorAttachments = &colour,
                                                    .pDepthStencilAttachment = has("no_depth") ? nullptr : &depth}};
    const uint32_t count = has("two_subpasses") ? 2 : 1;
    const VkSubpassDependency in_order{0, 1, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT, VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      nullptr,
                                      0,
                                      2,
                                      attachments.data(),
                                      count,
                                      subpasses.data() + 2 - count,
                                      count - 1,
                                      &in_order};
    VkRenderPass pass = VK_NULL_HANDLE;
    vkCreateRenderPass(device, &info, nullptr, &pass);
    return pass;
}

const Canvas::Image& Canvas::colour() const {
    return m_images.at(has("linear") ? "linear" : has("other_colour") ? "other_colour" : "colour");
}

void Canvas::barrier(const Image& image, VkImageLayout from, VkImageAspectFlags aspect) const {
    constexpr VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                      nullptr,
                                      any,
                                      any,
                                      from,
                                      VK_IMAGE_LAYOUT_GENERAL,
                                      0,
                                      0,
                                      image.handle,
                                      {aspect, 0, 1, 0, 1}};
    vkCmdPipelineBarrier(m_primary, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         nullptr, 0, nullptr, 1, &change);
}

void Canvas::begin_render_pass() {
    VkRenderPass pass = new_render_pass();
    m_cleanup.emplace_back([=, this] { vkDestroyRenderPass(device, pass, nullptr); });
    const std::array views{colour().view, m_images.at(has("other_depth") ? "other_depth" : "depth").view};
    const auto like = [](const VkFormat& format) {
        return VkFramebufferAttachmentImageInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENT_IMAGE_INFO,
                                                nullptr,
                                                0,
                                                usage_of(format),
                                                area.extent.width,
                                                area.extent.height,
                                                1,
                                                1,
                                                &format};
    };
    const std::array images{like(colour_format), like(depth_format)};
    const VkFramebufferAttachmentsCreateInfo imageless{VK_STRUCTURE_TYPE_FRAMEBUFFER_ATTACHMENTS_CREATE_INFO, nullptr,
                                                       2, images.data()};
    const VkRenderPassAttachmentBeginInfo given{VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO, nullptr, 2,
                                                views.data()};
    VkFramebuffer framebuffer =
        make(vkCreateFramebuffer, vkDestroyFramebuffer,
             VkFramebufferCreateInfo{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, has("imageless") ? &imageless : nullptr,
                                     has("imageless") ? VkFlags{VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT} : 0, pass, 2,
                                     views.data(), area.extent.width, area.extent.height, 1});
    const VkRenderPassBeginInfo begin{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      has("imageless") ? &given : nullptr,
                                      pass,
                                      framebuffer,
                                      area,
                                      2,
                                      clears.data()};
    vkCmdBeginRenderPass(m_primary, &begin,
                         has("secondary") ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE);
    if (has("two_subpasses")) {
        vkCmdNextSubpass(m_primary, VK_SUBPASS_CONTENTS_INLINE);
    }
    if (has("secondary")) {
        const VkCommandBufferInheritanceInfo inherited{
            VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,    nullptr,     pass, 0,
            has("no_framebuffer") ? VK_NULL_HANDLE : framebuffer, has("query")};
        const VkCommandBufferBeginInfo info{
            VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT | VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &inherited};
        vkBeginCommandBuffer(m_drawing = m_secondary, &info);
    }
}

void Canvas::begin_rendering() {
    const auto attachment = [](const Image& image, VkAttachmentLoadOp load, VkClearValue clear) {
        return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                         .imageView = image.view,
                                         .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                         .loadOp = load,
                                         .clearValue = clear};
    };
    const auto target = attachment(colour(), colour_load(), clears[0]);
    const auto depth =
        attachment(m_images.at(has("other_depth") ? "other_depth" : "depth"), VK_ATTACHMENT_LOAD_OP_CLEAR, clears[1]);
    const VkRenderingInfo info{VK_STRUCTURE_TYPE_RENDERING_INFO,  nullptr, 0, area, 1, 0, 1, &target,
                               has("no_depth") ? nullptr : &depth};
    vkCmdBeginRendering(m_primary, &info);
}

void Canvas::begin_query() const {
    vkCmdResetQueryPool(m_primary, m_queries, 0, 1);
    has("indexed") ? load<PFN_vkCmdBeginQueryIndexedEXT>("vkCmdBeginQueryIndexedEXT")(m_primary, m_queries, 0, 0, 0)
                   : vkCmdBeginQuery(m_primary, m_queries, 0, 0);
}

void Canvas::end_query() const {
    has("indexed") ? load<PFN_vkCmdEndQueryIndexedEXT>("vkCmdEndQueryIndexedEXT")(m_primary, m_queries, 0, 0)
                   : vkCmdEndQuery(m_primary, m_queries, 0);
}

void Canvas::begin(VkPipeline compute) {
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        has("reusable") ? 0 : VkFlags{VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT}};
    vkBeginCommandBuffer(m_drawing = m_primary, &info);
    for (const auto& [name, image] : m_images) {
        barrier(image, VK_IMAGE_LAYOUT_UNDEFINED,
                name.ends_with("depth") ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT);
    }
    if (compute != VK_NULL_HANDLE) {
        vkCmdBindPipeline(m_primary, VK_PIPELINE_BIND_POINT_COMPUTE, compute);
        vkCmdDispatch(m_primary, 1, 1, 1);
    }
    if (has("query") || has("ended_query")) {
        begin_query();
    }
    if (has("ended_query")) {
        end_query();
    }
    has("pass") ? begin_render_pass() : begin_rendering();
}

void Canvas::bind(VkPipeline pipeline) {
    vkCmdBindPipeline(m_drawing, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdSetScissor(m_drawing, 0, 1, &area);
}

void Canvas::draw() {
    if (has("capturing")) {
        const VkDeviceSize offset = 512;
        load<PFN_vkCmdBindTransformFeedbackBuffersEXT>("vkCmdBindTransformFeedbackBuffersEXT")(
            m_drawing, 0, 1, &m_buffer, &offset, nullptr);
        load<PFN_vkCmdBeginTransformFeedbackEXT>("vkCmdBeginTransformFeedbackEXT")(m_drawing, 0, 0, nullptr, nullptr);
    }
    vkCmdDraw(m_drawing, 3, 1, 0, 0);
    if (has("capturing")) {
        load<PFN_vkCmdEndTransformFeedbackEXT>("vkCmdEndTransformFeedbackEXT")(m_drawing, 0, 0, nullptr, nullptr);
    }
}

void Canvas::copy_to_between() const {
    constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    const VkImageSubresourceLayers all{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkImage from = colour().handle;
    VkImage to = m_images.at("between").handle;
    barrier(colour(), general, VK_IMAGE_ASPECT_COLOR_BIT);
    if (has("blitted")) {
        const VkImageBlit pixel{all, {{}, {1, 1, 1}}, all, {{}, {1, 1, 1}}};
        vkCmdBlitImage(m_primary, from, general, to, general, 1, &pixel, VK_FILTER_NEAREST);
    } else if (has("resolved")) {
        const VkImageResolve pixel{all, {}, all, {}, {1, 1, 1}};
        vkCmdResolveImage(m_primary, from, general, to, general, 1, &pixel);
    } else {
        const VkImageCopy2 pixel{VK_STRUCTURE_TYPE_IMAGE_COPY_2, nullptr, all, {}, all, {}, {1, 1, 1}};
        const VkCopyImageInfo2 copy{
            VK_STRUCTURE_TYPE_COPY_IMAGE_INFO_2, nullptr, from, general, to, general, 1, &pixel};
        vkCmdCopyImage2(m_primary, &copy);
    }
}

void Canvas::copy_to_host(const Image& image) const {
    barrier(image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_ASPECT_COLOR_BIT);
    const VkBufferImageCopy pixel{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {1, 1, 1}};
    vkCmdCopyImageToBuffer(m_primary, image.handle, VK_IMAGE_LAYOUT_GENERAL, m_buffer, 1, &pixel);
}

VkResult Canvas::submit(bool reads_back) {
    if (m_drawing == m_secondary) {
        vkEndCommandBuffer(m_secondary);
        vkCmdExecuteCommands(m_primary, 1, &m_secondary);
    }
    has("pass") ? vkCmdEndRenderPass(m_primary) : vkCmdEndRendering(m_primary);
    if (has("query")) {
        end_query();
    }
    const bool reads_between = has("copy_to_host") || (reads_back && (has("blitted") || has("resolved")));
    if (has("copy") || reads_between) {
        copy_to_between();
    }
    if (reads_back || reads_between) {
        copy_to_host(reads_between ? m_images.at("between") : colour());
    }
    if (const VkResult result = vkEndCommandBuffer(m_primary); result != VK_SUCCESS) {
        return result;
    }
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &m_primary};
    vkQueueSubmit(m_queue, 1, &info, has("no_fence") ? VK_NULL_HANDLE : m_fence);
    vkQueueWaitIdle(m_queue);
    return vkResetFences(device, 1, &m_fence);
}

} // namespace drawing_game

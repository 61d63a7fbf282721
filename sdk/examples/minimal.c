// cc minimal.c -lpreheat -lvulkan && ./a.out shader.vert shader.frag
#include <preheat/frame.h>

#include <stdio.h>
#include <stdlib.h>

#define VK(type) .sType = VK_STRUCTURE_TYPE_##type

static void check(preheat_status status) {
    if (status != PREHEAT_OK) {
        fprintf(stderr, "%s\n", preheat_last_error());
        exit(1);
    }
}

static preheat_pipeline* declare(preheat_game* game, preheat_device* device, const char* vert, const char* frag) {
    preheat_stage* stages[2];
    check(preheat_request_file(game, vert, PREHEAT_STAGE_VERTEX, NULL, &stages[0]));
    check(preheat_request_file(game, frag, PREHEAT_STAGE_FRAGMENT, NULL, &stages[1]));
    // State alone: no stages and no layout.
    const VkGraphicsPipelineCreateInfo state = {
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){VK(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)},
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){VK(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                                         .topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){VK(PIPELINE_VIEWPORT_STATE_CREATE_INFO), NULL, 0, 1,
                                                 &(VkViewport){0, 0, 64, 64, 0, 1}, 1, &(VkRect2D){{0, 0}, {64, 64}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){VK(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){VK(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                                     .rasterizationSamples = 1}};
    preheat_pipeline* pipeline;
    check(preheat_declare_graphics(device, stages, 2, &state, &pipeline));
    preheat_stage_release(stages[0]);
    preheat_stage_release(stages[1]);
    return pipeline;
}

int main(int argc, char** argv) {
    const VkApplicationInfo application = {VK(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    preheat_gpu gpu = {sizeof gpu, vkGetInstanceProcAddr, &application};
    const VkInstanceCreateInfo instance_info = {VK(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    if (argc != 3 || vkCreateInstance(&instance_info, NULL, &gpu.instance) != VK_SUCCESS) {
        return 2;
    }
    vkEnumeratePhysicalDevices(gpu.instance, &(uint32_t){1}, &gpu.physical_device);

    // Preheat adds what it needs to your device, and then works on it.
    preheat_game* game;
    check(preheat_open(&(preheat_options){sizeof(preheat_options), .game = "minimal"}, &game));
    VkPhysicalDeviceVulkan13Features features = {VK(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .dynamicRendering = 1};
    const VkDeviceQueueCreateInfo queue_info = {VK(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 0, 1, &(float){1}};
    VkDeviceCreateInfo device_info = {VK(DEVICE_CREATE_INFO), &features, 0, 1, &queue_info};
    check(preheat_complete_device_info(game, &gpu, &device_info));
    VkDevice vulkan = VK_NULL_HANDLE;
    vkCreateDevice(gpu.physical_device, &device_info, NULL, &vulkan);
    preheat_device* device;
    check(preheat_attach(game, &gpu, &device_info, vulkan, &device));

    // This returns when the player's scheduler says that play may begin.
    check(preheat_start(device, &(preheat_start_options){sizeof(preheat_start_options), (const char**)argv + 1}));
    preheat_pipeline* pipeline = declare(game, device, argv[1], argv[2]);

    VkQueue queue;
    vkGetDeviceQueue(vulkan, 0, 0, &queue);
    VkCommandPool pool;
    vkCreateCommandPool(vulkan, &(VkCommandPoolCreateInfo){VK(COMMAND_POOL_CREATE_INFO)}, NULL, &pool);
    VkCommandBuffer commands;
    vkAllocateCommandBuffers(vulkan, &(VkCommandBufferAllocateInfo){VK(COMMAND_BUFFER_ALLOCATE_INFO), NULL, pool, 0, 1},
                             &commands);

    int drawn = 0;
    preheat_hold(device);
    for (int shown = 0; shown != 60;) {
        vkResetCommandPool(vulkan, pool, 0);
        vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK(COMMAND_BUFFER_BEGIN_INFO)});
        // Your attachments go here.
        vkCmdBeginRendering(commands, &(VkRenderingInfo){VK(RENDERING_INFO), NULL, 0, {{0, 0}, {64, 64}}, 1});
        if (preheat_bind_draw(pipeline, commands, PREHEAT_DRAW_TARGET_REDRAWN, NULL) == PREHEAT_BOUND) {
            vkCmdDraw(commands, 2, 1, 0, 0);
            ++drawn;
        }
        vkCmdEndRendering(commands);
        vkEndCommandBuffer(commands);
        vkQueueSubmit(queue, 1, &(VkSubmitInfo){VK(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands},
                      NULL);
        vkQueueWaitIdle(queue);
        if (preheat_end_frame(device, 16667, 0)) {
            ++shown; // Present it, and advance the game.
        }
    }
    printf("%d of 60 frames were whole.\n", drawn);

    vkDestroyCommandPool(vulkan, pool, NULL);
    check(preheat_detach(device));
    check(preheat_close(game));
    vkDestroyDevice(vulkan, NULL);
    vkDestroyInstance(gpu.instance, NULL);
    return 0;
}

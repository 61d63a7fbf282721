// The game that played for the samples, and that plays with them again. It prints what it got, as JSON.
// Usage: frozen_game PROGRAM WIDTH [FOLDER]    WIDTH answers that macro, and FOLDER is prepared before play.
#include <preheat/frame.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define VK(type) .sType = VK_STRUCTURE_TYPE_##type

static void check(preheat_status status) {
    if (status != PREHEAT_OK) {
        fprintf(stderr, "%s\n", preheat_last_error());
        _Exit(1);
    }
}

static preheat_reply answer(void* width, const preheat_question* question, const preheat_sink* sink) {
    if (strcmp(question->name, "WIDTH") != 0) {
        return PREHEAT_REPLY_DEFAULT;
    }
    sink->write(sink->context, (preheat_bytes){width, strlen(width)});
    return PREHEAT_REPLY_GIVEN;
}

static void play(preheat_game* game, preheat_device* device, const char* program, char* width) {
    preheat_stage* stage;
    preheat_stage* finished;
    preheat_pipeline* pipeline;
    check(preheat_set_area(device, "cave", NULL));
    check(preheat_resolve_file(game, program, &(preheat_answerer){width, answer}, &stage));
    check(preheat_finish(game, stage, NULL, (preheat_bytes){"4", 1}, &finished));
    check(preheat_declare_compute(device, finished, NULL, &pipeline));
    preheat_name_pipeline(pipeline, "mist");
    check(preheat_wait(pipeline));
    preheat_end_frame(device, 16667, 0);

    const preheat_stage_bytes bytes = preheat_stage_get(finished);
    const uint32_t* size = (const uint32_t*)bytes.spirv.data + 18;
    printf("{\"size\": [%u, %u, %u], \"own\": \"%.*s\"}\n", size[0], size[1], size[2], (int)bytes.own.size,
           (const char*)bytes.own.data);
    preheat_stage_release(stage);
    preheat_stage_release(finished);
}

int main(int argc, char** argv) {
    const VkApplicationInfo application = {VK(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_1};
    const VkInstanceCreateInfo instance_info = {VK(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    const VkDeviceQueueCreateInfo queue_info = {VK(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 0, 1, &(float){1}};
    const VkDeviceCreateInfo device_info = {VK(DEVICE_CREATE_INFO), NULL, 0, 1, &queue_info};
    preheat_gpu gpu = {sizeof gpu, vkGetInstanceProcAddr, &application};
    VkDevice vulkan;
    if (argc < 3 || vkCreateInstance(&instance_info, NULL, &gpu.instance) != VK_SUCCESS ||
        vkEnumeratePhysicalDevices(gpu.instance, &(uint32_t){1}, &gpu.physical_device) < VK_SUCCESS ||
        vkCreateDevice(gpu.physical_device, &device_info, NULL, &vulkan) != VK_SUCCESS) {
        return 2;
    }
    preheat_game* game;
    preheat_device* device;
    const char* const overrides[] = {"shaders.compile=all", NULL};
    check(preheat_open(&(preheat_options){sizeof(preheat_options), .strict = 1, .overrides = overrides}, &game));
    check(preheat_attach(game, &gpu, &device_info, vulkan, &device));
    if (argc > 3) {
        check(preheat_start(device, &(preheat_start_options){sizeof(preheat_start_options), (const char**)argv + 3}));
    }
    play(game, device, argv[1], argv[2]);
    check(preheat_detach(device));
    check(preheat_close(game));
    vkDestroyDevice(vulkan, NULL);
    vkDestroyInstance(gpu.instance, NULL);
    return 0;
}

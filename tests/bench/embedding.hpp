// What the benchmarks that embed Preheat share.
#pragma once
#include <preheat/frame.h>

#include <cstdio>
#include <cstdlib>

inline void require(bool holds) {
    if (!holds) {
        std::fprintf(stderr, "%s\n", preheat_last_error());
        std::exit(1);
    }
}

// Creates a device on the first GPU.
inline preheat_device* attach(preheat_game* game, PFN_vkGetInstanceProcAddr get_proc_addr) {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
    preheat_gpu gpu{sizeof gpu, get_proc_addr, &application};
    require(vkCreateInstance(&instance, nullptr, &gpu.instance) == VK_SUCCESS);
    uint32_t count = 1;
    vkEnumeratePhysicalDevices(gpu.instance, &count, &gpu.physical_device);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
    VkDevice handle = VK_NULL_HANDLE;
    preheat_device* device = nullptr;
    require(preheat_complete_device_info(game, &gpu, &info) == PREHEAT_OK &&
            vkCreateDevice(gpu.physical_device, &info, nullptr, &handle) == VK_SUCCESS &&
            preheat_attach(game, &gpu, &info, handle, &device) == PREHEAT_OK);
    return device;
}

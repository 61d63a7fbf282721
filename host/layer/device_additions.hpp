#pragma once
#include "host/vulkan/gpu.hpp"

#include <deque>

namespace preheat::layer {

// A game's VkDeviceCreateInfo, with what the layer needs to link its pipelines from libraries. Nothing of the game's is
// written to, for it may lie in read-only memory.
class DeviceAdditions {
public:
    // A game that enables libraries itself makes a whole pipeline only where it wants one, so it gets nothing.
    DeviceAdditions(const VkDeviceCreateInfo& info, const vulkan::Gpu& gpu);
    DeviceAdditions(const DeviceAdditions&) = delete;
    DeviceAdditions& operator=(const DeviceAdditions&) = delete;

    [[nodiscard]] bool has_libraries() const { return m_has_libraries; }
    [[nodiscard]] const VkDeviceCreateInfo& info() const { return m_info; }

private:
    void add_extension(const char* name);
    // False if its struct lies behind one that we cannot copy.
    bool add_feature(std::string_view name);
    VkBaseOutStructure* copy_of(const void* original, size_t size);

    VkDeviceCreateInfo m_info;
    std::vector<const char*> m_extensions;
    std::deque<std::vector<uint64_t>> m_structs;
    bool m_has_libraries = false;
};

} // namespace preheat::layer

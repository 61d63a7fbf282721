#include "host/vulkan/pipelines/pipeline_cache.hpp"

#include "host/vulkan/device/results.hpp"

namespace preheat::vulkan {

PipelineCache::PipelineCache(const DispatchTable& vk, ByteView data) : m_vk(vk), m_initial_data(data) {
    const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                         .initialDataSize = data.size(),
                                         .pInitialData = data.data()};
    check(vk.vkCreatePipelineCache(vk.device, &info, nullptr, &m_handle), "vkCreatePipelineCache");
}

PipelineCache::~PipelineCache() {
    m_vk.vkDestroyPipelineCache(m_vk.device, m_handle, nullptr);
}

void PipelineCache::merge(ByteView data) {
    const PipelineCache source{m_vk, data};
    check(m_vk.vkMergePipelineCaches(m_vk.device, m_handle, 1, &source.m_handle), "vkMergePipelineCaches");
}

size_t PipelineCache::data_bytes() const {
    size_t size = 0;
    return m_vk.vkGetPipelineCacheData(m_vk.device, m_handle, &size, nullptr) == VK_SUCCESS ? size : 0;
}

std::optional<Bytes> PipelineCache::data_if_changed() const {
    size_t size = 0;
    if (m_vk.vkGetPipelineCacheData(m_vk.device, m_handle, &size, nullptr) != VK_SUCCESS) {
        return std::nullopt;
    }
    Bytes data(size, '\0');
    if (m_vk.vkGetPipelineCacheData(m_vk.device, m_handle, &size, data.data()) != VK_SUCCESS) {
        return std::nullopt;
    }
    data.resize(size);
    return data.empty() || data != m_initial_data ? std::optional{std::move(data)} : std::nullopt;
}

std::optional<Bytes> PipelineCache::data_if_resized() const {
    const size_t size = m_initial_data.empty() ? 0 : data_bytes();
    const bool has_same_size = size != 0 && size < m_initial_data.size() + max_padding_bytes &&
                               m_initial_data.size() < size + max_padding_bytes;
    return has_same_size ? std::nullopt : data_if_changed();
}

} // namespace preheat::vulkan

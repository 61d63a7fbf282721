#pragma once
#include "host/core/base/bytes.hpp"
#include "host/vulkan/create_info/create_flags.hpp"
#include "host/vulkan/device/dispatch_table.hpp"

#include <functional>
#include <optional>

namespace preheat::vulkan {

// Mesa writes the same entries out in any order, and pads all but the last. An entry's key alone is longer than this.
inline constexpr size_t max_padding_bytes = 16;

// A VkPipelineCache for one creation call, so that none is ever read out while something builds into it.
class PipelineCache {
public:
    // `data` is empty, or exactly what an earlier cache gave. It and `vk` outlive this object.
    PipelineCache(const DispatchTable& vk, ByteView data);
    PipelineCache(const PipelineCache&) = delete;
    PipelineCache& operator=(const PipelineCache&) = delete;
    ~PipelineCache();

    [[nodiscard]] VkPipelineCache handle() const { return m_handle; }

    // Adds more data of that kind. Throws an Error if the driver fails.
    void merge(ByteView data);
    // Returns the size of its data, or 0 if the driver does not say.
    [[nodiscard]] size_t data_bytes() const;

    // These return none if the cache has just the data that it was created with, or the driver does not hand it out.
    [[nodiscard]] std::optional<Bytes> data_if_changed() const;
    // This one is quicker, and serves after a hit. It overlooks data that the driver has replaced by as many other
    // bytes.
    [[nodiscard]] std::optional<Bytes> data_if_resized() const;

private:
    const DispatchTable& m_vk;
    ByteView m_initial_data;
    VkPipelineCache m_handle = VK_NULL_HANDLE;
};

// Creates one pipeline with stored data: the caller first asks the driver whether it has the pipeline, and then has it
// compiled. Both throw an Error, before they call the driver, if no VkPipelineCache can be created.
template <class Info> class CachedCreation {
public:
    using CallDriver = std::function<VkResult(const Info& info, VkPipelineCache cache, VkPipeline& pipeline)>;

    // With `data`, even empty data, the driver gets a cache of ours. `games_cache` may be null. It is asked after ours,
    // and takes the place of ours if there is no data. The references outlive this object.
    CachedCreation(const DispatchTable& vk, CallDriver call_driver, const Info& info, std::optional<ByteView> data,
                   VkPipelineCache games_cache)
        : m_vk(vk), m_call_driver(std::move(call_driver)), m_info(info), m_data(data), m_games_cache(games_cache) {}

    // Creates it with FAIL_ON_PIPELINE_COMPILE_REQUIRED. Returns none if that flag cannot be set.
    std::optional<VkResult> ask(VkPipeline& pipeline) {
        Info asking = m_info;
        ChainCopy copies;
        if (!change_flags(asking, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT, 0, copies)) {
            return std::nullopt;
        }
        const VkResult result = create(asking, m_data.has_value(), pipeline);
        m_has_missed = m_data && result == VK_PIPELINE_COMPILE_REQUIRED;
        const bool asks_again = result != VK_SUCCESS && m_data && m_games_cache != VK_NULL_HANDLE;
        return asks_again ? create(asking, false, pipeline) : result;
    }
    // The data is offered again, since a driver may answer that it must compile without having looked.
    VkResult compile(VkPipeline& pipeline) { return create(m_info, m_data.has_value(), pipeline); }
    VkResult compile_without_data(VkPipeline& pipeline) { return create(m_info, false, pipeline); }
    // Goes on as if it had been created with this data.
    void replace_data(std::optional<ByteView> data) {
        m_cache.reset();
        m_data = data;
        m_used_our_cache = false;
        m_has_missed = false;
    }

    // Returns whether the driver has said that our cache lacks the pipeline.
    [[nodiscard]] bool has_missed() const { return m_has_missed; }
    // Returns our cache's data, if the last creation has added to it.
    [[nodiscard]] std::optional<Bytes> new_data() const {
        if (!m_used_our_cache) {
            return std::nullopt;
        }
        return m_has_missed ? m_cache->data_if_changed() : m_cache->data_if_resized();
    }

private:
    VkResult create(const Info& info, bool uses_our_cache, VkPipeline& pipeline) {
        if (uses_our_cache && !m_cache) {
            m_cache.emplace(m_vk, *m_data);
        }
        m_used_our_cache = uses_our_cache;
        // Not every driver writes a pipeline that it has not created.
        pipeline = VK_NULL_HANDLE;
        return m_call_driver(info, uses_our_cache ? m_cache->handle() : m_games_cache, pipeline);
    }

    const DispatchTable& m_vk;
    const CallDriver m_call_driver;
    const Info& m_info;
    std::optional<ByteView> m_data;
    VkPipelineCache m_games_cache;
    std::optional<PipelineCache> m_cache;
    bool m_used_our_cache = false;
    bool m_has_missed = false;
};

} // namespace preheat::vulkan

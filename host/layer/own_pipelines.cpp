#include "host/layer/own_pipelines.hpp"

#include "host/base/packing.hpp"
#include "host/config/host_settings.hpp"
#include "host/vulkan/split.hpp"

namespace preheat::layer {

OwnPipelines::OwnPipelines(const game::Setup& setup, vulkan::Driver& driver, Keeper& keeper, ReadyMade& ready_made,
                           Play& play)
    : m_loans(driver.functions()), m_parts(driver, keeper, ready_made, setup.log()), m_means{driver, m_parts, play},
      m_optimises(setup.config().flag(config::host_settings().optimised_link)) {}

OwnPipelines::Taken OwnPipelines::take(const vulkan::Recording& recording, const Call& call) {
    const Bytes& description = recording.part.description;
    auto split = m_means.driver.profile().splits ? vulkan::split_recorded(description) : std::nullopt;
    const bool links = split.has_value();
    if (!links && (!call.may_return_early || vulkan::is_library(description))) {
        return {};
    }
    const vulkan::Ties ties = links ? split->ties : vulkan::ties_of(description);
    auto games_layout = ties == vulkan::Ties::samplers ? m_loans.borrow(call.layout) : nullptr;
    if (ties != vulkan::Ties::none && !games_layout) {
        return {};
    }
    const auto pipeline = std::make_shared<OwnPipeline>(
        m_means, OwnPipeline::Order{recording.part, std::move(split), {recording.code, std::move(games_layout)}});
    if (const auto cause = links ? pipeline->link(false) : std::nullopt) {
        return give(pipeline, *cause);
    }
    // It may have the whole from the game's cache or its own, and then libraries would be a new stutter.
    if (VkPipeline cached = call.from_drivers_cache()) {
        return {cached, frame::Cause::loaded};
    }
    if (call.may_return_early) {
        return give_early(pipeline);
    }
    return call.may_compile ? give(pipeline, pipeline->link(true).value()) : Taken{};
}

OwnPipelines::Taken OwnPipelines::give(const std::shared_ptr<OwnPipeline>& pipeline, frame::Cause cause) {
    pipeline->show();
    VkPipeline handle = pipeline->first_handle();
    add(handle, pipeline);
    return {handle, cause};
}

OwnPipelines::Taken OwnPipelines::give_early(const std::shared_ptr<OwnPipeline>& pipeline) {
    // No bit can mark it, for a driver's handles are any 64 bits. This is as unlikely to be one as two hashes are
    // equal.
    const auto handle = vulkan::to_handle<VkPipeline>(hash_of(vulkan::to_number(this), ++m_early_handles).short_form());
    pipeline->start(false);
    add(handle, pipeline);
    return {handle};
}

void OwnPipelines::add(VkPipeline handle, const std::shared_ptr<OwnPipeline>& pipeline) {
    if (m_optimises && pipeline->is_split()) {
        m_means.play.optimise_when_due(pipeline);
    }
    m_pipelines.add(handle, pipeline);
}

bool OwnPipelines::unwrap(VkPipeline& handle) {
    if (OwnPipeline* pipeline = find(handle)) {
        const bool is_late = pipeline->first_handle() == VK_NULL_HANDLE;
        const auto start = frame::Clock::now();
        handle = is_late ? pipeline->finish() : pipeline->first_handle();
        if (is_late) {
            m_means.play.frames().waited_in_creation(
                frame::Clock::now() - start, "pipeline " + pipeline->declaration().hex(), frame::Cause::awaited);
        }
        return handle != VK_NULL_HANDLE;
    }
    return true;
}

void OwnPipelines::destroy(VkPipeline handle) {
    if (const auto pipeline = m_pipelines.remove(handle)) {
        pipeline->release();
    }
}

void OwnPipelines::destroy_all() {
    for (const auto& pipeline : m_pipelines.remove_if([](const OwnPipeline&) { return true; })) {
        pipeline->release();
    }
}

} // namespace preheat::layer

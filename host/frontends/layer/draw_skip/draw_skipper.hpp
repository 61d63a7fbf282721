#pragma once
#include "host/frontends/layer/draw_skip/render_targets.hpp"
#include "host/frontends/layer/wrapped_pipeline.hpp"

namespace preheat::layer {

// One command buffer, as it is being recorded. [the thread that records it]
struct CommandBufferState {
    VkCommandPool pool = VK_NULL_HANDLE;
    bool is_secondary = false;
    bool is_for_one_submit = false;
    bool is_watched = false;        // DrawSkipper has followed it since vkBeginCommandBuffer.
    bool awaits_first_draw = false; // The current subpass has had no draw yet.
    bool intercepts_draws = false;  // It awaits its first draw, has a delayed bind, or has failed.
    int queries = 0;                // How many queries are active or inherited.
    RenderPassState pass;
    std::shared_ptr<WrappedPipeline> delayed; // The game has bound this, but the driver has not been told.
    // A pipeline that it binds could not be built. Its draws and dispatches are dropped, for a driver would crash.
    VkResult failure = VK_SUCCESS;
};

// Follows a game's command buffers, and decides what becomes of a draw whose pipeline is not built. Binding applies a
// pipeline's static state, so a delayed bind is made just before its draw. [any thread]
class DrawSkipper {
public:
    // `session` outlives this object.
    DrawSkipper(PFN_vkCmdBindPipeline bind, LayerSession& session);

    [[nodiscard]] RenderTargets& targets() { return m_targets; }
    // Returns whether the player allows draws to be skipped, and the calling thread has recorded some in recent frames.
    [[nodiscard]] bool may_skip_draws_of_this_thread() const;

    void allocated(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles);
    void freed(VkCommandBuffer handle);
    void pool_destroyed(VkCommandPool pool);

    // The functions from here on take no lock, unless a pipeline is not built yet.
    [[nodiscard]] CommandBufferState* find(VkCommandBuffer handle) const { return m_buffers.find(handle); }
    [[nodiscard]] CommandBufferState* watched(VkCommandBuffer handle) const {
        return m_session.watches_draws() ? find(handle) : nullptr;
    }
    void begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo& info) noexcept;
    template <class Info> void begin_pass(CommandBufferState& commands, const Info& info) noexcept {
        set_intercept(commands, true, std::move(commands.delayed));
        try {
            m_targets.begin(commands.pass, info);
        } catch (const std::bad_alloc&) {
            commands.pass.clear();
        }
    }
    void next_subpass(CommandBufferState& commands) noexcept;
    // A null `pipeline` drops the delayed bind.
    void delay_bind(CommandBufferState& commands, std::shared_ptr<WrappedPipeline> pipeline) noexcept {
        set_intercept(commands, commands.awaits_first_draw, std::move(pipeline));
    }
    // Binds a pipeline that the driver has not been given yet. That waits for its build, unless a draw may be skipped.
    void bind_first(VkCommandBuffer handle, VkPipelineBindPoint point,
                    std::shared_ptr<WrappedPipeline> pipeline) noexcept;
    // Returns its failure, if there was one.
    VkResult end(CommandBufferState& commands) noexcept;
    void copied(VkCommandBuffer handle, VkImage source, VkImage destination);

    // Returns whether a draw must call lets_draw(). That is needed only for the first draw of a subpass, and for one
    // whose bind was delayed. So most draws need not even look up their command buffer.
    [[nodiscard]] bool intercepts_draws() const { return m_intercepted_buffers.load(std::memory_order_relaxed) != 0; }
    [[nodiscard]] bool lets_draw(VkCommandBuffer handle) noexcept;
    [[nodiscard]] bool has_failed(VkCommandBuffer handle) const;
    // Makes the delayed bind, for a command that needs it. Returns false if the pipeline cannot be built.
    [[nodiscard]] bool bind_delayed(VkCommandBuffer handle, frame::Rule why = frame::Rule::game_waits) noexcept;

private:
    // These two return whether the pipeline was bound. `commands` is null if the command buffer is not tracked.
    bool bind_when_built(VkCommandBuffer handle, CommandBufferState* commands, VkPipelineBindPoint point,
                         WrappedPipeline& pipeline, frame::Rule why) noexcept;
    bool bind_now(VkCommandBuffer handle, CommandBufferState& commands, frame::Rule why) noexcept;
    void set_intercept(CommandBufferState& commands, bool awaits_first_draw,
                       std::shared_ptr<WrappedPipeline> delayed) noexcept;
    [[nodiscard]] frame::Rule rule_of(const CommandBufferState& commands) const;
    frame::Binding ask_draw_gate(WrappedPipeline& pipeline, frame::Rule rule);

    std::atomic<uint32_t> m_intercepted_buffers = 0; // How many command buffers have intercepts_draws set.
    const PFN_vkCmdBindPipeline m_bind;
    LayerSession& m_session;
    RenderTargets m_targets;
    runtime::HandleMap<VkCommandBuffer, CommandBufferState> m_buffers;
};

} // namespace preheat::layer

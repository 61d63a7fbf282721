#include "host/frontends/layer/draw_skip/draw_skipper.hpp"

#include <utility>

namespace preheat::layer {
namespace {

using frame::Binding;
using frame::Rule;

struct LastDraw {
    const DrawSkipper* device = nullptr;
    uint64_t frame = 0;
};
thread_local LastDraw last_draw;

} // namespace

DrawSkipper::DrawSkipper(PFN_vkCmdBindPipeline bind, LayerSession& session) : m_bind(bind), m_session(session) {}

bool DrawSkipper::may_skip_draws_of_this_thread() const {
    return m_session.may_leave_out() && last_draw.device == this &&
           last_draw.frame + frames_of_history >= m_session.frames().number();
}

void DrawSkipper::allocated(const VkCommandBufferAllocateInfo& info, const VkCommandBuffer* handles) {
    for (VkCommandBuffer handle : std::span{handles, info.commandBufferCount}) {
        m_buffers.add(handle, std::make_shared<CommandBufferState>(CommandBufferState{
                                  info.commandPool, info.level == VK_COMMAND_BUFFER_LEVEL_SECONDARY}));
    }
}

void DrawSkipper::freed(VkCommandBuffer handle) {
    if (const auto commands = m_buffers.remove(handle)) {
        end(*commands);
    }
}

void DrawSkipper::pool_destroyed(VkCommandPool pool) {
    for (const auto& commands : m_buffers.remove_if([&](const CommandBufferState& one) { return one.pool == pool; })) {
        end(*commands);
    }
}

void DrawSkipper::set_intercept(CommandBufferState& commands, bool awaits_first_draw,
                                std::shared_ptr<WrappedPipeline> delayed) noexcept {
    commands.awaits_first_draw = awaits_first_draw;
    commands.delayed = std::move(delayed);
    if (const bool intercepts_draws = awaits_first_draw || commands.delayed || commands.failure != VK_SUCCESS;
        commands.intercepts_draws != intercepts_draws) {
        commands.intercepts_draws = intercepts_draws;
        if (intercepts_draws) {
            ++m_intercepted_buffers;
        } else {
            --m_intercepted_buffers;
        }
    }
}

void DrawSkipper::next_subpass(CommandBufferState& commands) noexcept {
    ++commands.pass.current;
    set_intercept(commands, true, std::move(commands.delayed));
}

void DrawSkipper::begin(VkCommandBuffer handle, const VkCommandBufferBeginInfo& info) noexcept {
    CommandBufferState* commands = find(handle);
    if (commands == nullptr) {
        return;
    }
    commands->is_for_one_submit = (info.flags & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT) != 0;
    commands->is_watched = m_session.watches_draws();
    commands->queries = 0;
    commands->pass.clear();
    end(*commands);
    if (commands->is_secondary && (info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
        m_session.note_render_pass();
    }
    // pInheritanceInfo may be garbage for a primary command buffer.
    if (const auto* inherited = commands->is_secondary && commands->is_watched ? info.pInheritanceInfo : nullptr) {
        commands->queries = inherited->occlusionQueryEnable != VK_FALSE || inherited->pipelineStatistics != 0 ? 1 : 0;
        if ((info.flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) != 0) {
            begin_pass(*commands, *inherited);
        }
    }
}

VkResult DrawSkipper::end(CommandBufferState& commands) noexcept {
    const VkResult failure = std::exchange(commands.failure, VK_SUCCESS);
    set_intercept(commands, false, nullptr);
    return failure;
}

void DrawSkipper::copied(VkCommandBuffer handle, VkImage source, VkImage destination) {
    const CommandBufferState* commands = find(handle);
    m_targets.copied(source, destination, commands != nullptr && commands->is_for_one_submit,
                     m_session.frames().number());
}

Rule DrawSkipper::rule_of(const CommandBufferState& commands) const {
    if (!m_session.may_leave_out() || !commands.is_watched) {
        return Rule::game_waits;
    }
    if (!commands.is_for_one_submit) {
        return Rule::submitted_again;
    }
    return commands.queries != 0 ? Rule::measured : commands.pass.rule(m_session.frames().number());
}

bool DrawSkipper::lets_draw(VkCommandBuffer handle) noexcept {
    CommandBufferState* commands = find(handle);
    if (commands == nullptr || !commands->intercepts_draws) {
        return true;
    }
    if (commands->failure != VK_SUCCESS) {
        return false;
    }
    if (commands->awaits_first_draw) {
        set_intercept(*commands, false, std::move(commands->delayed));
        last_draw = {this, m_session.frames().number()};
        commands->pass.note_drawn(last_draw.frame);
    }
    return !commands->delayed || bind_now(handle, *commands, rule_of(*commands));
}

bool DrawSkipper::has_failed(VkCommandBuffer handle) const {
    const CommandBufferState* commands = intercepts_draws() ? find(handle) : nullptr;
    return commands != nullptr && commands->failure != VK_SUCCESS;
}

bool DrawSkipper::bind_delayed(VkCommandBuffer handle, Rule why) noexcept {
    CommandBufferState* commands = watched(handle);
    return !has_failed(handle) && (commands == nullptr || !commands->delayed || bind_now(handle, *commands, why));
}

void DrawSkipper::bind_first(VkCommandBuffer handle, VkPipelineBindPoint point,
                             std::shared_ptr<WrappedPipeline> pipeline) noexcept {
    if (pipeline->creation_method() == CreationMethod::early_low_priority) {
        m_session.creation_pattern().note_first_use(!pipeline->settled(), m_session.frames().number());
    }
    const bool is_graphics = point == VK_PIPELINE_BIND_POINT_GRAPHICS;
    if (CommandBufferState* commands = watched(handle); commands != nullptr && is_graphics) {
        delay_bind(*commands, std::move(pipeline));
    } else {
        bind_when_built(handle, find(handle), point, *pipeline, is_graphics ? Rule::game_waits : Rule::dispatch);
    }
}

Binding DrawSkipper::ask_draw_gate(WrappedPipeline& pipeline, Rule rule) {
    frame::DrawGate& frames = m_session.frames();
    if ((rule == Rule::none || !CreationPattern::caller_has_compiled()) && pipeline.mark_prioritized()) {
        pipeline.start(m_session.frame_workers(), threads::Priority::frame);
    }
    // A thread that only records commands may have too small a stack for the compiler.
    if (rule != Rule::none && !CreationPattern::caller_has_compiled()) {
        const auto start = frame::Clock::now();
        while (!pipeline.settled() && !m_session.is_closing()) {
            pipeline.wait_until(frame::Pipeline::Goal::ready, frame::Clock::now() + std::chrono::milliseconds{100});
        }
        frames.waited_in_creation(frame::Clock::now() - start, "pipeline " + pipeline.declaration().hex(),
                                  frame::Cause::awaited);
        return pipeline.ready() ? Binding::pipeline : Binding::failed;
    }
    // Reflection takes a millisecond. The report counts that as time in creation, and does not blame the draw.
    if (rule == Rule::none && pipeline.facts() == nullptr) {
        const auto start = frame::Clock::now();
        pipeline.advance(frame::Pipeline::Effort::full, frame::Pipeline::Goal::translated);
        frames.waited_in_creation(frame::Clock::now() - start, {}, std::nullopt);
    }
    return frames.draw(pipeline, {.target_redrawn = true, .known_rule = rule}, nullptr);
}

bool DrawSkipper::bind_when_built(VkCommandBuffer handle, CommandBufferState* commands, VkPipelineBindPoint point,
                                  WrappedPipeline& pipeline, Rule why) noexcept {
    VkResult failure = VK_SUCCESS;
    try {
        if (!pipeline.settled() && ask_draw_gate(pipeline, why) == Binding::left_out) {
            return false;
        }
        failure = pipeline.ready() || pipeline.finish() != VK_NULL_HANDLE ? VK_SUCCESS : VK_ERROR_UNKNOWN;
    } catch (const std::exception&) {
        failure = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (failure != VK_SUCCESS) {
        if (commands != nullptr) {
            commands->failure = failure;
            delay_bind(*commands, nullptr);
        }
        return false;
    }
    if (const Log& log = m_session.observers().log; pipeline.show() && log.wants(Log::Level::debug)) {
        log.debug("pipeline {} was built in frame {}, and is first drawn with in frame {}",
                  pipeline.declaration().hex(), pipeline.frame_of_build(), m_session.frames().number());
    }
    m_bind(handle, point, pipeline.to_bind());
    return true;
}

bool DrawSkipper::bind_now(VkCommandBuffer handle, CommandBufferState& commands, Rule why) noexcept {
    const bool is_bound = bind_when_built(handle, &commands, VK_PIPELINE_BIND_POINT_GRAPHICS, *commands.delayed, why);
    if (is_bound) {
        delay_bind(commands, nullptr);
    }
    return is_bound;
}

} // namespace preheat::layer

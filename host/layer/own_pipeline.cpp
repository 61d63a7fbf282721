#include "host/layer/own_pipeline.hpp"

#include "host/layer/guests.hpp"
#include "host/vulkan/description.hpp"

#include <algorithm>
#include <ranges>

namespace preheat::layer {
namespace {

using frame::Cause;
using vulkan::Stores;

Cause cause_of(bool compiled) {
    return compiled ? Cause::compiled : Cause::loaded;
}

// Lasts until link() has ended, and the task too if it has begun by then.
struct Help {
    std::shared_ptr<const OwnPipeline::Order> order;
    vulkan::Driver::Object made_beside;
    // A task that is held up until the game has destroyed the pipeline would otherwise compile its library again.
    std::vector<vulkan::Driver::Object> linked;
};

// The stages before the rasteriser are compiled on another thread meanwhile, if one is free.
void ask_for(const std::shared_ptr<Help>& help, const OwnPipeline::Means& means) {
    const auto task = [&parts = means.parts, wanted = std::weak_ptr{help}] {
        try {
            if (const auto job = wanted.lock()) {
                job->made_beside = parts.library(job->order->split->parts.end()[-3], job->order->stuff, true).object;
            }
        } catch (const std::exception&) {
            // The thread that wants it meets the same failure.
        }
    };
    means.play.urgent().add(task, true);
}

} // namespace

OwnPipeline::OwnPipeline(const Means& means, Order order)
    : Pipeline(means.play.observers(), hash_bytes(order.whole.description)), m_means(means),
      m_is_split(order.split.has_value()), m_order(std::make_shared<const Order>(std::move(order))) {}

std::vector<VkPipeline> OwnPipeline::Made::library_handles() const {
    std::vector<VkPipeline> handles(libraries.size());
    std::ranges::transform(libraries, handles.begin(),
                           [](const auto& one) { return static_cast<VkPipeline>(one.get()); });
    return handles;
}

std::shared_ptr<const OwnPipeline::Order> OwnPipeline::order() {
    const std::lock_guard lock{m_mutex};
    return m_order;
}

std::optional<Cause> OwnPipeline::translate(Effort effort, Facts& facts) {
    if (effort == Effort::quick) {
        return std::nullopt;
    }
    facts = {.name = declaration(), .stores = Stores::none};
    const auto wanted = order();
    for (const auto& code : wanted->stuff.code) {
        facts.stores = std::max(facts.stores, m_means.parts.stores_of(*code));
    }
    return Cause::loaded;
}

void OwnPipeline::make_best(const vulkan::Driver::Object& pipeline) {
    auto* const handle = static_cast<VkPipeline>(pipeline.get());
    if (m_naming) {
        m_naming(handle);
    }
    m_best = handle;
}

void OwnPipeline::name_with(std::function<void(VkPipeline)> naming) {
    const std::lock_guard lock{m_mutex};
    m_naming = std::move(naming);
    if (m_first != VK_NULL_HANDLE) {
        m_naming(m_first);
    }
    if (m_best != m_first) {
        m_naming(m_best);
    }
}

void OwnPipeline::keep(Made made) {
    const auto kept = std::make_shared<Made>(std::move(made));
    const std::lock_guard lock{m_mutex};
    m_order.reset();
    if (!m_is_released) {
        m_made = kept;
        m_frame_of_build = m_means.play.frames().number();
        make_best(kept->pipeline);
        m_first = m_best.load();
        m_can_be_improved = !kept->libraries.empty();
    }
}

Cause OwnPipeline::build_whole(const Order& order) {
    Parts::Got got = m_means.parts.build(order.whole, order.stuff, true);
    keep({.pipeline = std::move(got.object)});
    return cause_of(got.compiled);
}

std::optional<Cause> OwnPipeline::link(bool may_compile) {
    const auto order = this->order();
    const auto help = std::make_shared<Help>(Help{order});
    if (may_compile) {
        ask_for(help, m_means);
    }
    Made made{order->stuff.games_layout};
    made.layout = made.games_layout
                      ? made.games_layout->handle
                      : vulkan::to_handle<VkPipelineLayout>(m_means.driver.shared_object(order->split->layout));
    bool compiled = may_compile;
    // From the back, since the fragment stage is the likelier to be missing, and takes longer.
    for (const vulkan::Part& part : std::views::reverse(order->split->parts)) {
        Parts::Got got = m_means.parts.library(part, order->stuff, may_compile);
        if (!got.object) {
            return std::nullopt;
        }
        compiled = compiled || got.compiled;
        made.libraries.insert(made.libraries.begin(), std::move(got.object));
    }
    if (may_compile) {
        help->linked = made.libraries;
    }
    made.pipeline = m_means.driver.link(made.library_handles(), made.layout);
    keep(std::move(made));
    return cause_of(compiled);
}

std::optional<Cause> OwnPipeline::build(Effort effort) {
    // The game's call has tried all that is quick.
    if (effort == Effort::quick) {
        return std::nullopt;
    }
    return m_is_split ? link(true) : build_whole(*order());
}

void OwnPipeline::start(bool first) {
    m_means.play.urgent().add([self = shared_from_this()] { self->advance(Effort::full); }, first);
}

VkPipeline OwnPipeline::finish() {
    advance(Effort::full);
    if (failed()) {
        std::call_once(m_second_try, [this] {
            try {
                build_whole(*order());
            } catch (const std::exception& error) {
                m_means.play.observers().log.warn("pipeline {}: has failed again: {}", declaration().hex(),
                                                  error.what());
            }
        });
    }
    return m_first;
}

void OwnPipeline::release() {
    std::shared_ptr<Made> made;
    const std::lock_guard lock{m_mutex};
    m_is_released = true;
    made.swap(m_made);
}

std::shared_ptr<void> OwnPipeline::improve() {
    std::unique_lock lock{m_mutex};
    const std::shared_ptr<Made> made = m_made;
    lock.unlock();
    if (made) {
        made->optimised = m_means.driver.link_optimised(made->library_handles(), made->layout, {}).pipeline;
        Guests::driver_has_compiled();
        lock.lock();
        make_best(made->optimised);
        lock.unlock();
    }
    return nullptr;
}

} // namespace preheat::layer

#include "host/runtime/device/linked_pipeline.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace preheat::runtime {
namespace {

using frame::Cause;
using Compile = vulkan::ObjectFactory::Compile;
using Lookup = CacheDataStore::Lookup;
using vulkan::SharedHandle;

// The fragment shader and fragment output libraries follow it. A mesh pipeline has no vertex input library before it.
const vulkan::BuildUnit& pre_rasterization(const vulkan::Plan& plan) {
    return plan.units[plan.units.size() - 3];
}

// A unit that could have been compiled ahead says more than one whose driver keeps nothing.
bool can_replace(const std::optional<LinkedPipeline::Compiled>& compiled) {
    return !compiled || compiled->offered == OfferedData::empty;
}

// It lives until build() has returned, and until the helper's task has ended if that has begun by then.
struct HelperJob {
    std::shared_ptr<const LinkedPipeline::BuildRequest> request;
    SharedHandle library;
    // A task that is held up until the game has destroyed the pipeline would otherwise compile its library again.
    std::vector<SharedHandle> linked_libraries;
};

// Has the stages before the rasteriser compiled on another thread, if one is free.
std::shared_ptr<HelperJob> start_helper(threads::ThreadPool& helpers, LibraryCache& libraries,
                                        std::shared_ptr<const LinkedPipeline::BuildRequest> request) {
    auto job = std::make_shared<HelperJob>(HelperJob{std::move(request)});
    const auto task = [&libraries, wanted = std::weak_ptr{job}] {
        try {
            if (const auto alive = wanted.lock()) {
                const LinkedPipeline::BuildRequest& pipeline = *alive->request;
                alive->library = libraries.get_shared(pre_rasterization(pipeline.plan), pipeline.inputs, true).pipeline;
            }
        } catch (const std::exception&) {
            // The thread that wants it meets the same failure.
        }
    };
    helpers.submit(task, threads::Priority::frame);
    return job;
}

} // namespace

LinkedPipeline::LinkedPipeline(const Context& context, BuildRequest request)
    : m_context(context), m_request(std::make_shared<const BuildRequest>(std::move(request))) {}

LinkedPipeline::LinkedPipeline(const Context& context, SharedHandle created) : m_context(context) {
    keep({.pipeline = std::move(created)}, false);
}

std::shared_ptr<const LinkedPipeline::BuildRequest> LinkedPipeline::request() const {
    const std::lock_guard lock{m_mutex};
    return m_request;
}

std::optional<Cause> LinkedPipeline::build(bool may_compile, threads::ThreadPool* helpers,
                                           std::optional<Compiled>* compiled) {
    const auto start = std::chrono::steady_clock::now();
    const auto request = this->request();
    const bool links = request->plan.links();
    const auto helper =
        links && may_compile && helpers != nullptr ? start_helper(*helpers, m_context.libraries, request) : nullptr;
    Objects objects{request->inputs.games_layout};
    Cause cause = Cause::loaded;
    size_t compiled_stages = 0;
    // From the back, since the fragment stage is the likelier to be missing, and takes longer.
    for (const vulkan::BuildUnit& unit : std::views::reverse(request->plan.units)) {
        LibraryCache::Result library = m_context.libraries.get_shared(unit, request->inputs, may_compile);
        if (!library.pipeline) {
            keep(std::move(objects), false);
            return std::nullopt;
        }
        if (compiled != nullptr && can_replace(*compiled) && library.cause != Cause::loaded && !unit.modules.empty()) {
            *compiled = {unit, library.offered};
        }
        cause = std::max(cause, library.cause);
        compiled_stages += library.cause == Cause::compiled ? unit.modules.size() : 0;
        objects.libraries.insert(objects.libraries.begin(), std::move(library.pipeline));
    }
    if (helper) {
        helper->linked_libraries = objects.libraries;
    }
    Linked linked = links ? link(*request, objects, may_compile) : Linked{objects.libraries.front()};
    const bool is_built = linked.pipeline != nullptr;
    objects.pipeline = std::move(linked.pipeline);
    keep(std::move(objects), linked.can_be_optimised);
    if (!is_built) {
        return std::nullopt;
    }
    if (compiled != nullptr && can_replace(*compiled) && linked.compiled) {
        *compiled = Compiled{};
    }
    const size_t stages = request->inputs.code.size();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    m_context.log.debug("pipeline {}: {} in {:.2f} ms, with {} of {} stages compiled", request->name.hex(),
                        links ? "linked" : "built whole", time.count(), linked.compiled ? stages : compiled_stages,
                        stages);
    return linked.compiled ? Cause::compiled : cause;
}

Cause LinkedPipeline::build_whole() {
    const auto request = this->request();
    LibraryCache::Result whole = m_context.libraries.build(request->whole.value(), request->inputs);
    keep({.pipeline = std::move(whole.pipeline)}, false);
    return whole.cause;
}

LinkedPipeline::Linked LinkedPipeline::link(const BuildRequest& request, const Objects& objects, bool may_compile) {
    std::vector<VkPipeline> libraries(objects.libraries.size());
    std::ranges::transform(objects.libraries, libraries.begin(),
                           [](const SharedHandle& library) { return vulkan::handle_of<VkPipeline>(library); });
    VkPipelineLayout layout =
        objects.games_layout ? vulkan::handle_of<VkPipelineLayout>(objects.games_layout)
                             : vulkan::to_handle<VkPipelineLayout>(m_context.driver.shared_object(request.plan.layout));
    if (request.whole) {
        return {.pipeline = m_context.driver.link(libraries, layout), .can_be_optimised = m_context.optimises};
    }
    Hash descriptions;
    for (const vulkan::BuildUnit& unit : request.plan.units) {
        descriptions = hash_after(descriptions, unit.description);
    }
    m_optimised_link = {
        libraries, layout, {Bytes{descriptions.view()}, {}}, std::ranges::all_of(request.inputs.code, &Code::stored)};

    const bool is_cached = m_context.optimises && m_optimised_link.is_stored;
    const store::Key key = driver_data_key(m_context.driver.profile(), m_optimised_link.unit);
    const std::optional<Bytes> data = is_cached ? m_context.data.load(key, Lookup::local) : std::nullopt;
    const bool loads = data && !vulkan::is_empty_cache_data(*data) &&
                       m_context.methods.find(request.invariance_key) != BuildMethod::fast_link;
    vulkan::ObjectFactory::Built optimised =
        loads ? link_optimised(*data, Compile::never) : vulkan::ObjectFactory::Built{};

    const BuildMethod proposed = optimised.pipeline ? BuildMethod::optimised : BuildMethod::fast_link;
    if (m_context.methods.choose(request.invariance_key, proposed) == BuildMethod::fast_link) {
        const bool data_missed = loads && !optimised.pipeline;
        return {.pipeline = m_context.driver.link(libraries, layout),
                .can_be_optimised = is_cached && (!data || data_missed)};
    }
    if (!optimised.pipeline && may_compile) {
        optimised = link_optimised({}, Compile::after_a_miss);
    }
    return {std::move(optimised.pipeline), optimised.compiled};
}

vulkan::ObjectFactory::Built LinkedPipeline::link_optimised(ByteView data, Compile compile) {
    const auto& [libraries, layout, unit, is_stored] = m_optimised_link;
    vulkan::ObjectFactory::Built built = m_context.driver.link_optimised(libraries, layout, data, compile);
    if (is_stored && built.pipeline) {
        m_context.data.note_build(unit, !data.empty(), std::move(built.new_data));
    }
    return built;
}

// Without a pipeline, it keeps the libraries that are ready for the next attempt.
void LinkedPipeline::keep(Objects objects, bool can_be_optimised) {
    VkPipeline built = vulkan::handle_of<VkPipeline>(objects.pipeline);
    const std::lock_guard lock{m_mutex};
    const bool needs_request = can_be_optimised && !m_is_released && m_request->whole;
    if (built != VK_NULL_HANDLE && !needs_request) {
        m_request.reset();
    }
    if (!m_is_released) {
        std::swap(m_objects, objects);
        if (built != VK_NULL_HANDLE && m_on_built) {
            m_on_built(built);
        }
        m_can_be_optimised = can_be_optimised;
        m_handle = built;
    }
}

void LinkedPipeline::optimise() {
    std::unique_lock lock{m_mutex};
    const auto request = std::exchange(m_request, nullptr);
    const std::vector<SharedHandle> held_libraries = request ? std::vector<SharedHandle>{} : m_objects.libraries;
    lock.unlock();
    if (request) {
        std::ignore = m_context.libraries.build(request->whole.value(), request->inputs);
    } else if (!held_libraries.empty()) {
        // The shared cache may have it, or another pipeline with these libraries may have made it meanwhile.
        const store::Key key = driver_data_key(m_context.driver.profile(), m_optimised_link.unit);
        const std::optional<Bytes> data = m_context.data.load(key, Lookup::also_shared);
        std::ignore = link_optimised(data ? *data : ByteView{}, Compile::after_a_miss);
    }
}

void LinkedPipeline::on_built(std::function<void(VkPipeline)> callback) {
    const std::lock_guard lock{m_mutex};
    m_on_built = std::move(callback);
    if (handle() != VK_NULL_HANDLE) {
        m_on_built(handle());
    }
}

void LinkedPipeline::release() {
    Objects destroyed;
    const std::lock_guard lock{m_mutex};
    m_is_released = true;
    std::swap(m_objects, destroyed);
    if (handle() != VK_NULL_HANDLE) {
        m_request.reset();
    }
}

} // namespace preheat::runtime

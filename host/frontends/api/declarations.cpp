#include "host/frontends/api/declarations.hpp"

namespace preheat::api {

preheat_pipeline* Declarations::add(const std::shared_ptr<preheat_pipeline>& pipeline) {
    auto group = std::make_shared<Group>(Group{.members = {pipeline}});
    const std::lock_guard lock{m_mutex};
    if (const SharedPipeline* target = pipeline->target()) {
        if (const auto [first, is_new] = m_by_target.emplace(target, pipeline.get()); !is_new) {
            ++group_of(*first->second)->count;
            return first->second;
        }
        group->targets.push_back(target);
    }
    m_groups.emplace(pipeline.get(), std::move(group));
    return pipeline.get();
}

std::shared_ptr<Declarations::Group> Declarations::group_of(const preheat_pipeline& pipeline) const {
    const auto found = m_groups.find(&pipeline);
    if (found == m_groups.end()) {
        refuse("the pipeline has been released already");
    }
    return found->second;
}

Declarations::Pipelines Declarations::release(preheat_pipeline& pipeline) {
    const std::lock_guard lock{m_mutex};
    const std::shared_ptr<Group> group = group_of(pipeline);
    if (--group->count != 0) {
        return {};
    }
    m_by_handle.remove(group->handle);
    for (const SharedPipeline* target : group->targets) {
        m_by_target.erase(target);
    }
    for (const auto& member : group->members) {
        m_groups.erase(member.get());
    }
    return std::move(group->members);
}

VkPipeline Declarations::publish(preheat_pipeline& pipeline) {
    VkPipeline handle = pipeline.target()->linked().handle();
    if (find(handle) == &pipeline) {
        return handle;
    }
    const std::lock_guard lock{m_mutex};
    const std::shared_ptr<Group> group = group_of(pipeline);
    if (group->handle != VK_NULL_HANDLE) {
        return handle;
    }
    if (const preheat_pipeline* earlier = find(handle)) {
        const std::shared_ptr<Group> joined = group_of(*earlier);
        joined->count += group->count;
        joined->members.insert(joined->members.end(), group->members.begin(), group->members.end());
        joined->targets.insert(joined->targets.end(), group->targets.begin(), group->targets.end());
        m_groups[&pipeline] = joined;
    } else {
        m_by_handle.add(handle, group->members.front());
        group->handle = handle;
    }
    return handle;
}

} // namespace preheat::api

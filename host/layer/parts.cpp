#include "host/layer/parts.hpp"

#include <algorithm>

namespace preheat::layer {

Parts::Got Parts::build(const vulkan::Part& part, Code code, bool may_compile) {
    if (part.modules.empty()) {
        return {m_driver.build(part.description, {}, {}).pipeline};
    }
    const auto start = frame::Clock::now();
    const std::optional<Bytes> data = m_keeper.take(part, false).data;
    if (!data && !may_compile) {
        return {};
    }
    std::vector<vulkan::Module> modules;
    for (const auto& spirv : code) {
        modules.push_back({spirv->hash, spirv->bytes});
    }
    auto [pipeline, new_data] = m_driver.build(part.description, modules, data ? *data : ByteView{});
    const bool compiled = !data || new_data;
    m_log.debug("a part with the module {} was {} in {} us", part.modules.front().hex(),
                compiled ? "compiled" : "loaded", (frame::Clock::now() - start) / std::chrono::microseconds{1});
    m_keeper.add({.recording = {part}, .new_data = std::move(new_data), .was_prepared = !compiled, .is_games = false});
    return {std::move(pipeline), compiled};
}

Parts::Got Parts::library(const vulkan::Part& part, Code code, bool may_compile) {
    std::unique_lock lock{m_mutex};
    Library& library = m_libraries[hash_bytes(part.description)];
    lock.unlock();
    std::unique_lock building{library.being_built, std::try_to_lock};
    if (!building && !part.modules.empty() && !may_compile) {
        return {};
    }
    if (!building) {
        building.lock();
    }
    if (auto live = library.object.lock()) {
        return {std::move(live)};
    }
    Got got = build(part, code, may_compile);
    library.object = got.object;
    return got;
}

} // namespace preheat::layer

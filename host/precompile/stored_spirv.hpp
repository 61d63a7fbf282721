#pragma once
#include "host/shaders/translate/stages.hpp"
#include "host/vulkan/device/builder.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::precompile {

// The SPIR-V modules of a build unit, read from the store. Each is there once, though a ray tracing pipeline may use it
// for hundreds of stages.
class StoredSpirv {
public:
    // Throws NeedsPipeline if a module is lost.
    StoredSpirv(const translate::Stages& stages, const vulkan::BuildUnit& unit) {
        m_spirv.reserve(unit.modules.size());
        m_modules.reserve(unit.modules.size());
        for (const Hash& module : unit.modules) {
            if (std::ranges::count(m_modules, module, &vulkan::ModuleCode::hash) == 0) {
                m_modules.push_back({module, m_spirv.emplace_back(spirv_of(stages, module))});
            }
        }
    }
    StoredSpirv(const StoredSpirv&) = delete;
    StoredSpirv& operator=(const StoredSpirv&) = delete;

    [[nodiscard]] std::span<const vulkan::ModuleCode> modules() const { return m_modules; }

    static Bytes spirv_of(const translate::Stages& stages, const Hash& module) {
        auto spirv = stages.spirv(module);
        if (!spirv) {
            throw vulkan::NeedsPipeline{"its SPIR-V is no longer in the cache, until the game asks for it again"};
        }
        return std::move(*spirv);
    }

private:
    std::vector<Bytes> m_spirv;
    std::vector<vulkan::ModuleCode> m_modules;
};

} // namespace preheat::precompile

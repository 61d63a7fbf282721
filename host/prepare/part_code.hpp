#pragma once
#include "host/translate/stages.hpp"
#include "host/vulkan/builder.hpp"
#include "host/vulkan/plan.hpp"

namespace preheat::prepare {

// A part's SPIR-V, read from the store.
class PartCode {
public:
    // Throws NeedsPipeline if a module is lost.
    PartCode(const translate::Stages& stages, const vulkan::Part& part) {
        m_spirv.reserve(part.modules.size());
        m_modules.reserve(part.modules.size());
        for (const Hash& module : part.modules) {
            m_modules.push_back({module, m_spirv.emplace_back(spirv_of(stages, module))});
        }
    }
    PartCode(const PartCode&) = delete;
    PartCode& operator=(const PartCode&) = delete;

    [[nodiscard]] std::span<const vulkan::Module> modules() const { return m_modules; }

    static Bytes spirv_of(const translate::Stages& stages, const Hash& module) {
        auto spirv = stages.spirv(module);
        if (!spirv) {
            throw vulkan::NeedsPipeline{"its SPIR-V is no longer in the cache, until the game asks for it again"};
        }
        return std::move(*spirv);
    }

private:
    std::vector<Bytes> m_spirv;
    std::vector<vulkan::Module> m_modules;
};

} // namespace preheat::prepare

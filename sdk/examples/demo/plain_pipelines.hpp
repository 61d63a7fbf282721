#pragma once
#include "pipelines.hpp"

#include <optional>

namespace demo {

// Its shader modules are destroyed before it returns. `second` has no path if there is none.
VkPipeline create_pipeline(VkDevice device, const Look& look, const Layout& layout, const PackedShader& first,
                           const PackedShader& second);

// The game without Preheat: whole pipelines from its stored SPIR-V, built when they are first needed.
class PlainPipelines final : public Pipelines {
public:
    void complete_device_info(const Gpu&, VkDeviceCreateInfo&) override {}
    void attach(const Gpu& gpu, const VkDeviceCreateInfo& info) override;
    void detach() override;
    Pipeline from_files(const FixedPipeline& fixed, const std::filesystem::path& folder) override;
    Pipeline from_memory(const Look& look, const MaterialShaders& shaders, const Files& includes) override;

private:
    Pipeline build(const Look& look, const PackedShader& first, const PackedShader& second);

    VkDevice m_device = VK_NULL_HANDLE;
    std::optional<OwnLayouts> m_layouts;
    Cleanup m_pipelines;
};

} // namespace demo

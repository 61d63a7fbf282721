#pragma once
#include "commands.hpp"
#include "pipelines.hpp"

#include <preheat/device.h>

#include <memory>
#include <optional>
#include <span>

namespace demo {

// The game's whole use of Preheat.
class PreheatPipelines final : public Pipelines {
public:
    explicit PreheatPipelines(const Options& options);

    void complete_device_info(const Gpu& gpu, VkDeviceCreateInfo& info) override;
    void attach(const Gpu& gpu, const VkDeviceCreateInfo& info) override;
    void detach() override;
    Pipeline from_files(const FixedPipeline& fixed, const std::filesystem::path& folder) override;
    Pipeline from_memory(const Look& look, const MaterialShaders& shaders, const Files& includes) override;
    // Programs whose translation depends on the running game, and on the pipeline's `state`.
    Pipeline from_programs(const Look& look, std::span<const preheat_program> programs,
                           const preheat_answerer& answerer, std::string_view state, const std::string& name);

    [[nodiscard]] preheat_figures figures() const;

    // Builds every pipeline that was asked for.
    preheat_counts precompile();

    // These need no device. [any thread]
    std::string spirv_of(const std::filesystem::path& file);
    std::string spirv_of(const PackedShader& shader, const Files& includes);

private:
    using Stage = std::unique_ptr<preheat_stage, void (*)(preheat_stage*)>;

    Stage resolve(const std::filesystem::path& file);
    Stage resolve(const PackedShader& shader, const Files& includes);
    Pipeline declare(const Look& look, std::span<preheat_stage* const> stages, const std::string& name);

    bool m_wants_own_layouts;
    bool m_wants_own_device_info;
    std::unique_ptr<preheat_game, preheat_status (*)(preheat_game*)> m_game{nullptr, preheat_close};
    preheat_device* m_device = nullptr;
    std::optional<OwnLayouts> m_own_layouts;
};

} // namespace demo

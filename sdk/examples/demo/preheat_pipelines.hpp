#pragma once
#include "commands.hpp"
#include "pipelines.hpp"

#include <preheat/frame.h>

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

    // Does the work before play, and from then on leaves translating to Preheat's workers. `progress` gives false
    // to start play now.
    using Progress = std::function<bool(uint64_t done, uint64_t total)>;
    void start(const std::filesystem::path& folder, Progress progress);
    void enter_area(uint32_t area);
    // Whether to show the frame. The GPU is done with it.
    bool end_frame(std::chrono::microseconds frame_time);

    [[nodiscard]] preheat_game* game() const { return m_game.get(); }
    [[nodiscard]] preheat_device* device() const { return m_device; }
    [[nodiscard]] preheat_figures figures() const;
    [[nodiscard]] preheat_play_figures play_figures() const;
    [[nodiscard]] std::string setting(const std::string& name) const;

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
    bool m_started = false;
    std::unique_ptr<preheat_game, preheat_status (*)(preheat_game*)> m_game{nullptr, preheat_close};
    preheat_device* m_device = nullptr;
    std::optional<OwnLayouts> m_own_layouts;
};

} // namespace demo

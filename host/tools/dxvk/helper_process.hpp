#pragma once
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/supervised_command.hpp"
#include "host/tools/dxvk/game_shaders.hpp"
#include "host/tools/dxvk/installation.hpp"

namespace preheat::dxvk {

// A pipeline library or a compute pipeline that DXVK has created.
struct CompiledUnit {
    vulkan::BuildUnit unit;
    Bytes driver_data;
    std::vector<Bytes> stored_modules; // In the order of `unit.modules`, as the table `modules` has them.
};

struct HelperResult {
    std::optional<std::string> failure; // "ended with signal 11 (Segmentation fault)", and DXVK's own errors.
    bool has_stalled = false;
    vulkan::DeviceProfile device; // It has only `key`, `model` and `enabled_hash`.
    bool driver_keeps_data = false;
    std::vector<CompiledUnit> units; // Without the marker's, and those for which the driver gave no data.
};

// Runs helper/helper.c on a game's DXVK, under the layer. The helper has a scratch folder with a cache and a Wine
// prefix of its own, so it touches neither the game's files nor its prefix, and counts as no play. [one thread at a
// time]
class HelperProcess {
public:
    struct Options {
        config::Flags flags;                 // Those from which the game's Setup was made.
        platform::VariableChanges variables; // Those of a worker for the game's device.
        unsigned threads = 1;
        bool only_when_idle = false;
    };

    // The references outlive this object. Throws an Error if another process has the scratch folder.
    HelperProcess(const runtime::Setup& setup, const Installation& dxvk, Options options, std::string gpu_name,
                  std::stop_token stop);
    ~HelperProcess();

    // Sets the folder up, and runs the helper without any of the game's shaders. [once, before create()]
    [[nodiscard]] HelperResult start();
    [[nodiscard]] HelperResult create(std::span<const Shader> shaders);

private:
    struct WindowSystem;

    void install_helper();
    [[nodiscard]] std::optional<std::string> create_wine_prefix() const;
    void write_inputs(std::span<const Shader> shaders) const;
    [[nodiscard]] platform::VariableChanges variables() const;
    [[nodiscard]] platform::IsolatedCommand command(std::vector<std::string> arguments,
                                                    platform::VariableChanges changes) const;
    void run_until_marker(store::Store& store, HelperResult& result) const;

    const Installation& m_dxvk;
    const Options m_options;
    const std::string m_gpu_name;
    const std::stop_token m_stop;
    const std::filesystem::path m_folder;
    const platform::FileLock m_lock;
    const config::Flags m_flags; // These two are for the helper's cache.
    const runtime::Setup m_setup;
    std::filesystem::path m_program;
    const WindowSystem* m_window_system = nullptr; // Only the native build has one.
};

// Removes what a helper that was killed has left behind.
void remove_scratch_folder(const runtime::Setup& setup);
// Whether this process could open a window. Without that, DXVK may not start.
bool has_display();

} // namespace preheat::dxvk

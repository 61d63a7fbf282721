// Gives the DXBC in a game's files to the game's own DXVK, and stores what that compiles as guesses.
// docs/direct3d11.md has the rules.
#pragma once
#include "host/tools/dxvk/helper_process.hpp"

#include <deque>

namespace preheat::dxvk {

// How far the work for a game has come. This is a stored value.
struct State {
    Hash installation; // The rest counts for this Installation::identity.
    std::string library;
    Hash environment; // While this stays the same, so do the helper's device and `failure`.
    Hash device_key;
    std::string failure; // Why DXVK cannot be used at all.

    Hash files_version; // The last search for shaders had these files, and a worker with this device.
    Hash worker_device_key;

    Hash shader_set; // The next two count for this set of shaders.
    uint64_t shaders = 0;
    uint64_t guesses = 0;
    std::set<Hash> tried;
    std::set<Hash> failed; // Those of `tried` that have crashed or hung DXVK.
    bool is_done = false;  // Nothing more is to be tried.
};

std::optional<State> stored_state(store::Store& store);

// [one thread at a time, unless noted]
class Predictor {
public:
    struct Options {
        HelperProcess::Options helper;
        std::function<std::vector<std::filesystem::path>(const std::stop_token& stop)> find_files;
        bool retries_failed = false;
        bool is_behind_play = false; // Then the helper may get so little time that a stall is no shader's fault.
        bool is_named = false;       // The user has just named this DXVK, so it may differ from that of any play.
    };

    // `setup` and what `context` refers to outlive this object.
    Predictor(precompile::Context context, const runtime::Setup& setup, Installation dxvk, Options options);

    // Does some seconds of work, and returns whether there is more. Throws an Error if DXVK cannot be used, and a
    // FatalError after stop().
    bool step();
    // [any thread]
    void stop() { m_stop.request_stop(); }
    [[nodiscard]] uint64_t shaders_tried() const { return m_shaders_tried; }
    [[nodiscard]] uint64_t shaders_to_try() const { return m_shaders_to_try; }
    [[nodiscard]] uint64_t guesses_made() const { return m_guesses_made; }

private:
    bool begin();
    bool plan();
    void start_helper();
    bool create_batch();
    void keep(HelperResult& result);
    [[nodiscard]] uint64_t room() const;
    void require_not_stopped() const;
    void save();

    const precompile::Context m_context;
    const runtime::Setup& m_setup;
    const Installation m_dxvk;
    const Options m_options;
    std::stop_source m_stop;
    State m_state;
    vulkan::DeviceProfile m_device; // As a worker has it.
    Hash m_environment;
    std::optional<GameShaders> m_shaders;
    bool m_is_planned = false;
    std::optional<HelperProcess> m_helper;

    std::vector<Shader> m_unsent;
    std::deque<std::vector<Shader>> m_suspects; // The halves of batches that have failed.
    unsigned m_failed_runs = 0;
    std::atomic<uint64_t> m_shaders_tried = 0;
    std::atomic<uint64_t> m_shaders_to_try = 0;
    std::atomic<uint64_t> m_guesses_made = 0;
};

} // namespace preheat::dxvk

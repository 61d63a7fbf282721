// What `precompile` or `status` last found for a whole game, with all that it depends on. Checking a game takes a
// device and reads every pipeline, so `preheat games` shows this instead for as long as it holds.
#pragma once
#include "host/runtime/game.hpp"

namespace preheat::launcher {

// What a check depends on, besides the driver. Take it before the check, so that a change meanwhile makes that void.
struct CheckInputs {
    Hash recordings;                // See recordings_identity().
    Hash settings;                  // See settings_identity().
    std::vector<std::string> roots; // The game's files, and the folders of their includes.
    Hash files;                     // See files_identity().
};

struct CheckedDevice {
    Hash key;
    // It is equal for devices of one GPU and one build of a driver, whatever their features. So one game's device tells
    // whether the driver of all others has changed.
    Hash driver;
};

// This is a stored value.
struct LastCheck {
    CheckInputs inputs;
    std::vector<CheckedDevice> devices; // One for each of runtime::targets_of().
    unsigned percent = 0;
    uint64_t pipelines = 0;
    uint64_t left = 0;
    uint64_t unprepared = 0;  // Pipelines that play has used and that cannot be compiled ahead.
    uint64_t unsupported = 0; // These two count pipelines, used or not.
    uint64_t without_code = 0;
    uint64_t failed = 0;   // Programs and pipelines.
    uint64_t problems = 0; // Files that cannot be read, and paths that are gone.
    std::string dxvk_work; // Why the game's DXVK has work to do, if it has.
    bool is_dxvk_unusable = false;
    bool driver_keeps_nothing = false;
    bool lacks_games_device = false;
    std::vector<std::string> advised_settings;
};

// This hash changes with each play, import and cache miss, and with the pipelines and the paths that are stored.
Hash recordings_identity(store::Store& store);
// This one changes with Preheat's version, the translators and containers, and the settings that choose what is built.
Hash settings_identity(const runtime::Setup& setup);
// This one changes when a file in `roots` is written, added or removed.
Hash files_identity(std::span<const std::string> roots);

// Returns nothing if a check of `paths` would leave out files that were named earlier. Stores `paths` as roots.
std::optional<CheckInputs> inputs_of_check(runtime::Game& game, const runtime::Setup& setup,
                                           const std::vector<std::filesystem::path>& paths);
// Call it after the check, which may have stored the driver's first data.
CheckedDevice checked_device(store::Store& store, const runtime::Target& target, const vulkan::DeviceProfile& device);

void store_last_check(store::Store& store, const LastCheck& check);
// Returns nothing if there is none, or if the recordings have changed since. The caller compares the rest.
std::optional<LastCheck> last_check(store::Store& store);

} // namespace preheat::launcher

// The table `device_choice`: the device of a game that embeds Preheat, or that of an imported archive. Preheat 1.0
// also put the last device under the layer there. configurations.hpp has those now.
#pragma once
#include "host/core/store/store.hpp"
#include "host/vulkan/device/device_configuration.hpp"

namespace preheat::runtime {

// For an embedding game, the result also has the environment.
std::optional<vulkan::DeviceConfiguration> chosen_configuration(store::Store& store);

// Unless `choice` is an unmodified game's, this process is the game, and its environment is stored too.
void remember_device_choice(store::Store& store, const vulkan::DeviceChoice& choice);

// Returns the file name of the program that embeds Preheat, whatever name a variable gives it for the driver. It is
// empty if there is none.
std::string embedding_program(store::Store& store);

} // namespace preheat::runtime

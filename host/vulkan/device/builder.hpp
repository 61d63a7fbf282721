#pragma once
#include "host/vulkan/device/device_configuration.hpp"

#include <memory>
#include <optional>
#include <span>

namespace preheat::vulkan {

struct ModuleCode {
    Hash hash;
    ByteView spirv;
};

// The driver's cache data for the library whose description has this hash.
struct LibraryData {
    Hash library;
    ByteView data;
};
using Libraries = std::span<const LibraryData>;

// Compiles pipelines on a device only to get the driver's cache data. [any thread]
class PipelineBuilder {
public:
    virtual ~PipelineBuilder() = default;

    [[nodiscard]] virtual const DeviceProfile& profile() const = 0;
    // Builds a BuildUnit and returns the driver's cache data for it. `modules` has those that the description names.
    // The libraries that it links are created first, from their data.
    [[nodiscard]] virtual Bytes build_ahead(ByteView description, std::span<const ModuleCode> modules,
                                            Libraries libraries) = 0;
};

struct DeviceRequest {
    // An index into vkEnumeratePhysicalDevices. The default is the game's device, or else the fastest type.
    std::optional<uint32_t> index;
    std::optional<DeviceConfiguration> configuration;
    // These come from other machines, and are of one application. If there are any, the one that fits the device best
    // takes the place of `configuration`, and among equals the first.
    std::vector<DeviceConfiguration> listed;
};

// Loads the driver into this process, which must have the configuration's variables. Throws an Error that says why
// there is no device.
std::unique_ptr<PipelineBuilder> open_device(const DeviceRequest& request, const Options& options);

} // namespace preheat::vulkan

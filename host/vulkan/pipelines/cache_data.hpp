#pragma once
#include "host/core/store/store.hpp"
#include "host/vulkan/device/builder.hpp"
#include "host/vulkan/pipelines/plan.hpp"

namespace preheat::vulkan {

// Returns whether VkPipelineCache data holds nothing compiled. lavapipe's is always the bare header, and an empty one
// of Mesa's other drivers has a count of 0 behind that.
bool is_empty_cache_data(ByteView data);

// Where the description of a BuildUnit came from.
enum class Basis {
    stage_alone, // One stage was built with Preheat's layout, before any pipeline was known.
    plan,
    recording, // It is a recorded pipeline as it stands, so the table `pipelines` has its description.
};

// What a piece of driver data is for. It is kept beside the data, under the same key.
struct StoredBuildUnit {
    Hash device;
    Hash enabled;
    // This is empty for a recording. An optimised link has no modules, and a hash in place of a description.
    BuildUnit unit;
    bool alone = false;
};

// Returns the key of the unit's driver data. A failure to build it is stored under the same hash.
store::Key driver_data_key(const DeviceProfile& device, const BuildUnit& unit);
// Returns the same key, from the hash of the unit's description.
store::Key driver_data_key_of_hash(const DeviceProfile& device, const Hash& description);
void keep_driver_data(store::Store& store, const DeviceProfile& device, const BuildUnit& unit, Basis basis, Bytes data);
// Returns some of the data that is stored for `device`, and empty data only if it finds no other. It reads only the
// newest entries.
std::optional<Bytes> sample_driver_data(store::Store& store, const DeviceProfile& device);

// Estimates how much memory a library or pipeline takes on a device.
uint64_t live_bytes(ByteView data, std::span<const ModuleCode> modules);

} // namespace preheat::vulkan

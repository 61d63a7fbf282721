// A driver leaves much of a shader library's state out of its cache key, but does not say which. So a library that has
// no data of its own is offered that of a similar one, and the driver decides whether it hits.
#pragma once
#include "host/vulkan/pipelines/cache_data.hpp"

namespace preheat::vulkan {

// Equal for libraries that differ only in their push constant ranges, viewports, depth bias, line width, and depth and
// stencil state, or in render passes with as many colour attachments. That is what RADV 26.2 ignores.
Hash similarity_key(ByteView description);

// Makes the data of `library` the one that similar libraries are offered, unless they have some already.
void offer_to_similar_libraries(store::Store& store, const DeviceProfile& device, const BuildUnit& library);

// Returns the key of the data that `library` is offered. `read` gets an entry from the store.
using ReadEntry = std::function<std::optional<Bytes>(const store::Key&)>;
std::optional<store::Key> similar_data_key(const ReadEntry& read, const DeviceProfile& device,
                                           const BuildUnit& library);

} // namespace preheat::vulkan

// What the driver must build for a pipeline, or for one stage before its pipelines are known. A library that was
// built ahead serves play only if both ask for the very same thing, so both come from here.
#pragma once
#include "host/core/base/error.hpp"
#include "host/vulkan/device/support.hpp"

#include <span>

namespace preheat::vulkan {

// Every device offers this much. Linked libraries must have equal ranges, so in Preheat's layouts a smaller block gets
// it all too.
inline constexpr uint32_t common_push_constant_bytes = 128;

// One call to the driver: a library or a whole pipeline.
struct BuildUnit {
    Bytes description;
    std::vector<Hash> modules; // Without modules, there is nothing to precompile.
};

struct Plan {
    Bytes layout;                 // Empty with descriptor heaps.
    std::vector<BuildUnit> units; // One whole pipeline, or the libraries to link.

    [[nodiscard]] bool links() const { return units.size() > 1; }
};

// Thrown for a stage that can be built only in a game's own pipeline, or with its layout.
class NeedsPipeline : public Error {
public:
    explicit NeedsPipeline(const std::string& reason) : Error(reason, PREHEAT_INVALID) {}
};

using FindReflection = std::function<const ShaderReflection&(const Hash& module)>;

// A pipeline that needs a layout and has none gets Preheat's. Both throw an Error with PREHEAT_UNSUPPORTED, or
// NeedsPipeline.
Plan plan_pipeline(ByteView description, const FindReflection& find_reflection, const DeviceProfile& device,
                   Checks checks = Checks::all);
BuildUnit plan_alone(const Hash& module, const ShaderReflection& reflection, const EntryPoint& entry,
                     const DeviceProfile& device);

// An entry point whose pipelines are not known.
struct LooseStage {
    Hash module;
    const ShaderReflection* reflection = nullptr;
    const EntryPoint* entry = nullptr;
};
// Returns the libraries of a vertex and a fragment stage, in this order, as a pipeline of the two would ask for them.
// With `sharers`, the game's own layout is taken to serve those stages too. It throws as above.
std::array<BuildUnit, 2> plan_pair(const LooseStage& vertex, const LooseStage& fragment,
                                   std::span<const LooseStage> sharers, const DeviceProfile& device);

// Returns whether the pipeline is of a kind that is never split into libraries, such as a compute pipeline.
bool is_always_built_whole(ByteView description);
// Returns the modules of a pipeline and of the libraries that it links.
std::vector<Hash> modules_of(ByteView description);
// Returns no modules for a pipeline that this build cannot read, and so never builds. A list from a build with newer
// Vulkan headers may have one.
std::vector<Hash> modules_if_readable(ByteView description);

} // namespace preheat::vulkan

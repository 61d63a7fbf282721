// A draft is the description of a declared pipeline before its code is known. Each stage has some other name in place
// of its module's hash, and may lack the name of its entry point.
#pragma once
#include "host/vulkan/device/support.hpp"

namespace preheat::vulkan {

struct DraftStage {
    Hash module;
    const ShaderReflection* reflection = nullptr;
};

// Returns the pipeline's description, and raises `stores` to what its stages write.
Bytes complete_draft(ByteView draft, const std::function<DraftStage(ByteView name)>& find_stage,
                     MemoryWrites* stores = nullptr);
// Returns a draft whose stages have other names.
Bytes rename_stages(ByteView draft, const std::function<Hash(ByteView name)>& new_name);

} // namespace preheat::vulkan

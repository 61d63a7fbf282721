#pragma once
#include "host/core/base/hash.hpp"

#include <preheat/container.h>

#include <optional>
#include <vector>

namespace preheat::scan {

// See preheat_layout_hint. Nothing says that it is valid.
struct LayoutHint {
    uint32_t set_count = 0;
    std::vector<preheat_layout_binding> bindings;
    uint32_t push_constant_bytes = 0;
    uint32_t push_constant_stages = 0;
};

// Programs that a pack names as the stages of one pipeline.
struct PipelineHint {
    std::vector<Hash> stages; // As in ProgramId::content.
    std::optional<LayoutHint> layout;
};

} // namespace preheat::scan

// The conditions under which a pipeline needs no compile, as docs/embedding.md lists them.
#pragma once
#include "host/runtime/device/linked_pipeline.hpp"
#include "host/runtime/frame/missed_conditions.hpp"

namespace preheat::api {

// Each value is one way to miss them.
enum class Condition {
    not_describable,
    stage_not_cached,
    driver_keeps_nothing,
    data_refused,
    invariance,
    known_not_built,
    no_libraries,
    monolithic,
    more_stages,
    specialised,
    own_layout,
    preheats_layout,
    render_pass,
    dynamic_rendering,
    multiview,
    multisampling,
    input_attachment,
    similar_refused,
    colour_attachments,
    layout_not_guessed,
    pair_not_guessed,
    device_features,
    not_precompiled,
};

// Returns it with its texts, and with no pipeline counted.
frame::MissedCondition describe(Condition condition);

// What is known of a pipeline that the driver has compiled.
struct Compilation {
    ByteView description;
    const runtime::LinkedPipeline::Compiled& compiled;
    const vulkan::FindReflection& find_reflection;
    bool is_stored = false;
    bool was_known = false;          // An earlier play has used it, or it is on a list.
    bool has_other_features = false; // The device compiles otherwise than that of a first `precompile`.
};

// Returns at least one. Where the pipeline's own state misses several, it returns them all.
std::vector<Condition> missed_conditions(const Compilation& compilation, const vulkan::DeviceProfile& device,
                                         store::Store& store);

} // namespace preheat::api

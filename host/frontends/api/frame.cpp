// <preheat/frame.h>, and the calls of <preheat/device.h> that wait or bind.
#include "host/core/base/c_text.hpp"
#include "host/frontends/api/boundary.hpp"
#include "host/frontends/api/handles.hpp"

#include <preheat/frame.h>

using namespace preheat;
using namespace preheat::api;

namespace {

void note_use(preheat_pipeline* pipeline) noexcept {
    if (pipeline != nullptr) {
        pipeline->owner().session.uses().note(*pipeline);
    }
}

// This is all that a ready pipeline costs before its bind: no lock, allocation or system call.
bool is_ready(preheat_pipeline* pipeline) noexcept {
    note_use(pipeline);
    return pipeline != nullptr && pipeline->ready();
}

// It is out of line, to keep the path to a ready pipeline short.
[[gnu::noinline]] preheat_status wait_for_late(preheat_pipeline* pipeline) noexcept {
    return guarded([&] {
        required(pipeline, "pipeline").owner().session.frames().wait(*pipeline);
        pipeline->throw_if_failed();
    });
}

preheat_status wait_until_ready(preheat_pipeline* pipeline) noexcept {
    return is_ready(pipeline) ? preheat_status{PREHEAT_OK} : wait_for_late(pipeline);
}

// `decide` returns a frame::Binding.
template <class Decide>
[[gnu::noinline]] preheat_binding bind_late(preheat_pipeline* pipeline, preheat_pipeline* stand_in,
                                            VkCommandBuffer commands, Decide decide) noexcept {
    constexpr std::array<preheat_binding, 5> bindings{PREHEAT_BOUND, PREHEAT_BOUND_STAND_IN, PREHEAT_LEFT_OUT,
                                                      PREHEAT_TIMED_OUT, PREHEAT_BUILD_FAILED};
    preheat_binding binding = PREHEAT_BUILD_FAILED;
    note_use(stand_in);
    guarded([&] {
        binding = bindings[static_cast<size_t>(decide(required(pipeline, "pipeline").owner().session.frames()))];
    });
    if (binding == PREHEAT_BOUND) {
        pipeline->target()->bind(commands);
    } else if (binding == PREHEAT_BOUND_STAND_IN && stand_in != nullptr) {
        stand_in->target()->bind(commands);
    }
    return binding;
}

std::string area_name(const char* name) {
    std::string text = text_of(name);
    if (text.size() > precompile::max_area_name_bytes) {
        refuse("an area's name has {} bytes, and the limit is {}", text.size(), precompile::max_area_name_bytes);
    }
    return text;
}

} // namespace

preheat_status preheat_wait(preheat_pipeline* pipeline) {
    return wait_until_ready(pipeline);
}

preheat_status preheat_bind(preheat_pipeline* pipeline, VkCommandBuffer commands) {
    const preheat_status status = wait_until_ready(pipeline);
    if (status == PREHEAT_OK) {
        pipeline->target()->bind(commands);
    }
    return status;
}

preheat_status preheat_get_pipeline(preheat_pipeline* pipeline, VkPipeline* handle) {
    preheat_status status = guarded([&] { required(handle, "handle") = VK_NULL_HANDLE; });
    if (status == PREHEAT_OK) {
        status = wait_until_ready(pipeline);
    }
    return status == PREHEAT_OK ? guarded([&] { *handle = pipeline->owner().declarations.publish(*pipeline); })
                                : status;
}

void preheat_set_pipeline_state(preheat_pipeline* pipeline, VkCommandBuffer commands) {
    if (is_ready(pipeline)) {
        pipeline->target()->set_state(commands);
    }
}

preheat_binding preheat_bind_draw(preheat_pipeline* pipeline, VkCommandBuffer commands, preheat_draw_flags flags,
                                  preheat_pipeline* stand_in) {
    if (is_ready(pipeline)) {
        pipeline->target()->bind(commands);
        return PREHEAT_BOUND;
    }
    return bind_late(pipeline, stand_in, commands, [=](frame::DrawGate& frames) {
        // A flag of a later version may forbid leaving the draw out.
        const bool has_unknown_flag = flags >= 2 * PREHEAT_DRAW_NO_SHADER_STORES;
        return frames.draw(*pipeline,
                           {.target_redrawn = (flags & PREHEAT_DRAW_TARGET_REDRAWN) != 0,
                            .target_new = (flags & PREHEAT_DRAW_TARGET_NEW) != 0,
                            .target_read_back = (flags & PREHEAT_DRAW_TARGET_READ_BACK) != 0,
                            .writes_memory = (flags & PREHEAT_DRAW_WRITES_MEMORY) != 0 || has_unknown_flag,
                            .no_shader_stores = (flags & PREHEAT_DRAW_NO_SHADER_STORES) != 0},
                           stand_in);
    });
}

preheat_binding preheat_bind_dispatch(preheat_pipeline* pipeline, VkCommandBuffer commands) {
    if (is_ready(pipeline)) {
        pipeline->target()->bind(commands);
        return PREHEAT_BOUND;
    }
    return bind_late(pipeline, nullptr, commands, [=](frame::DrawGate& frames) { return frames.dispatch(*pipeline); });
}

void preheat_hurry(preheat_pipeline* pipeline) {
    note_use(pipeline);
    guarded([&] { required(pipeline, "pipeline").owner().session.frames().prioritize(*pipeline); });
}

preheat_status preheat_start(preheat_device* device, const preheat_start_options* options) {
    return guarded([&] {
        const preheat_start_options given = read_struct(options);
        required(device, "device")
            .session.start(read_list<std::filesystem::path>(given.paths), [&](uint64_t done, uint64_t total) {
                return given.progress == nullptr || given.progress(given.progress_context, done, total) != 0;
            });
    });
}

uint32_t preheat_end_frame(preheat_device* device, uint32_t frame_us, uint32_t /*in_flight*/) {
    bool show = true;
    guarded([&] { show = required(device, "device").session.frames().end(frame_us); });
    return show ? 1 : 0;
}

void preheat_hold(preheat_device* device) {
    guarded([&] { required(device, "device").session.frames().hold(); });
}

preheat_status preheat_set_area(preheat_device* device, const char* area, const char* const* neighbours) {
    return guarded([&] {
        precompile::PlayerLocation player{area_name(area)};
        for (const char* neighbour : read_list<const char*>(neighbours)) {
            player.neighbours.insert(area_name(neighbour));
        }
        required(device, "device").session.set_player_location(player);
    });
}

void preheat_get_play_figures(const preheat_device* device, preheat_play_figures* figures) {
    if (device == nullptr) {
        return write_struct(preheat_play_figures{}, figures);
    }
    // Read first, so that a 0 comes with the final percent.
    const bool preparing = device->session.is_preparing();
    const frame::DrawGate::Totals& totals = device->session.frames().totals();
    write_struct(preheat_play_figures{.percent = device->session.percent(),
                                      .frames = totals.frames,
                                      .left_out = totals.left_out,
                                      .compiled_live = device->session.compiled_live(),
                                      .wait_ns = totals.wait_ns,
                                      .must_wait_ns = totals.must_wait_ns,
                                      .preparing = preparing},
                 figures);
}

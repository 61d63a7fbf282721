// The settings that the host itself declares.
#pragma once
#include "host/core/config/setting.hpp"

namespace preheat::config {

struct HostSettings {
    Setting enabled;
    Setting titles;
    Setting scheduler;
    Setting draw_policy;
    Setting dispatch_wait_ms;
    Setting lists;
    Setting cache_backend;
    Setting cache_shared;
    Setting cache_dir;
    Setting cache_limit_mib;
    Setting plugin_folders;
    Setting plugin_set;
    Setting sets_dir;
    Setting log_level;
    Setting log_file;
    Setting include_folders;
    Setting answers;
    Setting learn;
    Setting max_learned;
    Setting verify_percent;
    Setting stage_memory_mib;
    Setting open_questions;
    Setting built_variants;
    Setting jobs;
    Setting memory_mib;
    Setting time_limit_s;
    Setting libraries;
    Setting optimised_link;
    Setting parallel_compile;
    Setting shared_sets;
    Setting own_layouts;
    Setting render_passes;
    Setting preload_mib;
    Setting close_wait_s;
    Setting max_predictions;
    Setting guesses_for_a_module;
    Setting start_wait_s;
    Setting finds_files;
    Setting idle_only;
    Setting overlay;
    Setting deployer;
    Setting backup_dir;
    std::vector<Setting> stages; // From PREHEAT_STAGE_VERTEX on.

    [[nodiscard]] std::vector<Setting> all() const;
};

const HostSettings& host_settings();

// What an empty shaders.when_not_ready means under the layer. Online games may not allow draws to be left out.
inline constexpr std::string_view default_draw_policy_of_layer = "wait";

} // namespace preheat::config

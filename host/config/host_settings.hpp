// The settings that the host itself declares.
#pragma once
#include "host/config/setting.hpp"

namespace preheat::config {

struct HostSettings {
    Setting cache_backend;
    Setting cache_dir;
    Setting plugin_folders;
    Setting log_level;
    Setting log_file;
    Setting include_folders;
    Setting jobs;
    Setting memory_mib;
    Setting time_limit_s;
    Setting libraries;
    Setting shared_sets;
    Setting preload_mib;

    [[nodiscard]] std::vector<Setting> all() const;
};

const HostSettings& host_settings();

} // namespace preheat::config

#pragma once
#include <boost/json/fwd.hpp>

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace demo {

using Clock = std::chrono::steady_clock;

// The command line. An empty string or a zero stands for the default.
struct Options {
    std::filesystem::path folder;

    std::string config_file;
    std::string game;
    std::string cache_dir;
    std::vector<std::string> overrides;
    bool console = false;
    bool cold = false;
    bool own_layouts = false;
    bool own_device_info = false;

    uint32_t materials = 24;
    uint32_t seed = 1;
    bool heavy = false;

    uint32_t frames = 0;
    uint32_t draws = 0;
    uint32_t width = 0;
    uint32_t height = 0;
    bool window = false;
    bool stay = false;
    bool plain = false;
    bool hash_frames = false;
    std::filesystem::path screenshot;
};

// Each gives its report, or throws.
boost::json::object write(Options options);
boost::json::object precompile(const Options& options);
boost::json::object play(const Options& options, Clock::time_point start);

} // namespace demo

// Runs the contract of <preheat/KIND.h> against a plugin's file. Only child processes load it.
#pragma once
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace preheat::platform {
class Channel;
}

namespace preheat::plugin_check {

struct Request {
    std::filesystem::path file;
    std::filesystem::path ini; // Empty for none: the user's own is never read unless it is named.
    std::vector<std::string> overrides;
    std::vector<std::filesystem::path> samples;
    std::chrono::seconds time_limit{};        // For each call.
    std::vector<std::string> child_arguments; // With which this program calls serve().
};

struct Observation {
    std::string plugin; // "KIND.NAME", or empty for the file as a whole.
    std::string rule;
    std::string call;
    std::string text;
};

struct Checked {
    std::string kind;
    std::string name;
    std::string version;
    std::vector<std::string> rules; // Those that were run.
    uint32_t translated = 0;        // Programs whose results were compared.
};

struct Report {
    std::vector<Checked> plugins;
    std::vector<Observation> findings;
    std::vector<Observation> unchecked; // What could not be tried, and why.
};

// Whatever is wrong with the file is a finding. Throws an Error for a wrong request, or if it is interrupted.
Report check(const Request& request);

[[noreturn]] void serve(const platform::Channel& parent);

} // namespace preheat::plugin_check

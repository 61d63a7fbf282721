#pragma once
#include "host/core/base/log.hpp"
#include "host/core/plugins/translator.hpp"
#include "host/vulkan/device/profile.hpp"

namespace preheat::runtime {

struct SetupOptions {
    config::Flags flags;
    std::vector<std::filesystem::path> plugin_folders;
    std::vector<const preheat_library*> linked_in;
    std::vector<preheat_kind> unwanted_kinds; // As for plugins::PluginList.
};

// One game's configuration and plugins. It touches no cache. [any thread]
class Setup {
public:
    explicit Setup(const SetupOptions& options);

    // Sends the log to `listener`, if any, and to the configured file, and logs the plugins that were refused.
    // [before any other thread has this object]
    void start_log(Log::Listener listener);

    [[nodiscard]] const config::Config& config() const { return m_config; }
    [[nodiscard]] const Log& log() const { return m_log; }
    [[nodiscard]] const plugins::PluginList& plugin_list() const { return m_plugin_list; }
    [[nodiscard]] const plugins::Translators& translators() const { return m_translators; }
    [[nodiscard]] const std::vector<config::Setting>& settings() const { return m_settings; }

    // Returns what is wrong with the configuration. Each wrong setting has been ignored.
    [[nodiscard]] std::vector<std::string> problems() const;
    // Throws them all as one Error, if there are any.
    void require_no_problems() const;

    // Returns the game's own folder. Throws if the user has no cache folder and names none.
    [[nodiscard]] std::filesystem::path cache_folder() const;
    // Where what play has recorded is kept. With cache.dir, or with no data folder, that is the cache's folder.
    [[nodiscard]] std::filesystem::path recordings_folder() const;
    // Returns both folders, or one if they are the same.
    [[nodiscard]] std::vector<std::filesystem::path> cache_folders() const;
    [[nodiscard]] bool enabled() const;
    [[nodiscard]] unsigned jobs() const;
    [[nodiscard]] uint64_t preload_bytes() const;
    [[nodiscard]] vulkan::Options vulkan_options() const;

private:
    config::Config m_config;
    Log m_log;
    plugins::PluginList m_plugin_list;
    std::vector<config::Setting> m_settings;
    plugins::Translators m_translators;
};

} // namespace preheat::runtime

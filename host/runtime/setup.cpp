#include "host/runtime/setup.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/set_rules.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/platform/machine.hpp"
#include "host/core/platform/part_for_32_bits.hpp"
#include "host/core/platform/paths.hpp"

#include <boost/algorithm/string/join.hpp>

#include <algorithm>

namespace preheat::runtime {
namespace {

using config::host_settings;

std::vector<std::filesystem::path> plugin_folders(const SetupOptions& options, const config::Config& config) {
    std::vector<std::filesystem::path> folders;
    std::ranges::move(config.list(host_settings().plugin_folders), std::back_inserter(folders));
    if (std::error_code ignored; !config.set_folder().empty() && exists(config.set_folder(), ignored)) {
        folders.push_back(config.set_folder() / config::set_plugins);
    }
    std::ranges::copy(options.plugin_folders, std::back_inserter(folders));
    if (platform::is_32_bit_process) {
        for (std::filesystem::path& folder : folders) {
            folder /= platform::subfolder_for_32_bits;
        }
        std::erase_if(folders, [](const std::filesystem::path& folder) {
            std::error_code ignored;
            return !exists(folder, ignored);
        });
    }
    folders.push_back(platform::install_plugin_folder());
    return folders;
}

} // namespace

Setup::Setup(const SetupOptions& options)
    : m_config(options.flags),
      m_plugin_list(options.linked_in, plugin_folders(options, m_config), options.unwanted_kinds),
      m_settings(m_plugin_list.settings()), m_translators(m_plugin_list, m_config) {}

void Setup::start_log(Log::Listener listener) {
    const config::Setting& level = host_settings().log_level;
    const auto position = std::ranges::find(level.choices, m_config.text(level)) - level.choices.begin();
    const auto chosen_level = static_cast<Log::Level>(static_cast<int>(Log::Level::debug) + position);
    m_log.set_level(chosen_level);
    if (listener) {
        m_log.add_listener(std::move(listener));
    }
    try {
        if (const std::string file = m_config.text(host_settings().log_file); !file.empty()) {
            m_log.add_file(file);
        }
    } catch (const std::exception& error) {
        m_log.warn("log.file: {}", error.what());
    }
    // A missing set is no error, so that it can be chosen before it is installed and removed while it is chosen.
    if (std::error_code ignored; !m_config.set_folder().empty() && !exists(m_config.set_folder(), ignored)) {
        const config::Value chosen = m_config.value(host_settings().plugin_set);
        m_log.warn("{}: {}: {}", chosen.origin.text, host_settings().plugin_set.name,
                   config::missing_set(chosen.text, m_config.sets_folder()));
    }
    // A set cannot hide these with a log level of its own.
    const bool level_is_sets = m_config.value(level).origin.source == config::Origin::Source::set_ini;
    m_log.set_level(level_is_sets ? Log::Level::warning : chosen_level);
    for (const std::string& refusal : config::refused_entries(m_config.set_folder(), m_settings)) {
        m_log.warn("{} This line of the set is ignored.", refusal);
    }
    m_log.set_level(chosen_level);
    for (const std::string& refusal : m_plugin_list.refusals()) {
        m_log.warn("{}", refusal);
    }
    for (const std::string& line : m_plugin_list.hidden()) {
        m_log.info("{}", line);
    }
    if (!m_translators.all().empty() && m_translators.containers().all().empty()) {
        m_log.info("archives are not looked into, because the plugin container_libarchive is not loaded");
    }
}

std::vector<std::string> Setup::problems() const {
    std::vector<std::string> problems = messages_of(m_config.problems(m_settings));
    std::ranges::copy(m_translators.problems(), std::back_inserter(problems));
    return problems;
}

void Setup::require_no_problems() const {
    if (const auto found = problems(); !found.empty()) {
        refuse("{}", boost::algorithm::join(found, "\n"));
    }
}

std::filesystem::path Setup::cache_folder() const {
    std::filesystem::path folder = m_config.text(host_settings().cache_dir);
    folder = folder.empty() ? platform::user_folder(platform::UserFolder::cache) : folder;
    if (folder.empty()) {
        refuse("there is no cache folder, for HOME is not set. Name one with --cache-dir or cache.dir.");
    }
    return folder / m_config.game();
}

std::filesystem::path Setup::recordings_folder() const {
    const std::filesystem::path data = platform::user_folder(platform::UserFolder::data);
    const bool is_apart = m_config.text(host_settings().cache_dir).empty() && !data.empty();
    return is_apart ? data / "recordings" / m_config.game() : cache_folder();
}

std::vector<std::filesystem::path> Setup::cache_folders() const {
    std::vector folders{cache_folder(), recordings_folder()};
    folders.resize(folders[0] == folders[1] ? 1 : 2);
    return folders;
}

bool Setup::enabled() const {
    return m_config.flag(host_settings().enabled);
}

unsigned Setup::jobs() const {
    const config::Setting& jobs = host_settings().jobs;
    const int64_t chosen = m_config.number(jobs);
    return static_cast<unsigned>(chosen != 0 ? chosen : std::min<int64_t>(platform::usable_cores(), jobs.max));
}

uint64_t Setup::preload_bytes() const {
    constexpr uint64_t max_bytes_for_32_bits = 64 << 20;
    const config::Setting& limit = host_settings().preload_mib;
    const uint64_t bytes = static_cast<uint64_t>(m_config.number(limit)) << 20;
    const bool is_capped = platform::is_32_bit_process && !m_config.value(limit).origin.is_players_choice();
    return is_capped ? std::min(bytes, max_bytes_for_32_bits) : bytes;
}

vulkan::Options Setup::vulkan_options() const {
    return {enabled() && m_config.flag(host_settings().libraries),
            static_cast<uint32_t>(m_config.number(host_settings().shared_sets)),
            {m_config.flag(host_settings().own_layouts), m_config.flag(host_settings().render_passes)}};
}

} // namespace preheat::runtime

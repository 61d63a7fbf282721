#include "host/tools/launcher/last_check.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/precompile/last_check_key.hpp"
#include "host/precompile/usage/inputs.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/precompile/usage/missed_data.hpp"
#include "host/precompile/work_list.hpp"
#include "host/shaders/scan/scanner.hpp"
#include "host/shaders/scan/walk.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

#include <algorithm>

namespace preheat::launcher {
namespace {

namespace tables = store::tables;
using std::filesystem::path;

// Returns the VkPipelineCacheHeaderVersionOne of the device's stored data, which has the pipeline cache UUID.
std::optional<Bytes> stored_cache_header(store::Store& store, const vulkan::DeviceProfile& device) try {
    constexpr size_t header_bytes = 32;
    const std::optional<Bytes> data = vulkan::sample_driver_data(store, device);
    return data && data->size() >= header_bytes ? std::optional{data->substr(0, header_bytes)} : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

CheckInputs inputs_with(const std::set<std::string>& roots, store::Store& store, const runtime::Setup& setup) {
    CheckInputs inputs{recordings_identity(store), settings_identity(setup), {roots.begin(), roots.end()}};
    std::ranges::move(setup.config().list(config::host_settings().include_folders), std::back_inserter(inputs.roots));
    inputs.files = files_identity(inputs.roots);
    return inputs;
}

} // namespace

Hash recordings_identity(store::Store& store) {
    Hash identity =
        hash_of(precompile::last_miss(store), precompile::last_import(store), precompile::last_import_of_inputs(store));
    // The entries of these tables never change, or not in a way that matters.
    for (const store::Table& table :
         {tables::pipelines, tables::pipeline_inputs, tables::stage_inputs, tables::configurations, tables::roots}) {
        std::vector<Hash> keys = store.keys(table);
        std::ranges::sort(keys);
        identity = hash_of(identity, keys);
    }
    for (const store::Table& table :
         {tables::plays, tables::configuration_uses, tables::device_choice, tables::environment}) {
        std::map<Hash, Bytes> entries;
        store.for_each(table, [&](const Hash& key, ByteView value) { entries[key] = value; });
        identity = hash_of(identity, entries);
    }
    return identity;
}

Hash settings_identity(const runtime::Setup& setup) {
    const config::HostSettings& host = config::host_settings();
    Hash identity = hash_of(std::string_view{PREHEAT_VERSION}, setup.vulkan_options(),
                            scan::Scanner{setup.translators()}.identity());
    for (const auto& translator : setup.translators().all()) {
        identity = hash_of(identity, translator->identity());
    }
    for (const config::Setting* setting :
         {&host.include_folders, &host.answers, &host.open_questions, &host.built_variants}) {
        identity = hash_of(identity, setup.config().text(*setting));
    }
    for (const config::Setting& stage : host.stages) {
        identity = hash_of(identity, setup.config().flag(stage));
    }
    return identity;
}

Hash files_identity(std::span<const std::string> roots) {
    std::vector<path> present;
    std::ranges::copy_if(roots, std::back_inserter(present), [](const std::string& root) {
        std::error_code ignored;
        return std::filesystem::exists(root, ignored);
    });
    return precompile::version_of(scan::walk(present).files);
}

std::optional<CheckInputs> inputs_of_check(runtime::Game& game, const runtime::Setup& setup,
                                           const std::vector<path>& paths) {
    store::Store& store = game.store();
    std::set<std::string> named;
    if (!paths.empty()) {
        for (const path& root : game.roots_for(paths)) {
            std::error_code missing;
            named.insert(canonical(root, missing).string());
        }
        store.flush();
    }
    try {
        std::set<std::string> roots;
        for (const path& root : runtime::stored_roots(store)) {
            roots.insert(root.string());
        }
        return paths.empty() || named == roots ? std::optional{inputs_with(roots, store, setup)} : std::nullopt;
    } catch (const Error&) {
        return std::nullopt; // The check may not need what is damaged.
    }
}

CheckedDevice checked_device(store::Store& store, const runtime::Target& target, const vulkan::DeviceProfile& device) {
    // A game that has never been played gets the most powerful GPU, and so follows a new one.
    const bool chooses_gpu = target.configuration && target.listed.empty();
    const uint32_t pointer_bits = target.configuration ? target.configuration->pointer_bits : 0;
    const Bytes build = stored_cache_header(store, device).value_or(Bytes{device.key.view()});
    return {device.key, hash_of(device.name, device.driver, build, chooses_gpu, pointer_bits)};
}

void store_last_check(store::Store& store, const LastCheck& check) {
    if (Bytes value = pack(check); store.get(precompile::last_check_key()) != value) {
        store.put(precompile::last_check_key(), std::move(value));
    }
}

std::optional<LastCheck> last_check(store::Store& store) {
    const auto stored = store.get(precompile::last_check_key());
    auto check = stored ? std::optional{unpack<LastCheck>(*stored)} : std::nullopt;
    return check && check->inputs.recordings == recordings_identity(store) ? std::move(check) : std::nullopt;
}

} // namespace preheat::launcher

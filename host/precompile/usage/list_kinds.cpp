#include "host/precompile/usage/list_kinds.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/precompile/usage/listed_configurations.hpp"
#include "host/precompile/usage/selection.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/shaders/translate/stages.hpp"
#include "host/vulkan/create_info/validate.hpp"
#include "host/vulkan/pipelines/plan.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

namespace tables = store::tables;
using vulkan::DeviceConfiguration;

constexpr size_t max_configuration_bytes = 64 << 10;
constexpr size_t max_module_bytes = 64 << 20;

// Pipelines

void check_pipeline(const ListEntry& entry) {
    require_hash(entry, entry.bytes);
    vulkan::require_well_formed(entry.bytes);
}

void export_pipelines(ListExport& to) {
    for (uint32_t place = 0; place != to.history.size(); ++place) {
        const auto& [subject, uses] = to.history[place];
        const bool is_wanted = uses.is_pipeline && !to.named_by_inputs.contains(subject);
        if (auto description = is_wanted ? to.store.get({tables::pipelines, subject}) : std::nullopt) {
            to.list.entries.push_back(
                {EntryKind::pipeline, subject, std::move(*description), to.usage_of_pipeline(place)});
        }
    }
}

std::optional<Hash> application_named(const Hash& configuration, ListImport& to) {
    const auto [known, is_new] = to.applications.try_emplace(configuration);
    if (const auto stored = is_new ? to.store.get({tables::configurations, configuration}) : std::nullopt) {
        known->second = application_of(unpack<DeviceConfiguration>(*stored));
    }
    return known->second;
}

void import_pipeline(const ListEntry& entry, ListImport& to) {
    const store::Key key{tables::pipelines, entry.hash};
    const bool is_known = to.store.holds(key);
    const auto is_new = [&](const Hash& module) { return to.new_modules.contains(module); };
    const bool has_new_code = !to.new_modules.empty();
    to.keep_count(entry, is_known,
                  is_known && has_new_code && std::ranges::any_of(vulkan::modules_if_readable(entry.bytes), is_new));
    note_origins(entry, to);
    // This also moves code that has only now come to the recordings' folder.
    if (!is_known || has_new_code) {
        to.store.put_if_absent(key, to.store.get(key).value_or(entry.bytes));
    }
    to.add_to_history(entry, true);
}

// Programs

void check_program(const ListEntry& entry) {
    if (!entry.bytes.empty()) {
        fail("it has bytes, and should have only a hash");
    }
}

void export_programs(ListExport& to) {
    uint32_t rank = 0;
    for (const auto& [subject, uses] : to.history) {
        if (const uint32_t place = rank++; !uses.is_pipeline) {
            EntryUsage usage = to.usage_of(subject, uses.seen_in_play);
            usage.first_use = place;
            usage.areas = uses.areas;
            to.list.entries.push_back({EntryKind::program, subject, {}, std::move(usage)});
        }
    }
}

void import_program(const ListEntry& entry, ListImport& to) {
    to.keep_count(entry, true);
    to.add_to_history(entry, false);
}

// Device configurations

void check_configuration(const ListEntry& entry) {
    require_hash(entry, entry.bytes);
    if (entry.bytes.size() > max_configuration_bytes) {
        fail("it has more than {} KiB", max_configuration_bytes >> 10);
    }
    const auto configuration = unpack<DeviceConfiguration>(entry.bytes);
    if (pack(for_list(configuration)) != entry.bytes || configuration.executable.find('\0') != std::string::npos) {
        fail("it has a path, an environment variable or a value that Preheat does not write");
    }
}

void export_configurations(ListExport& to) {
    std::set<Hash> used;
    for (const ListEntry& entry : to.list.entries) {
        used.insert(entry.usage.configurations.begin(), entry.usage.configurations.end());
    }
    std::ranges::copy_if(to.configurations, std::back_inserter(to.list.entries), [&](const ListEntry& one) {
        // An imported pipeline names one configuration for all of its application.
        const auto best = to.creators.find(application_of(unpack<DeviceConfiguration>(one.bytes)));
        return used.contains(one.hash) || (best != to.creators.end() && used.contains(best->second));
    });
}

void import_configuration(const ListEntry& entry, ListImport& to) {
    ++to.counts.configurations;
    to.keep_count(entry, true);
    if (const store::Key key{tables::configurations, entry.hash}; !to.store.holds(key)) {
        to.store.put_if_absent(key, entry.bytes);
    }
}

// Modules

void check_module(const ListEntry& entry) {
    // A form takes at least a byte for each word.
    const auto spirv = entry.bytes.size() <= max_module_bytes + 1 && !spirv_codec::base_of(entry.bytes)
                           ? spirv_codec::decode_module(entry.bytes)
                           : std::nullopt;
    if (!spirv || spirv->size() > max_module_bytes) {
        fail("it cannot be decoded, or has more than {} MiB", max_module_bytes >> 20);
    }
    require_hash(entry, *spirv);
}

void export_modules(ListExport& to) {
    const translate::Stages stages{to.store, 0};
    for (const Hash& module : to.code == Code::included ? modules_needed_by(to.list) : std::vector<Hash>{}) {
        if (const auto spirv = stages.spirv(module); spirv && spirv->size() <= max_module_bytes) {
            to.list.entries.push_back({EntryKind::module, module, spirv_codec::encode_alone(*spirv)});
        }
    }
}

// Stages::put() would offer it to the shared cache.
void import_module(const ListEntry& entry, ListImport& to) {
    ++to.counts.modules;
    if (const store::Key key{tables::modules, entry.hash}; !to.store.holds(key)) {
        to.store.put_if_absent(key, entry.bytes);
        to.new_modules.insert(entry.hash);
    }
}

constexpr EntryKindRules kinds[] = {
    {EntryKind::pipeline_inputs, "pipeline", true, check_pipeline, export_pipeline_inputs, import_pipeline_inputs},
    {EntryKind::pipeline, "pipeline", true, check_pipeline, export_pipelines, import_pipeline},
    {EntryKind::program, "program", true, check_program, export_programs, import_program},
    {EntryKind::stage_inputs, "stage", false, check_stage_inputs, export_stage_inputs, import_stage_inputs},
    {EntryKind::configuration, "device configuration", false, check_configuration, export_configurations,
     import_configuration},
    {EntryKind::module, "module", false, check_module, export_modules, import_module},
};

} // namespace

void note_origins(const ListEntry& entry, ListImport& to) {
    std::set<Hash> applications;
    for (const Hash& configuration : entry.usage.configurations) {
        if (const auto application = application_named(configuration, to)) {
            applications.insert(*application);
        }
    }
    for (const Hash& application : applications) {
        note_origin(to.store, application, entry.hash);
    }
}

void require_hash(const ListEntry& entry, ByteView content) {
    if (hash_bytes(content) != entry.hash) {
        fail("it is not what its hash says");
    }
}

std::span<const EntryKindRules> entry_kinds() {
    return kinds;
}

const EntryKindRules* find_entry_kind(EntryKind kind) {
    const EntryKindRules* found = std::ranges::find(kinds, kind, &EntryKindRules::kind);
    return found != std::end(kinds) ? found : nullptr;
}

} // namespace preheat::precompile

#include "host/tools/plugin_check/samples.hpp"

#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/shaders/scan/scanner.hpp"
#include "host/shaders/spirv_codec/empty_shader.hpp"

#include <algorithm>
#include <set>

namespace preheat::plugin_check {
namespace {

constexpr size_t max_files = 200;
constexpr uint64_t max_loaded_bytes = 256 << 20;
constexpr size_t max_programs = 200;

constexpr const char* built_in_glsl = R"(#version 450
layout(binding = 0) buffer Counts { uint counts[]; };
void main() {
#ifdef TWICE
    counts[gl_GlobalInvocationID.x] += 1;
#endif
    counts[gl_GlobalInvocationID.x] += 1;
}
)";
constexpr const char* built_in_hlsl = "float4 main(float4 colour : COLOR) : SV_Target { return colour; }\n";

std::vector<preheat_stage_kind> stages_by_name(const std::string& name) {
    // In the order of preheat_stage_kind, which starts at 1.
    constexpr std::array suffixes{".vert", ".tesc", ".tese", ".geom", ".frag", ".comp", ".task", ".mesh"};
    for (uint32_t i = 0; i != suffixes.size(); ++i) {
        if ((config::lower(name) + '.').find(format("{}.", suffixes[i])) != std::string::npos) {
            return {i + 1};
        }
    }
    return {PREHEAT_STAGE_VERTEX, PREHEAT_STAGE_FRAGMENT, PREHEAT_STAGE_COMPUTE};
}

std::vector<std::string> formats_of(const Subject& subject) {
    return config::split(static_cast<const preheat_translator*>(subject.plugin.abi->table)->formats, '|');
}

// Reads the user's files as `preheat scan` would with no other translator.
std::vector<Sample> found_programs(const Subject& subject) {
    const plugins::PluginList installed = installed_containers();
    std::vector chosen{subject.plugin.abi};
    for (const plugins::Plugin& plugin : installed.plugins()) {
        if (plugin.kind == PREHEAT_KIND_CONTAINER) {
            chosen.push_back(plugin.abi);
        }
    }
    const preheat_library alone{sizeof alone, PREHEAT_ABI_MAJOR, PREHEAT_ABI_MINOR,
                                static_cast<uint32_t>(chosen.size()), chosen.data()};
    const plugins::PluginList plugin_list{std::array{&alone}, {}};
    std::optional<plugins::Translators> translators;
    subject.probe.call("create", [&] { translators.emplace(plugin_list, subject.config()); });
    const scan::Scanner scanner{*translators};
    const std::vector<std::string> formats = formats_of(subject);
    std::vector<Sample> samples;
    std::set<ProgramId> seen;
    for (const std::string& file : subject.task.samples) {
        if (samples.size() > max_programs) {
            break;
        }
        scan::Listing listing;
        subject.probe.call("find", [&] { listing = scanner.list(file); });
        if (!listing.problems.empty()) {
            subject.probe.unchecked(listing.problems.front());
        }
        std::vector<std::string> members(listing.finds.size());
        std::ranges::transform(listing.finds, members.begin(), [](const auto& find) { return find.place.member; });
        const auto keep = [&](const scan::Place& place, const Program& program) {
            const std::string path = scan::path_of(file, place);
            if (std::ranges::count(formats, program.id.format) != 0 && seen.insert(program.id).second) {
                samples.push_back({place.offset == 0 ? path : format("{} at byte {}", path, place.offset), path,
                                   program.id, Bytes{program.bytes}});
            }
            return samples.size() <= max_programs;
        };
        subject.probe.call("find", [&] { scanner.read(file, members, keep); });
    }
    return samples;
}

} // namespace

plugins::PluginList installed_containers() {
    return {{},
            std::array{platform::install_plugin_folder()},
            {PREHEAT_KIND_CACHE, PREHEAT_KIND_TRANSLATOR, PREHEAT_KIND_SCHEDULER, PREHEAT_KIND_DRAW_POLICY,
             PREHEAT_KIND_DEPLOYER}};
}

std::vector<SampleFile> sample_files(const Subject& subject) {
    std::vector<SampleFile> files;
    uint64_t room_bytes = max_loaded_bytes;
    for (const std::filesystem::path path : subject.task.samples) {
        if (files.size() != max_files && file_size(path) <= room_bytes) {
            files.push_back({path.filename().string(), path.string(), platform::read_file(path, room_bytes)});
            room_bytes -= files.back().bytes.size();
        }
    }
    files.push_back({"built_in.comp", "", built_in_glsl});
    files.push_back({"built_in.frag.hlsl", "", built_in_hlsl});
    files.push_back({"built_in.comp.spv", "", Bytes{spirv_codec::empty_compute_shader()}});
    return files;
}

std::vector<Sample> sample_programs(const Subject& subject, const std::vector<SampleFile>& files) {
    const bool finds = static_cast<const preheat_translator*>(subject.plugin.abi->table)->find != nullptr;
    std::vector<Sample> samples = finds ? found_programs(subject) : std::vector<Sample>{};
    const auto add_whole = [&](const std::string& path) {
        for (const SampleFile& file : files) {
            if (file.path == path) {
                std::ranges::move(as_programs(subject, file), std::back_inserter(samples));
            }
        }
    };
    // Beside programs that were found, the other files are their includes.
    if (samples.empty()) {
        std::ranges::for_each(subject.task.samples, add_whole);
    }
    if (samples.size() > max_programs) {
        subject.probe.unchecked(format("only the first {} programs of the samples were tried.", max_programs));
        samples.resize(max_programs);
    }
    add_whole("");
    return samples;
}

std::vector<Sample> as_programs(const Subject& subject, const SampleFile& file) {
    std::vector<Sample> samples;
    for (const std::string& format : formats_of(subject)) {
        for (const preheat_stage_kind stage : stages_by_name(file.name)) {
            samples.push_back({file.path.empty() ? file.name : file.path,
                               file.path,
                               {format, stage, "", hash_bytes(file.bytes)},
                               file.bytes});
        }
    }
    return samples;
}

} // namespace preheat::plugin_check

#include "host/tools/recipe/tool_set.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/core/threads/parallel.hpp"
#include "host/tools/files/unpack.hpp"
#include "host/tools/recipe/logs.hpp"

#include <algorithm>

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;

// "NAME=VALUE", for those that are set.
std::vector<std::string> assignments_of(const Variables& variables) {
    std::vector<std::string> assignments;
    for (const auto& [name, fixed] : variables) {
        if (const auto value = fixed ? fixed : platform::exact_variable(name)) {
            assignments.push_back(format("{}={}", name, *value));
        }
    }
    return assignments;
}

std::set<std::string> tools_of(const Run& run) {
    std::set<std::string> names = run.tools;
    names.insert(run.tool);
    return names;
}

Hash version_of(const fs::path& folder, const files::Manifest& content) {
    Hash version = platform::file_state(folder).version;
    for (const auto& [path, entry] : content) {
        if (entry.kind != files::Kind::link) {
            version = hash_after(version, platform::file_state(folder / path).version.view());
        }
    }
    return version;
}

} // namespace

files::Facts ToolSet::examine(const Recipe& recipe, const Plan& plan) {
    for (const Tool& tool : recipe.tools) {
        m_tools[tool.name].tool = &tool;
    }
    threads::parallel_for(m_tools.size(), m_tools.size(), [&](size_t index) {
        examine(std::next(m_tools.begin(), static_cast<ptrdiff_t>(index))->second, recipe, plan);
    });
    files::Facts facts;
    for (const auto& [name, found] : m_tools) {
        facts["tool " + name] = fact_of(found);
        if (found.probe_output) {
            facts["probe " + name] = found.probe_output->hex();
        }
    }
    return facts;
}

void ToolSet::examine(Found& found, const Recipe& recipe, const Plan& plan) {
    const Tool& tool = *found.tool;
    const fs::path pinned = tool.downloaded.empty() ? recipe.folder() / tool.file : tool.downloaded;
    const auto file = tool.is_pinned() ? pinned : platform::find_on_search_path(tool.program);
    if (!file) {
        fail("the tool {} needs the program {}, which is not on PATH. Install it.", tool.name, tool.program);
    }
    found.file = *file;
    found.file_version = platform::file_state(*file).version;
    const auto hash = [&] { found.entry = files::entry_of_file(*file); };
    if (!tool.is_pinned() && !tool.probe.empty()) {
        return threads::parallel_invoke({hash, [&] { probe(found, plan); }});
    }

    // A pinned tool must not run before its hash is known to be right.
    hash();
    if (tool.is_pinned() && found.entry.sha256 != tool.pin) {
        fail("{}: is not the tool {} that the recipe pins: its SHA-256 is {}, and should be {}", file->string(),
             tool.name, found.entry.sha256.hex(), tool.pin.hex());
    }
    probe(found, plan);
}

void ToolSet::probe(Found& found, const Plan& plan) {
    const Tool& tool = *found.tool;
    if (tool.probe.empty()) {
        return;
    }
    Run run{.tool = tool.name, .arguments = tool.probe, .variables = plan.variables};
    if (tool.is_pinned()) {
        run.tools.insert(tool.name);
    }
    platform::IsolatedCommand command = prepare(run, m_scratch() / format("probe-{}", tool.name));
    command.log = m_scratch() / format("log-{}", tool.name);
    command.time_limit = plan.time_limit;
    if (const auto failure = platform::run_isolated(command)) {
        fail("the probe of the tool {} {}{}", tool.name, *failure, tail_of(command.log));
    }
    found.probe_output = files::entry_of_file(command.log).sha256;
}

const fs::path& ToolSet::folder_of(Found& found) {
    const std::lock_guard lock{found.unpacking};
    if (!found.folder.empty()) {
        return found.folder;
    }
    const Tool& tool = *found.tool;
    const fs::path folder = m_scratch() / format("tool-{}", tool.name);
    // An earlier try may have failed half way.
    platform::remove_tree(folder);
    platform::make_folders(folder);
    if (!tool.is_pinned()) {
        platform::make_link_or_copy(found.file, folder / tool.program);
        return found.folder = folder;
    }
    // Only the very bytes that were hashed are run or unpacked.
    const bool is_archive = tool.origin == Tool::Origin::archive;
    const fs::path copy = is_archive ? m_scratch() / format("archive-{}", tool.name) : folder / tool.program;
    const files::Entry program{files::Kind::executable, found.entry.size, tool.pin};
    platform::remove_tree(copy);
    if (!files::copy_checked(found.file, copy, program)) {
        fail("{}: changed during the build, so nothing is published", found.file.string());
    }
    if (is_archive) {
        found.content = files::unpack_archive(copy, folder, {.name = found.file.string()});
        platform::remove_tree(copy);
    } else {
        found.content = {{tool.program, program}};
    }
    if (!fs::is_regular_file(folder / tool.program)) {
        fail("{}: does not hold {}, the program of the tool {}", found.file.string(), tool.program, tool.name);
    }
    // A zip archive from Windows marks no file as executable.
    if (const auto entry = found.content.find(tool.program); entry != found.content.end() && entry->second.is_file()) {
        fs::permissions(folder / tool.program, fs::perms::owner_exec, fs::perm_options::add);
        entry->second.kind = files::Kind::executable;
    }
    platform::make_uniform(folder);
    files::verify_folder(folder, found.content);
    found.folder_version = version_of(folder, found.content);
    return found.folder = folder;
}

std::string ToolSet::fact_of(const Found& found) {
    return format("{} {} {}", found.tool->is_pinned() ? "pinned" : "PATH", found.entry.size, found.entry.sha256.hex());
}

Bytes ToolSet::identity(const Run& run) const {
    Packer identity;
    identity.raw(pack(run.tool, run.arguments, run.tools, assignments_of(run.variables), run.standard_input,
                      run.standard_output));
    for (const std::string& name : tools_of(run)) {
        const Found& found = m_tools.at(name);
        identity.raw(pack(fact_of(found), found.tool->program, found.probe_output));
    }
    return identity.take();
}

platform::IsolatedCommand ToolSet::prepare(const Run& run, const fs::path& folder) {
    platform::make_folders(run.tools.empty() ? folder : folder / tools_folder_name);
    for (const std::string& name : run.tools) {
        const fs::path link = folder / tools_folder_name / name;
        platform::make_link_or_copy(folder_of(m_tools.at(name)).lexically_relative(link.parent_path()), link);
    }
    const Found& found = m_tools.at(run.tool);
    // By a relative name, a pinned tool finds its own files and cannot tell where the build is.
    const fs::path name =
        found.tool->is_pinned() ? fs::path{tools_folder_name} / run.tool / found.tool->program : found.file;
    platform::IsolatedCommand command{folder / name, run.arguments, assignments_of(run.variables), folder};
    command.arguments.insert(command.arguments.begin(), name.string());
    return command;
}

bool ToolSet::is_untouched(const Run& run) const {
    try {
        return std::ranges::all_of(tools_of(run), [&](const std::string& name) {
            const Found& found = m_tools.at(name);
            return found.tool->is_pinned() ? version_of(found.folder, found.content) == found.folder_version
                                           : platform::file_state(found.file).version == found.file_version;
        });
    } catch (const Error&) {
        return false;
    }
}

void ToolSet::verify_copies() const {
    for (const auto& [name, found] : m_tools) {
        if (found.tool->is_pinned() && !found.folder.empty()) {
            if (const auto change = files::difference(found.content, files::manifest_of_folder(found.folder))) {
                fail("a step changed the tool {}, so nothing is published: {}", name, *change);
            }
        }
    }
}

} // namespace preheat::recipe

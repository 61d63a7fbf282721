#include "host/shaders/translate/include_files.hpp"

#include "host/core/base/error.hpp"

#include <algorithm>

namespace preheat::translate {

namespace fs = std::filesystem;

IncludeFiles::IncludeFiles(const std::vector<std::string>& include_folders, const plugins::Containers& containers)
    : m_files(containers) {
    for (const std::string& folder : include_folders) {
        m_folders.push_back(folder);
        if (fs::path{folder}.is_absolute()) {
            m_bounds.add(folder);
        }
    }
}

void IncludeFiles::add_scanned(std::span<const fs::path> paths) {
    scan::Bounds added;
    for (const fs::path& path : paths) {
        added.add(path);
    }
    const std::lock_guard lock{m_mutex};
    m_bounds.merge(std::move(added));
}

IncludeFiles::Found IncludeFiles::find(const fs::path& name, const fs::path& program) {
    // It is not even looked at: on Windows it may name a server.
    if (name.has_root_path()) {
        return {.refusal = format("the include \"{}\" is refused, because its path is absolute. Give its path from the "
                                  "program's folder, or from a folder in translate.include_folders.",
                                  name.string())};
    }
    std::string refusal;
    for (const scan::LetterCase letter_case : {scan::LetterCase::exact, scan::LetterCase::any}) {
        for (const fs::path folder : m_folders) {
            if (program.empty() && folder.is_relative()) {
                continue;
            }
            Found found = read(program.parent_path() / folder / name, letter_case, program);
            if (found.content) {
                return found;
            }
            if (refusal.empty() && !found.refusal.empty()) {
                refusal = format("the include \"{}\" is refused, because {}", name.string(), found.refusal);
            }
        }
    }
    return {.refusal = std::move(refusal)};
}

IncludeFiles::Found IncludeFiles::read(const fs::path& path, scan::LetterCase letter_case, const fs::path& program) {
    const std::optional<scan::SplitPath> place =
        scan::split_path(letter_case == scan::LetterCase::any ? scan::with_case_on_disk(path) : path);
    if (!place) {
        // Within the bounds, a folder that cannot be entered is an error.
        std::error_code error;
        if (std::error_code ignored; fs::status(path, error).type() == fs::file_type::none &&
                                     is_allowed(fs::absolute(path, ignored).lexically_normal(), program)) {
            fail("{}: cannot be read: {}", path.string(), error.message());
        }
        return {};
    }
    const fs::path file = scan::real_location(place->file);
    if (file.empty() || !is_allowed(place->member.empty() ? file : file / place->member, program)) {
        return {.refusal = format("{} is outside the scanned paths. If the game needs it, add its folder to "
                                  "translate.include_folders, as an absolute path.",
                                  (file.empty() ? place->file : file).string())};
    }
    return {m_files.read({file, place->member}, letter_case)};
}

bool IncludeFiles::is_allowed(const fs::path& real, const fs::path& program) const {
    if (const std::shared_lock lock{m_mutex}; m_bounds.contain(real)) {
        return true;
    }
    const std::optional<scan::SplitPath> place = program.empty() ? std::nullopt : scan::split_path(program);
    if (!place) {
        return false;
    }
    scan::Bounds archive;
    if (!place->member.empty()) {
        archive.add(place->file);
    }
    const fs::path beside = place->member.empty() ? scan::real_location(place->file.parent_path())
                                                  : (scan::real_location(place->file) / place->member).parent_path();
    // A link at a relative include folder is not resolved, since the game's files may have put it there.
    return archive.contain(real) || std::ranges::any_of(m_folders, [&](const std::string& folder) {
               return scan::is_near(real, beside / folder);
           });
}

} // namespace preheat::translate

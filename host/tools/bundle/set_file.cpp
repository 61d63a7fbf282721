#include "host/tools/bundle/set_file.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/files/relative_path.hpp"

#include <algorithm>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using recipe::Section;

constexpr int64_t set_format = 1;
constexpr uint64_t max_licence_bytes = 16 << 20;

struct PartKind {
    std::string name;
    std::vector<Part> SetFile::*parts;
    std::vector<std::string> required;
    std::vector<std::string> optional;
};

const std::vector<PartKind> part_kinds{
    {"plugin", &SetFile::plugins, {"file", "licence"}, {"sha256"}},
    {"list", &SetFile::lists, {"file"}, {"sha256", "licence", "game"}},
    {"recipe", &SetFile::recipes, {"file", "licence"}, {"sha256"}},
    {"tool", &SetFile::tools, {"licence"}, {"file", "sha256"}},
    {"library", &SetFile::libraries, {"licence"}, {}},
};

fs::path existing_file(const Section& section, const char* key, const fs::path& file) {
    section.at_key(key, [&] { const platform::InputFile readable{file}; });
    return file;
}

Part read_part(const Section& section, const std::string& name, const char* file_key, const fs::path& folder) {
    Part part{section, name};
    if (section.has(file_key)) {
        part.file = existing_file(section, file_key, folder / section.path(file_key));
    }
    if (section.has("sha256") && !(part.pin = files::Sha256::from_hex(section.text("sha256")))) {
        section.refuse_key("sha256", "it is not 64 hexadecimal digits.");
    }
    for (const std::string& path : section.list("licence")) {
        part.licences.push_back(existing_file(section, "licence", folder / path));
        if (config::trim(platform::read_file(folder / path, max_licence_bytes)).empty()) {
            section.refuse_key("licence", format("{} is empty.", path));
        }
    }
    return part;
}

void add_part(SetFile& set, const Section& section) {
    const auto kind = std::ranges::find(part_kinds, section.kind(), &PartKind::name);
    if (kind == part_kinds.end()) {
        section.refuse_key("", "a set file has [set], and [plugin.NAME], [list.NAME], [recipe.NAME], [tool.NAME] and "
                               "[library.NAME].");
    }
    if (!files::is_plain_name(section.name())) {
        section.refuse_key("", "it needs a name of 1 to 64 letters, digits, '_', '-', '+' and '.' after the dot.");
    }
    std::vector<std::string> keys = kind->required;
    keys.insert(keys.end(), kind->optional.begin(), kind->optional.end());
    section.allow_only(keys);
    for (const std::string& key : kind->required) {
        if (section.list(key).empty()) {
            section.refuse_key(key, "it is missing.");
        }
    }
    (set.*kind->parts).push_back(read_part(section, config::lower(section.name()), "file", set.file.parent_path()));
}

void read_head(SetFile& set, const Section& head) {
    head.require_format(set_format);
    head.allow_only({"format", "name", "version", "ini", "licence", "preheat_plugins", "carry_preheat"});
    const std::string name = head.at_key("name", [text = head.text("name")] { return config::set_name(text); });
    set.head = read_part(head, name, "ini", set.file.parent_path());
    set.version = head.text("version");
    set.preheat_plugins = head.list("preheat_plugins");
    set.carry_preheat = head.flag("carry_preheat", false);
}

} // namespace

SetFile read_set_file(const fs::path& file) try {
    SetFile set{.file = fs::absolute(file)};
    const std::vector<Section> sections = Section::read_all(file);
    const auto head = std::ranges::find_if(
        sections, [](const Section& section) { return section.kind() == "set" && section.name().empty(); });
    if (head == sections.end()) {
        refuse("{}: is not a set file, because it has no section [set].", file.string());
    }
    read_head(set, *head);
    for (const Section& section : sections) {
        if (&section != &*head) {
            add_part(set, section);
        }
    }
    return set;
} catch (const Error& error) {
    throw Error{error.what(), PREHEAT_INVALID};
}

const Part* find_part(const std::vector<Part>& parts, std::string_view name) {
    const auto found = std::ranges::find(parts, config::lower(name), &Part::name);
    return found == parts.end() ? nullptr : &*found;
}

} // namespace preheat::bundle

// What a distributor asks to have in a bundle. docs/shipping.md has the format.
#pragma once
#include "host/tools/files/sha256.hpp"
#include "host/tools/recipe/section.hpp"

namespace preheat::bundle {

// One section, such as "[plugin.fade]".
struct Part {
    recipe::Section section;
    std::string name;           // A plain name, in lower case.
    std::filesystem::path file; // Absolute, or empty where it may be left out.
    std::optional<files::Sha256> pin;
    std::vector<std::filesystem::path> licences; // Files that hold text.
};

struct SetFile {
    std::filesystem::path file; // Absolute.
    Part head;                  // Its name is the set's, and its file the INI.
    std::string version;
    std::vector<std::string> preheat_plugins; // Files of this install, without their suffix.
    bool carry_preheat = false;

    std::vector<Part> plugins;
    std::vector<Part> lists;
    std::vector<Part> recipes;
    std::vector<Part> tools;
    std::vector<Part> libraries; // Only their licences.
};

// What is wrong is an Error with the code PREHEAT_INVALID that names the line and the cause.
SetFile read_set_file(const std::filesystem::path& file);

// Null if there is none.
const Part* find_part(const std::vector<Part>& parts, std::string_view name);

} // namespace preheat::bundle

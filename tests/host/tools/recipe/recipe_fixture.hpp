#pragma once
#include "tests/system/sandbox.hpp"

#include <boost/test/unit_test.hpp>

// Shows the text if it lacks the part.
#define CHECK_HAS(text, part)                                                                                          \
    do {                                                                                                               \
        const std::string& checked_text = text;                                                                        \
        BOOST_TEST(preheat::test::contains(checked_text, part), '"' << (part) << "\" is not in: " << checked_text);    \
    } while (false)

namespace preheat::test {

// Every path in a folder, with its content.
using Snapshot = std::map<std::string, std::string>;
Snapshot snapshot(const std::filesystem::path& folder);
std::string sha256sum(const std::filesystem::path& file);

// A recipe, an output and a cache for the built command, which file permissions bind even if the tests run as root.
struct RecipeFixture {
    TempFolder folder;
    std::filesystem::path home = folder / "a recipe";
    std::filesystem::path outputs_folder = folder / "outputs";
    std::filesystem::path output = outputs_folder / "out";
    std::filesystem::path cache = folder / "cache";
    Variables variables;

    RecipeFixture() = default;
    ~RecipeFixture();

    // `text` goes on in [recipe], after the name. The tool sh is declared below it.
    void recipe(const std::string& text) const;
    // Three steps: "upper" for each of the input's files a and b, then "join" with a source.
    void usual_recipe(const std::string& head = "", const std::string& sections = "") const;

    [[nodiscard]] Command command(const Command& flags = {}) const;
    // Throws on another exit status.
    Result build(const Command& flags = {}, int status = 0) const;
    [[nodiscard]] std::string failure(const Command& flags = {}) const { return build(flags, 1).text("error"); }
    // "steps_run 2, steps_cached 1"
    [[nodiscard]] std::string update(const Command& flags = {}) const;
    [[nodiscard]] std::string product(const std::string& path) const { return read_file(output / path); }
    // Empty if `deploy` would take the output.
    [[nodiscard]] std::string why_not_deployable() const;
};

} // namespace preheat::test

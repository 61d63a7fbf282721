#include "tests/host/tools/recipe/recipe_fixture.hpp"

#include "host/core/platform/file_changes.hpp"
#include "host/tools/files/stamp.hpp"

#include <unistd.h>

namespace preheat::test {

namespace fs = std::filesystem;

Snapshot snapshot(const fs::path& folder) {
    Snapshot files;
    if (exists(folder)) {
        for (const fs::directory_entry& entry : fs::recursive_directory_iterator{folder}) {
            files[entry.path().lexically_relative(folder)] = entry.is_regular_file() ? read_file(entry) : "no file";
        }
    }
    return files;
}

std::string sha256sum(const fs::path& file) {
    return run({"sha256sum", file}).out.substr(0, 64);
}

RecipeFixture::~RecipeFixture() {
    BOOST_CHECK_NO_THROW(platform::remove_tree(outputs_folder));
}

void RecipeFixture::recipe(const std::string& text) const {
    write_file(home / "recipe.ini", "[recipe]\nformat = 1\nname = test\n" + text + "\n[tool.sh]\n");
}

void RecipeFixture::usual_recipe(const std::string& head, const std::string& sections) const {
    write_file(home / "data/a", "apple\n");
    write_file(home / "data/b", "berry\n");
    write_file(home / "parts/end", "end\n");
    recipe("sources = parts\nproducts = all, upper, empty\n" + head + R"(
        [parameters]
        title = plain
        [preset.plain]
        [preset.fancy]
        title = fancy
        [input.data]
        path = data
        [input.extra]
        path = extra
        optional = true
        [step.upper]
        for_each = a, b
        run = sh, -c, ! grep -q poison data/${item} && tr a-z A-Z
        stdin = data/${item}
        stdout = upper/${item}
        [step.join]
        run = sh, -c, echo ${title} | cat - upper/* parts/end > all
        reads = upper, parts
        writes = all, empty/
    )" + sections);
}

Command RecipeFixture::command(const Command& flags) const {
    Command words;
    if (geteuid() == 0) {
        words = {"setpriv", "--bounding-set=-dac_override,-dac_read_search"};
    }
    words.insert(words.end(), {build_folder() / "bin/preheat", "build", home / "recipe.ini", "--output", output,
                               "--cache-dir", cache, "--json"});
    words.insert(words.end(), flags.begin(), flags.end());
    return words;
}

Result RecipeFixture::build(const Command& flags, int status) const {
    const Outcome outcome = run(command(flags), variables);
    if (outcome.status != status) {
        throw std::runtime_error{"build gave " + std::to_string(outcome.status) + ":\n" + outcome.err + outcome.out};
    }
    return {outcome};
}

std::string RecipeFixture::update(const Command& flags) const {
    Command all = flags;
    all.emplace_back("--update");
    const Result result = build(all);
    return result.text("reused") == "true" ? "reused" : result.counts({"steps_run", "steps_cached"});
}

std::string RecipeFixture::why_not_deployable() const {
    try {
        files::verified_output(output);
        return "";
    } catch (const std::runtime_error& error) {
        return error.what();
    }
}

} // namespace preheat::test

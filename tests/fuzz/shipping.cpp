// Recipes and set files, and the manifests of stamps, deployments and bundles.
#include "host/tools/bundle/bundle.hpp"
#include "host/tools/bundle/set_file.hpp"
#include "host/tools/deploy/deploy_history.hpp"
#include "host/tools/recipe/plan.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>

namespace preheat::fuzz {
namespace {

using namespace files;
using namespace recipe;

void require_inside(const std::filesystem::path& path) {
    require(!path.empty() && path.is_relative() && std::count(path.begin(), path.end(), "..") == 0,
            "no path leaves its folder");
}

void require_tree(const Manifest& manifest) {
    for (const auto& [path, entry] : manifest) {
        require_inside(path);
        const std::string folder = std::filesystem::path{path}.parent_path().string();
        require(folder.empty() || manifest.at(folder).kind == Kind::folder, "each entry lies in a folder");
    }
}

bool recipe_file(ByteView input) {
    Plan plan;
    if (!accepts([&] {
            const Recipe loaded = load_recipe(scratch_file("recipe.ini", input));
            plan = make_plan(loaded, loaded.presets.back().name);
        })) {
        return false;
    }
    for (size_t index = 0; index != plan.steps.size(); ++index) {
        const Step& step = plan.steps[index];
        require(std::ranges::all_of(step.after, [&](size_t other) { return other < index; }),
                "a step comes after those that it waits for");
        std::ranges::for_each(step.reads, require_inside, &Read::path);
        std::ranges::for_each(step.writes, require_inside, &Write::path);
    }
    const std::filesystem::path file = scratch_file(stamp_file_name, stamp_text(plan.stamp));
    require(read_stamp(file.parent_path()) == plan.stamp, "the stamp of any recipe can be read back");
    return true;
}

Seeds some_recipes() {
    return {test::read_file(test::source_folder() / "config/recipes/example/recipe.ini"),
            "[recipe]\nformat = 1\nname = a\nsources = s\nproducts = o\ngame_ini = g.ini\n[parameters]\nn = x, y\n"
            "[input.i]\npath = i\n[tool.t]\nprobe = -v\n[step.a]\nreads = s, i\nfor_each = @{n}\ntranslate = "
            "s/${item}.frag\nformat = glsl\nstage = fragment\n"
            "answers = macro A=1\nwrites = o/${item}\n[enable]\nk = ${folder}/a\n"};
}

Stamp sample_stamp() {
    Stamp stamp{
        "a", "default", {{"tool lua", "5.4"}}, {}, {"*.log", "**/c?"}, "g.ini", {{"Video", "Mode", {"", "/a"}}}};
    add_entry(stamp.products, "spv/a.spv", entry_of_bytes("a"));
    add_entry(stamp.products, "run", entry_of_bytes("b", Kind::executable));
    return stamp;
}

constexpr ByteView document_end = "\n}\n";

// The input is a stamp up to its checksum.
bool stamp_file(ByteView input) {
    const Bytes text = format("{},\n  \"checksum\": \"{}\"{}", input,
                              sha256_of(format("{}{}", input, document_end)).hex(), document_end);
    Stamp stamp;
    if (!accepts([&] { stamp = read_stamp(scratch_file(stamp_file_name, text).parent_path()); })) {
        return false;
    }
    require(stamp_text(stamp) == text, "a stamp that is accepted is written again with equal bytes");
    require_tree(stamp.products);
    for (const auto& [path, entry] : stamp.products) {
        require(!stamp.is_run_time_file(path), "no product counts as the game's");
        std::ignore = stamp.is_run_time_file(path + "/c.log");
    }
    return true;
}

Seeds some_stamps() {
    const Bytes text = stamp_text(sample_stamp());
    return {text.substr(0, text.rfind(",\n"))};
}

Bytes history_text(const deploy::History& history) {
    const std::filesystem::path file = scratch_file("history.json", "");
    deploy::write_history(file, history);
    return test::read_file(file);
}

// The input is what its checksum covers: a document that has only "versions".
bool deployments(ByteView input) {
    const Bytes sealed =
        format(R"({{"format": 1, "checksum": "{}",{})", sha256_of(input).hex(), input.substr(input.empty() ? 0 : 1));
    const auto read = [](ByteView text) { return deploy::read_history(scratch_file("history.json", text), "a"); };
    deploy::History history;
    if (!accepts([&] { history = read(sealed); })) {
        return false;
    }
    for (const deploy::EnabledVersion& version : history) {
        require_tree(version.stamp.products);
    }
    const Bytes text = history_text(history);
    require(history_text(read(text)) == text, "the list of earlier versions reads back as it was written");
    return true;
}

Seeds some_deployments() {
    const Bytes text = history_text({{sample_stamp(), "directory", "a-1", {{"Video", "Mode", "a-1/a", true, "old"}}}});
    const size_t start = text.find("\n  \"versions\"");
    return {format("{{{}{}", text.substr(start, text.rfind(",\n") - start), document_end)};
}

constexpr const char* bundled_path = "plugins/a.so";

// The input is the manifest in an archive that holds one more file.
bool bundle_manifest(ByteView input) {
    Bytes tar(input.size() + (16 << 10), '\0');
    size_t size = 0;
    const std::unique_ptr<archive, decltype(&archive_write_free)> writer{archive_write_new(), archive_write_free};
    archive_write_set_format_ustar(writer.get());
    archive_write_open_memory(writer.get(), tar.data(), tar.size(), &size);
    for (const auto& [path, content] : {std::pair{"preheat-bundle.json", input}, {bundled_path, "a"}}) {
        const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry{archive_entry_new(),
                                                                                  archive_entry_free};
        archive_entry_set_pathname(entry.get(), path);
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<int64_t>(content.size()));
        archive_write_header(writer.get(), entry.get());
        archive_write_data(writer.get(), content.data(), content.size());
    }
    require(archive_write_close(writer.get()) == ARCHIVE_OK, "the target can write its archive");

    bundle::Bundle bundle;
    if (!accepts([&] {
            bundle = bundle::verify_bundle(bundle::local_bundle(scratch_file("a.tar", tar.substr(0, size))));
        })) {
        return false;
    }
    require(bundle.files.size() == 3 && bundle.files.at(bundled_path) == entry_of_bytes("a"),
            "a bundle is whole only if its manifest lists just what it holds");
    require_inside(bundle.name);
    return true;
}

Seeds some_manifests() {
    Manifest files;
    add_entry(files, bundled_path, entry_of_bytes("a"));
    return {bundle::manifest_text("player", "1.0", files)};
}

bool set_file(ByteView input) {
    static const std::filesystem::path named = scratch_file("a.txt", "a");
    bundle::SetFile set;
    // The reader opens the files that a set names, and with no slash those lie in our own folder.
    if (input.find('/') != ByteView::npos ||
        !accepts([&] { set = bundle::read_set_file(scratch_file("set.ini", input)); })) {
        return false;
    }
    require_inside(set.head.name);
    for (const auto* parts : {&set.plugins, &set.recipes, &set.tools, &set.libraries}) {
        for (const bundle::Part& part : *parts) {
            require_inside(part.name);
            require(!part.licences.empty() && bundle::find_part(*parts, part.name) == &part,
                    "a part has a licence and a name of its own");
        }
    }
    return true;
}

Seeds some_sets() {
    return {
        format("[set]\nformat = 1\nname = a\nversion = 1\nini = a.txt\npreheat_plugins = b, c\ncarry_preheat = no\n"
               "[plugin.a]\nfile = a.txt\nlicence = a.txt\nsha256 = {}\n[list.a]\nfile = a.txt\ngame = b\n"
               "[recipe.a]\nfile = a.txt\nlicence = a.txt\n[tool.a]\nlicence = a.txt\n[library.a]\nlicence = a.txt\n",
               sha256_of(ByteView{"a"}).hex())};
}

} // namespace

std::vector<Target> shipping_targets() {
    return {{"recipe", recipe_file, some_recipes},
            {"stamp", stamp_file, some_stamps},
            {"deployments", deployments, some_deployments},
            {"bundle_manifest", bundle_manifest, some_manifests},
            {"set_file", set_file, some_sets}};
}

} // namespace preheat::fuzz

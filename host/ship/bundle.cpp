#include "host/ship/bundle.hpp"

#include "host/base/error.hpp"
#include "host/config/sets.hpp"
#include "host/platform/files.hpp"
#include "host/recipe/manifest_json.hpp"
#include "host/recipe/publication.hpp"
#include "host/recipe/unpack.hpp"

#include <boost/json/value.hpp>

namespace preheat::ship {
namespace {

namespace fs = std::filesystem;
using config::set_manifest;

constexpr int64_t bundle_format = 1;
constexpr uint64_t max_manifest_bytes = 64 << 20;
const recipe::UnpackRules rules{.max_bytes = max_bundle_bytes, .max_entries = max_bundle_entries, .links = false};

Bundle parse_manifest(ByteView text, const fs::path& place) {
    try {
        const boost::json::value document = recipe::read_document(text, bundle_format);
        Bundle bundle{recipe::text_at(document, "name"), recipe::text_at(document, "version"),
                      recipe::manifest_from_json(recipe::member_at(document, "files"))};
        recipe::add_entry(bundle.files, set_manifest, recipe::entry_of_bytes(text));
        return bundle;
    } catch (const Error& error) {
        throw Error{format("{}: {} cannot be used: {}", place.string(), set_manifest, error.what()), error.code()};
    }
}

fs::path folder_of(const std::string& name, const fs::path& sets_folder) {
    if (sets_folder.empty()) {
        refuse("there is no folder for sets, for HOME is not set. Name one with plugins.sets_dir.");
    }
    return sets_folder / config::set_name(name);
}

// Whether a set is there. What else is there is not ours to replace or remove. A damaged set is.
bool holds_set(const fs::path& folder) {
    const fs::file_status status = symlink_status(folder);
    if (!exists(status)) {
        return false;
    }
    if (!is_directory(status) || !is_regular_file(folder / set_manifest)) {
        fail("{}: is not the folder of an installed set, and was left as it is.", folder.string());
    }
    try {
        parse_manifest(platform::read_file(folder / set_manifest, max_manifest_bytes), folder);
    } catch (const Error& error) {
        if (error.code() == PREHEAT_INVALID) {
            throw;
        }
    }
    return true;
}

bool is_intact(const fs::path& folder, const recipe::Manifest& files) {
    try {
        return !recipe::difference(files, recipe::manifest_of_folder(folder));
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::string manifest_text(const std::string& name, const std::string& version, const recipe::Manifest& files) {
    return recipe::write_document(boost::json::object{
        {"format", bundle_format}, {"name", name}, {"version", version}, {"files", recipe::manifest_to_json(files)}});
}

Bundle verify_bundle(const fs::path& file, const std::optional<recipe::Sha256>& published) {
    const Hash state = platform::file_state(file).version;
    const recipe::Sha256 sha256 = recipe::entry_of_file(file).sha256;
    if (published && sha256 != *published) {
        fail("{}: its SHA-256 is {}, and {} was published.", file.string(), sha256.hex(), published->hex());
    }
    Bytes text;
    const recipe::Manifest found = recipe::read_archive(file, rules, [&](const std::string& path, ByteView piece) {
        if (path == set_manifest && text.append(piece).size() > max_manifest_bytes) {
            fail("{} is past the limit of {} bytes", path, max_manifest_bytes);
        }
    });
    if (platform::file_state(file).version != state) {
        fail("{}: changed while it was read.", file.string());
    }
    if (!found.contains(set_manifest)) {
        fail("{}: is not a bundle, for it has no {}.", file.string(), set_manifest);
    }
    Bundle bundle = parse_manifest(text, file);
    if (const auto difference = recipe::difference(bundle.files, found)) {
        fail("{}: {}.", file.string(), *difference);
    }
    try {
        bundle.name = config::set_name(bundle.name);
    } catch (const Error& error) {
        fail("{}: {}", file.string(), error.what());
    }
    bundle.sha256 = sha256;
    return bundle;
}

Installation install_bundle(const fs::path& file, const std::optional<recipe::Sha256>& published,
                            const fs::path& sets_folder) {
    Installation result{verify_bundle(file, published)};
    result.folder = folder_of(result.bundle.name, sets_folder);
    holds_set(result.folder); // Before a lock is put beside the target of a link.
    recipe::Publication publication{result.folder};
    result.replaced = holds_set(result.folder);
    result.changed = !result.replaced || !is_intact(result.folder, result.bundle.files);
    if (result.changed) {
        recipe::unpack_archive(file, publication.fresh_folder(), rules);
        publication.replace(result.bundle.files);
    }
    return result;
}

fs::path remove_set(const std::string& name, const fs::path& sets_folder) {
    fs::path folder = folder_of(name, sets_folder);
    // A removal that was killed has left files in its work folder, which the next publication clears.
    if (!holds_set(folder) && !exists(recipe::sibling_of(folder, "work"))) {
        fail("{}", config::missing_set(name, sets_folder));
    }
    recipe::Publication{folder}.withdraw();
    return folder;
}

} // namespace preheat::ship

#include "host/tools/bundle/bundle.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/sets.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/shared_library.hpp"
#include "host/tools/bundle/shader_code.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/tools/files/relative_path.hpp"

#include <boost/algorithm/string/join.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <set>

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using config::set_manifest;

constexpr int64_t bundle_format = 1;

// As a zip, a 7z or a tar does, or what gzip, bzip2, xz or zstd have compressed.
bool starts_like_an_archive(ByteView head) {
    constexpr std::array signatures{"PK",       "7z\xbc\xaf",       "\x1f\x8b",        "BZh",
                                    "\3757zXZ", "\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"};
    constexpr size_t tar_signature_offset = 257;
    return std::ranges::any_of(signatures, [&](const char* signature) { return head.starts_with(signature); }) ||
           head.substr(std::min(tar_signature_offset, head.size())).starts_with("ustar");
}

// Reads only the file's start.
void require_possible_bundle(const BundleFile& file) {
    const platform::InputFile input{file.path};
    if (input.size() > max_archive_bytes) {
        fail("{}: is not a bundle, because it has {} bytes, and the limit is {}.", file.name, input.size(),
             max_archive_bytes);
    }
    Bytes head(512, '\0');
    head.resize(input.read_at(0, head.data(), head.size()));
    if (!starts_like_an_archive(head)) {
        fail("{}: is not a bundle, because it is no archive.", file.name);
    }
}

} // namespace

files::UnpackRules unpack_rules(const BundleFile& file) {
    return {.max_bytes = max_bundle_bytes, .max_entries = max_bundle_entries, .links = false, .name = file.name};
}

Bundle parse_manifest(ByteView text, const std::string& place) {
    try {
        const boost::json::value document = files::read_document(text, bundle_format);
        Bundle bundle{files::text_at(document, "name"), files::text_at(document, "version"),
                      files::manifest_from_json(files::member_at(document, "files"))};
        files::add_entry(bundle.files, set_manifest, files::entry_of_bytes(text));
        return bundle;
    } catch (const Error& error) {
        throw Error{format("{}: {} cannot be used: {}", place, set_manifest, error.what()), error.code()};
    }
}

std::string shown_version(std::string_view version) {
    constexpr size_t max_bytes = 40;
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789.-+_~";
    if (!version.empty() && version.size() <= max_bytes &&
        config::lower(version).find_first_not_of(plain) == std::string::npos) {
        return std::string{version};
    }
    std::string start{version.substr(0, max_bytes)};
    std::ranges::replace(start, '"', '\'');
    return format("\"{}{}\"", start, version.size() > max_bytes ? "..." : "");
}

config::SetFacts facts_of(const files::Manifest& files) {
    config::SetFacts facts;
    for (const auto& [path, entry] : files) {
        if (entry.is_file() && files::parent_of(path) == config::set_plugins &&
            platform::SharedLibrary::has_library_suffix(path)) {
            facts.plugins.push_back(fs::path{path}.stem().string());
        }
    }
    return facts;
}

std::vector<std::string> kinds_of_code(const files::Manifest& files) {
    std::set<std::string> kinds;
    for (const auto& [path, entry] : files) {
        if (!entry.is_file()) {
            continue;
        }
        const std::string top = config::lower(path.substr(0, path.find('/')));
        if (top == "recipes") {
            kinds.emplace("recipes");
        } else if (top == config::set_plugins || platform::SharedLibrary::has_library_suffix(config::lower(path))) {
            kinds.emplace("plugins"); // The set's INI can make any of its folders a plugin folder.
        } else if (top == "bin" || top == "lib" || top == "tools" || entry.kind == files::Kind::executable) {
            kinds.emplace("programs");
        }
    }
    return {kinds.begin(), kinds.end()};
}

std::string manifest_text(const std::string& name, const std::string& version, const files::Manifest& files) {
    return files::write_document(boost::json::object{
        {"format", bundle_format}, {"name", name}, {"version", version}, {"files", files::manifest_to_json(files)}});
}

Bundle verify_bundle(const BundleFile& file, const Expected& expected, std::span<const config::Setting> declared) {
    const Hash state = platform::file_state(file.path).version;
    require_possible_bundle(file);
    const std::optional<files::Sha256>& published = expected.sha256;
    if (published) {
        if (const files::Sha256 sha256 = files::entry_of_file(file.path).sha256; sha256 != *published) {
            fail("{}: its SHA-256 is {}, and {} was published.", file.name, sha256.hex(), published->hex());
        }
    }
    const std::optional<signature::PublicKey> key = check_signature(file, expected.key);
    Bytes text;
    Bytes ini;
    ShaderCodeFinder shader_code;
    const files::Manifest found =
        files::read_archive(file.path, unpack_rules(file), [&](const std::string& path, ByteView piece) {
            shader_code.add(path, piece);
            if (path == set_manifest && text.append(piece).size() > max_manifest_bytes) {
                fail("{} is past the limit of {} bytes", path, max_manifest_bytes);
            }
            if (path == config::set_ini && ini.append(piece).size() > config::max_ini_bytes) {
                fail("{} is past the limit of {} bytes", path, config::max_ini_bytes);
            }
        });
    if (!found.contains(set_manifest)) {
        fail("{}: is not a bundle, because it has no {}.", file.name, set_manifest);
    }
    Bundle bundle = parse_manifest(text, file.name);
    if (const auto difference = files::difference(bundle.files, found)) {
        fail("{}: {}.", file.name, *difference);
    }
    if (std::ranges::any_of(found,
                            [](const auto& entry) { return config::lower(entry.first) == installed_key_file; })) {
        fail("{}: holds {}, which only an installed set may have.", file.name, installed_key_file);
    }
    bundle.key = key;
    bundle.has_shader_code = std::move(shader_code).finish();
    try {
        bundle.name = config::set_name(bundle.name);
        const std::vector<std::string> refusals = config::refused_entries(
            config::parse_ini(ini, config::set_ini), config::set_ini, declared, facts_of(bundle.files));
        if (!refusals.empty()) {
            fail("{}", boost::algorithm::join(refusals, " "));
        }
    } catch (const Error& error) {
        fail("{}: {}", file.name, error.what());
    }
    bundle.sha256 = published ? *published : files::entry_of_file(file.path).sha256;
    if (platform::file_state(file.path).version != state) {
        fail("{}: changed while it was read.", file.name);
    }
    return bundle;
}

} // namespace preheat::bundle

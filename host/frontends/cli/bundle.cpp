#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/download_progress.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/tools/bundle/installed_sets.hpp"
#include "host/tools/download/url.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

namespace json = boost::json;

bundle::Expected expected_of(const Options& options) {
    bundle::Expected expected{.sha256 = files::Sha256::from_hex(config::trim(options.sha256.value_or("")))};
    if (!expected.sha256 && options.sha256) {
        refuse("--sha256: \"{}\" is not 64 hexadecimal digits.", config::excerpt(*options.sha256));
    }
    if (options.key) {
        expected.key = signature::read_public_key(*options.key);
    }
    return expected;
}

// The bundle that the command line names, which is downloaded if that is a URL.
class GivenBundle {
public:
    GivenBundle(const Options& options, const runtime::Setup& setup, const bundle::Expected& expected) {
        const std::string given = options.paths.at(0).string();
        if (!download::is_url(given)) {
            m_local = bundle::local_bundle(options.paths.at(0));
            return;
        }
        const DownloadProgress progress{download::shown_url(given)};
        m_downloaded.emplace(
            given, downloads_folder(setup.cache_folder()), expected,
            download::Options{.max_bytes = bundle::max_archive_bytes, .progress = std::ref(progress)},
            [&](const bundle::BundleFile& file) { bundle::verify_bundle(file, expected, setup.settings()); });
    }

    [[nodiscard]] const bundle::BundleFile& file() const { return m_downloaded ? m_downloaded->file() : m_local; }

private:
    bundle::BundleFile m_local;
    std::optional<bundle::DownloadedBundle> m_downloaded;
};

struct Size {
    uint64_t files = 0;
    uint64_t bytes = 0;
};

Size size_of(const bundle::Bundle& bundle) {
    Size size;
    for (const auto& [path, entry] : bundle.files) {
        size.files += entry.is_file() ? 1 : 0;
        size.bytes += entry.size;
    }
    return size;
}

json::object json_of(const bundle::Bundle& bundle) {
    const Size size = size_of(bundle);
    return {{"name", bundle.name},
            {"version", bundle.version},
            {"files", size.files},
            {"bytes", size.bytes},
            {"holds_code", !bundle::kinds_of_code(bundle.files).empty() || bundle.has_shader_code},
            {"holds_shader_code", bundle.has_shader_code},
            {"key", bundle.key ? json::value(bundle.key->text()) : nullptr}};
}

std::string headline_of(const bundle::Bundle& bundle) {
    const Size size = size_of(bundle);
    const std::string version = bundle.version.empty() ? "" : " " + bundle::shown_version(bundle.version);
    return format("{}{}: {} files, {}", bundle.name, version, size.files, size_text(size.bytes));
}

// `more` goes into the JSON, and `outcome` into the text. A trusted key is one that did not just come with the bundle.
void print_bundle(const Options& options, const bundle::Bundle& bundle, bool is_key_trusted, const std::string& outcome,
                  const json::object& more = {}) {
    if (options.json) {
        json::object result = json_of(bundle);
        result.insert({{"sha256", bundle.sha256.hex()}, {"key_trusted", is_key_trusted}});
        result.insert(more.begin(), more.end());
        print(result);
        return;
    }
    const std::string code = config::join(bundle::kinds_of_code(bundle.files));
    print(format("{}, {}.", headline_of(bundle), outcome));
    if (!code.empty()) {
        print(format("It holds code ({}), which runs with all your rights. Use it only if you trust its maker.", code));
    }
    if (bundle.has_shader_code) {
        print("Its lists hold shader code, which your graphics driver compiles. Use it only if you trust its maker.");
    } else if (code.empty()) {
        print("It holds no code.");
    }
    print(format("SHA-256 {}", bundle.sha256.hex()));
    if (bundle.key) {
        print(format("Signed by the key {}{}", bundle.key->text(),
                     is_key_trusted ? ""
                                    : ", which came with it. Compare that with the key that its maker has published."));
    }
}

void warn_of_unproven_origin(const Options& options, const bundle::BundleFile& file, const bundle::Bundle& bundle,
                             bool is_key_trusted) {
    if (file.signature && !bundle.key) {
        print_stderr(format("{}: its signature was not checked. Give the key {} with --key.", file.name,
                            signature::id_text(file.signature->key_id)));
    }
    std::error_code ignored;
    const bool may_be_signed = download::is_url(file.name) || exists(bundle::signature_file_of(file.path), ignored);
    if (!file.signature && may_be_signed && !options.sha256) {
        print_stderr(format("It is not signed. {}{}", file.why_unsigned, file.why_unsigned.ends_with('.') ? "" : "."));
    }
    if (file.name.starts_with("http://") && !is_key_trusted && !options.sha256) {
        print_stderr(format("{}: came without encryption, so anyone on the way could have replaced it. To rule that "
                            "out, give --key or --sha256.",
                            file.name));
    }
}

} // namespace

ExitStatus create_bundle(const Options& options, const runtime::Setup& /*setup*/) {
    const bundle::Bundle created = bundle::create_bundle(options.paths.at(0), options.output, options.key);
    const std::filesystem::path signature_file = bundle::signature_file_of(options.output);
    print_bundle(
        options, created, created.key.has_value(),
        format("written to {}{}", options.output.string(), created.key ? " and " + signature_file.string() : ""),
        {{"path", absolute(options.output).string()},
         {"signature", created.key ? json::value(absolute(signature_file).string()) : nullptr}});
    return done;
}

ExitStatus verify_bundle(const Options& options, const runtime::Setup& setup) {
    const bundle::Expected expected = expected_of(options);
    const GivenBundle given{options, setup, expected};
    const bundle::Bundle verified = bundle::verify_bundle(given.file(), expected, setup.settings());
    print_bundle(options, verified, expected.key.has_value(),
                 expected.sha256 || expected.key ? "as published" : "as its own manifest lists them");
    warn_of_unproven_origin(options, given.file(), verified, expected.key.has_value());
    return done;
}

ExitStatus list_bundles(const Options& options, const runtime::Setup& setup) {
    json::array sets;
    for (bundle::InstalledSet& set : bundle::installed_sets(setup.config().sets_folder())) {
        // The folder's name is the one that chooses and removes the set.
        set.bundle.name = set.folder.filename().string();
        const bool is_chosen = setup.config().set_folder() == set.folder;
        json::object entry = set.problem.empty() ? json_of(set.bundle)
                                                 : json::object{{"name", set.bundle.name}, {"problem", set.problem}};
        entry.insert({{"path", set.folder.string()}, {"chosen", is_chosen}});
        sets.push_back(std::move(entry));
        if (options.json) {
            continue;
        }
        std::vector<std::string> kinds = bundle::kinds_of_code(set.bundle.files);
        if (set.bundle.has_shader_code) {
            kinds.emplace_back("shaders");
        }
        const std::string code = config::join(kinds);
        print(!set.problem.empty() ? format("{}: {}", set.bundle.name, set.problem)
                                   : format("{}, {}, {}{}", headline_of(set.bundle),
                                            code.empty() ? "no code" : format("code ({})", code),
                                            set.bundle.key ? "signed by " + set.bundle.key->text() : "not signed",
                                            is_chosen ? ", chosen" : ""));
    }
    if (options.json) {
        print(json::object{{"sets", std::move(sets)}});
    } else if (sets.empty()) {
        print("No set is installed.");
    }
    return done;
}

ExitStatus install_bundle(const Options& options, const runtime::Setup& setup) {
    const bundle::Expected expected = expected_of(options);
    const GivenBundle given{options, setup, expected};
    const bundle::Installation result =
        bundle::install_bundle(given.file(), expected, setup.settings(), setup.config().sets_folder(),
                               options.allow_downgrade ? bundle::Downgrade::allow : bundle::Downgrade::refuse);
    const char* outcome = result.replaced ? "installed in place of the set in" : "installed in";
    const bool is_key_trusted = expected.key || result.has_known_key;
    print_bundle(options, result.bundle, is_key_trusted,
                 format("{} {}", result.changed ? outcome : "already in", result.folder.string()),
                 {{"path", result.folder.string()}, {"changed", result.changed}});
    warn_of_unproven_origin(options, given.file(), result.bundle, is_key_trusted);
    if (setup.config().set_folder() != result.folder) {
        print_stderr(
            format("To use it: preheat config set {} {}", config::host_settings().plugin_set.name, result.bundle.name));
    }
    return done;
}

ExitStatus remove_bundle(const Options& options, const runtime::Setup& setup) {
    const std::filesystem::path folder = bundle::remove_set(options.set_name, setup.config().sets_folder());
    if (options.json) {
        print(json::object{{"name", folder.filename().string()}, {"path", folder.string()}});
    } else {
        print(format("{}: removed.", folder.string()));
    }
    if (setup.config().set_folder() == folder) {
        const config::Setting& key = config::host_settings().plugin_set;
        print_stderr(format("{} still chooses it. To choose none: preheat config set {} \"\"",
                            setup.config().value(key).origin.text, key.name));
    }
    return done;
}

} // namespace preheat::cli

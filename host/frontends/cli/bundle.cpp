#include "host/tools/bundle/bundle.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/config/words.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

std::optional<files::Sha256> published_hash(const Options& options) {
    const auto hash = files::Sha256::from_hex(config::trim(options.sha256.value_or("")));
    if (!hash && options.sha256) {
        refuse("--sha256: \"{}\" is not 64 hexadecimal digits.", config::excerpt(*options.sha256));
    }
    return hash;
}

// `more` goes into the JSON, and `outcome` into the text.
void print_bundle(const Options& options, const bundle::Bundle& bundle, const std::string& outcome,
                  boost::json::object more = {}) {
    uint64_t files = 0;
    uint64_t bytes = 0;
    for (const auto& [path, entry] : bundle.files) {
        files += entry.is_file() ? 1 : 0;
        bytes += entry.size;
    }
    const std::string code = config::join(bundle::kinds_of_code(bundle.files));
    if (options.json) {
        more.insert({{"name", bundle.name},
                     {"version", bundle.version},
                     {"sha256", bundle.sha256.hex()},
                     {"files", files},
                     {"bytes", bytes},
                     {"holds_code", !code.empty()}});
        print(more);
    } else {
        const std::string version = bundle.version.empty() ? "" : " " + bundle::shown_version(bundle.version);
        print(format("{}{}: {} files, {}, {}.", bundle.name, version, files, size_text(bytes), outcome));
        print(code.empty()
                  ? "It holds no code."
                  : format("It holds code ({}), which runs with all your rights. Use it only if you trust its maker.",
                           code));
        print(format("SHA-256 {}", bundle.sha256.hex()));
    }
}

} // namespace

ExitStatus create_bundle(const Options& options, const runtime::Setup& /*setup*/) {
    print_bundle(options, bundle::create_bundle(options.paths.at(0), options.output),
                 "written to " + options.output.string(), {{"path", absolute(options.output).string()}});
    return done;
}

ExitStatus verify_bundle(const Options& options, const runtime::Setup& setup) {
    const auto published = published_hash(options);
    print_bundle(options, bundle::verify_bundle(options.paths.at(0), published, setup.settings()),
                 published ? "as published" : "as its own manifest lists them");
    return done;
}

ExitStatus install_bundle(const Options& options, const runtime::Setup& setup) {
    const bundle::Installation result = bundle::install_bundle(
        options.paths.at(0), published_hash(options), setup.settings(), setup.config().sets_folder(),
        options.allow_downgrade ? bundle::Downgrade::allow : bundle::Downgrade::refuse);
    const char* outcome = result.replaced ? "installed in place of the set in" : "installed in";
    print_bundle(options, result.bundle,
                 format("{} {}", result.changed ? outcome : "already in", result.folder.string()),
                 {{"path", result.folder.string()}, {"changed", result.changed}});
    if (setup.config().set_folder() != result.folder) {
        print_stderr(
            format("To use it: preheat config set {} {}", config::host_settings().plugin_set.name, result.bundle.name));
    }
    return done;
}

ExitStatus remove_bundle(const Options& options, const runtime::Setup& setup) {
    const std::filesystem::path folder = bundle::remove_set(options.set_name, setup.config().sets_folder());
    if (options.json) {
        print(boost::json::object{{"name", folder.filename().string()}, {"path", folder.string()}});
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

#include "host/tools/deploy/deploy.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/paths.hpp"
#include "host/tools/files/publication.hpp"

namespace preheat::deploy {
namespace {

namespace fs = std::filesystem;
using config::host_settings;

fs::path backup_folder(const config::Config& config) {
    const fs::path named = config.text(host_settings().backup_dir);
    const fs::path state = platform::user_folder(platform::UserFolder::state);
    return !named.empty() || state.empty() ? named : state / "backups";
}

// The output only says which recipe is meant. It may be broken: that is a reason to go back.
Deployment roll_back(const fs::path& output, const fs::path& runtime, const config::Config& config,
                     const plugins::Catalog& catalog) {
    const files::Stamp stamp = files::read_stamp(output);
    const GameIni ini{runtime, stamp, backup_folder(config)};
    std::string version;
    const IniChange ini_change = ini.roll_back([&](const EnabledVersion& before) {
        Deployer{catalog, config, before.deployer, runtime}.verify(before.stamp, before.path);
        version = files::version_name(before.stamp);
    });
    return {version, runtime / ini_change.path, false, ini.file(), ini_change};
}

} // namespace

Deployment deploy(const DeployRequest& request, const config::Config& config, const plugins::Catalog& catalog) {
    if (std::error_code ignored; !is_directory(request.runtime, ignored)) {
        refuse("--runtime: {} is not a folder.", request.runtime.string());
    }
    const fs::path runtime = files::real_path(request.runtime);
    if (files::lies_in(runtime, request.output)) {
        refuse("--runtime: {} lies in the build's output, which holds only products.", request.runtime.string());
    }
    if (request.then == DeployRequest::Then::roll_back) {
        return roll_back(request.output, runtime, config, catalog);
    }

    const files::Stamp stamp = files::verified_output(request.output);
    std::optional<GameIni> ini;
    if (request.then == DeployRequest::Then::enable) {
        ini.emplace(runtime, stamp, backup_folder(config));
    }
    const Deployer deployer{catalog, config, config.text(host_settings().deployer), runtime};
    const Deployed deployed = deployer.deploy(request.output, stamp);
    Deployment deployment{files::version_name(stamp), runtime / deployed.path, deployed.is_new};
    if (ini) {
        deployment.ini = ini->file();
        deployment.ini_change = ini->enable(deployer.name(), deployed.path);
    }
    return deployment;
}

} // namespace preheat::deploy

#include "host/tools/deploy/deploy.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {

ExitStatus deploy_products(const Options& options, const runtime::Setup& setup) {
    using Then = deploy::DeployRequest::Then;
    const Then then = options.rollback ? Then::roll_back : (options.enable ? Then::enable : Then::nothing);
    const deploy::Deployment result =
        deploy::deploy({options.paths.at(0), options.runtime, then}, setup.config(), setup.plugin_list());
    const deploy::IniChange& ini_change = result.ini_change;
    if (options.json) {
        print(boost::json::object{{"version", result.version},
                                  {"path", result.path.string()},
                                  {"copied", result.copied},
                                  {"ini", result.ini.string()},
                                  {"ini_changed", ini_change.changed},
                                  {"backup", ini_change.backup.string()}});
        return done;
    }
    print(format("{}: {} and verified.", result.path.string(), result.copied ? "copied" : "found in place"));
    if (!result.ini.empty()) {
        print(format("{}: {} {}.", result.ini.string(), ini_change.changed ? "now names" : "already names",
                     ini_change.path));
    }
    if (!ini_change.backup.empty()) {
        print(format("It was first saved as {}.", ini_change.backup.string()));
    }
    return done;
}

} // namespace preheat::cli

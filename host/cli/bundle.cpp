#include "host/base/error.hpp"
#include "host/cli/commands.hpp"

namespace preheat::cli {

ExitStatus create_bundle(const Call& /*call*/, const game::Setup& /*setup*/) {
    refuse("this command is not built yet");
}

ExitStatus verify_bundle(const Call& /*call*/, const game::Setup& /*setup*/) {
    refuse("this command is not built yet");
}

ExitStatus install_bundle(const Call& /*call*/, const game::Setup& /*setup*/) {
    refuse("this command is not built yet");
}

ExitStatus remove_bundle(const Call& /*call*/, const game::Setup& /*setup*/) {
    refuse("this command is not built yet");
}

} // namespace preheat::cli

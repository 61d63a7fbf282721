#include "host/base/error.hpp"
#include "host/cli/commands.hpp"

namespace preheat::cli {

ExitStatus build_recipe(const Call& /*call*/, const game::Setup& /*setup*/) {
    refuse("this command is not built yet");
}

} // namespace preheat::cli

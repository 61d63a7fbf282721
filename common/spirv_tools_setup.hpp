// What the validator and the optimiser are both given.
#pragma once
#include <spirv-tools/libspirv.hpp>

namespace preheat::translator {

// It takes every earlier version of SPIR-V too, each by that version's rules.
inline constexpr spv_target_env environment = SPV_ENV_VULKAN_1_4;
inline constexpr uint32_t newest_spirv_version = 0x10600; // That `environment` takes.

inline spvtools::MessageConsumer first_error_into(std::string& reason) {
    return [&reason](spv_message_level_t level, const char*, const spv_position_t&, const char* message) {
        if (level <= SPV_MSG_ERROR && reason.empty()) {
            reason = message;
            reason.erase(reason.find_last_not_of(" \n") + 1);
        }
    };
}

} // namespace preheat::translator

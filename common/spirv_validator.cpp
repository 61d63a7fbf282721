#include "spirv_validator.hpp"

#include "spirv_tools_setup.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <array>
#include <optional>

namespace preheat::translator {
namespace {

// Returns the first error, or nothing.
std::optional<std::string> error_in(const Words& module, bool with_names) {
    spvtools::ValidatorOptions options;
    options.SetScalarBlockLayout(true);
    options.SetWorkgroupScalarBlockLayout(true);
    options.SetUniformBufferStandardLayout(true);
    options.SetAllowLocalSizeId(true);
    options.SetAllowOffsetTextureOperand(true);
    options.SetAllowVulkan32BitBitwise(true);
    options.SetFriendlyNames(with_names);

    std::string reason;
    spvtools::SpirvTools tools{environment};
    tools.SetMessageConsumer(first_error_into(reason));
    return tools.Validate(module.data(), module.size(), options) ? std::nullopt : std::optional{reason};
}

// Whether the instructions fill the module exactly and complete a function. That holds in every version of SPIR-V.
bool is_well_formed(const Words& module) {
    bool has_function = false;
    size_t at = header_words;
    for (; at < module.size() && module[at] >> SpvWordCountShift != 0; at += module[at] >> SpvWordCountShift) {
        has_function = has_function || (module[at] & SpvOpCodeMask) == SpvOpFunctionEnd;
    }
    return at == module.size() && has_function;
}

// Whether the validator has nothing to say about `instruction`, an OpExtension or OpSource, in an otherwise empty
// module. SPIRV-Tools offers no list of what it knows, and that can differ from what the SPIR-V headers have.
bool is_known(std::span<const uint32_t> instruction) {
    constexpr auto op = [](SpvOp opcode, uint32_t word_count) { return word_count << SpvWordCountShift | opcode; };
    Words module{SpvMagicNumber,         newest_spirv_version, 0, 1, 0, op(SpvOpCapability, 2), SpvCapabilityShader,
                 op(SpvOpCapability, 2), SpvCapabilityLinkage};
    const auto memory_model =
        module.insert(module.end(), {op(SpvOpMemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450});
    const bool is_extension = (instruction[0] & SpvOpCodeMask) == SpvOpExtension;
    module.insert(is_extension ? memory_model : module.end(), instruction.begin(), instruction.end());

    bool has_message = false;
    spvtools::SpirvTools tools{SPV_ENV_UNIVERSAL_1_6};
    tools.SetMessageConsumer([&](auto&&...) { has_message = true; });
    return tools.Validate(module) && !has_message;
}

// Names what a well-formed module uses that is newer than the validator, which said `error`. Empty if there is nothing.
std::string newer_part_of(const Words& module, std::string_view error) {
    if (const uint32_t version = module[1]; version > newest_spirv_version && (version & 0xff0000ff) == 0) {
        return "SPIR-V " + std::to_string(version >> 16) + '.' + std::to_string(version >> 8 & 0xff);
    }
    std::string extension;
    for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
        if (opcode == SpvOpExtension && extension.empty() && !is_known(words)) {
            const std::string_view text{reinterpret_cast<const char*>(words.data() + 1), words.size_bytes() - 4};
            const std::string_view name = text.substr(0, text.find('\0'));
            const auto is_plain = [](char letter) { return letter > ' ' && letter <= '~'; };
            if (name.starts_with("SPV_") && name.size() != text.size() && std::ranges::all_of(name, is_plain)) {
                extension = name;
            }
        }
    });
    if (!extension.empty()) {
        return "the extension " + extension;
    }
    // The parser stops at the first number that it does not know, and capabilities come first.
    constexpr std::array<std::pair<std::string_view, const char*>, 2> unknown_numbers{
        {{"Invalid capability operand: ", "the capability "}, {"Invalid opcode: ", "the opcode "}}};
    for (const auto& [start, kind] : unknown_numbers) {
        if (error.starts_with(start)) {
            return kind + std::string{error.substr(start.size())};
        }
    }
    return "";
}

} // namespace

void forget_unknown_source_languages(Words& module) {
    for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
        if (opcode == SpvOpSource && words.size() >= 3 &&
            !is_known(std::array<uint32_t, 3>{3 << SpvWordCountShift | SpvOpSource, words[1], 0})) {
            module[static_cast<size_t>(&words[1] - module.data())] = SpvSourceLanguageUnknown;
        }
    });
}

Status validate(const Words& module) {
    // Names for the ids cost another pass over the module, and only a message needs them.
    if (!error_in(module, false)) {
        return {};
    }
    Words copy = module;
    const bool can_be_read = is_well_formed(module);
    if (can_be_read) {
        forget_unknown_source_languages(copy);
    }
    const std::optional<std::string> error = error_in(copy, true);
    if (!error) {
        return {};
    }
    if (const std::string newer = can_be_read ? newer_part_of(copy, *error) : ""; !newer.empty()) {
        return failure("it uses " + newer + ", which this build's SPIR-V validator does not know", PREHEAT_UNSUPPORTED);
    }
    return failure("not valid SPIR-V for Vulkan: " + *error);
}

} // namespace preheat::translator

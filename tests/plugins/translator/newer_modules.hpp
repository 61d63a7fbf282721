#pragma once
#include <spirv/unified1/spirv.h>

#include <cstdint>
#include <string>
#include <vector>

namespace preheat::test {

// Far above what Khronos has assigned to any opcode, capability or source language.
inline constexpr uint32_t unassigned_number = 65000;

// An empty compute shader. It is valid with the defaults, and each field can make it newer than any validator.
struct NewerModule {
    uint32_t version = 0x10000;
    uint32_t capability = SpvCapabilityMatrix;
    std::string extension;
    uint32_t language = SpvSourceLanguageGLSL;
    uint32_t opcode = SpvOpReturn; // The only instruction of the only block.

    [[nodiscard]] std::string bytes() const {
        std::vector<uint32_t> words{SpvMagicNumber, version, 0, 5, 0};
        const auto add = [&](uint32_t instruction, const std::vector<uint32_t>& operands,
                             const std::string& text = "") {
            std::vector<uint32_t> text_words(text.empty() ? 0 : text.size() / 4 + 1);
            text.copy(reinterpret_cast<char*>(text_words.data()), text.size());
            const auto word_count = static_cast<uint32_t>(1 + operands.size() + text_words.size());
            words.push_back(word_count << SpvWordCountShift | instruction);
            words.insert(words.end(), operands.begin(), operands.end());
            words.insert(words.end(), text_words.begin(), text_words.end());
        };
        add(SpvOpCapability, {SpvCapabilityShader});
        add(SpvOpCapability, {capability});
        if (!extension.empty()) {
            add(SpvOpExtension, {}, extension);
        }
        add(SpvOpMemoryModel, {SpvAddressingModelLogical, SpvMemoryModelGLSL450});
        add(SpvOpEntryPoint, {SpvExecutionModelGLCompute, 3}, "main");
        add(SpvOpExecutionMode, {3, SpvExecutionModeLocalSize, 1, 1, 1});
        add(SpvOpSource, {language, 1});
        add(SpvOpTypeVoid, {1});
        add(SpvOpTypeFunction, {2, 1});
        add(SpvOpFunction, {1, 3, SpvFunctionControlMaskNone, 2});
        add(SpvOpLabel, {4});
        add(opcode, {});
        add(SpvOpFunctionEnd, {});
        return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
    }
};

} // namespace preheat::test

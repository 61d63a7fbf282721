#include "specialize.hpp"

#include "text.hpp"

#include <spirv/unified1/spirv.h>

#include <bit>
#include <charconv>

namespace preheat::translator {
namespace {

template <class Number> std::optional<Number> parse_number(std::string_view text) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

std::optional<bool> parse_bool(std::string_view text) {
    if (text == "true" || text == "1") {
        return true;
    }
    return text == "false" || text == "0" ? std::optional{false} : std::nullopt;
}

// The bits of `text` as a value of `type`, an OpTypeInt or OpTypeFloat.
std::optional<uint64_t> encode(std::string_view text, std::span<const uint32_t> type) {
    const uint32_t width = type[2];
    if ((type[0] & SpvOpCodeMask) == SpvOpTypeFloat) {
        if (const auto number = parse_number<float>(text); number && width == 32) {
            return std::bit_cast<uint32_t>(*number);
        }
        const auto number = parse_number<double>(text);
        return number && width == 64 ? std::optional{std::bit_cast<uint64_t>(*number)} : std::nullopt;
    }
    if (type[3] != 0) {
        const auto number = parse_number<int64_t>(text);
        const int64_t max = INT64_MAX >> (64 - width);
        return number && *number <= max && *number >= -max - 1 ? std::optional<uint64_t>{*number} : std::nullopt;
    }
    const auto number = parse_number<uint64_t>(text);
    return number && *number <= UINT64_MAX >> (64 - width) ? number : std::nullopt;
}

} // namespace

Status parse_constants(std::string_view list, Constants& constants) {
    for (const ListItem& item : parse_list(list)) {
        const auto id = parse_number<uint32_t>(item.name);
        const std::string value = lower_case(item.value.value_or(""));
        if (!id || !(parse_bool(value) || parse_number<double>(value))) {
            return failure("constants: \"" + item.name + (item.value ? "=" + *item.value : "") +
                               "\" is not ID=VALUE, with a decimal number, true or false as the value",
                           PREHEAT_INVALID);
        }
        constants[*id] = value;
    }
    return {};
}

Status specialize(Words& module, const Constants& constants) {
    std::map<uint32_t, Constants::const_iterator> chosen; // By result id, like `types`.
    std::map<uint32_t, std::span<const uint32_t>> types;
    Words result{module.begin(), module.begin() + header_words};
    Status status;
    for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
        if (opcode == SpvOpDecorate && words[2] == SpvDecorationSpecId && constants.contains(words[3])) {
            chosen[words[1]] = constants.find(words[3]);
            return;
        }
        if (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) {
            types[words[1]] = words;
        }
        const size_t at = result.size();
        result.insert(result.end(), words.begin(), words.end());
        const bool is_bool = opcode == SpvOpSpecConstantTrue || opcode == SpvOpSpecConstantFalse;
        if ((!is_bool && opcode != SpvOpSpecConstant) || !chosen.contains(words[2])) {
            return;
        }
        const auto& [id, text] = *chosen[words[2]];
        const std::optional<uint64_t> bits =
            is_bool ? std::optional<uint64_t>{parse_bool(text)} : encode(text, types.at(words[1]));
        if (!bits) {
            status = failure("specialisation constant " + std::to_string(id) + " has a type that cannot be set to " +
                             text + ". Check the setting \"constants\".");
            return;
        }
        const SpvOp plain = !is_bool ? SpvOpConstant : *bits != 0 ? SpvOpConstantTrue : SpvOpConstantFalse;
        result[at] = (words[0] & ~SpvOpCodeMask) | plain;
        for (size_t i = 3; i < words.size(); ++i) {
            result[at + i] = static_cast<uint32_t>(i == 3 ? *bits : *bits >> 32);
        }
    });
    module = std::move(result);
    return status;
}

} // namespace preheat::translator

#include "host/translate/word_tokens.hpp"

#include "host/base/error.hpp"

#include <boost/endian/conversion.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>

namespace preheat::translate {
namespace {

constexpr uint32_t near_tokens = 24;
constexpr uint32_t subject_bias = 7;
constexpr uint32_t id_bias = 17;
constexpr uint32_t byte_bias = 128;
constexpr size_t padding_bytes = 4;

enum Token : uint8_t {
    near_subject = 0,
    near_id = near_subject + near_tokens,
    subject_in_1 = near_id + near_tokens,
    subject_in_4,
    id_in_2,
    id_in_4,
    literal_in_1,
    dictionary_word = literal_in_1 + 4,
};
constexpr size_t max_dictionary_words = 256 - dictionary_word;

constexpr Tokens::Rule taking(uint32_t bytes, Tokens::Rule rule = {}) {
    rule.taken_bytes = bytes;
    rule.taken_mask = ~0U >> (32 - 8 * bytes);
    return rule;
}

constexpr std::array<Tokens::Rule, 256> fixed_rules = [] {
    std::array<Tokens::Rule, 256> rules{};
    for (uint32_t step = 0; step != near_tokens; ++step) {
        rules[near_subject + step] = {.value = step - subject_bias, .relative_mask = -1, .subject_mask = -1};
        rules[near_id + step] = {.value = step - id_bias, .relative_mask = -1};
    }
    rules[subject_in_1] = taking(1, {.value = -byte_bias, .relative_mask = -1, .subject_mask = -1});
    rules[subject_in_4] = taking(4, {.relative_mask = -1, .subject_mask = -1});
    rules[id_in_2] = taking(2);
    rules[id_in_4] = taking(4);
    for (uint32_t bytes = 1; bytes <= 4; ++bytes) {
        rules[literal_in_1 + bytes - 1] = taking(bytes);
    }
    return rules;
}();

// The token that needs no dictionary.
uint8_t fixed_token(uint32_t word, Role role, uint32_t latest) {
    const uint32_t step = word - latest;
    switch (role) {
    case Role::subject:
        if (step + subject_bias < near_tokens) {
            return near_subject + step + subject_bias;
        }
        return step + byte_bias <= 0xff ? subject_in_1 : subject_in_4;
    case Role::id:
        if (step + id_bias < near_tokens) {
            return near_id + step + id_bias;
        }
        return word <= 0xffff ? id_in_2 : id_in_4;
    default:
        return literal_in_1 + (word > 0xff) + (word > 0xffff) + (word > 0xffffff);
    }
}

uint64_t entry_of(uint32_t word, Role role) {
    return uint64_t{word} << 1 | (role == Role::id ? 1 : 0);
}

using Counts = boost::unordered_flat_map<uint64_t, uint32_t>;

std::vector<uint64_t> most_frequent(const Counts& counts) {
    std::vector<std::pair<uint32_t, uint64_t>> frequent;
    for (const auto& [entry, count] : counts) {
        if (count >= 3) {
            frequent.emplace_back(count, entry);
        }
    }
    std::ranges::sort(frequent, std::greater{});
    std::vector<uint64_t> entries(std::min(frequent.size(), max_dictionary_words));
    for (size_t index = 0; index != entries.size(); ++index) {
        entries[index] = frequent[index].second;
    }
    return entries;
}

} // namespace

void write_tokens(Packer& packer, std::span<const uint32_t> words, std::span<const Role> roles) {
    Bytes tokens(words.size(), '\0');
    Counts counts(words.size() / 4);
    uint32_t latest = 0;
    for (size_t index = 0; index != words.size(); ++index) {
        const uint8_t token = fixed_token(words[index], roles[index], latest);
        tokens[index] = static_cast<char>(token);
        if (roles[index] == Role::subject) {
            latest = words[index];
        } else if (token >= id_in_2) {
            ++counts[entry_of(words[index], roles[index])];
        }
    }

    const std::vector<uint64_t> dictionary = most_frequent(counts);
    boost::unordered_flat_map<uint64_t, uint8_t> listed(dictionary.size());
    for (size_t index = 0; index != dictionary.size(); ++index) {
        listed.emplace(dictionary[index], dictionary_word + index);
    }

    Bytes taken;
    latest = 0;
    for (size_t index = 0; index != words.size(); ++index) {
        const auto token = static_cast<uint8_t>(tokens[index]);
        const auto found = token >= id_in_2 ? listed.find(entry_of(words[index], roles[index])) : listed.end();
        if (found != listed.end()) {
            tokens[index] = static_cast<char>(found->second);
            continue;
        }
        const Tokens::Rule& rule = fixed_rules[token];
        const uint32_t rest = words[index] - rule.value - (latest & rule.relative_mask);
        for (uint32_t byte = 0; byte != rule.taken_bytes; ++byte) {
            taken.push_back(static_cast<char>(rest >> 8 * byte));
        }
        latest = roles[index] == Role::subject ? words[index] : latest;
    }
    packer.add(dictionary);
    packer.add(tokens);
    packer.add(taken.append(padding_bytes, '\0'));
}

Tokens::Tokens(Unpacker& unpacker) : m_rules(fixed_rules) {
    std::fill_n(m_id_masks.begin(), literal_in_1, ~0U);
    const size_t entries = unpacker.count();
    unpacker.expect(entries <= max_dictionary_words);
    for (size_t token = dictionary_word; token != dictionary_word + entries; ++token) {
        const uint64_t entry = unpacker.number();
        m_rules[token].value = static_cast<uint32_t>(entry >> 1);
        m_id_masks[token] = -static_cast<uint32_t>(entry & 1);
    }
    unpacker.read(m_tokens);
    unpacker.read(m_taken);
    unpacker.expect(m_taken.size() >= padding_bytes);
}

void Tokens::expand(void* words) const {
    auto* out = static_cast<char*>(words);
    const auto* taken = reinterpret_cast<const unsigned char*>(m_taken.data());
    const auto* const last = taken + m_taken.size() - padding_bytes;
    uint32_t latest = 0;
    for (const char token : m_tokens) {
        const Rule& rule = m_rules[static_cast<uint8_t>(token)];
        const uint32_t value = rule.value + (boost::endian::load_little_u32(taken) & rule.taken_mask);
        const uint32_t word = value + (latest & rule.relative_mask);
        latest += value & rule.subject_mask;
        taken += rule.taken_bytes;
        if (taken > last) {
            fail("a stored module is damaged");
        }
        std::memcpy(out, &word, sizeof word);
        out += sizeof word;
    }
}

} // namespace preheat::translate

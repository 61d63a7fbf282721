#include "buffer_arrays.hpp"

#include <spirv/unified1/spirv.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace preheat::translator {
namespace {

constexpr size_t max_uses = 4096;

std::string added_name(const char* role, const std::string& array, size_t use = 0) {
    return std::string{"preheat_"} + role + '_' + std::to_string(use) + '_' + array;
}

Status refusal(std::string_view array, const char* cause) {
    return failure("glslang cannot compile the array of buffers \"" + std::string{array} + "\", because " + cause +
                   '.');
}

bool is_buffer_type(std::string_view token) {
    return is_among(token, {"StructuredBuffer", "RWStructuredBuffer", "AppendStructuredBuffer",
                            "ConsumeStructuredBuffer", "ByteAddressBuffer", "RWByteAddressBuffer"});
}

// Returns the places of the names that are declared as arrays of buffers.
std::vector<size_t> declared_arrays(const TokenEditor& source) {
    std::vector<size_t> names;
    std::set<std::string_view> aliases;
    for (size_t at = 0; at < source.size(); ++at) {
        if (!is_buffer_type(source[at]) && !aliases.contains(source[at])) {
            continue;
        }
        const bool is_typedef = source[at - 1] == "typedef";
        const int depth = source.depth(at);
        at = source[at + 1] == "<" ? source.closing(at + 1) : at;
        // Only at the top level does a comma go on with the same type.
        for (bool is_name = true; ++at < source.size() && source[at] != ";" && source[at] != "{";) {
            if (is_name && source[at + 1] == "[") {
                names.push_back(at);
            } else if (is_name && is_typedef) {
                aliases.insert(source[at]);
            }
            if (depth != 0 || (is_name && source[at + 1] == "(")) {
                break;
            }
            is_name = source[at] == "," && source.depth(at) == 0;
        }
    }
    return names;
}

Status edit_use(TokenEditor& source, size_t at, const BufferArray& array) {
    const std::string index = "(" + added_name("index", array.name, array.use_count) + " = (uint)(";
    const std::string buffer = added_name("buffer", array.name, array.use_count);
    const size_t close = source[at + 1] == "[" ? source.closing(at + 1) : source.size();
    if (source[close + 1] == "[" && source.closing(close + 1) != source.size()) {
        source.replace(at, buffer + '[' + index);
        source.replace(close, "), (");
        source.erase(close + 1, close + 1);
        source.replace(source.closing(close + 1), "))]");
    } else if (source[close + 1] == "." && source[close + 3] == "(" && source.closing(close + 3) != source.size()) {
        const std::string_view method = source[close + 2];
        if (method == "Append" || method == "Consume" || method.ends_with("Counter")) {
            return refusal(array.name, "it uses their counters");
        }
        source.replace(at, index);
        source.replace(close, "), " + buffer);
        source.replace(source.closing(close + 3), "))");
    } else {
        return refusal(array.name, "it is used in another way than NAME[i][j] or NAME[i].Method(...)");
    }
    source.erase(at + 1, at + 1);
    return {};
}

// `uses` are the places of the name after its declaration at `name_at`.
Status split(TokenEditor& source, size_t name_at, std::span<const size_t> uses, BufferArray& array) {
    const auto ends_statement = [&](size_t at) {
        return at >= source.size() || source[at] == ";" || source[at] == "}";
    };
    size_t first = name_at;
    while (!ends_statement(first - 1)) {
        --first;
    }
    const size_t close = source.closing(name_at + 1);
    size_t last = close;
    bool is_alone = source[name_at - 1] != "," && source[close + 1] != "[" && source[first] != "typedef";
    for (; !ends_statement(last); ++last) {
        is_alone = is_alone && (source[last] != "," || source.depth(last) != 0);
    }
    if (source.depth(name_at) != 0 || !is_alone) {
        return refusal(array.name, "it is not a global variable with one dimension and a declaration of its own");
    }
    if (uses.size() > max_uses) {
        return refusal(array.name, "it is used in more than 4096 places");
    }
    array.has_length = close != name_at + 2;
    std::string declarations;
    if (array.has_length) {
        declarations = "static uint " + added_name("length", array.name) + source.text(name_at + 1, close + 1) + ';';
    }
    for (const size_t at : uses) {
        declarations.append(source.text(first, name_at)).append(added_name("buffer", array.name, array.use_count));
        declarations.append(source.text(close + 1, last)).append("; static uint ");
        declarations.append(added_name("index", array.name, array.use_count)).append(";");
        if (Status status = edit_use(source, at, array); !status.ok()) {
            return status;
        }
        ++array.use_count;
    }
    source.erase(first, last);
    source.replace(first, std::move(declarations));
    return {};
}

void append(Words& module, SpvOp opcode, Words operands, std::string_view text = {}) {
    if (!text.empty()) {
        const size_t start = operands.size();
        operands.resize(start + text.size() / sizeof(uint32_t) + 1);
        std::memcpy(&operands[start], text.data(), text.size());
    }
    module.push_back(static_cast<uint32_t>(operands.size() + 1) << SpvWordCountShift | opcode);
    module.insert(module.end(), operands.begin(), operands.end());
}

// What a module declares, by id unless said.
struct Declarations {
    explicit Declarations(const Words& module) {
        for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
            if (opcode == SpvOpName) {
                by_name[reinterpret_cast<const char*>(&words[2])] = words[1];
            } else if (opcode == SpvOpDecorate && words[2] == SpvDecorationBinding) {
                bindings[words[1]] = words[3];
            } else if (opcode == SpvOpVariable) {
                pointer_types[words[2]] = words[1];
                storage_classes[words[2]] = words[3];
            } else if (opcode == SpvOpTypePointer) {
                pointees[words[1]] = words[3];
            } else if (opcode == SpvOpTypeArray) {
                lengths[words[1]] = words[3];
            }
        });
    }

    uint32_t type_of(uint32_t variable) { return pointees[pointer_types[variable]]; }

    std::map<std::string, uint32_t> by_name;
    std::map<uint32_t, uint32_t> bindings;
    std::map<uint32_t, uint32_t> pointer_types;
    std::map<uint32_t, uint32_t> storage_classes;
    std::map<uint32_t, uint32_t> pointees;
    std::map<uint32_t, uint32_t> lengths;
};

// Copies an OpEntryPoint, with `kept` in its interface in place of all of `buffers`.
void append_entry_point(Words& module, std::span<const uint32_t> words, const std::map<uint32_t, uint32_t>& buffers,
                        uint32_t kept) {
    const size_t name_words = std::strlen(reinterpret_cast<const char*>(&words[3])) / sizeof(uint32_t) + 1;
    Words operands{words.begin() + 1, words.end()};
    const auto removed = std::remove_if(operands.begin() + static_cast<ptrdiff_t>(2 + name_words), operands.end(),
                                        [&](uint32_t id) { return buffers.contains(id); });
    if (removed != operands.end()) {
        *removed = kept;
        operands.erase(removed + 1, operands.end());
    }
    append(module, SpvOpEntryPoint, std::move(operands));
}

Status join(const BufferArray& array, Words& module) {
    Declarations declared{module};
    std::map<uint32_t, uint32_t> indices; // By buffer.
    for (size_t use = 0; use != array.use_count; ++use) {
        indices[declared.by_name[added_name("buffer", array.name, use)]] =
            declared.by_name[added_name("index", array.name, use)];
    }
    const uint32_t length = declared.lengths[declared.type_of(declared.by_name[added_name("length", array.name)])];
    if (indices.contains(0) || (array.has_length && length == 0)) {
        return refusal(array.name, "its declaration was lost on the way to SPIR-V");
    }
    // This one becomes the array. Without a register, glslang leaves those of unreachable code at binding 0.
    const uint32_t kept =
        std::ranges::max_element(indices, {}, [&](const auto& use) { return declared.bindings[use.first]; })->first;

    const auto is_access = [&](uint32_t opcode, std::span<const uint32_t> words) {
        return (opcode == SpvOpAccessChain || opcode == SpvOpArrayLength) && indices.contains(words[3]);
    };
    // Where only other entry points use it, an array without a length stays one buffer, and needs no device feature.
    bool is_runtime_array = false;
    for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
        is_runtime_array = is_runtime_array || (!array.has_length && is_access(opcode, words));
    });

    Words joined{module.begin(), module.begin() + header_words};
    const auto new_id = [&] { return joined[3]++; };
    bool needs_capability = is_runtime_array;
    bool needs_variable = true;
    for_each_instruction(module, [&](uint32_t opcode, std::span<const uint32_t> words) {
        if (opcode != SpvOpCapability && std::exchange(needs_capability, false)) {
            append(joined, SpvOpCapability, {SpvCapabilityRuntimeDescriptorArray});
            append(joined, SpvOpExtension, {}, "SPV_EXT_descriptor_indexing");
        }
        if (opcode == SpvOpFunction && std::exchange(needs_variable, false)) {
            const uint32_t type = array.has_length || is_runtime_array ? new_id() : declared.type_of(kept);
            const uint32_t pointer = new_id();
            if (array.has_length) {
                append(joined, SpvOpTypeArray, {type, declared.type_of(kept), length});
            } else if (is_runtime_array) {
                append(joined, SpvOpTypeRuntimeArray, {type, declared.type_of(kept)});
            }
            append(joined, SpvOpTypePointer, {pointer, declared.storage_classes[kept], type});
            append(joined, SpvOpVariable, {pointer, kept, declared.storage_classes[kept]});
        }
        if (is_access(opcode, words)) {
            const uint32_t index = new_id();
            const uint32_t element = new_id();
            append(joined, SpvOpLoad, {declared.type_of(indices[words[3]]), index, indices[words[3]]});
            append(joined, SpvOpAccessChain, {declared.pointer_types[kept], element, kept, index});
            joined.insert(joined.end(), words.begin(), words.end());
            joined[joined.size() - words.size() + 3] = element;
        } else if (opcode == SpvOpEntryPoint) {
            append_entry_point(joined, words, indices, kept);
        } else if (opcode == SpvOpName && words[1] == kept) {
            append(joined, SpvOpName, {kept}, array.name);
        } else if (opcode == SpvOpName || opcode == SpvOpDecorate
                       ? words[1] == kept || !indices.contains(words[1])
                       : opcode != SpvOpVariable || !indices.contains(words[2])) {
            joined.insert(joined.end(), words.begin(), words.end());
        }
    });
    module = std::move(joined);
    return {};
}

} // namespace

Status split_buffer_arrays(TokenEditor& source, std::vector<BufferArray>& arrays) {
    const std::vector<size_t> declared = declared_arrays(source);
    std::map<std::string_view, std::vector<size_t>> places;
    for (const size_t at : declared) {
        places[source[at]];
    }
    for (size_t at = 0; at != source.size() && !places.empty(); ++at) {
        if (const auto name = places.find(source[at]); name != places.end()) {
            name->second.push_back(at);
        }
    }
    for (const size_t name_at : declared) {
        // After a dot it is a member's name, which matters only if the array is a member.
        std::vector<size_t> uses;
        std::ranges::copy_if(places[source[name_at]], std::back_inserter(uses), [&](size_t at) {
            return at > name_at && (source[at - 1] != "." || source.depth(name_at) != 0);
        });
        if (uses.empty()) {
            continue;
        }
        if (Status status =
                split(source, name_at, uses, arrays.emplace_back(BufferArray{std::string{source[name_at]}}));
            !status.ok()) {
            return status;
        }
    }
    return {};
}

Status join_buffer_arrays(const std::vector<BufferArray>& arrays, Words& module) {
    for (const BufferArray& array : arrays) {
        if (Status status = join(array, module); !status.ok()) {
            return status;
        }
    }
    return {};
}

} // namespace preheat::translator

// What a fuzz target is, and what they share. docs/development.md says how to run them.
#pragma once
#include "host/core/base/error.hpp"
#include "host/core/plugins/plugin_list.hpp"
#include "host/core/store/store.hpp"

namespace preheat::fuzz {

using Seeds = std::vector<Bytes>;

struct Target {
    std::string_view name;
    // Whether the reader took the input, as it must each seed. Any exception that comes out of this is a finding.
    bool (*run)(ByteView input);
    Seeds (*seeds)();
};

std::vector<Target> finder_targets();
std::vector<Target> container_targets();
std::vector<Target> engine_pack_targets();
std::vector<Target> stored_targets();
std::vector<Target> pipeline_targets();
std::vector<Target> ini_targets();
std::vector<Target> shipping_targets();
std::vector<Target> signature_targets();
std::vector<Target> catalog_targets();

inline void require(bool holds, const char* promise) {
    if (!holds) {
        throw std::logic_error{format("broken promise: {}", promise)};
    }
}

// An Error is how a reader refuses.
template <class Read> bool accepts(const Read& read) {
    try {
        read();
        return true;
    } catch (const Error&) {
        return false;
    }
}

// Stands between the parts of an input that has several.
inline constexpr ByteView seam = "\n--\n";

// Takes it from the front of `input`.
inline Bytes next_part(ByteView& input) {
    const ByteView part = input.substr(0, input.find(seam));
    input.remove_prefix(std::min(part.size() + seam.size(), input.size()));
    return Bytes{part};
}

// Makes or replaces a file in this process's own folder.
std::filesystem::path scratch_file(const char* name, ByteView content);

const plugins::PluginList& built_plugins();
const config::Config& default_config();
// An empty one, in memory.
store::Store new_store();
// A small module from the built translator. Those of two numbers are variants of each other.
Bytes sample_module(int variant);

} // namespace preheat::fuzz

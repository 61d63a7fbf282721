#include "host/precompile/usage/recordings.hpp"

#include <algorithm>

namespace preheat::precompile {

std::optional<Hash> keep_recording(const vulkan::Recording& recording, store::Store& store,
                                   const translate::Stages& stages) {
    for (const auto& code : recording.code) {
        stages.put({code->hash}, {code->bytes});
    }
    const Bytes& description = recording.unit.description;
    const auto is_stored = [&](const Hash& module) { return store.holds({store::tables::modules, module}); };
    if (!std::ranges::all_of(vulkan::modules_of(description), is_stored)) {
        return std::nullopt;
    }
    const store::Key key{store::tables::pipelines, hash_bytes(description)};
    // It is put even if a list has brought it before, since that moves its code to the recordings' folder.
    store.put(key, description);
    return key.hash;
}

} // namespace preheat::precompile

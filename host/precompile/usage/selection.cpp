#include "host/precompile/usage/selection.hpp"

#include "host/core/base/packing.hpp"

#include <algorithm>

namespace preheat::precompile {

namespace tables = store::tables;

store::Key origin_key(const Hash& configuration, const Hash& description) {
    Hash key;
    std::ranges::transform(configuration.bytes, description.bytes, key.bytes.begin(), std::bit_xor{});
    return {tables::origins, key};
}

void note_origin(store::Store& store, const Hash& configuration, const Hash& description) {
    if (const store::Key key = origin_key(configuration, description); !store.holds(key)) {
        store.put(key, pack(configuration));
    }
}

Origins::Origins(const store::Store& store) : m_pipelines(store.keys(tables::pipelines)) {
    const std::vector<Hash> origins = store.keys(tables::origins);
    m_origins.insert(origins.begin(), origins.end());
    m_configurations = store.keys(tables::configuration_uses); // An imported configuration has no use.
}

bool Origins::was_created_by(const Hash& configuration, const Hash& description) const {
    return m_origins.contains(origin_key(configuration, description).hash);
}

bool Origins::has_origin(const Hash& description) const {
    return std::ranges::any_of(m_configurations, [&](const Hash& one) { return was_created_by(one, description); });
}

std::vector<std::pair<Hash, PipelineOrigin>> Selection::pipelines(const store::Store& store) const {
    const Origins origins{store};
    std::vector<std::pair<Hash, PipelineOrigin>> selected;
    for (const Hash& description : origins.pipelines()) {
        const auto created = [&](const Hash& one) { return origins.was_created_by(one, description); };
        if (created(configuration)) {
            selected.emplace_back(description, PipelineOrigin::created_here);
        } else if (std::ranges::any_of(predecessors, created)) {
            selected.emplace_back(description, PipelineOrigin::inherited);
        } else if (std::ranges::any_of(applications, created) || (has_unknown && !origins.has_origin(description) &&
                                                                  std::ranges::none_of(placed_applications, created))) {
            selected.emplace_back(description, PipelineOrigin::unknown);
        }
    }
    return selected;
}

Hash Selection::maker(const Hash& model) const {
    return configuration == Hash{} ? model : hash_of(model, configuration);
}

} // namespace preheat::precompile

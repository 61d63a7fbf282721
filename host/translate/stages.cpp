#include "host/translate/stages.hpp"

#include <algorithm>

namespace preheat::translate {
namespace {

std::vector<store::Key> keys_of(const StageId& id) {
    std::vector<store::Key> keys{{store::tables::modules, id.module}};
    if (id.own) {
        keys.push_back({store::tables::own_bytes, *id.own});
    }
    return keys;
}

} // namespace

StageId id_of(const Stage& stage) {
    return {hash_bytes(stage.spirv), stage.own.empty() ? std::nullopt : std::optional{hash_bytes(stage.own)}};
}

Stages::Stages(store::Store& store) : m_store(store) {}

std::optional<Stage> Stages::get(const StageId& id) const {
    auto values = m_store.get(keys_of(id));
    if (!values.front() || !values.back()) {
        return std::nullopt;
    }
    return Stage{std::move(*values.front()), id.own ? std::move(*values.back()) : Bytes{}};
}

std::optional<Bytes> Stages::spirv(const Hash& module) const {
    return m_store.get({store::tables::modules, module});
}

bool Stages::holds(const StageId& id) const {
    return std::ranges::all_of(keys_of(id), [&](const store::Key& key) { return m_store.holds(key); });
}

void Stages::put(const StageId& id, const Stage& stage) const {
    if (holds(id)) {
        return;
    }
    m_store.put({store::tables::modules, id.module}, stage.spirv);
    if (id.own) {
        m_store.put({store::tables::own_bytes, *id.own}, stage.own);
    }
}

} // namespace preheat::translate

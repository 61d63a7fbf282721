#include "host/translate/stages.hpp"

#include "host/translate/module_codec.hpp"

namespace preheat::translate {

StageId id_of(const Stage& stage) {
    return {hash_bytes(stage.spirv), stage.own.empty() ? std::nullopt : std::optional{hash_bytes(stage.own)}};
}

Stages::Stages(store::Store& store, uint64_t memory_budget_bytes) : m_store(store), m_recent(memory_budget_bytes) {}

std::shared_ptr<const Stage> Stages::get(const StageId& id) const {
    const Hash key = id.own ? hash_after(id.module, id.own->view()) : id.module;
    if (auto recent = m_recent.find(key)) {
        return recent;
    }
    std::optional<Bytes> module = spirv(id.module);
    std::optional<Bytes> own = id.own ? m_store.get({store::tables::own_bytes, *id.own}) : Bytes{};
    if (!module || !own) {
        return nullptr;
    }
    auto stage = std::make_shared<const Stage>(Stage{std::move(*module), std::move(*own)});
    m_recent.keep(key, stage);
    return stage;
}

std::optional<Bytes> Stages::spirv(const Hash& module) const {
    const std::optional<Bytes> form = stored(module);
    return form ? decode(module, *form) : std::nullopt;
}

bool Stages::holds(const StageId& id) const {
    return spirv(id.module) && (!id.own || m_store.holds({store::tables::own_bytes, *id.own}));
}

void Stages::put(const StageId& id, const Stage& stage, const std::optional<Hash>& sibling) const {
    if (id.own && !m_store.holds({store::tables::own_bytes, *id.own})) {
        m_store.put({store::tables::own_bytes, *id.own}, stage.own);
    }
    const std::optional<Bytes> earlier = stored(id.module);
    if (earlier && decode(id.module, *earlier)) {
        return;
    }
    // A variant never replaces anything: another thread or process may have made this module a base.
    if (auto variant = sibling && !earlier ? encode_against(*sibling, stage.spirv) : std::nullopt) {
        m_store.put_if_absent({store::tables::modules, id.module}, std::move(*variant));
    } else {
        m_store.put({store::tables::modules, id.module}, encode_alone(stage.spirv));
    }
}

std::vector<Hash> Stages::modules_needed_by(const Hash& module) const {
    const std::optional<Hash> base = base_of(stored(module).value_or(Bytes{}));
    return base ? std::vector{*base} : std::vector<Hash>{};
}

std::optional<Bytes> Stages::stored(const Hash& module) const {
    return m_store.get({store::tables::modules, module});
}

std::optional<Bytes> Stages::decode(const Hash& module, ByteView form) const {
    const std::optional<Hash> base_module = base_of(form);
    const std::optional<Bytes> base = base_module ? stored(*base_module) : Bytes{};
    std::optional<Bytes> spirv = base ? decode_module(form, *base) : std::nullopt;
    if (spirv && hash_bytes(*spirv) != module) {
        spirv.reset();
    }
    return spirv;
}

std::optional<Bytes> Stages::encode_against(const Hash& sibling, ByteView spirv) const {
    std::optional<Bytes> base = stored(sibling);
    const Hash base_module = base ? base_of(*base).value_or(sibling) : sibling;
    if (base_module != sibling) {
        base = stored(base_module);
    }
    return base ? encode_variant(spirv, base_module, *base) : std::nullopt;
}

} // namespace preheat::translate

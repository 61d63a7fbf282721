#include "host/shaders/translate/stages.hpp"

#include "host/core/store/shared.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"

namespace preheat::translate {
namespace {

std::optional<Bytes> decode_checked(const Hash& module, ByteView form, std::optional<ByteView> base) {
    std::optional<Bytes> spirv = base ? spirv_codec::decode_module(form, *base) : std::nullopt;
    if (spirv && hash_bytes(*spirv) != module) {
        spirv.reset();
    }
    return spirv;
}

// A program's variants are mostly used together, so their base stays in memory too, in its stored form.
std::optional<Bytes> decode_keeping_base(const Hash& module, ByteView form, store::Store& store, RecentStages& recent) {
    const std::optional<Hash> base_module = spirv_codec::base_of(form);
    if (!base_module) {
        return decode_checked(module, form, ByteView{});
    }
    const Hash key = hash_after(*base_module, "base");
    if (const auto kept = recent.find(key)) {
        if (std::optional<Bytes> spirv = decode_checked(module, form, kept->translator_data)) {
            return spirv;
        }
    }
    std::optional<Bytes> base = store.get({store::tables::modules, *base_module});
    std::optional<Bytes> spirv = decode_checked(module, form, base);
    if (spirv && base) {
        recent.keep(key, std::make_shared<const Stage>(Stage{{}, std::move(*base)}));
    }
    return spirv;
}

// Our variant replaces one on the server, whose base may be lost there. Our base has just been sent.
bool replace_variant(store::Shared::Write& ours, ByteView theirs) {
    ours.keep_existing = false;
    return spirv_codec::base_of(theirs).has_value();
}

} // namespace

StageId id_of(const Stage& stage) {
    return {hash_bytes(stage.spirv),
            stage.translator_data.empty() ? std::nullopt : std::optional{hash_bytes(stage.translator_data)}};
}

std::shared_ptr<const Stage> Stages::get(const StageId& id) const {
    const Hash key = id.translator_data ? hash_after(id.module, id.translator_data->view()) : id.module;
    if (auto recent = m_recent.find(key)) {
        return recent;
    }
    const std::optional<Bytes> form = stored(id.module);
    std::optional<Bytes> module = form ? decode_keeping_base(id.module, *form, m_store, m_recent) : std::nullopt;
    if (module) {
        offer(id.module, *form);
    } else {
        module = fetch(id.module);
    }
    std::optional<Bytes> data =
        id.translator_data ? m_store.get({store::tables::own_bytes, *id.translator_data}) : Bytes{};
    if (!module || !data) {
        return nullptr;
    }
    auto stage = std::make_shared<const Stage>(Stage{std::move(*module), std::move(*data)});
    m_recent.keep(key, stage);
    return stage;
}

std::optional<Bytes> Stages::spirv(const Hash& module) const {
    const std::optional<Bytes> form = stored(module);
    return form ? decode(module, *form) : fetch(module);
}

std::optional<Bytes> Stages::fetch(const Hash& module) const {
    store::Shared* shared = m_store.shared();
    const store::Key key{store::tables::modules, module};
    std::optional<Bytes> form = shared != nullptr ? shared->get(key) : std::nullopt;
    if (!form) {
        return std::nullopt;
    }
    const std::optional<Hash> base_module = spirv_codec::base_of(*form);
    std::optional<Bytes> spirv = decode(module, *form);
    if (!spirv && base_module) {
        const store::Key base_key{store::tables::modules, *base_module};
        std::optional<Bytes> base = shared->get(base_key);
        spirv = decode_checked(module, *form, base);
        if (spirv) {
            m_store.put(base_key, std::move(*base));
        }
    }
    if (!spirv) {
        return std::nullopt;
    }
    if (base_module && !stored(module)) {
        m_store.put_if_absent(key, std::move(*form));
    } else {
        m_store.put(key, base_module ? spirv_codec::encode_alone(*spirv) : std::move(*form));
    }
    return spirv;
}

void Stages::offer(const Hash& module, ByteView form) const {
    store::Shared* shared = m_store.shared();
    if (shared == nullptr) {
        return;
    }
    const std::optional<Hash> base_module = spirv_codec::base_of(form);
    if (!base_module) {
        shared->offer({{store::tables::modules, module}, Bytes{form}});
    } else if (std::optional<Bytes> base = stored(*base_module)) {
        shared->offer({{store::tables::modules, *base_module}, std::move(*base)});
        shared->offer({{store::tables::modules, module}, Bytes{form}, true, replace_variant});
    }
}

bool Stages::holds(const StageId& id) const {
    // Afterwards the local and the shared cache both have the module.
    if (const std::optional<Bytes> form = stored(id.module); form && decode(id.module, *form)) {
        offer(id.module, *form);
    } else if (!fetch(id.module)) {
        return false;
    }
    return !id.translator_data || m_store.get({store::tables::own_bytes, *id.translator_data});
}

void Stages::put(const StageId& id, const Stage& stage, const std::optional<Hash>& sibling) const {
    if (id.translator_data && !m_store.get({store::tables::own_bytes, *id.translator_data})) {
        m_store.put({store::tables::own_bytes, *id.translator_data}, stage.translator_data);
    }
    const std::optional<Bytes> earlier = stored(id.module);
    if (earlier && decode(id.module, *earlier)) {
        offer(id.module, *earlier);
        return;
    }
    // A variant never replaces anything: another thread or process may have made this module a base.
    if (auto variant = sibling && !earlier ? encode_against(*sibling, stage.spirv) : std::nullopt) {
        offer(id.module, *variant);
        m_store.put_if_absent({store::tables::modules, id.module}, std::move(*variant));
    } else {
        Bytes alone = spirv_codec::encode_alone(stage.spirv);
        offer(id.module, alone);
        m_store.put({store::tables::modules, id.module}, std::move(alone));
    }
}

std::vector<Hash> Stages::modules_needed_by(const Hash& module) const {
    const std::optional<Hash> base = spirv_codec::base_of(stored(module).value_or(Bytes{}));
    return base ? std::vector{*base} : std::vector<Hash>{};
}

std::optional<Bytes> Stages::stored(const Hash& module) const {
    return m_store.get({store::tables::modules, module});
}

std::optional<Bytes> Stages::decode(const Hash& module, ByteView form) const {
    const std::optional<Hash> base_module = spirv_codec::base_of(form);
    return decode_checked(module, form, base_module ? stored(*base_module) : Bytes{});
}

std::optional<Bytes> Stages::encode_against(const Hash& sibling, ByteView spirv) const {
    std::optional<Bytes> base = stored(sibling);
    // The program's family may have come from another machine.
    if (!base && fetch(sibling)) {
        base = stored(sibling);
    }
    const Hash base_module = base ? spirv_codec::base_of(*base).value_or(sibling) : sibling;
    if (base_module != sibling) {
        base = stored(base_module);
    }
    return base ? spirv_codec::encode_variant(spirv, base_module, *base) : std::nullopt;
}

} // namespace preheat::translate

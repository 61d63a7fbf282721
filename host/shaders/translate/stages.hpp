#pragma once
#include "host/core/base/program.hpp"
#include "host/core/store/store.hpp"
#include "host/shaders/translate/recent_stages.hpp"

namespace preheat::translate {

// A stage by its content. Equal SPIR-V is stored once, and built once.
struct StageId {
    Hash module;
    std::optional<Hash> translator_data; // None if it is empty.

    auto operator<=>(const StageId&) const = default;
};

StageId id_of(const Stage& stage);

// Where stages are kept. A variant is stored as edits to one base, which needs no other. Only get() uses the stages
// in memory.
//
// A module may be a base in one cache and a variant in another. So it goes to and from a shared cache together with its
// base, and a form that needs no other replaces one that does. [any thread]
class Stages {
public:
    // `store` outlives this object. Decoded stages are kept in memory within `memory_budget_bytes`.
    Stages(store::Store& store, uint64_t memory_budget_bytes) : m_store(store), m_recent(memory_budget_bytes) {}

    // Returns null if the stage is missing or damaged.
    [[nodiscard]] std::shared_ptr<const Stage> get(const StageId& id) const;
    // Leaves the shared cache alone if the local one has an entry, so upkeep can use it.
    [[nodiscard]] std::optional<Bytes> spirv(const Hash& module) const;
    [[nodiscard]] bool holds(const StageId& id) const;
    // `sibling` is the module of another variant of the same program, if one is stored.
    void put(const StageId& id, const Stage& stage, const std::optional<Hash>& sibling = std::nullopt) const;
    // Returns the other modules that must stay for this one to be read.
    [[nodiscard]] std::vector<Hash> modules_needed_by(const Hash& module) const;

private:
    [[nodiscard]] std::optional<Bytes> fetch(const Hash& module) const;
    void offer(const Hash& module, ByteView form) const;
    [[nodiscard]] std::optional<Bytes> stored(const Hash& module) const;
    [[nodiscard]] std::optional<Bytes> decode(const Hash& module, ByteView form) const;
    [[nodiscard]] std::optional<Bytes> encode_against(const Hash& sibling, ByteView spirv) const;

    store::Store& m_store;
    mutable RecentStages m_recent;
};

} // namespace preheat::translate

#pragma once
#include "host/base/program.hpp"
#include "host/store/store.hpp"

namespace preheat::translate {

// A stage by its content. Equal SPIR-V is stored once, and built once.
struct StageId {
    Hash module;
    std::optional<Hash> own; // None if the translator gave no bytes of its own.

    auto operator<=>(const StageId&) const = default;
};

StageId id_of(const Stage& stage);

// Where stages are kept. [any thread]
class Stages {
public:
    explicit Stages(store::Store& store); // `store` outlives this object.

    [[nodiscard]] std::optional<Stage> get(const StageId& id) const;
    [[nodiscard]] std::optional<Bytes> spirv(const Hash& module) const;
    [[nodiscard]] bool holds(const StageId& id) const;
    void put(const StageId& id, const Stage& stage) const;

private:
    store::Store& m_store;
};

} // namespace preheat::translate

#include "host/frontends/api/declared_pipeline.hpp"

#include "host/frontends/api/handles.hpp"

using namespace preheat;
using frame::Cause;

namespace {

Hash declaration_of(ByteView draft, const preheat_pipeline::Stages& stages) {
    Hash hash = hash_bytes(draft);
    for (const auto& stage : stages) {
        hash = hash_after(hash, stage->request().view());
    }
    return hash;
}

} // namespace

runtime::Code api::code_of(const translate::Resolved& resolved) {
    return {{resolved.id.module, resolved.stage->spirv}, resolved.stage, resolved.stored};
}

preheat_pipeline::preheat_pipeline(preheat_device& owner, Bytes draft, Stages stages)
    : Pipeline(owner.session.observers(), declaration_of(draft, stages)), m_owner(owner), m_draft(std::move(draft)),
      m_stages(std::move(stages)) {}

preheat_pipeline::preheat_pipeline(preheat_device& owner, std::shared_ptr<api::SharedPipeline> created, Stages stages)
    : Pipeline(owner.session.observers(), created->properties().name), m_owner(owner), m_shared(std::move(created)),
      m_is_created_as_given(true), m_stages(std::move(stages)) {}

std::optional<Cause> preheat_pipeline::translate(Effort effort, Facts& facts) {
    std::vector<runtime::Code> code;
    std::vector<Hash> programs;
    std::vector<Hash> inputs;
    Cause cause = Cause::loaded;
    for (const auto& stage : m_stages) {
        const bool was_resolved = stage->peek() != nullptr;
        const translate::Resolved* resolved = stage->get(effort == Effort::full);
        if (resolved == nullptr) {
            return std::nullopt;
        }
        code.push_back(api::code_of(*resolved));
        programs.push_back(resolved->subject.program);
        if (resolved->inputs) {
            inputs.push_back(*resolved->inputs);
        }
        cause = !was_resolved && resolved->translated_live ? Cause::translated : cause;
    }
    if (!m_is_created_as_given) {
        m_shared = m_owner.pipelines.declare(m_draft, code, effort == Effort::full);
    }
    api::SharedPipeline* pipeline = m_shared.get();
    if (pipeline == nullptr) {
        return std::nullopt;
    }
    const api::SharedPipeline::Properties& properties = pipeline->properties();
    facts = {properties.name, properties.is_stored, std::move(programs), properties.stores};
    if (properties.is_stored && inputs.size() == code.size()) {
        m_owner.owner.game->inputs().add_pipeline(std::move(m_draft), std::move(inputs), properties.name);
    }
    m_target = pipeline;
    m_draft = Bytes{};
    m_stages.clear();
    return cause;
}

std::optional<Cause> preheat_pipeline::build(Effort effort) {
    if (m_is_created_as_given) {
        m_owner.session.note_compile(name(), std::array{api::Condition::not_describable});
        return Cause::compiled; // In the call that declared it.
    }
    return target()->build(effort == Effort::full,
                           [this](ByteView description, const auto& compiled) { explain(description, compiled); });
}

void preheat_pipeline::explain(ByteView description, const runtime::LinkedPipeline::Compiled& compiled) try {
    m_was_compile_avoidable = compiled.offered != runtime::OfferedData::empty;
    runtime::Game& game = *m_owner.owner.game;
    const api::SharedPipeline::Properties& properties = target()->properties();
    const preheat_work_item known = game.history().item_of({.subject = properties.name}, {});
    const vulkan::FindReflection find_reflection = [this](const Hash& module) -> const vulkan::ShaderReflection& {
        return m_owner.pipelines.reflection_of(module);
    };
    const api::Compilation compilation{.description = description,
                                       .compiled = compiled,
                                       .find_reflection = find_reflection,
                                       .is_stored = properties.is_stored,
                                       .was_known = known.listed != 0 || known.seen_in_play != 0,
                                       .has_other_features = m_owner.has_other_features};
    m_owner.session.note_compile(name(), missed_conditions(compilation, m_owner.driver.profile(), game.store()));
} catch (const Error& error) {
    // The pipeline is built all the same.
    m_owner.owner.setup.log().info("{}: it is not known why it had to be compiled: {}", name(), error.what());
}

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

preheat_pipeline::preheat_pipeline(preheat_device& owner, api::SharedPipeline& created, Stages stages)
    : Pipeline(owner.session.observers(), created.properties().name), m_owner(owner), m_created(&created),
      m_stages(std::move(stages)) {}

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
    api::SharedPipeline* pipeline =
        m_created != nullptr ? m_created : m_owner.pipelines.declare(m_draft, code, effort == Effort::full);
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
    if (m_created != nullptr) {
        return Cause::compiled; // In the call that declared it.
    }
    return target()->build(effort == Effort::full);
}

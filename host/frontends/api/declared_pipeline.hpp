#pragma once
#include "host/frontends/api/declared_pipelines.hpp"
#include "host/runtime/frame/pipeline.hpp"
#include "host/runtime/requested_stage.hpp"

#include <preheat/device.h>

// A declaration, and once its stages are translated, the pipeline that it stands for. [any thread]
struct preheat_pipeline final : preheat::frame::Pipeline {
public:
    using Stages = std::vector<std::shared_ptr<preheat::runtime::RequestedStage>>;

    // `draft` is from api::DeclaredPipelines.
    preheat_pipeline(preheat_device& owner, preheat::Bytes draft, Stages stages);
    // `created` is from api::DeclaredPipelines::create_as_given().
    preheat_pipeline(preheat_device& owner, std::shared_ptr<preheat::api::SharedPipeline> created, Stages stages);

    [[nodiscard]] preheat_device& owner() const { return m_owner; }
    // Returns null until its stages are translated.
    [[nodiscard]] preheat::api::SharedPipeline* target() const { return m_target.load(std::memory_order_acquire); }

    bool claim_optimising() override { return target()->linked().claim_optimising(); }
    void optimise() override { target()->linked().optimise(); }

private:
    std::optional<preheat::frame::Cause> translate(Effort effort, Facts& facts) override;
    std::optional<preheat::frame::Cause> build(Effort effort) override;
    [[nodiscard]] bool was_compile_avoidable() const override { return m_was_compile_avoidable; }
    void explain(preheat::ByteView description, const preheat::runtime::LinkedPipeline::Compiled& compiled);

    preheat_device& m_owner;
    std::atomic<preheat::api::SharedPipeline*> m_target = nullptr;
    std::shared_ptr<preheat::api::SharedPipeline> m_shared; // It holds the target.
    const bool m_is_created_as_given = false;
    bool m_was_compile_avoidable = true;
    preheat::Bytes m_draft; // These two are given up once there is a target.
    Stages m_stages;
};

namespace preheat::api {

runtime::Code code_of(const translate::Resolved& resolved);

} // namespace preheat::api

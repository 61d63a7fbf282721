#pragma once
#include "host/precompile/executors/crash_guard.hpp"

namespace preheat::precompile {

// Runs each step on the calling thread, under a CrashGuard. It is for use inside a game.
class GuardedExecutor : public LocalExecutor {
public:
    // The references outlive this object.
    GuardedExecutor(const plugins::Translators& translators, vulkan::PipelineBuilder& device, CrashGuard& guard);

    void while_listing(const std::function<void()>& steps) override;
    scan::Listing list(const scan::File& file) override;
    Stage translate(const Program& program, const Answerer& answerer) override;
    Stage finish(const FinishJob& job) override;
    vulkan::ShaderReflection reflect(ByteView spirv) override;
    Bytes build(ByteView description, std::span<const vulkan::ModuleCode> modules,
                vulkan::Libraries libraries) override;

private:
    const plugins::Translators& m_translators;
    const Hash m_device_key;
    CrashGuard& m_guard;
    CrashGuard::SharedMark* m_listing = nullptr;
};

} // namespace preheat::precompile

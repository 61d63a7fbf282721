#pragma once
#include "host/core/threads/single_flight.hpp"
#include "host/runtime/device/cache_data_store.hpp"
#include "host/runtime/device/preloaded_pipelines.hpp"
#include "host/runtime/frame/last_play.hpp"

namespace preheat::runtime {

// A module, with whatever keeps its bytes alive.
struct Code {
    vulkan::ModuleCode module;
    std::shared_ptr<const void> owner;
    bool stored = true; // If not, it may never come again, so nothing that is made from it is stored.
};

// What the libraries of one pipeline are made of, besides their descriptions.
struct BuildInputs {
    std::vector<Code> code;
    vulkan::SharedHandle games_layout; // Null where an equal one will do. Each library holds on to it.
    Hash samplers;                     // Equal for game's layouts that have the same immutable samplers.
};

// The stored data that the driver had for a unit which it compiled.
enum class OfferedData {
    none,
    similar,
    own,   // Empty data of a similar unit counts as this too.
    empty, // It was built ahead, but the driver keeps no compiled code.
};

// Builds the libraries and whole pipelines on a game's device. Each is taken from those that were preloaded, or made
// from the driver's stored data if there is any. What the driver had to compile is stored in turn. [any thread]
class LibraryCache : public vulkan::PipelineBuilder {
public:
    // The references outlive this object.
    LibraryCache(vulkan::ObjectFactory& driver, CacheDataStore& data, PreloadedPipelines& preloaded, const Log& log)
        : m_driver(driver), m_data(data), m_preloaded(preloaded), m_log(log) {}

    struct Result {
        vulkan::SharedHandle pipeline;
        frame::Cause cause = frame::Cause::loaded;
        OfferedData offered = OfferedData::none;
    };
    // Builds a unit only once for as long as anything holds it. Without `may_compile` it returns no pipeline rather
    // than wait for a compiler.
    [[nodiscard]] Result get_shared(const vulkan::BuildUnit& unit, const BuildInputs& inputs, bool may_compile);
    // Gives the caller a pipeline of its own.
    [[nodiscard]] Result build(const vulkan::BuildUnit& unit, const BuildInputs& inputs);

    // Returns what there is for a pipeline that the caller creates itself. Without `takes_pipeline` that is only data.
    [[nodiscard]] CachedPipeline find(const store::Key& key, bool takes_pipeline);

    [[nodiscard]] const vulkan::DeviceProfile& profile() const override { return m_driver.profile(); }
    Bytes build_ahead(ByteView description, std::span<const vulkan::ModuleCode> modules,
                      vulkan::Libraries libraries) override;

private:
    using KeyLock = std::optional<threads::SingleFlight::Lock>;

    // It releases `loading` before it compiles.
    Result build(const vulkan::BuildUnit& unit, const store::Key& key, const BuildInputs& inputs, bool may_compile,
                 KeyLock& loading);
    // Returns data that may or may not hit: under the layer that of a similar library, and otherwise that of the unit's
    // generic form.
    [[nodiscard]] std::optional<Bytes> find_similar(const vulkan::BuildUnit& unit);
    // Offers that data to the driver, but only once for a unit that is tried first without `may_compile`.
    [[nodiscard]] Result try_similar(const vulkan::BuildUnit& unit, const Hash& key, bool may_compile, bool is_stored,
                                     const std::function<vulkan::ObjectFactory::Built(ByteView data)>& create);
    [[nodiscard]] vulkan::SharedHandle find_shared(const Hash& name);
    void share(const Hash& name, const vulkan::SharedHandle& pipeline);

    vulkan::ObjectFactory& m_driver;
    CacheDataStore& m_data;
    PreloadedPipelines& m_preloaded;
    const Log& m_log;

    // A thread holds a unit's key in both while it loads that, and only in the second while it compiles. So a frame can
    // wait for a load, which is quick, and still not wait for a compiler.
    threads::SingleFlight m_loading;
    threads::SingleFlight m_building;

    std::mutex m_mutex;
    std::unordered_map<Hash, vulkan::SharedHandle::weak_type> m_shared;
    size_t m_size_of_next_sweep = 0;
    std::unordered_map<Hash, OfferedData>
        m_refused; // Similar data has missed for these, and they are yet to be compiled.
};

} // namespace preheat::runtime

#pragma once
#include "host/core/threads/thread_pool.hpp"
#include "host/runtime/device/build_methods.hpp"
#include "host/runtime/device/library_cache.hpp"

namespace preheat::runtime {

// A pipeline that Preheat builds for a game, by linking libraries or whole. Once it is built, its VkPipeline never
// changes. The optimised form of a fast link is only compiled and stored, for the next play. [any thread]
class LinkedPipeline {
public:
    // The references outlive every pipeline.
    struct Context {
        vulkan::ObjectFactory& driver;
        CacheDataStore& data;
        LibraryCache& libraries;
        BuildMethods& methods;
        const Log& log;
        bool optimises = false;
    };

    struct BuildRequest {
        Hash name;
        vulkan::Plan plan; // It may be empty if only build_whole() is called.
        BuildInputs inputs;
        // The pipeline as an unmodified game has asked for it, which is also the optimised form of its link. The caller
        // has chosen the build method. Without it the optimised form is an optimised link, and build() chooses the
        // method for `invariance_key`.
        std::optional<vulkan::BuildUnit> whole;
        Hash invariance_key;
    };

    // The first thing that was compiled for a pipeline. An optimised link has no modules.
    struct Compiled {
        vulkan::BuildUnit unit;
        OfferedData offered = OfferedData::none;
    };

    // `context` outlives this object.
    LinkedPipeline(const Context& context, BuildRequest request);
    // Adopts a pipeline that the driver has created already.
    LinkedPipeline(const Context& context, vulkan::SharedHandle created);

    // Returns null until it is built. It takes no lock.
    [[nodiscard]] VkPipeline handle() const { return m_handle.load(std::memory_order_acquire); }
    // Returns null once it is built, and optimised if that needs the request.
    [[nodiscard]] std::shared_ptr<const BuildRequest> request() const;

    // Without `may_compile` it returns none rather than wait for a compiler. With `helpers`, a link's two shader
    // libraries are compiled side by side. It fills in `compiled` if that is still empty. Both throw if the build
    // fails. [one thread at a time, until it is built]
    std::optional<frame::Cause> build(bool may_compile, threads::ThreadPool* helpers = nullptr,
                                      std::optional<Compiled>* compiled = nullptr);
    frame::Cause build_whole();

    // Returns true to the first caller only, who may call optimise(), and only for a fast link whose optimised form a
    // later play could use.
    [[nodiscard]] bool claim_optimising() { return m_can_be_optimised.exchange(false); }
    void optimise();

    // `callback` gets the driver's handle as soon as there is one, on any thread. It replaces an earlier callback.
    void on_built(std::function<void(VkPipeline)> callback);
    // Destroys the driver's objects. One that is not built yet is built all the same, since games create pipelines
    // just to fill caches.
    void release();

private:
    // The members are destroyed from the last to the first, as Vulkan requires.
    struct Objects {
        vulkan::SharedHandle games_layout;
        std::vector<vulkan::SharedHandle> libraries;
        vulkan::SharedHandle pipeline;
    };
    // What it takes to make an optimised link, and to store its data.
    struct OptimisedLink {
        std::vector<VkPipeline> libraries;
        VkPipelineLayout layout = VK_NULL_HANDLE;
        vulkan::BuildUnit unit; // It has a hash of the libraries' descriptions in place of its own.
        bool is_stored = false;
    };
    struct Linked {
        vulkan::SharedHandle pipeline; // Null if it would have to be compiled.
        bool compiled = false;
        bool can_be_optimised = false;
    };

    [[nodiscard]] Linked link(const BuildRequest& request, const Objects& objects, bool may_compile);
    [[nodiscard]] vulkan::ObjectFactory::Built link_optimised(ByteView data, vulkan::ObjectFactory::Compile compile);
    void keep(Objects objects, bool can_be_optimised);

    const Context& m_context;
    std::atomic<VkPipeline> m_handle{};
    std::atomic<bool> m_can_be_optimised = false;
    OptimisedLink m_optimised_link; // Only build() writes it.

    mutable std::mutex m_mutex;
    std::shared_ptr<const BuildRequest> m_request;
    Objects m_objects;
    std::function<void(VkPipeline)> m_on_built;
    bool m_is_released = false;
};

} // namespace preheat::runtime

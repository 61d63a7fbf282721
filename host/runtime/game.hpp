#pragma once
#include "host/core/platform/work_thread.hpp"
#include "host/precompile/precompile_all.hpp"
#include "host/precompile/usage/inputs_writer.hpp"
#include "host/runtime/configurations.hpp"
#include "host/runtime/open_cache.hpp"
#include "host/runtime/upkeep.hpp"
#include "host/shaders/translate/resolver.hpp"

namespace preheat::runtime {

// One game's cache, translations and history, which the embedding API and the command share. [any thread]
class Game {
public:
    // `setup` outlives this object. With no `cache`, nothing is kept.
    Game(const Setup& setup, std::unique_ptr<store::Backend> cache);
    ~Game();

    // Writes the figures, what was used, and all that waits to be written. A failure is logged.
    void save() noexcept;

    [[nodiscard]] store::Store& store() { return m_store; }
    [[nodiscard]] store::LruOrder& usage() { return m_usage; }
    [[nodiscard]] translate::Resolver& resolver() { return m_resolver; }
    [[nodiscard]] const translate::Resolver& resolver() const { return m_resolver; }
    [[nodiscard]] const translate::Translations& translations() const { return m_translations; }
    [[nodiscard]] precompile::History& history() { return m_history; }
    [[nodiscard]] precompile::InputsWriter& inputs() { return m_inputs; }
    [[nodiscard]] precompile::AddedSources& added_sources() { return m_added_sources; }
    // Returns the context for precompiling inside the game's own process.
    [[nodiscard]] precompile::Context context(precompile::Executor& executor);
    // `executor` opens the target's device.
    [[nodiscard]] precompile::Context context(precompile::Executor& executor, const Target& target);

    // `game` may reply PREHEAT_REPLY_DEFAULT. Without `may_translate` they give none rather than run a translator or
    // search an archive. Includes are looked for beside `path`.
    std::optional<translate::Resolved> resolve(const Program& program, const Answerer& game, bool may_translate,
                                               const std::filesystem::path& path = {});
    std::optional<translate::Resolved> resolve_file(const std::filesystem::path& path, const Answerer& game,
                                                    bool may_translate);
    // `previous` is null for a pipeline's first stage.
    std::optional<translate::Resolved> finish(const translate::Resolved& stage, const translate::Resolved* previous,
                                              ByteView state, bool may_translate);
    void save_figures();

    // `roots` are remembered. For none, it gives those of earlier calls that still exist.
    std::vector<std::filesystem::path> roots_for(std::vector<std::filesystem::path> roots);
    // Lets includes lie in `roots` before roots_for() is called with them.
    void expect_roots(std::span<const std::filesystem::path> roots) { m_defaults.add_scanned(roots); }
    // Imports the lists that shaders.lists names, and returns the problems.
    [[nodiscard]] std::vector<std::string> import_shipped_lists();
    precompile::Summary precompile(precompile::Options options, std::span<const precompile::Context> devices);

    // Prunes the cache to a little under cache.limit_mib, and returns how many entries were erased.
    uint64_t prune();
    // Prunes on a thread of its own, if the cache is past that limit. [once]
    void prune_in_background();
    // Returns whether it was. Precompiling everything again would then only pass the limit again.
    [[nodiscard]] bool was_past_limit() const { return m_pruner.has_value(); }
    [[nodiscard]] bool pruning_ends_by(platform::Deadline time) const { return !m_pruner || m_pruner->ends_by(time); }

    // Returns the device of the game's most important configuration.
    [[nodiscard]] std::optional<vulkan::DeviceChoice> device_choice();
    void remember(const vulkan::DeviceChoice& choice);
    // Stores that the game embeds Preheat, so that a play under the layer does not make it count as unmodified.
    void remember_embedding();
    // Stores whether any pipeline of a run took Preheat's layout. While no run has had one, no stage is built alone.
    void remember_layouts(bool took_ours);
    [[nodiscard]] std::optional<bool> took_our_layouts();

private:
    // Returns cache.limit_mib divided by the cache's size on disk.
    [[nodiscard]] double share_that_fits() const;

    const Setup& m_setup;
    store::Store m_store;
    store::LruOrder m_usage;
    translate::Translations m_translations;
    translate::Resolver m_resolver;
    translate::DefaultAnswers m_defaults;
    std::once_flag m_earlier_roots_added;
    precompile::History m_history{m_store};
    precompile::InputsWriter m_inputs{m_store, m_history, m_setup.log()};
    precompile::AddedSources m_added_sources;
    std::mutex m_saving_figures;
    std::atomic<bool> m_closing = false;
    std::optional<platform::WorkThread> m_pruner;
};

// Returns the paths that Game::roots_for() has remembered, whether or not they still exist.
std::vector<std::filesystem::path> stored_roots(store::Store& store);
// Forgets those of them that the system says do not exist, and returns them.
std::vector<std::filesystem::path> forget_missing_roots(store::Store& store);

} // namespace preheat::runtime

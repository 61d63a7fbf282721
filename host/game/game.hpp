#pragma once
#include "host/game/open_cache.hpp"
#include "host/game/upkeep.hpp"
#include "host/platform/work_thread.hpp"
#include "host/prepare/precompile.hpp"
#include "host/translate/resolver.hpp"

namespace preheat::game {

// One game's parts, wired together for all doors. [any thread]
class Game {
public:
    // `setup` outlives this object. With no `cache`, nothing is kept.
    Game(const Setup& setup, std::unique_ptr<store::Backend> cache);
    // Saves the figures, and what was used.
    ~Game();

    [[nodiscard]] store::Store& store() { return m_store; }
    [[nodiscard]] store::Usage& usage() { return m_usage; }
    [[nodiscard]] translate::Resolver& resolver() { return m_resolver; }
    [[nodiscard]] const translate::Resolver& resolver() const { return m_resolver; }
    [[nodiscard]] const translate::Translations& translations() const { return m_translations; }

    // `game` may reply PREHEAT_REPLY_DEFAULT.
    translate::Resolved resolve(const Program& program, const Answerer& game);
    translate::Resolved resolve_file(const std::filesystem::path& path, const Answerer& game);

    // The roots of `order` are remembered. If it has none, it gets those of earlier orders that still exist.
    prepare::Summary precompile(prepare::Order order, prepare::Workshop& workshop);

    // To a little under cache.limit_mib. Returns how many entries were erased.
    uint64_t prune();
    // On a thread of its own, if the cache is past that limit. [once]
    void prune_behind_play();

    // How the game last created its device.
    [[nodiscard]] std::optional<vulkan::DeviceChoice> device_choice();
    void remember(const vulkan::DeviceChoice& choice);

private:
    translate::Resolved resolve(const Program& program, const Answerer& game, const std::filesystem::path& path);
    [[nodiscard]] std::vector<std::filesystem::path> remembered_roots();
    // The limit over the size on disk.
    [[nodiscard]] double share_that_fits() const;

    const Setup& m_setup;
    store::Store m_store;
    store::Usage m_usage;
    translate::Translations m_translations;
    translate::Resolver m_resolver;
    prepare::DefaultAnswers m_defaults;
    std::atomic<bool> m_closing = false;
    std::optional<platform::WorkThread> m_pruner;
};

} // namespace preheat::game

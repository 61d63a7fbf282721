#pragma once
#include "host/game/setup.hpp"
#include "host/prepare/precompile.hpp"

namespace preheat::game {

// The configured cache plugin, opened for the game. Throws an Error if that cannot be done.
std::unique_ptr<store::Backend> open_cache(const Setup& setup);

// One game's parts, wired together for all doors. [any thread]
class Game {
public:
    // `setup` outlives this object. With no `cache`, nothing is kept.
    Game(const Setup& setup, std::unique_ptr<store::Backend> cache);

    [[nodiscard]] store::Store& store() { return m_store; }
    [[nodiscard]] const translate::Translations& translations() const { return m_translations; }

    // `game` may reply PREHEAT_REPLY_DEFAULT.
    std::shared_ptr<const translate::Resolved> resolve(const Program& program, const Answerer& game);
    std::shared_ptr<const translate::Resolved> resolve_file(const std::filesystem::path& path, const Answerer& game);

    // The roots of `order` are remembered. If it has none, it gets those of earlier orders that still exist.
    prepare::Summary precompile(prepare::Order order, prepare::Workshop& workshop);

    // How the game last created its device.
    [[nodiscard]] std::optional<vulkan::DeviceChoice> device_choice();
    void remember(const vulkan::DeviceChoice& choice);

private:
    std::shared_ptr<const translate::Resolved> resolve(const Program& program, const Answerer& game,
                                                       const std::filesystem::path& path);
    [[nodiscard]] std::vector<std::filesystem::path> remembered_roots();

    const Setup& m_setup;
    store::Store m_store;
    translate::Translations m_translations;
    prepare::DefaultAnswers m_defaults;
};

} // namespace preheat::game

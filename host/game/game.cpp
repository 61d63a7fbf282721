#include "host/game/game.hpp"

#include "host/base/error.hpp"
#include "host/base/packing.hpp"
#include "host/config/host_settings.hpp"

#include <algorithm>

namespace preheat::game {
namespace {

constexpr store::Key device_choice_key{store::tables::device_choice, {}};

} // namespace

std::unique_ptr<store::Backend> open_cache(const Setup& setup) {
    const std::string name =
        setup.config().text(config::find_setting(setup.settings(), config::host_settings().cache_backend.name));
    const plugins::Plugin* plugin = setup.catalog().find(PREHEAT_KIND_CACHE, name);
    if (plugin == nullptr) {
        refuse("cache.backend: no cache plugin named \"{}\" is installed", name);
    }
    return std::make_unique<store::Backend>(*plugin, setup.config(), setup.cache_folder());
}

Game::Game(const Setup& setup, std::unique_ptr<store::Backend> cache)
    : m_setup(setup), m_store(std::move(cache), setup.log()), m_translations(setup.translators(), m_store),
      m_defaults(setup.config(), setup.log()) {}

std::shared_ptr<const translate::Resolved> Game::resolve(const Program& program, const Answerer& game,
                                                         const std::filesystem::path& path) {
    return m_translations.resolve(program, [&](const Question& question) {
        Answer answer = game(question);
        return answer.reply == PREHEAT_REPLY_DEFAULT ? m_defaults.answer(question, path) : std::move(answer);
    });
}

std::shared_ptr<const translate::Resolved> Game::resolve(const Program& program, const Answerer& game) {
    return resolve(program, game, {});
}

std::shared_ptr<const translate::Resolved> Game::resolve_file(const std::filesystem::path& path, const Answerer& game) {
    const auto place = scan::split_path(path);
    if (!place) {
        fail("{}: there is no such file", path.string());
    }
    std::map<ProgramId, Bytes> programs;
    const auto problems = scan::Scanner{m_setup.translators()}.read(place->file, {&place->member, 1},
                                                                    [&](const scan::Place&, const Program& program) {
                                                                        programs.emplace(program.id, program.bytes);
                                                                        return programs.size() == 1;
                                                                    });
    if (programs.empty()) {
        throw Error{problems.empty() ? format("{}: no translator finds a program there", path.string())
                                     : problems.front()};
    }
    if (programs.size() > 1) {
        refuse("{}: holds several programs; pass the one that you mean to preheat_resolve", path.string());
    }
    try {
        return resolve({programs.begin()->first, programs.begin()->second}, game, path);
    } catch (const Error& error) {
        throw Error{format("{}: {}", path.string(), error.what()), error.code()};
    }
}

std::vector<std::filesystem::path> Game::remembered_roots() {
    std::vector<std::filesystem::path> roots;
    for (const Hash& key : m_store.keys(store::tables::roots)) {
        std::error_code ignored;
        if (const auto root = m_store.get({store::tables::roots, key});
            root && std::filesystem::exists(*root, ignored)) {
            roots.emplace_back(*root);
        }
    }
    std::ranges::sort(roots);
    return roots;
}

prepare::Summary Game::precompile(prepare::Order order, prepare::Workshop& workshop) {
    // Tables are listed as they are written.
    m_store.flush();
    for (const std::filesystem::path& root : order.roots) {
        std::error_code missing;
        if (const std::string full = std::filesystem::canonical(root, missing).string(); !missing) {
            m_store.put_if_absent({store::tables::roots, hash_bytes(full)}, full);
        }
    }
    if (order.roots.empty()) {
        order.roots = remembered_roots();
    }
    return prepare::precompile(order, {workshop, m_store, m_setup.translators(), m_translations, m_defaults});
}

std::optional<vulkan::DeviceChoice> Game::device_choice() {
    const auto stored = m_store.get(device_choice_key);
    return stored ? std::optional{unpack<vulkan::DeviceChoice>(*stored)} : std::nullopt;
}

void Game::remember(const vulkan::DeviceChoice& choice) {
    if (Bytes packed = pack(choice); m_store.get(device_choice_key) != packed) {
        m_store.put(device_choice_key, std::move(packed));
    }
}

} // namespace preheat::game

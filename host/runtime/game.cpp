#include "host/runtime/game.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/precompile/checkpoint.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/device_choice.hpp"

#include <algorithm>
#include <cmath>

namespace preheat::runtime {
namespace {

// Pruning leaves this much of the limit, so that it is not due again at once.
constexpr double pruned_share_of_limit = 0.9;

std::set<preheat_stage_kind> uncached_stages(const config::Config& config) {
    std::set<preheat_stage_kind> stages;
    preheat_stage_kind stage = PREHEAT_STAGE_VERTEX;
    for (const config::Setting& cached : config::host_settings().stages) {
        if (!config.flag(cached)) {
            stages.insert(stage);
        }
        ++stage;
    }
    return stages;
}

translate::Resolver::Settings resolver_settings(const Setup& setup) {
    const config::HostSettings& host = config::host_settings();
    const config::Config& config = setup.config();
    return {setup.enabled() && config.flag(host.learn), static_cast<uint32_t>(config.number(host.max_learned)),
            static_cast<uint32_t>(config.number(host.verify_percent)), uncached_stages(config)};
}

store::Key layouts_key() {
    return {store::tables::device_choice, hash_bytes("layouts")};
}

// It is local, since the game stores it again at its next start.
store::Key embedding_key() {
    return {store::tables::environment, hash_bytes("embeds Preheat")};
}

precompile::Coverage coverage_of(const config::Config& config, bool builds_stages_alone, bool predicts) {
    const config::HostSettings& host = config::host_settings();
    const std::string built = config.text(host.built_variants);
    return {static_cast<unsigned>(config.number(host.open_questions)),
            built == "all",
            built != "base",
            uncached_stages(config),
            builds_stages_alone,
            predicts ? static_cast<uint64_t>(config.number(host.max_predictions)) : 0,
            static_cast<uint64_t>(config.number(host.guesses_for_a_module)),
            builds_stages_alone && !predicts ? static_cast<uint64_t>(config.number(host.max_predictions)) : 0};
}

} // namespace

std::vector<std::filesystem::path> stored_roots(store::Store& store) {
    std::vector<std::filesystem::path> roots;
    for (const Hash& key : store.keys(store::tables::roots)) {
        if (const auto root = store.get({store::tables::roots, key})) {
            roots.emplace_back(*root);
        }
    }
    return roots;
}

std::vector<std::filesystem::path> forget_missing_roots(store::Store& store) {
    std::vector<std::filesystem::path> missing = stored_roots(store);
    std::erase_if(missing, [](const std::filesystem::path& root) {
        std::error_code unknown;
        return exists(root, unknown) || unknown;
    });
    for (const std::filesystem::path& root : missing) {
        store.erase({store::tables::roots, hash_bytes(root.string())});
    }
    return missing;
}

Game::Game(const Setup& setup, std::unique_ptr<store::Backend> cache)
    : m_setup(setup), m_store(std::move(cache), setup.log()), m_usage(m_store),
      m_translations(setup.translators(), m_store, m_usage,
                     static_cast<uint64_t>(setup.config().number(config::host_settings().stage_memory_mib)) << 20),
      m_resolver(m_translations, m_usage, setup.log(), resolver_settings(setup)),
      m_defaults(setup.config(), setup.translators().containers(), setup.log()) {}

Game::~Game() {
    m_closing = true;
    m_pruner.reset();
    save();
}

void Game::save() noexcept {
    try {
        m_inputs.write();
        m_usage.save();
        save_figures();
        m_store.flush();
    } catch (const std::exception& error) {
        // The store has already warned of a failed write.
        m_setup.log().info("this run's figures are not saved: {}", error.what());
    }
}

void Game::save_figures() {
    const std::lock_guard lock{m_saving_figures};
    m_resolver.counters().save(m_store);
}

std::optional<translate::Resolved> Game::resolve(const Program& program, const Answerer& game, bool may_translate,
                                                 const std::filesystem::path& path) {
    const plugins::Translator& translator = m_setup.translators().for_format(program.id.format);
    std::string refusal;
    precompile::GivenAnswers answers;
    const auto answer = [&](const Question& question) {
        Answer given = game(question);
        answers.add(question, given, translator.is_content(question.topic));
        if (given.reply != PREHEAT_REPLY_DEFAULT) {
            return given;
        }
        if (question.topic == PREHEAT_TOPIC_INCLUDE) {
            std::call_once(m_earlier_roots_added, [this] {
                try {
                    m_defaults.add_scanned(stored_roots(m_store));
                } catch (const Error& error) {
                    m_setup.log().warn("the paths that earlier runs scanned cannot be read: {}", error.what());
                }
            });
        }
        return m_defaults.answer(question, path, &refusal);
    };
    try {
        auto stage =
            may_translate ? m_resolver.resolve(program, answer) : m_resolver.resolve_stored(program.id, answer);
        if (stage && stage->stored && m_store.backend() != nullptr) {
            stage->inputs = m_inputs.add_translation(
                program, path.empty() ? "" : absolute(path).lexically_normal().string(), std::move(answers));
        }
        return stage;
    } catch (const Error& error) {
        throw Error{refusal.empty() ? error.what() : refusal + '\n' + error.what(), error.code()};
    }
}

std::optional<translate::Resolved> Game::resolve_file(const std::filesystem::path& path, const Answerer& game,
                                                      bool may_translate) {
    const auto place = scan::split_path(path);
    if (!place) {
        fail("{}: there is no such file", path.string());
    }
    if (!may_translate && !place->member.empty()) {
        return std::nullopt;
    }
    std::map<ProgramId, Bytes> programs;
    const auto problems = scan::Scanner{m_setup.translators()}.read_member(place->file, place->member, programs);
    if (programs.empty()) {
        throw Error{problems.empty() ? format("{}: no translator finds a program there", path.string())
                                     : problems.front()};
    }
    if (programs.size() > 1) {
        refuse("{}: holds several programs; pass the one that you mean to preheat_resolve", path.string());
    }
    try {
        return resolve({programs.begin()->first, programs.begin()->second}, game, may_translate, path);
    } catch (const Error& error) {
        throw Error{format("{}: {}", path.string(), error.what()), error.code()};
    }
}

std::optional<translate::Resolved> Game::finish(const translate::Resolved& stage, const translate::Resolved* previous,
                                                ByteView state, bool may_translate) {
    auto finished =
        may_translate ? m_resolver.finish(stage, previous, state) : m_resolver.finish_stored(stage, previous, state);
    if (finished) {
        const auto previous_inputs = previous != nullptr ? previous->inputs : std::nullopt;
        const bool has_inputs = finished->stored && stage.inputs && (previous == nullptr || previous_inputs);
        finished->inputs = has_inputs
                               ? std::optional{m_inputs.add_finish({*stage.inputs, previous_inputs, Bytes{state}})}
                               : std::nullopt;
    }
    return finished;
}

std::vector<std::filesystem::path> Game::roots_for(std::vector<std::filesystem::path> roots) {
    for (const std::filesystem::path& root : roots) {
        std::error_code missing;
        if (const std::string full = std::filesystem::canonical(root, missing).string(); !missing) {
            m_store.put_if_absent({store::tables::roots, hash_bytes(full)}, full);
        }
    }
    if (!roots.empty()) {
        return roots;
    }
    for (std::filesystem::path& root : stored_roots(m_store)) {
        if (std::error_code ignored; std::filesystem::exists(root, ignored)) {
            roots.push_back(std::move(root));
        } else {
            m_setup.log().warn("{}: was precompiled before, and is not there now", root.string());
        }
    }
    std::ranges::sort(roots);
    return roots;
}

std::vector<std::string> Game::import_shipped_lists() {
    std::vector<std::string> problems;
    const config::Value lists = m_setup.config().value(config::host_settings().lists);
    const std::filesystem::path& sets = m_setup.config().sets_folder();
    for (const std::string& list : lists.items) {
        try {
            // The player may name a set's list too.
            const std::filesystem::path in_sets =
                std::filesystem::path{list}.lexically_normal().lexically_relative(sets.lexically_normal());
            const bool is_of_set = lists.origin.source == config::Origin::Source::set_ini ||
                                   (!in_sets.empty() && *in_sets.begin() != "..");
            precompile::import_list_once(list, is_of_set ? precompile::ShippedBy::set : precompile::ShippedBy::game,
                                         m_history, m_store);
        } catch (const std::exception& error) {
            problems.push_back(format("shaders.lists: {}", error.what()));
        }
    }
    return problems;
}

precompile::Context Game::context(precompile::Executor& executor) {
    return context(executor, {chosen_configuration(m_store)});
}

precompile::Context Game::context(precompile::Executor& executor, const Target& target) {
    const bool is_unmodified = target.configuration && target.configuration->choice.unmodified;
    const bool predicts = is_unmodified && target.selection.has_predictions;
    std::optional<precompile::PlayedGame> played;
    // An imported archive is no play, and only a game that also embeds Preheat has a note on its layouts. The first
    // device's executable tells of an update.
    const std::optional<bool> took_ours = took_our_layouts();
    if (is_unmodified && !target.configuration->choice.partial && !took_ours.has_value() &&
        !m_store.holds(embedding_key())) {
        played = {target.selection.has_files ? target.last_use.executable : "", target.last_use.play};
    }
    return {executor,         m_store,
            m_usage,          m_setup.translators(),
            m_translations,   m_defaults,
            m_history,        m_added_sources,
            m_setup.log(),    coverage_of(m_setup.config(), !played && took_ours.value_or(true), predicts),
            target.selection, std::move(played)};
}

precompile::Summary Game::precompile(precompile::Options options, std::span<const precompile::Context> devices) {
    // Tables are listed as they are written.
    m_inputs.write();
    m_store.flush();
    options.roots = roots_for(std::move(options.roots));
    const auto problems = options.look_only ? std::vector<std::string>{} : import_shipped_lists();
    precompile::Summary summary = precompile::precompile_all(options, devices);
    summary.problems.insert(summary.problems.begin(), problems.begin(), problems.end());
    if (options.look_only) {
        // Looking with other settings or another driver replaces nothing.
        m_usage.drop_noted_versions();
    } else if (!summary.stopped && share_that_fits() < 1) {
        m_setup.log().warn("the cache was past cache.limit_mib, so {} entries were erased", prune());
    }
    return summary;
}

double Game::share_that_fits() const {
    const int64_t limit_mib = m_setup.config().number(config::host_settings().cache_limit_mib);
    const uint64_t bytes = limit_mib != 0 && m_store.backend() != nullptr ? cache_bytes_in_use(m_setup) : 0;
    return bytes != 0 ? static_cast<double>(limit_mib << 20) / static_cast<double>(bytes) : HUGE_VAL;
}

uint64_t Game::prune() {
    const uint64_t replaced = precompile::drop_replaced_pipelines(m_store, m_history);
    // What was erased before, and a journal, take room that is no entry's.
    m_store.backend()->compact();
    const double share = share_that_fits();
    precompile::erase_checkpoints(m_store);
    return replaced +
           runtime::prune(m_store, m_usage, m_translations.stages(),
                          {share < 1 ? share * pruned_share_of_limit : 1, [this] { return m_closing.load(); }});
}

void Game::prune_in_background() {
    if (share_that_fits() < 1) {
        const auto task = [this] {
            try {
                m_setup.log().info("the cache was past cache.limit_mib, so {} entries were erased", prune());
            } catch (const std::exception& error) {
                m_setup.log().warn("the cache cannot be pruned: {}", error.what());
            }
        };
        m_pruner.emplace(task, platform::WorkThread::Options{.stack = platform::WorkThread::Stack::ordinary});
    }
}

std::optional<vulkan::DeviceChoice> Game::device_choice() {
    std::optional<vulkan::DeviceConfiguration> first = targets_of(m_store).front().configuration;
    return first ? std::optional{std::move(first->choice)} : std::nullopt;
}

void Game::remember(const vulkan::DeviceChoice& choice) {
    remember_device_choice(m_store, choice);
}

void Game::remember_embedding() try {
    if (!m_store.holds(embedding_key())) {
        m_store.put(embedding_key(), {});
    }
} catch (const Error& error) {
    m_setup.log().info("it is not stored that the game embeds Preheat: {}", error.what());
}

// With vulkan.own_layouts, stages are built alone for the game's own layouts, whatever earlier runs have shown.
std::optional<bool> Game::took_our_layouts() {
    const auto stored = m_store.get(layouts_key());
    const bool guesses_layouts = m_setup.config().flag(config::host_settings().own_layouts);
    return stored ? std::optional{guesses_layouts || unpack<bool>(*stored)} : std::nullopt;
}

void Game::remember_layouts(bool took_ours) {
    if (const std::optional<bool> before = took_our_layouts(); !before || (took_ours && !*before)) {
        m_store.put(layouts_key(), pack(took_ours));
    }
}

} // namespace preheat::runtime

// <preheat/game.h>
#include "host/api/boundary.hpp"
#include "host/api/handles.hpp"
#include "host/base/c_text.hpp"
#include "host/plugins/abi.hpp"

#include <preheat/plugin.hpp>

using namespace preheat;
using namespace preheat::api;

namespace {

// Not a string: a thread_local with a destructor would keep the library from being unloaded.
thread_local char last_error[2048];

Log::Listener listener_of(const preheat_options& options) {
    if (options.log == nullptr) {
        return {};
    }
    return [log = options.log, context = options.log_context](Log::Level level, const std::string& line) {
        log(context, static_cast<preheat_log_level>(level), line.c_str());
    };
}

std::unique_ptr<store::Backend> cache_if_usable(const game::Setup& setup) {
    try {
        return setup.enabled() ? game::open_cache(setup) : nullptr;
    } catch (const Error& error) {
        setup.log().warn("Going on without a cache: {}", error.what());
        return nullptr;
    }
}

Answerer answerer_of(const preheat_answerer* answerer) {
    return [answerer](const Question& question) {
        return answerer != nullptr && answerer->ask != nullptr ? plugins::ask(*answerer, question)
                                                               : Answer{PREHEAT_REPLY_DEFAULT, {}};
    };
}

} // namespace

void api::set_last_error(const char* message) noexcept {
    last_error[std::string_view{message}.copy(last_error, sizeof last_error - 1)] = '\0';
}

const char* preheat_last_error(void) {
    return last_error;
}

preheat_status preheat_open(const preheat_options* options, preheat_game** game) {
    return guarded([&] {
        required(game, "game") = nullptr;
        const preheat_options given = read_struct(options);
        auto opened = std::make_unique<preheat_game>(
            game::SetupOptions{{text_of(given.game), text_of(given.config_file), text_of(given.cache_dir),
                                read_list<std::string>(given.overrides)},
                               read_list<std::filesystem::path>(given.plugin_folders),
                               read_list<const preheat_library*>(given.linked_in)});
        opened->setup.start_log(listener_of(given));
        if (given.strict != 0) {
            opened->setup.require_no_problems();
        } else {
            for (const std::string& problem : opened->setup.problems()) {
                opened->setup.log().warn("{}", problem);
            }
        }
        opened->game.emplace(opened->setup, cache_if_usable(opened->setup));
        opened->game->prune_behind_play();
        *game = opened.release();
    });
}

preheat_status preheat_close(preheat_game* game) {
    delete game;
    return PREHEAT_OK;
}

preheat_status preheat_resolve(preheat_game* game, const preheat_program* program, const preheat_answerer* answerer,
                               preheat_stage** stage) {
    return guarded([&] {
        required(stage, "stage") = nullptr;
        const preheat_program given = read_struct(&required(program, "program"));
        required(given.format, "program->format");
        auto resolved = required(game, "game").game->resolve(plugins::program_from(given), answerer_of(answerer));
        *stage = new preheat_stage{std::move(resolved)};
    });
}

preheat_status preheat_resolve_file(preheat_game* game, const char* path, const preheat_answerer* answerer,
                                    preheat_stage** stage) {
    return guarded([&] {
        required(stage, "stage") = nullptr;
        auto resolved = required(game, "game").game->resolve_file(&required(path, "path"), answerer_of(answerer));
        *stage = new preheat_stage{std::move(resolved)};
    });
}

preheat_status preheat_finish(preheat_game* game, const preheat_stage* stage, const preheat_stage* previous,
                              preheat_bytes state, preheat_stage** finished) {
    return guarded([&] {
        required(finished, "finished") = nullptr;
        *finished = new preheat_stage{required(game, "game")
                                          .game->resolver()
                                          .finish(required(stage, "stage").resolved,
                                                  previous != nullptr ? &previous->resolved : nullptr, view(state))};
    });
}

preheat_stage_bytes preheat_stage_get(const preheat_stage* stage) {
    if (stage == nullptr) {
        return {};
    }
    return {bytes_of(stage->resolved.stage->spirv), bytes_of(stage->resolved.stage->own)};
}

void preheat_stage_release(preheat_stage* stage) {
    delete stage;
}

void preheat_get_figures(const preheat_game* game, preheat_figures* figures) {
    using translate::Event;
    const auto of = [&](Event event) {
        return game != nullptr ? game->game->resolver().counters().of(event) : translate::Figure{};
    };
    write_struct(preheat_figures{.hits = of(Event::hit).count,
                                 .translated_live = of(Event::live_translation).count,
                                 .mismatches = of(Event::mismatch).count,
                                 .learned = of(Event::learned).count,
                                 .verified = of(Event::verified).count,
                                 .verify_differences = of(Event::verify_difference).count,
                                 .hit_ns = of(Event::hit).ns,
                                 .translate_ns = of(Event::live_translation).ns,
                                 .mismatch_ns = of(Event::mismatch).ns,
                                 .learn_ns = of(Event::learned).ns,
                                 .verify_ns = of(Event::verified).ns},
                 figures);
}

// <preheat/game.h> and <preheat/sources.h>
#include "host/core/base/c_text.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/plugins/abi.hpp"
#include "host/frontends/api/boundary.hpp"
#include "host/frontends/api/handles.hpp"

#include <preheat/plugin.hpp>
#include <preheat/sources.h>

using namespace preheat;
using namespace preheat::api;

namespace {

// Not a string: a thread_local with a destructor would keep the library from being unloaded.
thread_local char last_error[2048];

std::atomic<uint32_t> open_games = 0;

Log::Listener listener_of(const preheat_options& options) {
    if (options.log == nullptr) {
        return {};
    }
    return [log = options.log, context = options.log_context](Log::Level level, const std::string& line) {
        log(context, static_cast<preheat_log_level>(level), line.c_str());
    };
}

std::unique_ptr<store::Backend> cache_if_usable(const runtime::Setup& setup) {
    if (!setup.enabled()) {
        return nullptr;
    }
    try {
        return runtime::open_cache(setup);
    } catch (const Error& error) {
        try {
            auto local = runtime::open_local_cache(setup);
            setup.log().warn("Going on without the shared cache: {}", error.what());
            return local;
        } catch (const Error&) {
            setup.log().warn("Going on without a cache: {}", error.what());
            return nullptr;
        }
    }
}

Answerer answerer_of(const preheat_answerer* answerer) {
    return [answerer](const Question& question) {
        return answerer != nullptr && answerer->ask != nullptr ? plugins::ask(*answerer, question)
                                                               : Answer{PREHEAT_REPLY_DEFAULT, {}};
    };
}

// The game's snapshot is released with the last copy of the result.
std::shared_ptr<const preheat_answerer> share_snapshot(const preheat_snapshot* snapshot) {
    const preheat_snapshot given = read_struct(snapshot);
    return {new preheat_answerer{given.answerer}, [release = given.release](const preheat_answerer* answerer) {
                if (release != nullptr) {
                    release(answerer->context);
                }
                delete answerer;
            }};
}

Program program_of(const preheat_program* program) {
    const preheat_program given = read_struct(&required(program, "program"));
    required(given.format, "program->format");
    return plugins::program_from(given);
}

preheat_stage* new_stage(preheat_stage_kind kind, translate::Resolved resolved) {
    return new preheat_stage{std::make_shared<runtime::RequestedStage>(std::move(resolved)), kind};
}

preheat_stage* new_stage(preheat_stage_kind kind, const Hash& request, runtime::RequestedStage::Resolve resolve) {
    return new preheat_stage{std::make_shared<runtime::RequestedStage>(kind, request, std::move(resolve)), kind};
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
        const runtime::SetupOptions chosen{{text_of(given.game), text_of(given.config_file), text_of(given.cache_dir),
                                            read_list<std::string>(given.overrides)},
                                           read_list<std::filesystem::path>(given.plugin_folders),
                                           read_list<const preheat_library*>(given.linked_in)};
        auto opened = std::make_unique<preheat_game>(chosen);
        opened->setup.start_log(listener_of(given));
        if (given.strict != 0) {
            opened->setup.require_no_problems();
        } else {
            for (const std::string& problem : opened->setup.problems()) {
                opened->setup.log().warn("{}", problem);
            }
        }
        opened->policies.emplace(opened->setup.plugin_list(), opened->setup.config(), chosen.flags,
                                 opened->setup.log());
        opened->game.emplace(opened->setup, cache_if_usable(opened->setup));
        opened->game->remember_embedding();
        opened->game->prune_in_background();
        *game = opened.release();
        ++open_games;
    });
}

preheat_status preheat_close(preheat_game* game) {
    return guarded([&] {
        if (game != nullptr && game->attached_devices != 0) {
            game->game->save();
            throw Error{"a device is still attached, so nothing is freed", PREHEAT_BUSY};
        }
        open_games -= game != nullptr ? 1 : 0;
        delete game;
    });
}

uint32_t preheat_open_games(void) {
    return open_games;
}

preheat_status preheat_resolve(preheat_game* game, const preheat_program* program, const preheat_answerer* answerer,
                               preheat_stage** stage) {
    return guarded([&] {
        required(stage, "stage") = nullptr;
        const Program given = program_of(program);
        *stage = new_stage(given.id.stage, *required(game, "game").game->resolve(given, answerer_of(answerer), true));
    });
}

preheat_status preheat_resolve_file(preheat_game* game, const char* path, const preheat_answerer* answerer,
                                    preheat_stage** stage) {
    return guarded([&] {
        required(stage, "stage") = nullptr;
        *stage =
            new_stage(PREHEAT_STAGE_UNKNOWN,
                      *required(game, "game").game->resolve_file(&required(path, "path"), answerer_of(answerer), true));
    });
}

preheat_status preheat_request(preheat_game* game, const preheat_program* program, const preheat_snapshot* snapshot,
                               preheat_stage** stage) {
    return guarded([&] {
        const auto answers = share_snapshot(snapshot);
        required(stage, "stage") = nullptr;
        const Program given = program_of(program);
        *stage = new_stage(given.id.stage, given.id.hash(),
                           [&owner = *required(game, "game").game, id = given.id, bytes = Bytes{given.bytes},
                            answers](bool may_translate) {
                               return owner.resolve({id, bytes}, answerer_of(answers.get()), may_translate);
                           });
    });
}

preheat_status preheat_request_file(preheat_game* game, const char* path, preheat_stage_kind kind,
                                    const preheat_snapshot* snapshot, preheat_stage** stage) {
    return guarded([&] {
        const auto answers = share_snapshot(snapshot);
        required(stage, "stage") = nullptr;
        const std::filesystem::path file = std::filesystem::absolute(&required(path, "path"));
        *stage = new_stage(kind, hash_bytes(file.string()),
                           [&owner = *required(game, "game").game, file, answers](bool may_translate) {
                               return owner.resolve_file(file, answerer_of(answers.get()), may_translate);
                           });
    });
}

preheat_status preheat_finish(preheat_game* game, const preheat_stage* stage, const preheat_stage* previous,
                              preheat_bytes state, preheat_stage** finished) {
    return guarded([&] {
        required(finished, "finished") = nullptr;
        runtime::Game& owner = *required(game, "game").game;
        const auto unfinished = required(stage, "stage").stage;
        const auto before = previous != nullptr ? previous->stage : nullptr;
        const auto finish = [&owner, unfinished, before,
                             bytes = Bytes{view(state)}](bool may_translate) -> std::optional<translate::Resolved> {
            const translate::Resolved* first = before ? before->get(may_translate) : nullptr;
            const translate::Resolved* second = unfinished->get(may_translate);
            if (second == nullptr || (before && first == nullptr)) {
                return std::nullopt;
            }
            return owner.finish(*second, first, bytes, may_translate);
        };
        const bool resolved = unfinished->peek() != nullptr && (!before || before->peek() != nullptr);
        *finished = resolved ? new_stage(stage->program_kind, *finish(true))
                             : new_stage(stage->program_kind, hash_after(unfinished->request(), view(state)), finish);
    });
}

preheat_status preheat_add_file(preheat_game* game, const preheat_file* file) {
    return guarded([&] {
        const preheat_file given = read_struct(&required(file, "file"));
        const std::string name = text_of(given.name);
        if (name.empty() || given.read == nullptr) {
            refuse("`file` needs its name and its read function");
        }
        const Hash content = given.version.size != 0 ? hash_bytes(view(given.version)) : unique_id();
        const auto read = [given, name](uint64_t offset, char* buffer, size_t size) {
            if (size != 0 && given.read(given.context, offset, buffer, size) != PREHEAT_OK) {
                fail("{}: the game cannot read {} bytes at byte {}", name, size, offset);
            }
            return size;
        };
        required(game, "game")
            .game->added_sources()
            .add({name, {hash_bytes(name), hash_of(name, given.size, content), given.size}, read});
    });
}

preheat_status preheat_add_program(preheat_game* game, const preheat_program* program, const char* name) {
    return guarded([&] {
        const Program given = program_of(program);
        runtime::Game& owner = *required(game, "game").game;
        std::ignore = game->setup.translators().for_format(given.id.format);
        owner.added_sources().add(
            {given.id, Bytes{given.bytes}, name != nullptr ? name : translate::name_of(given.id)});
    });
}

preheat_stage_bytes preheat_stage_get(const preheat_stage* stage) {
    const translate::Resolved* resolved = stage != nullptr ? stage->stage->peek() : nullptr;
    if (resolved == nullptr) {
        return {};
    }
    return {bytes_of(resolved->stage->spirv), bytes_of(resolved->stage->translator_data)};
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

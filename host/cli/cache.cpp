// The `cache` commands.
#include "host/cli/commands.hpp"
#include "host/cli/output.hpp"
#include "host/game/cache_files.hpp"
#include "host/game/game.hpp"
#include "host/platform/replace_file.hpp"
#include "host/prepare/lists.hpp"
#include "host/prepare/prepared.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {

ExitStatus verify_cache(const Call& call, const game::Setup& setup) {
    game::Game game{setup, game::open_local_cache(setup)};
    const auto [entries, damaged] = game::verify(game.store(), game.translations().stages());
    if (damaged != 0) {
        prepare::forget_prepared(game.store());
    }
    if (call.json) {
        print(boost::json::object{{"entries", entries}, {"damaged", damaged}});
    } else if (damaged == 0) {
        print(format("All {} entries are whole.", entries));
    } else {
        print(format("{} of {} entries were damaged, and are dropped. `preheat precompile` or play makes them again.",
                     damaged, entries));
    }
    return damaged == 0 ? done : work_failed;
}

ExitStatus prune_cache(const Call& call, const game::Setup& setup) {
    const uint64_t before = game::cache_bytes(setup.cache_folder());
    const uint64_t erased = game::Game{setup, game::open_local_cache(setup)}.prune();
    const uint64_t after = game::cache_bytes(setup.cache_folder());
    if (call.json) {
        print(boost::json::object{{"erased", erased}, {"bytes_before", before}, {"bytes", after}});
    } else {
        print(format("Erased {} entries. The cache took {}, and now takes {}.", erased, size_text(before),
                     size_text(after)));
    }
    return done;
}

ExitStatus remove_cache(const Call& call, const game::Setup& setup) {
    const uint64_t bytes = game::cache_bytes(setup.cache_folder());
    game::remove_cache(setup.cache_folder());
    if (call.json) {
        print(boost::json::object{{"game", setup.config().game()}, {"bytes_removed", bytes}});
    } else if (bytes == 0) {
        print(format("The game \"{}\" has no cache.", setup.config().game()));
    } else {
        print(format("Removed the cache of the game \"{}\": {}.", setup.config().game(), size_text(bytes)));
    }
    return done;
}

ExitStatus import_lists(const Call& call, const game::Setup& setup) {
    game::Game game{setup, game::open_local_cache(setup)};
    const auto [pipelines, programs, added] = prepare::import_lists(call.paths, game.history(), game.store());
    if (call.json) {
        print(boost::json::object{{"pipelines", pipelines}, {"programs", programs}, {"added", added}});
    } else {
        print(format("Imported {} pipelines and {} programs, of which {} are new.", pipelines, programs, added));
    }
    return done;
}

ExitStatus export_list(const Call& call, const game::Setup& setup) {
    prepare::ListCounts counts;
    Bytes list;
    if (game::cache_bytes(setup.cache_folder()) != 0) {
        game::Game game{setup, game::open_local_cache(setup)};
        list = prepare::export_list(game.history(), game.store(), counts);
    }
    if (counts.pipelines + counts.programs == 0) {
        fail("the game \"{}\" has not been played, so there is nothing to export", setup.config().game());
    }
    platform::FileReplacement{call.output}.commit(list);
    if (call.json) {
        print(boost::json::object{
            {"pipelines", counts.pipelines}, {"programs", counts.programs}, {"bytes", list.size()}});
    } else {
        print(format("Wrote {} pipelines and {} programs to {}.", counts.pipelines, counts.programs,
                     call.output.string()));
    }
    return done;
}

} // namespace preheat::cli

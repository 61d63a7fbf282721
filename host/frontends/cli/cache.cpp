// The `cache` commands.
#include "host/core/config/words.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/precompile/checkpoint.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/dxvk_note.hpp"
#include "host/runtime/game.hpp"
#include "host/runtime/listed_targets.hpp"
#include "host/tools/dxvk/helper_process.hpp"
#include "host/tools/fossilize/export.hpp"
#include "host/tools/fossilize/import.hpp"
#include "host/tools/launcher/games.hpp"
#include "host/tools/launcher/steam.hpp"
#include "host/tools/recipe/build.hpp"
#include "host/tools/recipe/logs.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

std::optional<std::string> steam_app_of(const std::filesystem::path& path, const runtime::Setup& setup) {
    constexpr std::string_view prefix = "steam:";
    const std::string word = path.string();
    if (std::error_code absent; exists(path, absent) || (word != "steam" && !word.starts_with(prefix))) {
        return std::nullopt;
    }
    return word == "steam" ? setup.config().game() : word.substr(prefix.size());
}

ExitStatus import_into(const runtime::Setup& setup, std::span<const std::filesystem::path> paths, bool as_json) {
    fossilize::Sources sources = fossilize::open_sources(paths);
    runtime::Game game{setup, runtime::open_local_cache(setup)};
    const precompile::ListCounts listed = precompile::import_lists(sources.others, game.history(), game.store());
    const fossilize::Imported archived =
        import_archives(sources.archives, game.store(), game.translations().stages(), game.history());
    if (archived.pipelines != 0 && !game.device_choice()) {
        game.remember(archived.choice);
        game.store().flush();
    }

    std::vector<std::string>& problems = sources.problems;
    std::ranges::copy(archived.problems, std::back_inserter(problems));
    const uint64_t pipelines = listed.pipelines + archived.pipelines;
    const uint64_t added = listed.added + archived.added;
    if (as_json) {
        print(boost::json::object{{"game", setup.config().game()},
                                  {"pipelines", pipelines},
                                  {"programs", listed.programs},
                                  {"added", added},
                                  {"modules", listed.modules},
                                  {"configurations", listed.configurations},
                                  {"aged_out", listed.aged_out},
                                  {"left_out", archived.left_out},
                                  {"ray_tracing", archived.ray_tracing},
                                  {"problems", boost::json::array(problems.begin(), problems.end())}});
        return done;
    }
    for (const std::string& problem : problems) {
        print_stderr(problem);
    }
    print(format("Imported {} pipelines and {} programs for the game \"{}\", of which {} are new.", pipelines,
                 listed.programs, setup.config().game(), added));
    if (listed.aged_out != 0) {
        print(
            format("Left out {} that neither a recent list nor the newest version of the game has.", listed.aged_out));
    }
    if (archived.left_out != 0) {
        print(format("Left out {} pipelines that cannot be read whole.", archived.left_out));
    }
    return done;
}

runtime::Verification verify_entries(const runtime::Setup& setup, std::vector<std::string>& problems) {
    const size_t set_aside = runtime::files_set_aside(setup).size();
    runtime::Game game{setup, runtime::open_local_cache(setup)};
    if (runtime::files_set_aside(setup).size() > set_aside) {
        problems.emplace_back("the cache was damaged as a whole, and only the entries that were saved are counted");
    }
    const runtime::Verification result = runtime::verify(game.store(), game.translations().stages());
    if (result.damaged != 0) {
        precompile::erase_checkpoints(game.store());
    }
    try {
        // This is where a backend looks at the whole of its own structure.
        game.store().backend()->compact();
    } catch (const Error& error) {
        problems.push_back(
            format("the entries were read, but checking and compacting the cache as a whole failed: {}", error.what()));
    }
    return result;
}

void print_no_cache(const runtime::Setup& setup) {
    print(format("The game \"{}\" has no cache.", setup.config().game()));
}

} // namespace

ExitStatus verify_cache(const Options& options, const runtime::Setup& setup) {
    const bool has_cache = !launcher::has_no_cache(setup);
    std::vector<std::string> problems;
    const auto [entries, damaged] = has_cache ? verify_entries(setup, problems) : runtime::Verification{};
    for (const std::string& problem : problems) {
        print_stderr(problem);
    }
    if (options.json) {
        print(boost::json::object{{"entries", entries},
                                  {"damaged", damaged},
                                  {"problems", boost::json::array(problems.begin(), problems.end())}});
    } else if (!has_cache) {
        print_no_cache(setup);
    } else if (damaged == 0 && problems.empty()) {
        print(format("All {} entries are whole.", entries));
    } else if (damaged == 0) {
        print(format("{} entries are whole, but others may be lost.", entries));
    } else {
        print(format("{} of {} entries were damaged, and are dropped. `preheat precompile` or play makes them again.",
                     damaged, entries));
    }
    return damaged == 0 && problems.empty() ? done : work_failed;
}

ExitStatus prune_cache(const Options& options, const runtime::Setup& setup) {
    const uint64_t before = runtime::cache_bytes(setup);
    const bool has_cache = !launcher::has_no_cache(setup);
    const uint64_t erased = has_cache ? runtime::Game{setup, runtime::open_local_cache(setup)}.prune() : 0;
    const uint64_t after = runtime::cache_bytes(setup);
    if (options.json) {
        print(boost::json::object{{"erased", erased}, {"bytes_before", before}, {"bytes", after}});
    } else if (!has_cache) {
        print_no_cache(setup);
    } else {
        print(format("Erased {} entries. The cache took {}, and now takes {}.", erased, size_text(before),
                     size_text(after)));
    }
    return done;
}

ExitStatus remove_cache(const Options& options, const runtime::Setup& setup) {
    const uint64_t bytes = runtime::cache_bytes(setup);
    recipe::remove_logs(recipe::logs_folder(setup.cache_folder()));
    dxvk::remove_scratch_folder(setup);
    runtime::remove_cache(setup);
    runtime::remove_dxvk_notes(setup);
    if (options.json) {
        print(boost::json::object{{"game", setup.config().game()}, {"bytes_removed", bytes}});
    } else if (bytes == 0) {
        print_no_cache(setup);
    } else {
        print(format("Removed the cache of the game \"{}\": {}.", setup.config().game(), size_text(bytes)));
    }
    return done;
}

ExitStatus import_lists(const Options& options, const runtime::Setup& setup) {
    std::vector<std::filesystem::path> paths;
    std::set<std::string> apps;
    for (const std::filesystem::path& path : options.paths) {
        if (const auto app = steam_app_of(path, setup)) {
            apps.insert(*app);
            std::ranges::move(launcher::steam_archive_folders(*app), std::back_inserter(paths));
        } else {
            paths.push_back(path);
        }
    }
    if (apps.size() > 1) {
        refuse("these are {} different Steam games; import one at a time", apps.size());
    }
    if (apps.empty() || !options.flags.game.empty()) {
        return import_into(setup, paths, options.json);
    }
    // That is the name which the game has under the layer.
    const runtime::Setup of_app{{launcher::flags_for_game(options.flags, *apps.begin())}};
    of_app.require_no_problems();
    return import_into(of_app, paths, options.json);
}

ExitStatus export_list(const Options& options, const runtime::Setup& setup) {
    using precompile::EntryKind;
    const std::string file = options.output.string();
    const bool is_archive = config::lower(options.output.extension().string()) == ".foz";
    if (is_archive && !options.with_code) {
        refuse("{}: a Fossilize archive holds the game's shader code. Give --with-code, or name the file *.list for a "
               "list without code.",
               file);
    }
    precompile::List list;
    if (runtime::cache_bytes(setup) != 0) {
        runtime::Game game{setup, runtime::open_local_cache(setup)};
        list = precompile::export_list(game.history(), game.store(), runtime::own_plays(game.store()),
                                       options.with_code ? precompile::Code::included : precompile::Code::left_out);
    }
    if (list.entries.empty()) {
        fail("the game \"{}\" has not been played, so there is nothing to export", setup.config().game());
    }
    const fossilize::Exported archive = is_archive ? fossilize::export_archive(list) : fossilize::Exported{};
    if (is_archive && archive.pipelines == 0) {
        fail("{}: an archive can hold none of the pipelines of the game \"{}\"{}{}", file, setup.config().game(),
             archive.left_out.empty() ? "" : ": ", archive.left_out.empty() ? "" : archive.left_out.begin()->first);
    }
    const Bytes list_bytes = is_archive ? Bytes{} : precompile::encode_list(list);
    const ByteView bytes = is_archive ? archive.bytes : list_bytes;
    platform::write_file_atomically(options.output, bytes);

    const uint64_t pipelines = is_archive ? archive.pipelines : list.pipelines();
    const uint64_t programs = is_archive ? 0 : list.count(EntryKind::program);
    for (const auto& [reason, count] : archive.left_out) {
        print_stderr(format("Left out {} pipelines: {}.", count, reason));
    }
    if (list.has_code()) {
        print_stderr(
            format("{} holds the game's shader code. Give it to others only if the game's licence allows that.", file));
    }
    if (options.json) {
        print(boost::json::object{{"pipelines", pipelines},
                                  {"programs", programs},
                                  {"modules", is_archive ? archive.modules : list.count(EntryKind::module)},
                                  {"configurations", is_archive ? 0 : list.count(EntryKind::configuration)},
                                  {"left_out", list.pipelines() - pipelines},
                                  {"bytes", bytes.size()}});
    } else {
        print(format("Wrote {} pipelines and {} programs to {}.", pipelines, programs, file));
    }
    return done;
}

} // namespace preheat::cli

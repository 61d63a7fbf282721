#include "host/frontends/cli/run_summary.hpp"

#include "host/core/base/format.hpp"
#include "host/core/platform/paths.hpp"
#include "host/tools/launcher/layer_environment.hpp"
#include "host/tools/report/sentences.hpp"

#include <algorithm>

namespace preheat::cli {
namespace {

using runtime::RunNote;
using Notes = std::vector<RunNote>;

std::string cannot_tell(std::string_view why) {
    return format("Preheat cannot tell how play went: {}.", why);
}

// Returns a sum for each game that has created a pipeline, the largest first.
Notes sums_of_games(const Notes& notes) {
    Notes sums;
    for (const RunNote& note : notes) {
        if (note.figures.pipelines.created == 0) {
            continue;
        }
        if (const auto sum = std::ranges::find(sums, note.game, &RunNote::game); sum != sums.end()) {
            sum->figures.pipelines += note.figures.pipelines;
            sum->figures.complete = sum->figures.complete && note.figures.complete;
        } else {
            sums.push_back(note);
        }
    }
    std::ranges::sort(sums, std::greater{}, [](const RunNote& sum) {
        return std::pair{sum.figures.pipelines.created, sum.game};
    });
    return sums;
}

const RunNote* first_of_kind(const Notes& notes, RunNote::Kind kind) {
    const auto found = std::ranges::find(notes, kind, &RunNote::kind);
    return found != notes.end() ? &*found : nullptr;
}

std::string switched_off_text(const RunNote& note) {
    return format("Preheat is switched off for the game \"{}\", by preheat.enabled.", note.game);
}

std::string line_with_pipelines(const Notes& sums, const runtime::RunNoteFolder::Content& content) {
    std::string line = "Preheat:";
    for (const RunNote& sum : sums) {
        line += format(" \"{}\" created {}.", sum.game, report::counts_text(sum.figures.pipelines));
    }
    if (const RunNote* off = first_of_kind(content.notes, RunNote::Kind::switched_off)) {
        line += ' ' + switched_off_text(*off);
    }
    if (!std::ranges::all_of(sums, [](const RunNote& sum) { return sum.figures.complete; })) {
        line += format(" {}", report::incomplete_play_text);
    } else if (content.some_are_lost) {
        line += " Some figures could not be saved, and are not counted.";
    }
    if (const auto lacking = std::ranges::find_if(
            sums, [](const RunNote& sum) { return sum.figures.pipelines.all_not_recorded() != 0; });
        lacking != sums.end()) {
        line += format(" See `preheat doctor {}`.", report::game_flag(lacking->game));
    }
    return line;
}

std::string line_without_pipelines(const runtime::RunNoteFolder::Content& content) {
    const Notes& notes = content.notes;
    if (const RunNote* off = first_of_kind(notes, RunNote::Kind::switched_off)) {
        return switched_off_text(*off);
    }
    if (content.some_are_lost) {
        return cannot_tell("the game's figures could not be saved");
    }
    if (notes.empty()) {
        return "Preheat saw no Vulkan device. The game may use OpenGL, be a 32-bit program while Preheat's 32-bit "
               "part is not installed, or have been left to another process to start.";
    }
    const auto has_ended = [](const RunNote& note) { return note.figures.complete; };
    if (first_of_kind(notes, RunNote::Kind::figures) != nullptr && std::ranges::all_of(notes, has_ended)) {
        return "Preheat saw a Vulkan device, but no pipeline.";
    }
    return cannot_tell(first_of_kind(notes, RunNote::Kind::embeds_preheat) != nullptr
                           ? "the game has a Preheat of its own, which gave no figures"
                           : "it saw a Vulkan device, but no pipeline before the game failed, was killed or was left "
                             "running");
}

} // namespace

// The folder is beside the caches, because Steam's container can write there.
RunSummary::RunSummary(const runtime::Setup& setup) {
    try {
        m_folder = std::make_unique<runtime::RunNoteFolder>(setup.cache_folder().parent_path());
    } catch (const std::exception& error) {
        m_why_no_folder = error.what();
    }
}

std::string RunSummary::line() const {
    if (platform::environment_variable(launcher::layer_off_variable)) {
        return format("Preheat is switched off, by {}.", launcher::layer_off_variable);
    }
    if (!m_folder) {
        return cannot_tell(m_why_no_folder);
    }
    try {
        const runtime::RunNoteFolder::Content content = m_folder->read();
        if (content.notes.empty() && !(exists(launcher::layer_manifest()) && exists(launcher::layer_library()))) {
            return cannot_tell("its layer is missing");
        }
        const Notes sums = sums_of_games(content.notes);
        return sums.empty() ? line_without_pipelines(content) : line_with_pipelines(sums, content);
    } catch (const std::exception& error) {
        return cannot_tell(error.what());
    }
}

} // namespace preheat::cli

#include "host/runtime/unrecorded.hpp"

#include "host/core/base/packing.hpp"
#include "host/runtime/configurations.hpp"
#include "host/runtime/play_history.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

// The key has the version, because a newer Preheat may be able to record these pipelines.
store::Key key_of(const std::string& executable) {
    return {store::tables::launches, hash_of("not recorded", std::string_view{PREHEAT_VERSION}, executable)};
}

frame::PipelineCounts stored_counts(store::Store& store, const std::string& executable) {
    const auto stored = store.get(key_of(executable));
    return stored ? unpack<frame::PipelineCounts>(*stored) : frame::PipelineCounts{};
}

} // namespace

void note_unrecorded(store::Store& store, const frame::PlayFigures& figures) {
    const frame::PipelineCounts& now = figures.pipelines;
    const frame::PipelineCounts before = stored_counts(store, figures.executable);
    if (now.created < before.created && now.all_not_recorded() <= before.all_not_recorded()) {
        return;
    }
    if (!now.not_recorded.empty()) {
        store.put(key_of(figures.executable), pack(now));
    } else if (!before.not_recorded.empty()) {
        store.erase(key_of(figures.executable));
    }
}

frame::PipelineCounts unrecorded_pipelines(store::Store& store) {
    std::set<std::string> executables{""}; // An embedding game has none.
    for (const auto& [configuration, use] : configuration_uses(store)) {
        executables.insert(use.executable);
    }
    const frame::PlayFigures last = last_play_figures(store).value_or(frame::PlayFigures{});
    executables.insert(last.executable);
    frame::PipelineCounts all;
    for (const std::string& executable : executables) {
        all += stored_counts(store, executable);
    }
    for (const auto& [cause, count] : last.pipelines.not_recorded) {
        all.not_recorded[cause] = std::max(all.not_recorded[cause], count);
    }
    return {.not_recorded = std::move(all.not_recorded)};
}

} // namespace preheat::runtime

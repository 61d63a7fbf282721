#include "host/runtime/play_history.hpp"

#include "host/core/base/packing.hpp"
#include "host/runtime/frame/wait_log.hpp"
#include "host/runtime/last_played.hpp"
#include "host/runtime/launches.hpp"

#include <algorithm>

namespace preheat::runtime {
namespace {

namespace tables = store::tables;

// More than one is kept, because a device that is still open may yet turn out to overlap a later one.
constexpr size_t earlier_plays_kept = 2;
constexpr store::Key key_of_1_0{tables::last_play, {}};

struct Row {
    Hash key;
    DevicePlay device;
};
using Rows = std::vector<Row>; // Of one play.

bool are_of_one_play(const DevicePlay& one, const DevicePlay& other) {
    const bool overlap = one.opened_us < other.written_us && other.opened_us < one.written_us;
    return one.play == other.play || (overlap && !one.started_by_run && !other.started_by_run);
}

std::pair<uint64_t, int64_t> recency_of(const Rows& play) {
    std::pair<uint64_t, int64_t> latest;
    for (const Row& row : play) {
        latest = std::max(latest, {row.device.play_number, row.device.opened_us});
    }
    return latest;
}

// The last play comes first, and in each play the game's device.
std::vector<Rows> stored_plays(store::Store& store) {
    std::vector<Rows> plays;
    store.for_each(tables::plays, [&](const Hash& key, ByteView stored) {
        const Row row{key, unpack<DevicePlay>(stored)};
        const auto is_another_play = [&](const Rows& play) {
            return std::ranges::none_of(play, [&](const Row& one) { return are_of_one_play(one.device, row.device); });
        };
        // It may join several plays into one.
        Rows joined{row};
        const auto same = std::ranges::partition(plays, is_another_play);
        for (Rows& play : same) {
            std::ranges::move(play, std::back_inserter(joined));
        }
        plays.erase(same.begin(), same.end());
        plays.push_back(std::move(joined));
    });
    for (Rows& play : plays) {
        std::ranges::sort(play, std::greater{}, [](const Row& row) {
            return std::pair{row.device.figures.pipelines.created, row.device.frames};
        });
    }
    std::ranges::sort(plays, std::greater{}, recency_of);
    return plays;
}

// Returns no rows if the last play was under Preheat 1.0, whose one row every later play erases.
Rows rows_of_last_play(store::Store& store) {
    auto plays = store.holds(key_of_1_0) ? std::vector<Rows>{} : stored_plays(store);
    return plays.empty() ? Rows{} : std::move(plays.front());
}

std::optional<frame::PlayFigures> figures_stored_by_1_0(store::Store& store) {
    const std::optional<frame::LastPlay> waits = frame::stored_last_play(store);
    const std::optional<Launch> launch = last_launch(store);
    if (!waits && !launch) {
        return std::nullopt;
    }
    frame::PlayFigures figures;
    if (waits) {
        frame::PipelineCounts& pipelines = figures.pipelines;
        pipelines.created = waits->pipelines_used;
        pipelines.compiled = std::min(frame::late_pipelines(*waits), pipelines.created);
        pipelines.ready = pipelines.created - pipelines.compiled;
        figures.draw_policy = waits->draw_policy;
    }
    if (launch) {
        figures.pipelines.not_recorded = launch->not_recorded;
        figures.executable = launch->executable;
        figures.device_key = launch->device_key;
    }
    return figures;
}

frame::LastPlay waits_of(store::Store& store, const Row& row) {
    frame::LastPlay waits = frame::stored_last_play(store, row.key).value_or(frame::LastPlay{});
    waits.frames = row.device.frames;
    waits.duration_ms = row.device.duration_ms;
    waits.pipelines_used = row.device.figures.pipelines.created;
    return waits;
}

} // namespace

uint64_t begin_device_play(store::Store& store, const Hash& play) {
    std::optional<uint64_t> number;
    uint64_t highest = 0;
    size_t other_plays = 0;
    for (const Rows& rows : stored_plays(store)) {
        highest = std::max(highest, recency_of(rows).first);
        if (std::ranges::any_of(rows, [&](const Row& row) { return row.device.play == play; })) {
            number = recency_of(rows).first;
        } else if (++other_plays > earlier_plays_kept) {
            for (const Row& row : rows) {
                store.erase({tables::last_play, row.key});
                store.erase({tables::plays, row.key});
            }
        }
    }
    if (store.holds(key_of_1_0)) {
        store.erase(key_of_1_0);
    }
    note_played(store);
    return number.value_or(highest + 1);
}

void store_device_play(store::Store& store, const Hash& key, const DevicePlay& device) {
    store.put({tables::plays, key}, pack(device));
}

std::optional<frame::PlayFigures> last_play_figures(store::Store& store) {
    const Rows rows = rows_of_last_play(store);
    if (rows.empty()) {
        return figures_stored_by_1_0(store);
    }
    frame::PlayFigures figures = rows.front().device.figures;
    for (const Row& row : std::span{rows}.subspan(1)) {
        figures.pipelines += row.device.figures.pipelines;
        figures.complete = figures.complete && row.device.figures.complete;
    }
    return figures;
}

std::optional<frame::LastPlay> last_play_waits(store::Store& store) {
    const Rows rows = rows_of_last_play(store);
    if (rows.empty()) {
        return frame::stored_last_play(store);
    }
    frame::LastPlay waits = waits_of(store, rows.front());
    for (const Row& row : std::span{rows}.subspan(1)) {
        frame::add_pipelines(waits, waits_of(store, row));
    }
    return waits;
}

} // namespace preheat::runtime

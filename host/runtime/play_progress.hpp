// How the process that precompiles beside a game tells the layer's overlay how far it has come. It keeps one small file
// up to date, in the folder of the play's notes.
#pragma once
#include <cstdint>
#include <filesystem>
#include <optional>

namespace preheat::runtime {

inline constexpr const char* play_progress_file = "progress";

struct WorkCounts {
    uint64_t done = 0;
    uint64_t left = 0;
    bool is_counting = false; // More may be left than `left` says.

    WorkCounts& operator+=(const WorkCounts& other) {
        done += other.done;
        left += other.left;
        is_counting = is_counting || other.is_counting;
        return *this;
    }
    bool operator==(const WorkCounts&) const = default;
};

struct PlayProgress {
    WorkCounts work;
    uint64_t searches = 0; // How often the process has finished looking for newly recorded pipelines.

    bool operator==(const PlayProgress&) const = default;
};

// Returns whether the file was written.
bool write_play_progress(const std::filesystem::path& folder, const PlayProgress& progress);
// Returns none before the first write, after `preheat run` has ended, and if the file cannot be read.
std::optional<PlayProgress> read_play_progress(const std::filesystem::path& folder);

} // namespace preheat::runtime

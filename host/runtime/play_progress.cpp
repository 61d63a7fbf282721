#include "host/runtime/play_progress.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"

#include <stdexcept>

namespace preheat::runtime {

constexpr uint64_t max_progress_bytes = 256;

bool write_play_progress(const std::filesystem::path& folder, const PlayProgress& progress) try {
    using platform::FileReplacement;
    FileReplacement{folder / play_progress_file, FileReplacement::Kind::scratch}.commit(pack(progress));
    return true;
} catch (const std::runtime_error&) {
    return false;
}

std::optional<PlayProgress> read_play_progress(const std::filesystem::path& folder) try {
    return unpack<PlayProgress>(platform::read_file(folder / play_progress_file, max_progress_bytes));
} catch (const std::runtime_error&) {
    return std::nullopt;
}

} // namespace preheat::runtime

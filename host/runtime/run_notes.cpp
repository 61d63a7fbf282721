#include "host/runtime/run_notes.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/play_progress.hpp"

namespace preheat::runtime {
namespace {

namespace fs = std::filesystem;

constexpr const char* folder_prefix = ".play-";
constexpr uint64_t max_note_bytes = 16 << 20;
constexpr std::chrono::days abandoned_after{7};

void remove_abandoned_folders(const fs::path& parent) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator{parent, ignored}) {
        const std::string name = entry.path().filename().string();
        if (name.starts_with(folder_prefix) && name.size() == (folder_prefix + Hash{}.hex()).size() &&
            entry.last_write_time(ignored) < fs::file_time_type::clock::now() - abandoned_after &&
            fs::is_directory(entry.symlink_status(ignored))) {
            fs::remove_all(entry.path(), ignored);
        }
    }
}

} // namespace

RunNoteWriter::RunNoteWriter() : m_folder(platform::environment_variable(play_variable)) {}

void RunNoteWriter::write(const RunNote& note) try {
    if (Bytes packed = m_folder ? pack(note) : Bytes{}; packed != m_written) {
        m_written = std::move(packed);
        using platform::FileReplacement;
        FileReplacement{fs::path{*m_folder} / m_name.hex(), FileReplacement::Kind::scratch}.commit(m_written);
    }
} catch (const std::runtime_error&) {
    // `preheat run` has ended, or it finds the draft and says that some figures are lost.
}

RunNoteFolder::RunNoteFolder(const fs::path& parent) : m_path(absolute(parent) / (folder_prefix + unique_id().hex())) {
    remove_abandoned_folders(parent);
    if (std::error_code error; !fs::create_directories(m_path, error)) {
        fail("{} cannot be written: {}", parent.string(), error.message());
    }
}

RunNoteFolder::~RunNoteFolder() {
    std::error_code ignored;
    fs::remove_all(m_path, ignored);
}

RunNoteFolder::Content RunNoteFolder::read() const {
    Content content;
    std::error_code error;
    for (const fs::path& file : fs::directory_iterator{m_path, error}) {
        // That is no note, and neither is its draft.
        if (file.filename().string().find(play_progress_file) != std::string::npos) {
            continue;
        }
        if (file.extension() == platform::FileReplacement::draft_extension) {
            content.some_are_lost = true;
            continue;
        }
        try {
            content.notes.push_back(unpack<RunNote>(platform::read_file(file, max_note_bytes)));
        } catch (const Error&) {
            content.some_are_lost = true;
        }
    }
    if (error) {
        fail("{} cannot be read: {}", m_path.string(), error.message());
    }
    return content;
}

} // namespace preheat::runtime

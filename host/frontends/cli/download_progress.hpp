#pragma once
#include <cstdint>
#include <filesystem>
#include <string>

namespace preheat::cli {

// Returns the folder for downloads, which all games share. No game's name starts with a dot.
inline std::filesystem::path downloads_folder(const std::filesystem::path& games_cache_folder) {
    return absolute(games_cache_folder).parent_path() / ".downloads";
}

// Shows at a terminal how far a download has come, and removes that line when it is destroyed. Pass it with std::ref
// as download::Options::progress.
class DownloadProgress {
public:
    explicit DownloadProgress(std::string what);
    DownloadProgress(const DownloadProgress&) = delete;
    DownloadProgress& operator=(const DownloadProgress&) = delete;
    ~DownloadProgress();

    // Returns false after Ctrl-C, if the command catches that.
    bool operator()(uint64_t done_bytes, uint64_t total_bytes) const;

private:
    std::string m_what;
};

} // namespace preheat::cli

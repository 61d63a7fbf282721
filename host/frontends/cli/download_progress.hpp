#pragma once
#include <cstdint>
#include <string>

namespace preheat::cli {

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

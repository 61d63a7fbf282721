#include "host/frontends/cli/download_progress.hpp"

#include "host/core/base/format.hpp"
#include "host/core/base/printable.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/output.hpp"

namespace preheat::cli {

DownloadProgress::DownloadProgress(std::string what) : m_what(std::move(what)) {}

DownloadProgress::~DownloadProgress() {
    show_status_line("");
}

bool DownloadProgress::operator()(uint64_t done_bytes, uint64_t total_bytes) const {
    if (const unsigned columns = platform::terminal_columns(); columns != 0) {
        const std::string line = format("Downloading {}{}: {}", size_text(done_bytes),
                                        total_bytes == 0 ? "" : " of " + size_text(total_bytes), printable(m_what));
        // A line that wraps cannot be drawn over.
        show_status_line(line.substr(0, columns - 1));
    }
    return !platform::interrupted();
}

} // namespace preheat::cli

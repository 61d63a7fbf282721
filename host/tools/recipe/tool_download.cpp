#include "host/tools/recipe/tool_download.hpp"

#include "host/core/platform/file_changes.hpp"
#include "host/tools/download/url.hpp"

namespace preheat::recipe {

namespace fs = std::filesystem;

void find_downloads(Recipe& recipe, const fs::path& folder, const DownloadTool& download) {
    for (Tool& tool : recipe.tools) {
        std::error_code ignored;
        if (tool.url.empty() || exists(recipe.folder() / tool.file, ignored)) {
            continue;
        }
        tool.downloaded = folder / ("tool-" + tool.pin.hex());
        const auto is_there = [&] {
            return is_regular_file(tool.downloaded, ignored) &&
                   files::entry_of_file(tool.downloaded).sha256 == tool.pin;
        };
        if (is_there()) {
            continue;
        }
        if (!download) {
            fail("{}: is not there. Add --download to fetch the tool {} from {}",
                 (recipe.folder() / tool.file).string(), tool.name, download::shown_url(tool.url));
        }
        platform::make_folders(folder);
        const platform::FileLock lock{fs::path{tool.downloaded} += ".lock"};
        if (!is_there()) {
            download(tool, tool.downloaded);
        }
    }
}

} // namespace preheat::recipe

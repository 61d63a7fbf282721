#pragma once
#include "host/tools/recipe/recipe.hpp"

namespace preheat::recipe {

inline constexpr uint64_t max_tool_download_bytes = uint64_t{4} << 30;

// Downloads the tool's URL to `file`, and throws an Error unless it has the pinned hash.
using DownloadTool = std::function<void(const Tool& tool, const std::filesystem::path& file)>;

// Sets Tool::downloaded for each tool that has a URL and is not in the recipe's folder. That folder is never written,
// because it may be part of an installed set. Downloads are kept in `folder` by their hash, so recipes share them.
// If `download` is empty, a tool that has not been downloaded yet is an Error.
void find_downloads(Recipe& recipe, const std::filesystem::path& folder, const DownloadTool& download);

} // namespace preheat::recipe

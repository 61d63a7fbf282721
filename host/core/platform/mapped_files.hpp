#pragma once
#include <filesystem>
#include <set>

namespace preheat::platform {

// Lists the files that this process has mapped, with every link resolved. Under Wine its DLLs are among them.
std::set<std::filesystem::path> mapped_files();

} // namespace preheat::platform

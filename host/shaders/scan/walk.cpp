#include "host/shaders/scan/walk.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/shaders/scan/bounds.hpp"

#include <algorithm>
#include <set>

namespace preheat::scan {
namespace {

namespace fs = std::filesystem;

bool leads_upward(const fs::path& link) {
    const fs::path target = fs::canonical(link);
    const fs::path folder = fs::canonical(link.parent_path());
    return std::mismatch(target.begin(), target.end(), folder.begin(), folder.end()).first == target.end();
}

// Closing any descriptor of a file drops all the record locks that the process has on it, which a cache may rely on.
void leave_out_caches(std::vector<fs::path>& files) {
    std::vector<std::string> caches;
    for (const fs::path& file : files) {
        if (file.extension() == ".lock" && file.stem().stem() == "cache" && file.stem().has_extension()) {
            caches.push_back(fs::path{file}.replace_extension().string());
        }
    }
    for (const std::string& cache : caches) {
        std::erase_if(files, [&](const fs::path& file) {
            const std::string name = file.string();
            return file.parent_path() == fs::path{cache}.parent_path() &&
                   (name == cache || name.starts_with(cache + '-') || name.starts_with(cache + '.'));
        });
    }
}

class Walker {
public:
    explicit Walker(const std::function<bool()>& goes_on) : m_goes_on(goes_on) {}

    Walk run(std::span<const fs::path> roots) {
        for (const fs::path& root : roots) {
            m_bounds.add(root);
        }
        for (const fs::path& root : roots) {
            add_root(root);
        }
        leave_out_caches(m_walk.files);
        std::sort(m_walk.files.begin(), m_walk.files.end());
        m_walk.files.erase(std::unique(m_walk.files.begin(), m_walk.files.end()), m_walk.files.end());
        std::sort(m_walk.problems.begin(), m_walk.problems.end());
        return std::move(m_walk);
    }

private:
    // Real folders sort before links, so a folder is entered by its name rather than by a link beside it.
    using Subfolders = std::set<std::pair<bool, fs::path>>;

    void add_root(const fs::path& root) {
        std::error_code error;
        const fs::file_status status = fs::status(root, error);
        if (status.type() == fs::file_type::not_found) {
            refuse("{}: there is no such file or folder", root.string());
        }
        if (fs::is_directory(status)) {
            enter(root, false);
        } else if (fs::is_regular_file(status)) {
            m_walk.files.push_back(root);
        } else {
            add_problem(root, error ? error.message() : "not a regular file or a folder");
        }
    }

    void enter(const fs::path& folder, bool is_link) {
        try {
            const Hash identity = platform::file_state(folder).identity;
            if (std::find(m_open.begin(), m_open.end(), identity) != m_open.end() ||
                (is_link && leads_upward(folder))) {
                m_walk.problems.push_back(
                    format("{}: not followed: a link loop, back to a folder that leads here", folder.string()));
            } else if (m_entered.insert(identity).second) {
                const Subfolders subfolders = list(folder);
                m_open.push_back(identity);
                for (const auto& [is_linked, subfolder] : subfolders) {
                    enter(subfolder, is_linked);
                }
                m_open.pop_back();
            }
        } catch (const Error& error) {
            m_walk.problems.emplace_back(error.what());
        } catch (const fs::filesystem_error& error) {
            add_problem(folder, error.code().message());
        }
    }

    Subfolders list(const fs::path& folder) {
        Subfolders subfolders;
        for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
            if (m_goes_on && !m_goes_on()) {
                return {};
            }
            // Only for a link do these ask the system again.
            std::error_code error;
            if (entry.is_regular_file(error)) {
                if (!entry.is_symlink(error) || stays_within(entry.path())) {
                    m_walk.files.push_back(entry.path());
                }
            } else if (error == std::errc::too_many_symbolic_link_levels) {
                add_problem(entry.path(), "a link loop");
            } else if (error) {
                add_problem(entry.path(), error.message());
            } else if (entry.is_directory(error) && stays_within(entry.path())) {
                subfolders.emplace(entry.is_symlink(error), entry.path());
            }
        }
        return subfolders;
    }

    // Every folder is checked, because a junction on Windows does not show as a link.
    bool stays_within(const fs::path& path) {
        const fs::path target = real_location(path);
        const bool stays = m_bounds.contain(target);
        if (!stays) {
            m_walk.problems.push_back(
                format("{}: not followed: a link to {}, which is outside the scanned paths. To scan it, name it too.",
                       path.string(), target.empty() ? "an unknown place" : target.string()));
        }
        return stays;
    }

    void add_problem(const fs::path& path, const std::string& cause) {
        m_walk.problems.push_back(format("{}: cannot be read: {}", path.string(), cause));
    }

    const std::function<bool()>& m_goes_on;
    Bounds m_bounds;
    Walk m_walk;
    std::set<Hash> m_entered;
    std::vector<Hash> m_open; // The folders that lead to the current one.
};

} // namespace

Walk walk(std::span<const fs::path> roots, const std::function<bool()>& goes_on) {
    return Walker{goes_on}.run(roots);
}

} // namespace preheat::scan

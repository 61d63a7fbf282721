#include "draft.hpp"

namespace preheat::deployer {

namespace fs = std::filesystem;

Draft::Draft(fs::path version)
    : m_version(std::move(version)), m_draft(m_version.parent_path() / ".preheat-draft"),
      m_lock(m_version.parent_path()), m_version_exists(exists(symlink_status(m_version))) {
    fs::remove_all(m_draft);
}

Draft::~Draft() {
    std::error_code ignored;
    fs::remove_all(m_draft, ignored);
}

void Draft::publish(const preheat_sink& name) const {
    if (!m_version_exists) {
        if (is_directory(m_draft)) {
            for (const fs::path& path : fs::recursive_directory_iterator{m_draft}) {
                write_to_disk(path);
            }
        }
        write_to_disk(m_draft);
        give_name(m_draft, m_version);
        write_to_disk(m_version.parent_path());
    }
    write(name, m_version.filename().string());
}

} // namespace preheat::deployer

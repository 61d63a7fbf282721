// A catalog's folder, as its publisher changes it. The step that publishes is the renaming of the signature. Before it,
// the new files and the new index are on the disk under names that no reader of the old signature asks for. So a
// reader gets the old catalog or the new one at every moment, and also after a kill.
#pragma once
#include "host/core/platform/file_changes.hpp"
#include "host/tools/catalog/added_catalogs.hpp"

namespace preheat::catalog {

// While it lasts, no other process publishes to its folder. Every failure is an Error that names the file.
class CatalogFolder {
public:
    // Makes the folder if need be, and finishes what a killed publisher has left. Refuses an index that `key` has not
    // signed. `key` outlives this object.
    CatalogFolder(std::filesystem::path folder, const signature::SecretKey& key,
                  const std::function<void()>& before_waiting);
    // Removes the files that the published index does not name, and a new folder that has stayed empty.
    ~CatalogFolder();

    // Its version is 0 if nothing has been published yet.
    [[nodiscard]] const CatalogIndex& index() const { return m_index; }

    [[nodiscard]] std::filesystem::path path_of(const CatalogFile& file) const { return m_folder / file.path(); }
    [[nodiscard]] Bytes read(const CatalogFile& file) const;
    // No reader sees the file until an index that names it is published.
    [[nodiscard]] CatalogFile write(ByteView content) const;

    // Signs and publishes `next`. Files that only the index before it has named are retired.
    void publish(CatalogIndex next);

private:
    void read_index();
    void remove_unnamed_files() const;

    std::filesystem::path m_folder;
    const signature::SecretKey& m_key;
    bool m_is_new;
    std::optional<platform::FileLock> m_lock;
    CatalogIndex m_index;
};

} // namespace preheat::catalog

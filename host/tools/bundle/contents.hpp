#pragma once
#include "host/tools/bundle/set_file.hpp"
#include "host/tools/files/manifest.hpp"

namespace preheat::bundle {

// The files of a bundle that is being made, and where each comes from. They are read again when they are packed.
class Contents {
public:
    // Whether a file is executable often depends on how it was installed, and should not change the bundle.
    enum class Mode { plain, as_found };

    // A file, or a folder with all in it. Links are followed. A file may come twice, but not two for one path.
    void add(const std::string& path, const std::filesystem::path& source, Mode mode = Mode::plain);
    // The same for a part's file, which must have the hash that it is pinned to.
    void add_pinned(const std::string& path, const Part& part, Mode mode = Mode::plain);
    void add_licences(const Part& part);
    void add_text(const std::string& path, std::string text);
    void add_folder(const std::string& path);

    [[nodiscard]] const files::Manifest& manifest() const { return m_manifest; }
    // Returns where each file lies on the disk, apart from those of add_text().
    [[nodiscard]] const std::map<std::string, std::filesystem::path>& sources() const { return m_sources; }
    // Writes a zip if `file` ends in ".zip", else a tar in zstd. It holds no time, owner or umask, so equal contents
    // give equal bytes. Throws an Error that names the file and the cause.
    void pack(const std::filesystem::path& file) const;

private:
    void enter(const std::string& path, const std::filesystem::path& source, files::Entry entry, Mode mode);

    files::Manifest m_manifest;
    std::map<std::string, std::filesystem::path> m_sources;
    std::map<std::string, std::string> m_texts;
};

// What a recipe pins a folder to. Whether its files are executable does not count.
files::Sha256 pin_of(files::Manifest folder);

} // namespace preheat::bundle

// Finds shader code in a set's pipeline lists. The set's INI may name any of its files as a list, so a list is known by
// its first bytes. One that cannot be read counts as having code, since a later Preheat may read it.
#pragma once
#include "host/core/base/hash.hpp"
#include "host/tools/files/manifest.hpp"

namespace preheat::bundle {

// Takes an archive's files one after the other, in pieces. [one thread]
class ShaderCodeFinder {
public:
    void add(const std::string& path, ByteView piece);
    [[nodiscard]] bool finish() &&;

private:
    void end_file();

    std::string m_path;
    Bytes m_list; // What has come of that file, as long as it may be a list.
    bool m_may_be_list = true;
    bool m_has_found = false;
};

// The same for an installed set. A file that is gone is passed over.
bool has_shader_code(const std::filesystem::path& folder, const files::Manifest& files);

} // namespace preheat::bundle

#include "host/tools/files/unpack.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"
#include "host/core/config/words.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/this_process.hpp"
#include "host/tools/files/relative_path.hpp"

#include <archive.h>
#include <archive_entry.h>

namespace preheat::files {
namespace {

namespace fs = std::filesystem;

using Visitor = std::function<void(const std::string& path, ByteView piece)>;

constexpr size_t block_bytes = 64 << 10;
constexpr int max_links_in_a_path = 40;

// Empty for the archive's root.
std::string path_of(const char* name) {
    if (name == nullptr) {
        fail("an entry's name is not UTF-8");
    }
    std::string_view path = name;
    while (path.starts_with("./")) {
        path.remove_prefix(2);
    }
    if (path.size() > 1 && path.ends_with('/')) {
        path.remove_suffix(1);
    }
    return std::string{path == "." ? "" : path};
}

class Unpacker {
public:
    // With an empty `folder` nothing is written.
    Unpacker(fs::path folder, const UnpackRules& rules, Visitor visit)
        : m_folder(std::move(folder)), m_rules(rules), m_visit(std::move(visit)),
          m_reader(archive_read_new(), archive_read_free), m_buffer(block_bytes, '\0') {}

    Manifest read(const fs::path& file) {
        const platform::InputFile regular{file};
        const auto locale = platform::scoped_utf8_locale();
        try {
            open(file);
            size_t count = 0;
            archive_entry* entry = nullptr;
            for (int status = 0; (status = archive_read_next_header(m_reader.get(), &entry)) != ARCHIVE_EOF;) {
                if (status != ARCHIVE_OK) {
                    fail_to_read("");
                }
                add(entry);
                if (++count > m_rules.max_entries || m_manifest.size() > m_rules.max_entries) {
                    fail("it is past the limit of {} files and folders", m_rules.max_entries);
                }
            }
            make_links();
        } catch (const Error& error) {
            fail("{}: cannot be unpacked: {}", m_rules.name.empty() ? file.string() : m_rules.name, error.what());
        }
        return std::move(m_manifest);
    }

private:
    [[noreturn]] void fail_to_read(const std::string& place) const {
        const std::string cause = text_of(archive_error_string(m_reader.get()));
        fail("{}{}", place, cause.empty() ? "it is cut or damaged" : config::trim(cause));
    }

    void open(const fs::path& file) {
        for (const auto support :
             {archive_read_support_format_tar, archive_read_support_format_zip_seekable,
              archive_read_support_format_7zip, archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
              archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
            // With a warning, libarchive lacks the library and would start a program in its place.
            if (support(m_reader.get()) != ARCHIVE_OK) {
                fail_to_read("this system's libarchive lacks a format: ");
            }
        }
        if (archive_read_open_filename(m_reader.get(), file.string().c_str(), block_bytes) != ARCHIVE_OK) {
            fail_to_read("");
        }
    }

    void add(archive_entry* entry) {
        const std::string path = path_of(archive_entry_pathname_utf8(entry));
        const auto type = archive_entry_filetype(entry);
        const bool hard_link = archive_entry_hardlink(entry) != nullptr;
        if ((hard_link || type == AE_IFLNK) && !m_rules.links) {
            fail("{} is a link", path);
        }
        if (hard_link) {
            add_copy(path, path_of(archive_entry_hardlink_utf8(entry)));
        } else if (type == AE_IFREG) {
            add_file(path, entry);
        } else if (type == AE_IFLNK) {
            const std::string target = text_of(archive_entry_symlink_utf8(entry));
            enter(path, entry_of_bytes(target, Kind::link));
            m_links[path] = target;
        } else if (type != AE_IFDIR) {
            fail("{} is a device, a pipe or a socket", path);
        } else if (!path.empty()) {
            enter(path, {});
        }
    }

    // Nothing is written for a path before it has passed here.
    void enter(const std::string& path, const Entry& entry) {
        add_entry(m_manifest, path, entry);
        if (!m_folder.empty()) {
            platform::make_folders(m_folder / (entry.kind == Kind::folder ? std::string_view{path} : parent_of(path)));
        }
    }

    void require_room(const std::string& path, uint64_t bytes) const {
        if (bytes > m_rules.max_bytes - m_bytes) {
            fail("{} takes it past the limit of {} bytes", path, m_rules.max_bytes);
        }
    }

    void add_file(const std::string& path, archive_entry* entry) {
        const Kind kind = (archive_entry_perm(entry) & 0100) != 0 ? Kind::executable : Kind::file;
        enter(path, {kind});
        const auto stated_bytes = static_cast<uint64_t>(archive_entry_size(entry));
        require_room(path, stated_bytes);
        std::optional<platform::OutputFile> file;
        if (!m_folder.empty()) {
            file.emplace(m_folder / path, kind == Kind::executable);
        }
        Sha256Stream stream;
        const auto take = [&](ByteView piece) {
            require_room(path, piece.size());
            m_bytes += piece.size();
            stream.add(piece);
            if (file) {
                file->write(piece);
            } else if (m_visit) {
                m_visit(path, piece);
            }
        };
        while (const la_ssize_t got = archive_read_data(m_reader.get(), m_buffer.data(), m_buffer.size())) {
            if (got < 0) {
                fail_to_read(path + ": ");
            }
            take({m_buffer.data(), static_cast<size_t>(got)});
        }
        // libarchive fills a sparse file's holes, but not always the one at its end.
        const bool is_tar = (archive_format(m_reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;
        while (is_tar && stream.size() < stated_bytes) {
            take(Bytes(std::min<uint64_t>(stated_bytes - stream.size(), block_bytes), '\0'));
        }
        if (file) {
            file->close();
        }
        m_manifest[path] = entry_of_stream(stream, kind);
    }

    void add_copy(const std::string& path, const std::string& original) {
        const auto found = m_manifest.find(original);
        if (found == m_manifest.end() || !found->second.is_file()) {
            fail("{} is a link to {}, which is not a file of the archive", path, config::excerpt(original));
        }
        require_room(path, found->second.size);
        m_bytes += found->second.size;
        enter(path, found->second);
        if (!m_folder.empty() && !copy_checked(m_folder / original, m_folder / path, found->second)) {
            fail("{} has changed since it was unpacked", original);
        }
    }

    // Moves `place` as the system would, since ".." after a link does not undo the link. False if it leaves the root.
    bool follow(std::string& place, const std::string& target, int& links_left) const {
        if (target.empty() || target[0] == '/' || target.size() > max_path_bytes || --links_left < 0 ||
            target.find_first_of("\\:") != std::string::npos) {
            return false;
        }
        for (const std::string& part : config::split(target, '/')) {
            if (part == "..") {
                if (place.empty()) {
                    return false;
                }
                place.resize(parent_of(place).size());
            } else if (!part.empty() && part != ".") {
                const std::string next = place.empty() ? part : format("{}/{}", place, part);
                if (const auto link = m_links.find(next); link == m_links.end()) {
                    place = next;
                } else if (!follow(place, link->second, links_left)) {
                    return false;
                }
            }
        }
        return true;
    }

    // Links are made last, so that no file is written through one.
    void make_links() const {
        for (const auto& [path, target] : m_links) {
            std::string place{parent_of(path)};
            if (int links_left = max_links_in_a_path; !follow(place, target, links_left)) {
                fail("{} is a link to {}, which does not stay inside the archive", path, config::excerpt(target));
            }
        }
        for (auto link = m_links.begin(); link != m_links.end() && !m_folder.empty(); ++link) {
            std::error_code error;
            if (fs::create_symlink(link->second, m_folder / link->first, error); error) {
                fail("the link {} cannot be made: {}", link->first, error.message());
            }
        }
    }

    fs::path m_folder;
    const UnpackRules& m_rules;
    Visitor m_visit;
    std::unique_ptr<archive, int (*)(archive*)> m_reader;
    Bytes m_buffer;
    Manifest m_manifest;
    std::map<std::string, std::string> m_links;
    uint64_t m_bytes = 0;
};

} // namespace

Manifest read_archive(const fs::path& archive, const UnpackRules& rules, const Visitor& visit) {
    return Unpacker{{}, rules, visit}.read(archive);
}

Manifest unpack_archive(const fs::path& archive, const fs::path& folder, const UnpackRules& rules) {
    platform::make_folders(folder);
    return Unpacker{folder, rules, {}}.read(archive);
}

} // namespace preheat::files

#include "host/tools/files/manifest.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/threads/parallel.hpp"
#include "host/tools/files/relative_path.hpp"

#include <algorithm>
#include <vector>

namespace preheat::files {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t piece_bytes = 64 << 10;
constexpr uint64_t bytes_worth_a_thread = 1 << 20;
// More would mostly make a spinning disk seek.
constexpr uint64_t max_hashing_threads = 4;

void require_read(const fs::path& path, const std::error_code& error) {
    if (error) {
        fail("{}: cannot be read: {}", path.string(), error.message());
    }
}

class FolderReader {
public:
    explicit FolderReader(const FolderOptions& options) : m_options(options) {}

    void add_folder(const fs::path& folder, const std::string& prefix) {
        const Hash identity = platform::file_state(folder).identity;
        if (std::ranges::find(m_ancestors, identity) != m_ancestors.end()) {
            fail("{}: is a link to a folder that it lies in", folder.string());
        }
        if (m_ancestors.size() > max_path_parts) {
            fail("{}: is past the limit of {} folders within folders", folder.string(), max_path_parts);
        }
        m_ancestors.push_back(identity);
        std::error_code error;
        for (fs::directory_iterator next{folder, error}; next != fs::directory_iterator{}; next.increment(error)) {
            add(next->path(), prefix + next->path().filename().string());
        }
        require_read(folder, error);
        m_ancestors.pop_back();
    }

    Manifest hash_files() {
        threads::parallel_for(m_files.size(), std::min(m_bytes / bytes_worth_a_thread, max_hashing_threads),
                              [&](size_t i) { *m_files[i].second = entry_of_file(m_files[i].first); });
        return std::move(m_manifest);
    }

private:
    void add(const fs::path& file, const std::string& path) {
        if (m_options.leave_out && m_options.leave_out(path)) {
            return;
        }
        if (m_manifest.size() == max_manifest_entries) {
            fail("{}: is past the limit of {} files and folders", file.string(), max_manifest_entries);
        }
        std::error_code error;
        const fs::file_status status =
            m_options.follow_links ? fs::status(file, error) : fs::symlink_status(file, error);
        require_read(file, error);
        if (is_directory(status)) {
            m_manifest[path] = {};
            add_folder(file, path + '/');
        } else if (is_regular_file(status)) {
            m_files.emplace_back(file, &m_manifest[path]);
            m_bytes += m_bytes < bytes_worth_a_thread * max_hashing_threads ? platform::file_state(file).size : 0;
        } else if (is_symlink(status)) {
            m_manifest[path] = entry_of_bytes(fs::read_symlink(file).string(), Kind::link);
        } else {
            m_manifest[path] = {Kind::other};
        }
    }

    const FolderOptions& m_options;
    std::vector<Hash> m_ancestors;
    Manifest m_manifest;
    std::vector<std::pair<fs::path, Entry*>> m_files;
    uint64_t m_bytes = 0; // Their size, counted only until it is enough for all threads.
};

bool is_as_expected(const Entry& expected, Entry found) {
    if (!platform::has_executable_files && expected.is_file() && found.is_file()) {
        found.kind = expected.kind;
    }
    return found == expected;
}

std::string change_of(const Entry& expected, const Entry& found) {
    if (found.kind != expected.kind) {
        const auto article = [](Kind kind) { return kind == Kind::executable ? "an" : "a"; };
        return format("is {} {}, and should be {} {}", article(found.kind), kind_name(found.kind),
                      article(expected.kind), kind_name(expected.kind));
    }
    if (found.size != expected.size) {
        return format("has changed: it has {} bytes, and should have {}", found.size, expected.size);
    }
    return format("has changed: its SHA-256 is {}, and should be {}", found.sha256.hex(), expected.sha256.hex());
}

} // namespace

const char* kind_name(Kind kind) {
    constexpr const char* names[] = {"file", "executable", "folder", "link", "special file"};
    return names[static_cast<size_t>(kind)];
}

void add_entry(Manifest& manifest, const std::string& path, const Entry& entry) {
    check_path(path);
    for (std::string_view folder = parent_of(path); !folder.empty(); folder = parent_of(folder)) {
        const Kind kind = manifest.try_emplace(std::string{folder}).first->second.kind;
        if (kind != Kind::folder) {
            fail("{} lies under the {} {}", path, kind_name(kind), folder);
        }
    }
    const auto [place, added] = manifest.try_emplace(path, entry);
    if (!added && (entry.kind != Kind::folder || place->second.kind != Kind::folder)) {
        fail("{} is there twice", path);
    }
    if (manifest.size() > max_manifest_entries) {
        fail("{} is past the limit of {} files and folders", path, max_manifest_entries);
    }
}

Entry entry_of_bytes(ByteView bytes, Kind kind) {
    return {kind, bytes.size(), sha256_of(bytes)};
}

Entry entry_of_stream(Sha256Stream& stream, Kind kind) {
    return {kind, stream.size(), stream.finish()};
}

Entry entry_of_file(const fs::path& file, const PieceVisitor& visit) {
    const platform::InputFile input{file};
    // One byte more, so that a small file's first read also finds its end.
    Bytes buffer(std::min(input.size() + 1, piece_bytes), '\0');
    Sha256Stream stream;
    for (size_t got = buffer.size(); got == buffer.size();) {
        got = input.read_at(stream.size(), buffer.data(), buffer.size());
        stream.add({buffer.data(), got});
        if (visit && got != 0) {
            visit({buffer.data(), got});
        }
    }
    return entry_of_stream(stream, input.is_executable() ? Kind::executable : Kind::file);
}

bool copy_checked(const fs::path& from, const fs::path& to, const Entry& expected) {
    platform::OutputFile copy{to, expected.kind == Kind::executable};
    const Entry read = entry_of_file(from, [&](ByteView piece) { copy.write(piece); });
    copy.close();
    return read.size == expected.size && read.sha256 == expected.sha256;
}

Manifest manifest_of_folder(const fs::path& folder, const FolderOptions& options) {
    FolderReader reader{options};
    reader.add_folder(folder, "");
    return reader.hash_files();
}

std::optional<std::string> difference(const Manifest& expected, const Manifest& found) {
    std::string first;
    size_t count = 0;
    for (const auto& [path, entry] : expected) {
        const auto other = found.find(path);
        if ((other == found.end() || !is_as_expected(entry, other->second)) && count++ == 0) {
            first = format("{} {}", path, other == found.end() ? "is missing" : change_of(entry, other->second));
        }
    }
    for (const auto& [path, entry] : found) {
        if (!expected.contains(path) && count++ == 0) {
            first = format("{} is extra", path);
        }
    }
    if (count == 0) {
        return std::nullopt;
    }
    return count == 1 ? first : format("{} (and {} more)", first, count - 1);
}

void verify_folder(const fs::path& folder, const Manifest& expected) {
    if (const auto found = difference(expected, manifest_of_folder(folder))) {
        fail("{}: {}", folder.string(), *found);
    }
}

Sha256 sha256_of(const Manifest& manifest) {
    Sha256Stream stream;
    for (const auto& [path, entry] : manifest) {
        stream.add(format("{} {} {} {}{}", kind_name(entry.kind), entry.size, entry.sha256.hex(), path, '\0'));
    }
    return stream.finish();
}

} // namespace preheat::files

#include "host/shaders/scan/archive_reader.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/this_process.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace preheat::scan {
namespace {

// Reads start small after a jump, which is mostly to a header, and grow while they go straight on.
constexpr size_t min_block_bytes = 4 << 10;
constexpr size_t max_block_bytes = 128 << 10;

// An old archive does not say what encoding its names have. Bytes that are not UTF-8 become "%E9".
std::string text_of_name(archive_entry* entry) {
    if (const char* name = archive_entry_pathname_utf8(entry)) {
        return name;
    }
    const char* bytes = archive_entry_pathname(entry);
    std::string name;
    for (const char byte : std::string_view{bytes != nullptr ? bytes : ""}) {
        const auto code = static_cast<uint8_t>(byte);
        name += code < 0x80 ? std::string{byte} : format("%{:02X}", code);
    }
    return name;
}

std::string normal_name(std::string name) {
    std::replace(name.begin(), name.end(), '\\', '/');
    // From a root, ".." cannot lead out of the archive.
    name = std::filesystem::path{"/./" + name}.lexically_normal().relative_path().generic_string();
    return name.empty() ? "unnamed" : name;
}

} // namespace

struct ArchiveReader::Callbacks {
    static la_ssize_t read(archive*, void* context, const void** block) noexcept {
        ArchiveReader& self = *static_cast<ArchiveReader*>(context);
        try {
            const size_t size = self.m_next_block_bytes;
            self.m_next_block_bytes = std::min(size * 2, max_block_bytes);
            self.m_block.resize(std::max(self.m_block.size(), size));
            const size_t got = self.m_input.read_at(self.m_offset, self.m_block.data(), size);
            self.m_offset += got;
            *block = self.m_block.data();
            return static_cast<la_ssize_t>(got);
        } catch (...) {
            self.m_input_failure = std::current_exception();
            return ARCHIVE_FATAL;
        }
    }

    static la_int64_t seek(archive*, void* context, la_int64_t distance, int whence) noexcept {
        ArchiveReader& self = *static_cast<ArchiveReader*>(context);
        const uint64_t size = self.m_input.seekable_size().value_or(0);
        const uint64_t target = (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.m_offset : size) + distance;
        if (target > size) {
            return ARCHIVE_FATAL;
        }
        self.m_offset = target;
        self.m_next_block_bytes = min_block_bytes;
        return static_cast<la_int64_t>(target);
    }

    // Never past the end, where libarchive would not notice that the file is cut.
    static la_int64_t skip(archive* reader, void* context, la_int64_t distance) noexcept {
        return seek(reader, context, distance, SEEK_CUR) < 0 ? 0 : distance;
    }
};

ArchiveReader::ArchiveReader(Input& input, const Container& container, std::string path)
    : m_input(input), m_container(container), m_path(std::move(path)), m_next_block_bytes(min_block_bytes),
      m_archive(archive_read_new(), archive_read_free) {
    if (!m_archive) {
        throw std::bad_alloc{};
    }
}

bool ArchiveReader::open() {
    archive* const reader = m_archive.get();
    // With a warning, libarchive lacks the library and would start a program in its place.
    if (m_container.support(reader) != ARCHIVE_OK) {
        fail("{}: cannot be unpacked: this system's libarchive was built without {}", m_path, m_container.name);
    }
    const bool is_compression = m_container.kind == Container::Kind::compression;
    if (is_compression) {
        archive_read_support_format_raw(reader);
        archive_read_support_format_empty(reader);
    }
    archive_read_set_callback_data(reader, this);
    archive_read_set_read_callback(reader, Callbacks::read);
    if (m_input.seekable_size()) {
        archive_read_set_seek_callback(reader, Callbacks::seek);
        archive_read_set_skip_callback(reader, Callbacks::skip);
    } else if (m_container.name == std::string_view{"7z"}) {
        fail("{}: cannot be unpacked: too large for a 7z archive that is inside another", m_path);
    }
    if (archive_read_open1(reader) == ARCHIVE_OK) {
        return !is_compression || archive_filter_count(reader) > 1;
    }
    const std::string reason = cause();
    if (is_compression) {
        fail("{}: cannot be unpacked as {}: {}", m_path, m_container.name, reason);
    }
    return false;
}

std::optional<ArchiveReader::Entry> ArchiveReader::next() {
    const auto locale = platform::scoped_utf8_locale();
    archive_entry* entry = nullptr;
    const int status = m_ended ? ARCHIVE_EOF : archive_read_next_header(m_archive.get(), &entry);
    m_ended = status == ARCHIVE_EOF || status == ARCHIVE_FATAL;
    if (status == ARCHIVE_EOF) {
        return std::nullopt;
    }
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) {
        const std::string reason = cause();
        fail("{}: {} this {} archive cannot be read: {}", m_path, m_ended ? "the rest of" : "a part of",
             m_container.name, reason);
    }
    // GNU ar stores no type, and libarchive may then give none. Nor has a tar's hard link one.
    const auto type = archive_entry_filetype(entry);
    const bool is_file = type == AE_IFREG || (type == 0 && archive_entry_hardlink(entry) == nullptr);
    const char* original = archive_entry_hardlink(entry);
    const char* own_name = original != nullptr && !is_file ? archive_entry_pathname(entry) : nullptr;
    const bool has_size = archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) >= 0;
    return Entry{.name = normal_name(text_of_name(entry)),
                 .is_file = is_file,
                 .is_encrypted = archive_entry_is_data_encrypted(entry) != 0,
                 .repeats_earlier = own_name != nullptr && normal_name(original) == normal_name(own_name),
                 .size = has_size ? std::optional<uint64_t>{archive_entry_size(entry)} : std::nullopt};
}

size_t ArchiveReader::read(char* buffer, size_t size, const std::string& entry_path) {
    size_t filled = 0;
    while (filled < size) {
        const la_ssize_t got = archive_read_data(m_archive.get(), buffer + filled, size - filled);
        if (got < 0) {
            fail("{}: cannot be unpacked: {}", entry_path, cause());
        }
        if (got == 0) {
            break;
        }
        filled += static_cast<size_t>(got);
    }
    return filled;
}

uint64_t ArchiveReader::position() const {
    return static_cast<uint64_t>(archive_filter_bytes(m_archive.get(), -1));
}

std::string ArchiveReader::cause() {
    if (m_input_failure) {
        m_ended = true;
        std::rethrow_exception(std::exchange(m_input_failure, nullptr));
    }
    const char* message = archive_error_string(m_archive.get());
    const std::string_view text = message != nullptr ? message : "it is cut or damaged";
    return std::string{text.substr(0, text.find_last_not_of(" \n") + 1)};
}

} // namespace preheat::scan

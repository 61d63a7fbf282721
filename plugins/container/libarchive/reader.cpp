#include "reader.hpp"

#include "deflate64.hpp"
#include "little_endian.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <cstdio>

namespace preheat::container {
namespace {

// Reads start small after a jump, which is mostly to a header, and grow while they go straight on.
constexpr size_t min_block_bytes = 4 << 10;
constexpr size_t max_block_bytes = 128 << 10;
// A damaged tar has one for each block until its next header.
constexpr size_t max_bad_headers = 1 << 20;

// An old archive does not say what encoding its names have. Bytes that are not UTF-8 become "%E9".
std::string name_of(archive_entry* entry) {
    if (const char* name = archive_entry_pathname_utf8(entry)) {
        return name;
    }
    constexpr std::string_view digits = "0123456789ABCDEF";
    const char* bytes = archive_entry_pathname(entry);
    std::string name;
    for (const char byte : std::string_view{bytes != nullptr ? bytes : ""}) {
        const auto code = static_cast<uint8_t>(byte);
        name += code < 0x80 ? std::string{byte} : std::string{'%', digits[code / 16], digits[code % 16]};
    }
    return name;
}

std::string_view without_dot_folders(std::string_view name) {
    while (name.starts_with("./")) {
        name.remove_prefix(2);
    }
    return name;
}

// `extension` is in lower case.
std::string without_extension(std::string_view name, std::string_view extension) {
    const size_t stem = name.size() - std::min(name.size(), extension.size());
    const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
    return std::string{std::ranges::equal(name.substr(stem), extension, {}, lower) ? name.substr(0, stem) : name};
}

// Returns the checksum in the header that ends at `data_offset`, if it has one there. libarchive does not tell it. The
// header is "PK\3\4", with u16 flags at byte 6, the CRC-32 at 14, and at 26 the u16 sizes of the two parts after
// byte 30.
std::optional<uint64_t> stated_checksum(const Source& source, uint64_t data_offset) {
    constexpr size_t fixed_bytes = 30;
    constexpr uint64_t follows_the_data = 8;
    const uint64_t count = std::min<uint64_t>(data_offset, min_block_bytes);
    std::string bytes;
    if (!source.read(data_offset - count, count, bytes).ok()) {
        return std::nullopt;
    }
    for (size_t at = bytes.find("PK\3\4"); at != std::string::npos && at + fixed_bytes <= bytes.size();
         at = bytes.find("PK\3\4", at + 1)) {
        if (at + fixed_bytes + number_at(bytes, at + 26, 2) + number_at(bytes, at + 28, 2) == bytes.size() &&
            (number_at(bytes, at + 6, 2) & follows_the_data) == 0) {
            return number_at(bytes, at + 14, 4);
        }
    }
    return std::nullopt;
}

} // namespace

struct Reader::Callbacks {
    static la_ssize_t read(archive*, void* context, const void** block) noexcept {
        Reader& self = *static_cast<Reader*>(context);
        const auto size = static_cast<size_t>(std::min<uint64_t>(self.m_next_block_bytes, self.m_size - self.m_offset));
        self.m_next_block_bytes = std::min(self.m_next_block_bytes * 2, max_block_bytes);
        uint64_t got = 0;
        if (!self.m_source.read_some(self.m_start + self.m_offset, {self.m_block.get(), size}, got).ok()) {
            return ARCHIVE_FATAL;
        }
        self.m_offset += got;
        *block = self.m_block.get();
        return static_cast<la_ssize_t>(got);
    }

    static la_int64_t seek(archive*, void* context, la_int64_t distance, int whence) noexcept {
        Reader& self = *static_cast<Reader*>(context);
        const uint64_t target = (whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.m_offset : self.m_size) + distance;
        if (target > self.m_size) {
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

Reader::Reader(const Source& source, const Format& format, const Utf8Locale& locale, uint64_t start, uint64_t end)
    : m_source(source), m_format(format), m_locale(locale), m_start(start), m_size(end - start),
      m_block(std::make_unique_for_overwrite<char[]>(max_block_bytes)), m_next_block_bytes(min_block_bytes),
      m_archive(archive_read_new(), archive_read_free) {
    if (!m_archive) {
        throw std::bad_alloc{};
    }
}

Status Reader::list(const PackVisitor& visitor) {
    archive* const reader = m_archive.get();
    const std::string format = m_format.name;
    // With a warning, libarchive lacks the library and would start a program in its place.
    if (m_format.support(reader) != ARCHIVE_OK) {
        return failure("this libarchive was built without " + format, PREHEAT_UNSUPPORTED);
    }
    const bool is_compression = m_format.kind == Format::Kind::compression;
    if (is_compression) {
        archive_read_support_format_raw(reader);
        archive_read_support_format_empty(reader);
    }
    archive_read_set_callback_data(reader, this);
    archive_read_set_read_callback(reader, Callbacks::read);
    if (!m_source.in_order()) {
        archive_read_set_seek_callback(reader, Callbacks::seek);
        archive_read_set_skip_callback(reader, Callbacks::skip);
    }
    if (archive_read_open1(reader) != ARCHIVE_OK) {
        return is_compression ? failure(format + ": " + cause()) : Status{};
    }
    if (is_compression && archive_filter_count(reader) == 1) {
        return {};
    }
    for (size_t bad_headers = 0;;) {
        Header header;
        const int status = next(header);
        if (status == ARCHIVE_EOF) {
            return {};
        }
        if (status == ARCHIVE_OK) {
            if (!add(header, visitor) || is_compression) {
                return {};
            }
        } else if (status == ARCHIVE_FATAL || ++bad_headers == max_bad_headers) {
            return failure(format + ": " + cause());
        } else {
            visitor.problem("a part of this " + format + " archive cannot be read: " + cause());
        }
    }
}

int Reader::next(Header& header) {
    const auto locale = m_locale.use();
    archive_entry* entry = nullptr;
    if (const int status = archive_read_next_header(m_archive.get(), &entry);
        status != ARCHIVE_OK && status != ARCHIVE_WARN) {
        return status;
    }
    const bool is_compression = m_format.kind == Format::Kind::compression;
    // GNU ar stores no type, and libarchive may then give none. Nor has a tar's hard link one.
    const auto type = archive_entry_filetype(entry);
    const char* original = archive_entry_hardlink(entry);
    const bool is_file = type == AE_IFREG || (type == 0 && original == nullptr);
    const char* own_name = original != nullptr && !is_file ? archive_entry_pathname(entry) : nullptr;
    const bool has_size = archive_entry_size_is_set(entry) != 0 && archive_entry_size(entry) >= 0;
    header = {
        .entry = {.name = is_compression ? without_extension(m_source.name(), m_format.extension) : name_of(entry),
                  .size = has_size ? static_cast<uint64_t>(archive_entry_size(entry)) : PREHEAT_SIZE_UNKNOWN,
                  .in_order = true,
                  .replaces_source = is_compression},
        .is_file = is_file,
        .is_encrypted = archive_entry_is_data_encrypted(entry) != 0,
        .repeats_earlier = own_name != nullptr && without_dot_folders(original) == without_dot_folders(own_name)};
    return ARCHIVE_OK;
}

bool Reader::add(const Header& header, const PackVisitor& visitor) {
    if (!header.is_file) {
        return header.repeats_earlier || visitor.add_link_or_folder(header.entry.name);
    }
    if (header.is_encrypted) {
        return visitor.add_unreadable(header.entry.name, "it is encrypted");
    }
    // libarchive names a zip entry's method only here: "ZIP 2.1 (deflation-64-bit)".
    const char* method = m_format.kind == Format::Kind::zip ? archive_format_name(m_archive.get()) : nullptr;
    if (method != nullptr && std::string_view{method}.ends_with("(deflation-64-bit)") && !m_source.in_order()) {
        return add_deflate64(header, visitor);
    }
    return visitor.add(header.entry,
                       [&](uint64_t, std::span<char> buffer, uint64_t& got) { return read(buffer, got); });
}

// libarchive has read the entry's header, and will skip its data.
bool Reader::add_deflate64(const Header& header, const PackVisitor& visitor) {
    const uint64_t data_offset = m_start + static_cast<uint64_t>(archive_filter_bytes(m_archive.get(), -1));
    std::optional<Deflate64> decoder;
    uint64_t checksum = 0;
    return visitor.add(header.entry, [&](uint64_t offset, std::span<char> buffer, uint64_t& got) {
        got = (decoder ? *decoder : decoder.emplace(m_source, data_offset)).read(buffer);
        checksum = crc32_z(static_cast<uLong>(checksum), reinterpret_cast<const Bytef*>(buffer.data()),
                           static_cast<size_t>(got));
        const bool is_damaged =
            got != buffer.size() && ((header.entry.size != PREHEAT_SIZE_UNKNOWN && offset + got != header.entry.size) ||
                                     stated_checksum(m_source, data_offset).value_or(checksum) != checksum);
        return is_damaged ? failure("its size or checksum is not the one that the zip states") : Status{};
    });
}

Status Reader::read(std::span<char> buffer, uint64_t& got) {
    for (got = 0; got != buffer.size();) {
        const std::span<char> rest = buffer.subspan(static_cast<size_t>(got));
        const la_ssize_t more = archive_read_data(m_archive.get(), rest.data(), rest.size());
        if (more <= 0) {
            return more == 0 ? Status{} : failure(cause());
        }
        got += static_cast<uint64_t>(more);
    }
    return {};
}

std::string Reader::cause() const {
    const char* message = archive_error_string(m_archive.get());
    const std::string_view text = message != nullptr ? message : "it is cut or damaged";
    return std::string{text.substr(0, text.find_last_not_of(" \n") + 1)};
}

} // namespace preheat::container

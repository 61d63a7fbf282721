#include "tests/host/scan/archives.hpp"

#include "host/platform/utf8_locale.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <cstring>
#include <memory>
#include <random>
#include <stdexcept>

namespace preheat::test {
namespace {

Bytes write_archive(const char* format, const char* filter, const Entries& entries, const char* options) {
    const platform::Utf8Locale locale;
    Bytes bytes;
    const std::unique_ptr<archive, int (*)(archive*)> owner{archive_write_new(), archive_write_free};
    archive* writer = owner.get();
    const auto check = [&](la_ssize_t status) {
        if (status < ARCHIVE_OK) {
            throw std::runtime_error{archive_error_string(writer)};
        }
    };
    check(archive_write_set_format_by_name(writer, format));
    check(filter != nullptr ? archive_write_add_filter_by_name(writer, filter) : ARCHIVE_OK);
    check(archive_write_set_options(writer, options));
    check(archive_write_set_passphrase(writer, "secret"));
    check(archive_write_set_bytes_in_last_block(writer, 1));
    const auto append = [](archive*, void* context, const void* data, size_t size) {
        static_cast<Bytes*>(context)->append(static_cast<const char*>(data), size);
        return static_cast<la_ssize_t>(size);
    };
    check(archive_write_open(writer, &bytes, nullptr, append, nullptr));
    for (const auto& [name, content] : entries) {
        const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry{archive_entry_new(), archive_entry_free};
        archive_entry_set_pathname(entry.get(), name.c_str());
        archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
        archive_entry_set_size(entry.get(), static_cast<la_int64_t>(content.size()));
        check(archive_write_header(writer, entry.get()));
        check(archive_write_data(writer, content.data(), content.size()));
    }
    check(archive_write_close(writer));
    return bytes;
}

} // namespace

Bytes archive_of(const char* format, const Entries& entries, const char* options) {
    return write_archive(format, nullptr, entries, options);
}

Bytes compressed(const char* filter, const Bytes& bytes) {
    return write_archive("raw", filter, {{"data", bytes}}, "");
}

Bytes noise(size_t size) {
    std::mt19937_64 random{size};
    Bytes bytes(size, '\0');
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        const uint64_t word = random();
        std::memcpy(&bytes[at], &word, std::min(sizeof word, size - at));
    }
    return bytes;
}

} // namespace preheat::test

#include "tests/host/shaders/scan/archives.hpp"

#include "host/core/base/format.hpp"
#include "host/core/platform/this_process.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <boost/crc.hpp>

#include <cstring>
#include <memory>
#include <random>
#include <stdexcept>

namespace preheat::test {
namespace {

Bytes write_archive(const char* format, const char* filter, const Entries& entries, const char* options) {
    const auto locale = platform::scoped_utf8_locale();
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

// Each in `width` bytes, the low byte first.
Bytes numbers(size_t width, std::initializer_list<uint64_t> values) {
    Bytes bytes;
    for (const uint64_t value : values) {
        for (size_t i = 0; i != width; ++i) {
            bytes += static_cast<char>(value >> 8 * i);
        }
    }
    return bytes;
}

uint32_t crc_of(const Bytes& bytes) {
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

} // namespace

Bytes archive_of(const char* format, const Entries& entries, const char* options) {
    return write_archive(format, nullptr, entries, options);
}

Bytes gnu_ar_of(const std::string& name, const Bytes& content) {
    return format("!<arch>\n{:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n{}{}", name + '/', 0, 0, 0, 644, content.size(), content,
                  content.size() % 2 == 0 ? "" : "\n");
}

Bytes cab_of(const std::string& name, const Bytes& content) {
    constexpr uint64_t file_at = 44;
    const Bytes file = numbers(4, {content.size(), 0}) + numbers(2, {0, 0, 0, 0}) + name + '\0';
    const Bytes data = numbers(4, {0}) + numbers(2, {content.size(), content.size()}) + content;
    const Bytes folder = numbers(4, {file_at + file.size()}) + numbers(2, {1, 0});
    return "MSCF" + numbers(4, {0, file_at + file.size() + data.size(), 0, file_at, 0}) +
           numbers(2, {0x103, 1, 1, 0, 0, 0}) + folder + file + data;
}

Bytes rar4_of(const std::string& name, const Bytes& content) {
    const auto block = [](uint64_t type, uint64_t flags, const Bytes& rest) {
        const Bytes bytes = numbers(1, {type}) + numbers(2, {flags, 7 + rest.size()}) + rest;
        return numbers(2, {crc_of(bytes)}) + bytes;
    };
    const Bytes file = numbers(4, {content.size(), content.size()}) + numbers(1, {2}) +
                       numbers(4, {crc_of(content), 0}) + numbers(1, {20, 0x30}) + numbers(2, {name.size()}) +
                       numbers(4, {0x20}) + name;
    return Bytes{"Rar!\x1a\7"} + '\0' + block(0x73, 0, Bytes(6, '\0')) + block(0x74, 0x8000, file) + content +
           block(0x7b, 0x4000, "");
}

Bytes rar5_of(const std::string& name, const Bytes& content) {
    const auto block = [](const Bytes& rest) {
        const Bytes bytes = numbers(1, {rest.size()}) + rest;
        return numbers(4, {crc_of(bytes)}) + bytes;
    };
    const Bytes file = numbers(1, {2, 2, content.size(), 0, content.size(), 0x20, 0, 0, name.size()}) + name;
    return Bytes{"Rar!\x1a\7\1"} + '\0' + block(numbers(1, {1, 0, 0})) + block(file) + content +
           block(numbers(1, {5, 0, 0}));
}

Bytes deflate64_zip_of(const std::string& name, const Bytes& stream, const Bytes& content) {
    const Bytes common = numbers(2, {21, 0, 9, 0, 0}) + numbers(4, {crc_of(content), stream.size(), content.size()}) +
                         numbers(2, {name.size(), 0});
    const Bytes entry = "PK\3\4" + common + name + stream;
    const Bytes directory = "PK\1\2" + numbers(2, {21}) + common + numbers(2, {0, 0, 0}) + numbers(4, {0, 0}) + name;
    return entry + directory + "PK\5\6" + numbers(2, {0, 0, 1, 1}) + numbers(4, {directory.size(), entry.size()}) +
           numbers(2, {0});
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

#include "host/tools/fossilize/archives.hpp"

#include "host/core/base/error.hpp"

#include <zlib.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace preheat::fossilize {
namespace {

constexpr ByteView signature{"\x81"
                             "FOSSILIZEDB\0\0\0",
                             15};
constexpr size_t first_entry = signature.size() + 1;
constexpr size_t max_open_files = 64;
constexpr size_t search_bytes = 16 << 10;
constexpr uint64_t max_deflate_ratio = 1032;

struct Header {
    static constexpr uint32_t plain = 1;
    static constexpr uint32_t deflated = 2;

    std::array<char, 8> unread;
    std::array<char, 16> tag;
    std::array<char, 16> key;
    uint32_t bytes;
    uint32_t form;
    uint32_t checksum;
    uint32_t unpacked_bytes;
};
static_assert(sizeof(Header) == 56);

std::optional<uint64_t> number_of(const std::array<char, 16>& text) {
    uint64_t number = 0;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data(), end, number, 16).ptr == end ? std::optional{number} : std::nullopt;
}

Bytes read_at(const platform::InputFile& input, uint64_t offset, size_t size) {
    Bytes bytes(size, '\0');
    bytes.resize(input.read_at(offset, bytes.data(), size));
    return bytes;
}

// `bytes` are those from a place in a file, which has `room` from there.
std::optional<Header> header_in(ByteView bytes, uint64_t room) {
    Header header{};
    if (bytes.size() < sizeof header) {
        return std::nullopt;
    }
    std::memcpy(&header, bytes.data(), sizeof header);
    const bool fits = (header.form == Header::plain || header.form == Header::deflated) &&
                      sizeof header + header.bytes <= room && number_of(header.tag) && number_of(header.key);
    return fits ? std::optional{header} : std::nullopt;
}

// Returns the file's size if no header follows.
uint64_t next_header(const platform::InputFile& input, uint64_t from) {
    for (; from < input.size(); from += search_bytes) {
        const Bytes bytes = read_at(input, from, search_bytes + sizeof(Header));
        for (size_t at = 0; at < std::min(search_bytes, bytes.size()); ++at) {
            if (header_in(ByteView{bytes}.substr(at), input.size() - from - at)) {
                return from + at;
            }
        }
    }
    return input.size();
}

} // namespace

Bytes archive_start() {
    return Bytes{signature} + '\6';
}

Bytes archive_entry(const Name& name, ByteView body) {
    uLongf size = compressBound(static_cast<uLong>(body.size()));
    Bytes stored(size, '\0');
    auto* first = reinterpret_cast<Bytef*>(stored.data());
    if (compress2(first, &size, reinterpret_cast<const Bytef*>(body.data()), static_cast<uLong>(body.size()),
                  Z_BEST_COMPRESSION) != Z_OK) {
        throw std::bad_alloc{};
    }
    const std::array numbers{static_cast<uint32_t>(size), Header::deflated,
                             static_cast<uint32_t>(crc32_z(0, first, size)), static_cast<uint32_t>(body.size())};
    return format("{:024x}{:016x}", static_cast<unsigned>(name.tag), name.key)
        .append(reinterpret_cast<const char*>(numbers.data()), sizeof numbers)
        .append(stored, 0, size);
}

bool Archives::is_archive(const std::filesystem::path& file) {
    return file.extension() == ".foz" || read_at(platform::InputFile{file}, 0, signature.size()) == signature;
}

void Archives::add(const std::filesystem::path& file) {
    const platform::InputFile input{file};
    const size_t before = m_entries.size();
    try {
        const Bytes start = read_at(input, 0, first_entry);
        if (start.size() != first_entry || !start.starts_with(signature)) {
            fail("it is not a Fossilize archive");
        }
        if (start.back() != 5 && start.back() != 6) {
            fail("it has Fossilize's format {}, and Preheat reads 5 and 6", static_cast<uint8_t>(start.back()));
        }
        index(input, file);
    } catch (const Error& error) {
        m_entries.resize(before);
        fail("{}: cannot be imported: {}", file.string(), error.what());
    }
    m_files.push_back(file);
}

void Archives::index(const platform::InputFile& input, const std::filesystem::path& file) {
    uint64_t unpacked_bytes = 0;
    uint64_t lost_bytes = 0;
    std::optional<uint64_t> first_damage;
    for (uint64_t at = first_entry, previous = at; at < input.size();) {
        const auto header = header_in(read_at(input, at, sizeof(Header)), input.size() - at);
        if (!header) {
            // It may be the length of the entry before that is wrong, so the search starts within that.
            const uint64_t next = next_header(input, previous + 1);
            const uint64_t start = next < at ? previous : at;
            if (!m_entries.empty() && m_entries.back().file == m_files.size() && m_entries.back().offset == start) {
                m_entries.pop_back();
            }
            first_damage = first_damage.value_or(start);
            lost_bytes += next - start;
            previous = at = next;
            continue;
        }
        // Lists of what was replayed or bound have the same names, with empty bodies.
        if (const uint64_t tag = *number_of(header->tag);
            header->unpacked_bytes != 0 && tag <= static_cast<uint64_t>(Tag::ray_tracing_pipeline)) {
            m_entries.push_back(
                {{static_cast<Tag>(tag), *number_of(header->key)}, at, static_cast<uint32_t>(m_files.size())});
            unpacked_bytes += header->unpacked_bytes <= max_entry_bytes ? header->unpacked_bytes : 0;
        }
        if (m_entries.size() > max_entries) {
            fail("with it the archives have more than {} entries", max_entries);
        }
        if (unpacked_bytes > max_entry_bytes + max_expansion * input.size()) {
            fail("it unpacks to more than {} times its size", max_expansion);
        }
        previous = at;
        at += sizeof(Header) + header->bytes;
    }
    if (first_damage) {
        damage.push_back(format("{}: at byte {}: {} bytes are damaged or cut short, and are left out", file.string(),
                                *first_damage, lost_bytes));
    }
}

std::span<const Entry> Archives::find(const Name& name) {
    if (m_by_name.size() != m_entries.size()) {
        m_by_name = m_entries;
        std::ranges::stable_sort(m_by_name, {}, &Entry::name);
    }
    return {std::ranges::lower_bound(m_by_name, name, {}, &Entry::name),
            std::ranges::upper_bound(m_by_name, name, {}, &Entry::name)};
}

Bytes Archives::body(const Entry& entry) {
    if (m_open.size() == max_open_files && !m_open.contains(entry.file)) {
        m_open.clear();
    }
    const platform::InputFile& input = m_open.try_emplace(entry.file, m_files[entry.file]).first->second;
    const auto header = header_in(read_at(input, entry.offset, sizeof(Header)), input.size() - entry.offset);
    if (!header) {
        fail("the file changed during the import");
    }
    if (std::max(header->bytes, header->unpacked_bytes) > max_entry_bytes) {
        fail("it has more than {} MiB", max_entry_bytes >> 20);
    }
    Bytes stored = read_at(input, entry.offset + sizeof(Header), header->bytes);
    const auto* first = reinterpret_cast<const Bytef*>(stored.data());
    if (header->checksum != 0 && crc32_z(0, first, stored.size()) != header->checksum) {
        fail("its checksum is wrong");
    }
    if (header->form == Header::plain) {
        return stored;
    }
    Bytes unpacked(std::min<uint64_t>(header->unpacked_bytes, stored.size() * max_deflate_ratio), '\0');
    uLongf size = unpacked.size();
    if (uncompress(reinterpret_cast<Bytef*>(unpacked.data()), &size, first, stored.size()) != Z_OK ||
        size != header->unpacked_bytes) {
        fail("it cannot be unpacked");
    }
    return unpacked;
}

std::string Archives::place_of(const Entry& entry) const {
    return format("{}: at byte {}", m_files[entry.file].string(), entry.offset);
}

} // namespace preheat::fossilize

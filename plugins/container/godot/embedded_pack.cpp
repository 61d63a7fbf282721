// Godot appends the pack, its size as a u64, and "GDPC" to the executable. Signing or stripping the file moves those
// away from its end, so the executable's section "pck" points at the pack too.
#include "embedded_pack.hpp"

#include "byte_reader.hpp"
#include "pack.hpp"

namespace preheat::container {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view section_name = "pck\0"sv;
constexpr size_t trailer_bytes = 12;
constexpr uint64_t max_section_table_bytes = 64 << 10;
constexpr const char* what = "the executable";

class Executable {
public:
    Executable(const Source& source, std::string_view head) : m_source(source), m_head(head) {}

    [[nodiscard]] std::optional<uint64_t> pack_before_trailer() const {
        if (m_source.size() < trailer_bytes) {
            return std::nullopt;
        }
        const uint64_t end = m_source.size() - trailer_bytes;
        const std::string trailer = read(end, trailer_bytes);
        const uint64_t size = ByteReader{trailer, what}.u64();
        if (!trailer.ends_with(pack_magic) || size > end || read(end - size, pack_magic.size()) != pack_magic) {
            return std::nullopt;
        }
        return end - size;
    }

    [[nodiscard]] std::optional<uint64_t> pack_in_section() const {
        std::optional<uint64_t> section;
        if (m_head.starts_with("MZ")) {
            section = pe_section();
        } else if (m_head.starts_with("\177ELF")) {
            section = elf_section();
        }
        if (!section) {
            return std::nullopt;
        }
        // The pack is aligned to 8 bytes, and the section may not be.
        const size_t padding = read(*section, 7 + pack_magic.size()).find(pack_magic);
        return padding != std::string::npos ? std::optional{*section + padding} : std::nullopt;
    }

private:
    [[nodiscard]] std::optional<uint64_t> pe_section() const {
        const uint64_t header = number(m_head, 0x3c, 4);
        const std::string fields = read(header, 24);
        if (!fields.starts_with("PE\0\0"sv)) {
            return std::nullopt;
        }
        constexpr size_t entry_bytes = 40;
        const std::string table = read(header + 24 + number(fields, 20, 2), number(fields, 6, 2) * entry_bytes);
        for (size_t entry = 0; entry != table.size(); entry += entry_bytes) {
            if (std::string_view{table}.substr(entry).starts_with(section_name)) {
                return number(table, entry + 20, 4);
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::optional<uint64_t> elf_section() const {
        const size_t word = number(m_head, 4, 1) == 2 ? 8 : 4;
        const size_t entry_bytes = 16 + 6 * word;
        const size_t offset_field = 8 + 2 * word;
        const uint64_t count = number(m_head, 36 + 3 * word, 2);
        const std::string table = read(number(m_head, 24 + 2 * word, word), count * entry_bytes);
        const uint64_t names_entry = number(m_head, 38 + 3 * word, 2) * entry_bytes;
        const std::string names = read(number(table, names_entry + offset_field, word),
                                       number(table, names_entry + offset_field + word, word));
        for (size_t entry = 0; entry != table.size(); entry += entry_bytes) {
            const auto name = static_cast<size_t>(number(table, entry, 4));
            if (name < names.size() && std::string_view{names}.substr(name).starts_with(section_name)) {
                return number(table, entry + offset_field, word);
            }
        }
        return std::nullopt;
    }

    static uint64_t number(std::string_view bytes, uint64_t offset, size_t size) {
        std::string digits{part_of(bytes, offset, size, what)};
        digits.resize(8);
        return ByteReader{digits, what}.u64();
    }

    [[nodiscard]] std::string read(uint64_t offset, uint64_t size) const {
        check_limit(what, size, max_section_table_bytes);
        if (!m_source.holds(offset, size)) {
            throw_damaged(what);
        }
        if (offset + size <= m_head.size()) {
            return std::string{part_of(m_head, offset, size, what)};
        }
        std::string bytes;
        if (!m_source.read(offset, size, bytes).ok()) {
            throw SourceFailed{};
        }
        return bytes;
    }

    const Source& m_source;
    std::string_view m_head;
};

} // namespace

std::optional<uint64_t> find_embedded_pack(const Source& source, std::string_view head) {
    const Executable executable{source, head};
    try {
        const std::optional<uint64_t> start = executable.pack_before_trailer();
        return start ? start : executable.pack_in_section();
    } catch (const Unreadable&) {
        return std::nullopt; // It only starts like an executable.
    }
}

} // namespace preheat::container

// A shader object starts with a long structure that changes with each version of the engine, and that a game's files do
// not describe. So it is not parsed. The table of segments after it is found by its shape, in u32 words:
//   N, and N platform numbers
//   three lists, of offsets, packed sizes and plain sizes. Each is N, and for each platform a count and one number for
//   each segment. Before Unity 2019.3 a platform has one segment, and there is no count.
//   the sum of the packed sizes, and that many bytes
// A segment is an LZ4 block. A platform's first segment starts with its table of programs:
//   u32 count, and for each program: u32 offset, u32 size, u32 segment (not before Unity 2019.3)
#include "shader_object.hpp"

#include "byte_reader.hpp"
#include "compression.hpp"
#include "shader_program.hpp"

#include <tuple>

namespace preheat::container {
namespace {

constexpr uint32_t direct3d_platform = 4;
constexpr uint32_t vulkan_platform = 18;
constexpr uint32_t platform_bound = 64;
constexpr uint32_t max_segments = 4096;
// The shortest segment holds only a count of 0.
constexpr uint32_t least_plain_bytes = 4;
constexpr uint32_t least_packed_bytes = 5;

struct Segment {
    uint32_t offset;
    uint32_t packed_bytes;
    uint32_t plain_bytes;
};

struct Platform {
    uint32_t number;
    std::vector<Segment> segments;
};

struct SegmentTable {
    std::vector<Platform> platforms;
    std::string_view packed;
};

// Most places do not fit, so this must be cheap and throws nothing. Past the end, each word is 0, which never fits.
class TableMatcher {
public:
    explicit TableMatcher(const ShaderObject& object) : m_object(object) {}

    std::optional<SegmentTable> match(size_t start) {
        m_position = start;
        const uint32_t count = next();
        if (count == 0 || count > platform_bound || !match_platforms(count) || !match_list(count, m_offsets) ||
            word_at(m_offsets[0].start) != 0 || !match_list(count, m_packed_sizes) ||
            !match_list(count, m_plain_sizes)) {
            return std::nullopt;
        }
        const uint32_t total_bytes = next();
        if (m_position > m_object.bytes.size() || total_bytes > m_object.bytes.size() - m_position) {
            return std::nullopt;
        }
        SegmentTable table{.packed = m_object.bytes.substr(m_position, total_bytes)};
        uint64_t sum = 0;
        for (size_t i = 0; i != count; ++i) {
            if (m_packed_sizes[i].count != m_offsets[i].count || m_plain_sizes[i].count != m_offsets[i].count) {
                return std::nullopt;
            }
            table.platforms.push_back({word_at(start + 4 + i * 4)});
            for (size_t at = 0; at != size_t{m_offsets[i].count} * 4; at += 4) {
                const Segment segment{word_at(m_offsets[i].start + at), word_at(m_packed_sizes[i].start + at),
                                      word_at(m_plain_sizes[i].start + at)};
                sum += segment.packed_bytes;
                if (segment.packed_bytes < least_packed_bytes || segment.plain_bytes < least_plain_bytes ||
                    sum > total_bytes) {
                    return std::nullopt;
                }
                table.platforms.back().segments.push_back(segment);
            }
        }
        return sum == total_bytes ? std::optional{std::move(table)} : std::nullopt;
    }

private:
    // One platform's numbers in one list.
    struct Numbers {
        size_t start;
        uint32_t count;
    };
    using List = std::array<Numbers, platform_bound>;

    bool match_platforms(uint32_t count) {
        uint64_t seen = 0;
        for (uint32_t i = 0; i != count; ++i) {
            const uint32_t platform = next();
            if (platform >= platform_bound || (seen >> platform & 1) != 0) {
                return false;
            }
            seen |= uint64_t{1} << platform;
        }
        return true;
    }

    bool match_list(uint32_t count, List& list) {
        if (next() != count) {
            return false;
        }
        for (uint32_t i = 0; i != count; ++i) {
            const uint32_t segments = m_object.has_segments ? next() : 1;
            if (segments == 0 || segments > max_segments) {
                return false;
            }
            list[i] = {m_position, segments};
            m_position += size_t{segments} * 4;
        }
        return true;
    }

    [[nodiscard]] uint32_t word_at(size_t position) const {
        if (position + 4 > m_object.bytes.size()) {
            return 0;
        }
        const auto byte = [&](size_t i) { return uint32_t{static_cast<uint8_t>(m_object.bytes[position + i])}; };
        return byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24;
    }

    uint32_t next() {
        m_position += 4;
        return word_at(m_position - 4);
    }

    const ShaderObject& m_object;
    size_t m_position = 0;
    List m_offsets{};
    List m_packed_sizes{};
    List m_plain_sizes{};
};

SegmentTable find_segment_table(const ShaderObject& object) {
    TableMatcher matcher{object};
    for (size_t start = 0; start < object.bytes.size(); start += 4) {
        if (std::optional<SegmentTable> table = matcher.match(start)) {
            return std::move(*table);
        }
    }
    throw Unreadable{"it holds no compiled programs in a known form"};
}

std::string unpack(const Segment& segment, std::string_view all_packed) {
    const std::string_view packed = part_of(all_packed, segment.offset, segment.packed_bytes, "its table of segments");
    check_lz4_sizes(segment.packed_bytes, segment.plain_bytes);
    std::string plain(segment.plain_bytes, '\0');
    decompress_lz4(packed, plain);
    return plain;
}

struct Place {
    uint32_t index;
    uint32_t offset;
    uint32_t size;
    uint32_t segment;
};

constexpr const char* program_table = "its table of programs";

// In the order in which they lie, so that each segment is unpacked once. Programs that share their bytes count as one.
std::vector<Place> read_places(std::string_view first_segment, size_t segment_count, bool has_segments) {
    ByteReader reader{first_segment, program_table};
    std::vector<Place> places(reader.count(has_segments ? 12 : 8));
    uint32_t index = 0;
    for (Place& place : places) {
        place = {index++, reader.u32(), reader.u32(), has_segments ? reader.u32() : 0};
    }
    std::erase_if(places, [](const Place& place) { return place.size == 0; });
    const auto location = [](const Place& place) { return std::tuple{place.segment, place.offset}; };
    std::ranges::stable_sort(places, {}, location);
    places.erase(std::ranges::unique(places, {}, location).begin(), places.end());
    for (size_t i = 0; i != places.size(); ++i) {
        const bool follows = i != 0 && places[i].segment == places[i - 1].segment;
        reader.require(places[i].segment < segment_count &&
                       (!follows || places[i].offset - places[i - 1].offset >= places[i - 1].size));
    }
    return places;
}

bool list_platform(const std::string& folder, const Platform& platform, std::string_view all_packed, bool has_segments,
                   const PackVisitor& visitor, SkippedParts& skipped) {
    uint32_t unpacked = 0;
    std::string segment = unpack(platform.segments[unpacked], all_packed);
    for (const Place& place : read_places(segment, platform.segments.size(), has_segments)) {
        const std::string name = folder + "/" + std::to_string(place.index);
        if (!visitor.wants(name)) {
            continue;
        }
        if (place.segment != unpacked) {
            unpacked = place.segment;
            segment = unpack(platform.segments[unpacked], all_packed);
        }
        const auto add = platform.number == vulkan_platform ? add_vulkan_program : add_direct3d_program;
        if (!skipped.attempt(
                name, [&] { return add(name, part_of(segment, place.offset, place.size, program_table), visitor); })) {
            return false;
        }
    }
    return true;
}

} // namespace

bool list_shader_object(const ShaderObject& object, const PackVisitor& visitor, SkippedParts& skipped) {
    const SegmentTable table = find_segment_table(object);
    for (const Platform& platform : table.platforms) {
        if (platform.number != vulkan_platform && platform.number != direct3d_platform) {
            continue;
        }
        const std::string folder =
            std::string{object.name} + (platform.number == vulkan_platform ? "/vulkan" : "/direct3d");
        const auto list = [&] {
            return list_platform(folder, platform, table.packed, object.has_segments, visitor, skipped);
        };
        if (visitor.wants(folder) && !skipped.attempt(folder, list)) {
            return false;
        }
    }
    return true;
}

} // namespace preheat::container

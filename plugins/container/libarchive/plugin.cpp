// The container for common archives and compressed files.
#include "appended_zip.hpp"
#include "reader.hpp"

namespace preheat::container {
namespace {

// If more than this follows an appended zip, the zip may be one of a program's resources, with shaders after it.
constexpr uint64_t max_trailer_bytes = 16 << 10;

preheat_access access_for(Format::Kind kind) {
    switch (kind) {
    case Format::Kind::zip:
        return PREHEAT_ACCESS_PREFERS_ANY_ORDER;
    case Format::Kind::indexed_archive:
        return PREHEAT_ACCESS_ANY_ORDER;
    default:
        return PREHEAT_ACCESS_IN_ORDER;
    }
}

// Pack::own is the address of the Format that the head shows, or 0 for an appended zip.
class Libarchive {
public:
    [[nodiscard]] static Pack recognise(const Source& source, std::string_view head) {
        if (const Format* format = format_by_head(head)) {
            return {.access = access_for(format->kind), .own = reinterpret_cast<uintptr_t>(format)};
        }
        const std::optional<AppendedZip> zip = find_appended_zip(source, head);
        if (!zip) {
            return {};
        }
        return {.access = PREHEAT_ACCESS_ANY_ORDER,
                .start = zip->first_entry,
                .is_searched_too = source.size() - zip->end > zip->comment_bytes + max_trailer_bytes};
    }

    Status list(const Source& source, const Pack& pack, const PackVisitor& visitor) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (const auto* format = reinterpret_cast<const Format*>(static_cast<uintptr_t>(pack.own))) {
            return Reader{source, *format, m_locale, 0, source.in_order() ? UINT64_MAX : source.size()}.list(visitor);
        }
        std::string head;
        const auto zip = source.read(0, 4, head).ok() ? find_appended_zip(source, head) : std::nullopt;
        return zip ? Reader{source, seekable_zip, m_locale, zip->origin, zip->end}.list(visitor) : Status{};
    }

private:
    Utf8Locale m_locale;
};

} // namespace
} // namespace preheat::container

PREHEAT_CONTAINER(preheat::container::Libarchive, "libarchive", PREHEAT_VERSION)

#include "formats.hpp"

#include <archive.h>

#include <algorithm>
#include <array>

namespace preheat::container {
namespace {

using namespace std::string_view_literals;
using enum Format::Kind;

constexpr std::array formats{
    Format{"zip", zip, archive_read_support_format_zip, "PK\3\4"},
    Format{"zip", zip, archive_read_support_format_zip, "PK00PK\3\4"},
    Format{"zip", zip, archive_read_support_format_zip, "PK\7\10PK\3\4"}, // The first of its volumes.
    Format{"7z", indexed_archive, archive_read_support_format_7zip, "7z\xbc\xaf\x27\x1c"},
    Format{"rar", streamed_archive, archive_read_support_format_rar, "Rar!\x1a\7\0"sv},
    Format{"rar", streamed_archive, archive_read_support_format_rar5, "Rar!\x1a\7\1\0"sv},
    Format{"cab", streamed_archive, archive_read_support_format_cab, "MSCF\0\0\0\0"sv},
    Format{"ar", streamed_archive, archive_read_support_format_ar, "!<arch>\n"},
    Format{"cpio", streamed_archive, archive_read_support_format_cpio, "070701"},
    Format{"cpio", streamed_archive, archive_read_support_format_cpio, "070702"},
    Format{"cpio", streamed_archive, archive_read_support_format_cpio, "070707"},
    Format{"gzip", compression, archive_read_support_filter_gzip, "\x1f\x8b\x08", 0, ".gz"},
    Format{"bzip2", compression, archive_read_support_filter_bzip2, "1AY&SY", 4, ".bz2"},
    Format{"xz", compression, archive_read_support_filter_xz, "\3757zXZ\0"sv, 0, ".xz"},
    Format{"zstd", compression, archive_read_support_filter_zstd, "\x28\xb5\x2f\xfd", 0, ".zst"},
    // A skippable frame, which pzstd puts first.
    Format{"zstd", compression, archive_read_support_filter_zstd, "\x50\x2a\x4d\x18", 0, ".zst"},
    Format{"lz4", compression, archive_read_support_filter_lz4, "\x04\x22\x4d\x18", 0, ".lz4"},
    Format{"lz4", compression, archive_read_support_filter_lz4, "\x02\x21\x4c\x18", 0, ".lz4"}, // The legacy frame.
    Format{"lzip", compression, archive_read_support_filter_lzip, "LZIP", 0, ".lz"},
    Format{"tar", streamed_archive, archive_read_support_format_tar, "ustar", 257},
    Format{"iso", streamed_archive, archive_read_support_format_iso9660, "CD001", 32769},
    Format{"lzma", compression, archive_read_support_filter_lzma, "\x5d\0\0"sv, 0, ".lzma"},
};

constexpr Format unmarked_tar{"tar", streamed_archive, archive_read_support_format_tar};

// The oldest format has no signature, nor has the label with which GNU tar may begin.
bool has_tar_checksum(std::string_view head) {
    const std::string_view field = head.substr(std::min<size_t>(148, head.size()), 8);
    return field.find_first_not_of("01234567") == 6 && field.ends_with("\0 "sv);
}

} // namespace

const Format seekable_zip{"zip", zip, archive_read_support_format_zip_seekable};

const Format* format_by_head(std::string_view head) {
    const auto found = std::find_if(formats.begin(), formats.end(), [&](const Format& format) {
        return head.substr(std::min(format.signature_offset, head.size())).starts_with(format.signature);
    });
    return found != formats.end() ? &*found : has_tar_checksum(head) ? &unmarked_tar : nullptr;
}

} // namespace preheat::container

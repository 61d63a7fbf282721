#include "host/shaders/scan/containers.hpp"

#include <archive.h>

#include <algorithm>
#include <array>

namespace preheat::scan {
namespace {

using namespace std::string_view_literals;
using enum Container::Kind;

constexpr std::array containers{
    Container{"zip", indexed_archive, archive_read_support_format_zip, "PK\3\4"},
    Container{"zip", indexed_archive, archive_read_support_format_zip, "PK00PK\3\4"},
    Container{"zip", indexed_archive, archive_read_support_format_zip, "PK\7\10PK\3\4"}, // The first of its volumes.
    Container{"7z", indexed_archive, archive_read_support_format_7zip, "7z\xbc\xaf\x27\x1c"},
    Container{"rar", streamed_archive, archive_read_support_format_rar, "Rar!\x1a\7\0"sv},
    Container{"rar", streamed_archive, archive_read_support_format_rar5, "Rar!\x1a\7\1\0"sv},
    Container{"cab", streamed_archive, archive_read_support_format_cab, "MSCF\0\0\0\0"sv},
    Container{"ar", streamed_archive, archive_read_support_format_ar, "!<arch>\n"},
    Container{"cpio", streamed_archive, archive_read_support_format_cpio, "070701"},
    Container{"cpio", streamed_archive, archive_read_support_format_cpio, "070702"},
    Container{"cpio", streamed_archive, archive_read_support_format_cpio, "070707"},
    Container{"gzip", compression, archive_read_support_filter_gzip, "\x1f\x8b\x08", 0, ".gz"},
    Container{"bzip2", compression, archive_read_support_filter_bzip2, "1AY&SY", 4, ".bz2"},
    Container{"xz", compression, archive_read_support_filter_xz, "\3757zXZ\0"sv, 0, ".xz"},
    Container{"zstd", compression, archive_read_support_filter_zstd, "\x28\xb5\x2f\xfd", 0, ".zst"},
    // A skippable frame, which pzstd puts first.
    Container{"zstd", compression, archive_read_support_filter_zstd, "\x50\x2a\x4d\x18", 0, ".zst"},
    Container{"lz4", compression, archive_read_support_filter_lz4, "\x04\x22\x4d\x18", 0, ".lz4"},
    Container{"lz4", compression, archive_read_support_filter_lz4, "\x02\x21\x4c\x18", 0, ".lz4"}, // The legacy frame.
    Container{"lzip", compression, archive_read_support_filter_lzip, "LZIP", 0, ".lz"},
    Container{"tar", streamed_archive, archive_read_support_format_tar, "ustar", 257},
    Container{"iso", streamed_archive, archive_read_support_format_iso9660, "CD001", 32769},
    Container{"lzma", compression, archive_read_support_filter_lzma, "\x5d\0\0"sv, 0, ".lzma"},
};

constexpr Container appended_zip{"zip", indexed_archive, archive_read_support_format_zip_seekable, "PK\5\6"};
constexpr size_t zip_tail_bytes = 16 << 10; // As far back as libarchive looks.

constexpr Container unmarked_tar{"tar", streamed_archive, archive_read_support_format_tar};

// The oldest format has no signature, nor has the label with which GNU tar may begin.
bool has_tar_checksum(ByteView head) {
    const ByteView field = head.substr(std::min<size_t>(148, head.size()), 8);
    return field.find_first_not_of("01234567") == 6 && field.ends_with("\0 "sv);
}

} // namespace

const Container* container_by_head(ByteView head) {
    const auto found = std::find_if(containers.begin(), containers.end(), [&](const Container& container) {
        return head.substr(std::min(container.signature_offset, head.size())).starts_with(container.signature);
    });
    return found != containers.end() ? &*found : has_tar_checksum(head) ? &unmarked_tar : nullptr;
}

const Container* container_by_tail(Input& input) {
    const std::optional<uint64_t> size = input.seekable_size();
    if (!size) {
        return nullptr;
    }
    std::array<char, zip_tail_bytes> buffer;
    const uint64_t start = *size - std::min<uint64_t>(*size, buffer.size());
    const ByteView tail{buffer.data(), input.read_at(start, buffer.data(), buffer.size())};
    return tail.find(appended_zip.signature) != ByteView::npos ? &appended_zip : nullptr;
}

} // namespace preheat::scan

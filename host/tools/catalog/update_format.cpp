#include "host/tools/catalog/update_format.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/precompile/usage/uncompressed_list.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/tools/catalog/similar_entries.hpp"

#include <zstd.h>

#include <algorithm>
#include <array>
#include <memory>

namespace preheat::catalog {
namespace {

using precompile::EntryKind;
using precompile::List;
using precompile::ListEntry;

constexpr ByteView signature = "preheat update\n";
constexpr uint64_t update_format = 1;
constexpr std::array referenced_kinds{EntryKind::pipeline, EntryKind::module};
// Above this, the highest level would take longer than all the rest of publishing.
constexpr size_t max_slowly_compressed_bytes = 8 << 20;

// A reader encodes a module anew from its cache, so the publisher does not rely on the form that a list had either.
Bytes as_readers_have_it(const ListEntry& entry) {
    return entry.kind == EntryKind::module
               ? spirv_codec::encode_alone(spirv_codec::decode_module(entry.bytes).value_or(""))
               : entry.bytes;
}

Bytes compress(ByteView content, ByteView prefix) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
    if (!context) {
        throw std::bad_alloc{};
    }
    const bool is_small = content.size() + prefix.size() <= max_slowly_compressed_bytes;
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, is_small ? 19 : 12);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_refPrefix(context.get(), prefix.data(), prefix.size());
    Bytes frame(ZSTD_compressBound(content.size()), '\0');
    const size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), content.data(), content.size());
    if (ZSTD_isError(size) != 0) {
        fail("an update cannot be compressed: {}", ZSTD_getErrorName(size));
    }
    frame.resize(size);
    return frame;
}

std::optional<Bytes> decompress(ByteView frame, ByteView prefix) {
    // zstd's two error values are larger than any limit. Each block of a frame takes 4 bytes at least.
    const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > precompile::max_list_bytes || size > frame.size() * uint64_t{ZSTD_BLOCKSIZE_MAX / 4}) {
        fail("it is damaged, or has more than {} MiB unpacked", precompile::max_list_bytes >> 20);
    }
    const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
    if (!context) {
        throw std::bad_alloc{};
    }
    ZSTD_DCtx_refPrefix(context.get(), prefix.data(), prefix.size());
    Bytes content(static_cast<size_t>(size), '\0');
    if (ZSTD_decompressDCtx(context.get(), content.data(), content.size(), frame.data(), frame.size()) != size) {
        return std::nullopt;
    }
    return content;
}

} // namespace

std::optional<Bytes> encode_update(const List& gained, std::span<const ListEntry* const> known) {
    const Bytes content = precompile::encode_uncompressed_list(gained);
    if (content.size() > precompile::max_list_bytes) {
        return std::nullopt;
    }
    std::vector<const ListEntry*> candidates;
    std::ranges::copy_if(known, std::back_inserter(candidates),
                         [](const ListEntry* entry) { return std::ranges::count(referenced_kinds, entry->kind) != 0; });
    const std::vector<const ListEntry*> similar = similar_entries(content, candidates);

    Packer file;
    file.raw(signature);
    file.number(update_format);
    Bytes prefix;
    for (const EntryKind kind : referenced_kinds) {
        Bytes references;
        for (const ListEntry* entry : similar) {
            const Bytes bytes = entry->kind == kind ? as_readers_have_it(*entry) : Bytes{};
            if (!bytes.empty() && prefix.size() + bytes.size() <= max_referenced_bytes) {
                references += entry->hash.view().substr(0, reference_bytes);
                prefix += bytes;
            }
        }
        file.add(references);
    }
    file.raw(compress(content, prefix));
    return file.take();
}

std::optional<List> decode_update(ByteView file, const FindReference& find) {
    if (!file.starts_with(signature)) {
        fail("it is not an update of a list");
    }
    Unpacker in{file.substr(signature.size())};
    if (in.number() > update_format) {
        return std::nullopt;
    }
    Bytes prefix;
    for (const EntryKind kind : referenced_kinds) {
        auto references = in.get<ByteView>();
        if (references.size() % reference_bytes != 0 ||
            references.size() / reference_bytes > precompile::max_list_entries) {
            fail("its references are damaged, or more than {}", precompile::max_list_entries);
        }
        for (; !references.empty(); references.remove_prefix(reference_bytes)) {
            const std::optional<Bytes> bytes = find(kind, references.substr(0, reference_bytes));
            if (!bytes || prefix.size() + bytes->size() > max_referenced_bytes) {
                return std::nullopt;
            }
            prefix += *bytes;
        }
    }
    const std::optional<Bytes> content = decompress(in.rest(), prefix);
    return content ? std::optional{precompile::decode_list(*content)} : std::nullopt;
}

} // namespace preheat::catalog

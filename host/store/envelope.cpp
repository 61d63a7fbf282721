#include "host/store/envelope.hpp"

#include "host/base/error.hpp"

#include <zstd.h>

#include <memory>
#include <mutex>

namespace preheat::store {
namespace {

constexpr size_t checksum_bytes = 8;
constexpr size_t version_at = checksum_bytes;
constexpr size_t compressed_at = version_at + 1;
constexpr size_t header_bytes = compressed_at + 1;

// Every hit reads several small values. A negative level uses no Huffman table, whose making takes longer than all
// the rest of reading one. Level 1 leaves out the shortest matches, which cost much time and save little.
int compression_level(size_t value_bytes) {
    return value_bytes <= 1024 ? -1 : value_bytes <= 16384 ? 1 : 3;
}

// Making a context costs as much as a small value does. A thread_local one would keep the library from unloading, so
// a thread only remembers which one it had last.
class Decompressors {
public:
    size_t decompress(Bytes& value, ByteView frame) {
        thread_local size_t usual = 0;
        std::unique_lock lock{m_slots[usual].mutex, std::try_to_lock};
        if (!lock) {
            usual = (usual + 1) % m_slots.size();
            lock = std::unique_lock{m_slots[usual].mutex};
        }
        Context& context = m_slots[usual].context;
        if (!context) {
            context.reset(ZSTD_createDCtx());
        }
        return context ? ZSTD_decompressDCtx(context.get(), value.data(), value.size(), frame.data(), frame.size())
                       : throw std::bad_alloc{};
    }

private:
    using Context = std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)>;
    struct alignas(64) Slot {
        std::mutex mutex;
        Context context{nullptr, ZSTD_freeDCtx};
    };

    std::array<Slot, 64> m_slots;
} decompressors;

Hash checksum(const Hash& key, ByteView envelope) {
    return hash_after(key, envelope.substr(checksum_bytes));
}

} // namespace

Bytes seal(const Hash& key, ByteView value) {
    // Room for a frame only if it is smaller than the value.
    Bytes envelope(header_bytes + value.size(), '\0');
    const size_t size = ZSTD_compress(envelope.data() + header_bytes, value.size(), value.data(), value.size(),
                                      compression_level(value.size()));
    const bool compressed = ZSTD_isError(size) == 0;
    if (compressed) {
        envelope.resize(header_bytes + size);
    } else {
        envelope.replace(header_bytes, value.size(), value);
    }
    envelope[version_at] = format_version;
    envelope[compressed_at] = static_cast<char>(compressed);
    checksum(key, envelope).view().copy(envelope.data(), checksum_bytes);
    return envelope;
}

Condition inspect(const Hash& key, ByteView envelope) {
    if (envelope.size() <= version_at ||
        !checksum(key, envelope).view().starts_with(envelope.substr(0, checksum_bytes))) {
        return Condition::damaged;
    }
    if (static_cast<uint8_t>(envelope[version_at]) > format_version) {
        return Condition::newer;
    }
    return envelope.size() < header_bytes ? Condition::damaged : Condition::whole;
}

Bytes unseal(ByteView envelope) {
    const ByteView body = envelope.substr(header_bytes);
    if (envelope[compressed_at] == 0) {
        return Bytes{body};
    }
    // zstd's two error values are larger than any limit.
    const uint64_t size = ZSTD_getFrameContentSize(body.data(), body.size());
    Bytes value(size <= max_value_bytes ? size : 0, '\0');
    if (size > max_value_bytes || decompressors.decompress(value, body) != size) {
        fail("a stored value does not decompress");
    }
    return value;
}

} // namespace preheat::store

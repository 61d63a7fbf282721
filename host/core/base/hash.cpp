#include "host/core/base/hash.hpp"

#include <boost/algorithm/hex.hpp>
#include <xxhash.h>

#include <chrono>
#include <random>

namespace preheat {

Hash hash_bytes(ByteView bytes) {
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes.data(), bytes.size()));
    Hash hash;
    std::memcpy(hash.bytes.data(), canonical.digest, sizeof canonical.digest);
    return hash;
}

Hash unique_id() {
    std::random_device random;
    const auto now = static_cast<unsigned>(std::chrono::steady_clock::now().time_since_epoch().count());
    const std::array numbers{random(), random(), random(), random(), now};
    return hash_bytes({reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
}

Hash hash_after(const Hash& before, ByteView bytes) {
    const std::array pair{before, hash_bytes(bytes)};
    return hash_bytes({reinterpret_cast<const char*>(pair.data()), sizeof pair});
}

std::string Hash::hex() const {
    return boost::algorithm::hex_lower(std::string{view()});
}

} // namespace preheat

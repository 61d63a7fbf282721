#include "host/core/platform/files.hpp"

#include "host/core/base/error.hpp"

namespace preheat::platform {

void fail_on(const std::filesystem::path& path, const char* action, int cause) {
    fail("{}: cannot be {}: {}", path.string(), action, error_text(cause));
}

Bytes read_file(const std::filesystem::path& path, uint64_t max_bytes) {
    const InputFile file{path};
    if (file.size() > max_bytes) {
        fail("{}: has {} bytes, and the limit is {}", path.string(), file.size(), max_bytes);
    }
    Bytes bytes(file.size(), '\0');
    bytes.resize(file.read_at(0, bytes.data(), bytes.size()));
    return bytes;
}

Hash hash_file(const std::filesystem::path& path) {
    const InputFile file{path};
    Bytes piece(256 << 10, '\0');
    Hash hash;
    for (uint64_t offset = 0; offset < file.size(); offset += piece.size()) {
        hash = hash_after(hash, {piece.data(), file.read_at(offset, piece.data(), piece.size())});
    }
    return hash;
}

} // namespace preheat::platform

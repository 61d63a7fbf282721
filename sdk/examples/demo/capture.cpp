#include "capture.hpp"

#include "files.hpp"

#include <boost/algorithm/hex.hpp>
#include <openssl/evp.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

namespace demo {
namespace {

void require(bool fine, const char* doing) {
    if (!fine) {
        throw std::runtime_error(std::string{doing} + " failed.");
    }
}

} // namespace

Sha256::Sha256() : m_context(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    require(m_context && EVP_DigestInit_ex(m_context.get(), EVP_sha256(), nullptr) == 1, "Hashing");
}

Sha256& Sha256::add(std::span<const std::byte> bytes) {
    require(EVP_DigestUpdate(m_context.get(), bytes.data(), bytes.size()) == 1, "Hashing");
    return *this;
}

std::string Sha256::finish() {
    std::string digest(32, '\0');
    require(EVP_DigestFinal_ex(m_context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr) == 1,
            "Hashing");
    return boost::algorithm::hex_lower(digest);
}

void save_png(const std::filesystem::path& file, uint32_t width, uint32_t height, std::span<const std::byte> rgba) {
    std::string png;
    const auto append = [](void* target, void* bytes, int size) {
        static_cast<std::string*>(target)->append(static_cast<const char*>(bytes), static_cast<size_t>(size));
    };
    require(
        stbi_write_png_to_func(append, &png, static_cast<int>(width), static_cast<int>(height), 4, rgba.data(), 0) != 0,
        "Encoding the screenshot");
    write_file(file, png);
}

} // namespace demo

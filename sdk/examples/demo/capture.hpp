#pragma once
#include <openssl/types.h>

#include <filesystem>
#include <memory>
#include <span>

namespace demo {

class Sha256 {
public:
    Sha256();

    Sha256& add(std::span<const std::byte> bytes);
    // In hexadecimal. Nothing can be added afterwards.
    std::string finish();

private:
    std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> m_context;
};

void save_png(const std::filesystem::path& file, uint32_t width, uint32_t height, std::span<const std::byte> rgba);

} // namespace demo

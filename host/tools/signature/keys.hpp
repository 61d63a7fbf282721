// Ed25519 keys in the file formats of minisign, so that each program can use the other's. A bad file is refused with an
// Error that names it and the cause.
#pragma once
#include "host/core/base/bytes.hpp"

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>

namespace preheat::signature {

// A random number that tells keys apart in messages. Anyone can give a key any id, so it proves nothing.
using KeyId = std::array<uint8_t, 8>;
// Returns the sixteen digits that minisign shows.
std::string id_text(const KeyId& id);

struct PublicKey {
    KeyId id{};
    std::array<uint8_t, 32> bytes{};

    bool operator==(const PublicKey&) const = default;

    // Returns the key as one word of Base64, as `minisign -P` takes it. This is the form to store.
    [[nodiscard]] std::string text() const;
    [[nodiscard]] std::string file_text() const;
    // Takes what text() or file_text() returns. `source` names it in messages.
    static PublicKey parse(std::string_view text, const std::string& source);
};

class SecretKey {
public:
    // Is called only for a key that a password protects. Returns nothing if there is no password to be had.
    using AskPassword = std::function<std::optional<std::string>()>;

    static SecretKey generate();
    static SecretKey parse(std::string_view text, const std::string& source, const AskPassword& ask_password = {});
    SecretKey(const SecretKey&) = default;
    SecretKey& operator=(const SecretKey&) = default;
    ~SecretKey();

    [[nodiscard]] PublicKey public_key() const;
    // No password protects the result.
    [[nodiscard]] std::string file_text() const;
    [[nodiscard]] std::array<uint8_t, 64> sign_raw(ByteView bytes) const;

private:
    SecretKey() = default;
    [[nodiscard]] std::array<uint8_t, 32> checksum() const;

    KeyId m_id{};
    std::array<uint8_t, 64> m_bytes{}; // The seed, then the public key.
};

// Takes the value of a --key option: the path of a public key file, or the key itself as PublicKey::text() gives it.
PublicKey read_public_key(const std::string& file_or_key);
// If a password protects the key, it is read from standard input, with a prompt at a terminal.
SecretKey read_secret_key(const std::filesystem::path& file);
// Writes a new secret key to `file`, which only this user can read, and its public key to `file` plus ".pub". If either
// exists, nothing is written.
PublicKey generate_key_files(const std::filesystem::path& file);

} // namespace preheat::signature

// After a line with an untrusted comment, a key file has one line of Base64.
//
// A public key:  "Ed", the id (8 bytes), the key (32).
// A secret key:  "Ed", "Sc" if a password protects it or else two zero bytes, "B2", scrypt's salt (32), its limits of
//                operations and of memory (8 each, little-endian), and then, encrypted with scrypt's output, the id
//                (8), the key (64) and the BLAKE2b-256 hash of "Ed", the id and the key (32).
#include "host/tools/signature/keys.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/secrets.hpp"
#include "host/tools/signature/encoding.hpp"
#include "host/tools/signature/signature.hpp"

#include <boost/endian/conversion.hpp>
#include <sodium.h>

namespace preheat::signature {
namespace {

namespace fs = std::filesystem;

constexpr size_t public_key_bytes = 42;
constexpr size_t secret_key_bytes = 158;
constexpr size_t salt_offset = 6;
constexpr size_t operations_offset = 38;
constexpr size_t memory_offset = 46;
constexpr size_t encrypted_offset = 54;
constexpr ByteView plain_header{"Ed\0\0B2", salt_offset};
constexpr ByteView encrypted_header{"EdScB2"};

// Returns no bytes if the text is not one line of Base64.
Bytes decoded_key(std::string_view text, const std::string& source) {
    const std::vector<std::string_view> lines = content_lines(text, source);
    if (lines.size() == 3 && lines[1].starts_with("trusted comment:")) {
        fail("{}: is a signature, not a key", source);
    }
    return lines.size() == 1 ? from_base64(lines[0]).value_or("") : "";
}

void decrypt(Bytes& key, const std::string& source, const SecretKey::AskPassword& ask_password) {
    const uint64_t operations = boost::endian::load_little_u64(unsigned_data(key) + operations_offset);
    const uint64_t memory = boost::endian::load_little_u64(unsigned_data(key) + memory_offset);
    if (operations > crypto_pwhash_scryptsalsa208sha256_OPSLIMIT_SENSITIVE ||
        memory > crypto_pwhash_scryptsalsa208sha256_MEMLIMIT_SENSITIVE) {
        fail("{}: is damaged: its password takes more time or memory than minisign ever asks for", source);
    }
    const std::optional<std::string> password = ask_password ? ask_password() : std::nullopt;
    if (!password) {
        fail("{}: a password protects this key. Type it at a terminal, or give it as a line on standard input.",
             source);
    }
    std::array<uint8_t, secret_key_bytes - encrypted_offset> stream{};
    if (crypto_pwhash_scryptsalsa208sha256(stream.data(), stream.size(), password->data(), password->size(),
                                           unsigned_data(key) + salt_offset, operations, memory) != 0) {
        fail("{}: cannot be decrypted: that needs {} MiB of free memory", source, memory >> 20U);
    }
    for (size_t index = 0; index < stream.size(); ++index) {
        char& byte = key[encrypted_offset + index];
        byte = static_cast<char>(static_cast<uint8_t>(byte) ^ stream[index]);
    }
}

} // namespace

std::string id_text(const KeyId& id) {
    return format("{:016X}", boost::endian::load_little_u64(id.data()));
}

std::string PublicKey::text() const {
    return to_base64("Ed" + bytes_of(id) + bytes_of(bytes));
}

std::string PublicKey::file_text() const {
    return format("untrusted comment: minisign public key {}\n{}\n", id_text(id), text());
}

PublicKey PublicKey::parse(std::string_view text, const std::string& source) {
    const Bytes decoded = decoded_key(text, source);
    if (decoded.size() == secret_key_bytes) {
        fail("{}: is a secret key. Give the public key, whose name ends in .pub.", source);
    }
    if (decoded.size() != public_key_bytes || !decoded.starts_with("Ed")) {
        fail("{}: is not a minisign public key, which is a line of 56 characters that starts with RW", source);
    }
    PublicKey key;
    ByteView rest = ByteView{decoded}.substr(2);
    take(rest, key.id);
    take(rest, key.bytes);
    return key;
}

SecretKey::~SecretKey() {
    sodium_memzero(m_bytes.data(), m_bytes.size());
}

SecretKey SecretKey::generate() {
    start_sodium();
    SecretKey key;
    randombytes_buf(key.m_id.data(), key.m_id.size());
    PublicKey unused;
    crypto_sign_keypair(unused.bytes.data(), key.m_bytes.data());
    return key;
}

SecretKey SecretKey::parse(std::string_view text, const std::string& source, const AskPassword& ask_password) {
    start_sodium();
    Bytes decoded = decoded_key(text, source);
    if (decoded.size() == public_key_bytes) {
        fail("{}: is a public key. Signing needs the secret key, whose name does not end in .pub.", source);
    }
    const bool is_encrypted = decoded.starts_with(encrypted_header);
    if (decoded.size() != secret_key_bytes || !(is_encrypted || decoded.starts_with(plain_header))) {
        fail("{}: is not a minisign secret key. `preheat catalog keygen` makes one.", source);
    }
    if (is_encrypted) {
        decrypt(decoded, source, ask_password);
    }
    SecretKey key;
    std::array<uint8_t, 32> stored_checksum{};
    ByteView rest = ByteView{decoded}.substr(encrypted_offset);
    take(rest, key.m_id);
    take(rest, key.m_bytes);
    take(rest, stored_checksum);
    sodium_memzero(decoded.data(), decoded.size());

    // minisign leaves the checksum of a key with no password zero, so the two halves of the key are compared too.
    const bool has_checksum = is_encrypted || stored_checksum != std::array<uint8_t, 32>{};
    SecretKey derived;
    PublicKey unused;
    crypto_sign_seed_keypair(unused.bytes.data(), derived.m_bytes.data(), key.m_bytes.data());
    if (derived.m_bytes != key.m_bytes || (has_checksum && stored_checksum != key.checksum())) {
        fail("{}: {}", source, is_encrypted ? "the password is wrong" : "the key is damaged");
    }
    return key;
}

PublicKey SecretKey::public_key() const {
    PublicKey key{.id = m_id};
    crypto_sign_ed25519_sk_to_pk(key.bytes.data(), m_bytes.data());
    return key;
}

std::array<uint8_t, 32> SecretKey::checksum() const {
    const Bytes covered = "Ed" + bytes_of(m_id) + bytes_of(m_bytes);
    std::array<uint8_t, 32> hash{};
    crypto_generichash(hash.data(), hash.size(), unsigned_data(covered), covered.size(), nullptr, 0);
    return hash;
}

std::string SecretKey::file_text() const {
    Bytes key{plain_header};
    key.resize(encrypted_offset);
    key += bytes_of(m_id) + bytes_of(m_bytes) + bytes_of(checksum());
    return format("untrusted comment: minisign secret key {}\n{}\n", id_text(m_id), to_base64(key));
}

std::array<uint8_t, 64> SecretKey::sign_raw(ByteView bytes) const {
    std::array<uint8_t, 64> signature{};
    crypto_sign_detached(signature.data(), nullptr, unsigned_data(bytes), bytes.size(), m_bytes.data());
    return signature;
}

PublicKey read_public_key(const std::string& file_or_key) {
    std::error_code ignored;
    const bool is_key = file_or_key.starts_with("RW") && from_base64(file_or_key) && !fs::exists(file_or_key, ignored);
    return PublicKey::parse(is_key ? file_or_key : platform::read_file(file_or_key, max_file_bytes), file_or_key);
}

SecretKey read_secret_key(const fs::path& file) {
    return SecretKey::parse(platform::read_file(file, max_file_bytes), file.string(),
                            [] { return platform::read_password("The key's password: "); });
}

PublicKey generate_key_files(const fs::path& file) {
    const fs::path public_file = fs::path{file} += ".pub";
    for (const fs::path& path : {file, public_file}) {
        if (std::error_code ignored; exists(symlink_status(path, ignored))) {
            refuse("{}: already exists, and a key is never overwritten. Give another name.", path.string());
        }
    }
    const SecretKey key = SecretKey::generate();
    platform::write_private_file(file, key.file_text());
    try {
        platform::write_new_file(public_file, key.public_key().file_text());
    } catch (const Error&) {
        platform::remove_tree(file);
        throw;
    }
    platform::sync_path(file);
    platform::sync_path(public_file);
    return key.public_key();
}

} // namespace preheat::signature

// Signatures in the format of minisign. The file has four lines:
//
//     untrusted comment: any text
//     Base64 of "ED", the key's id, and the Ed25519 signature of the BLAKE2b-512 hash of the content
//     trusted comment: one line of text
//     Base64 of the Ed25519 signature of the first signature and the trusted comment
//
// `minisign -V -m FILE` looks for it in FILE.minisig.
#pragma once
#include "host/tools/signature/keys.hpp"

namespace preheat::signature {

inline constexpr const char* extension = ".minisig";
inline constexpr size_t max_comment_bytes = 4000;
// No key file or signature file is larger.
inline constexpr size_t max_file_bytes = size_t{16} * 1024;

// What is signed in place of the content.
struct Digest {
    std::array<uint8_t, 64> bytes{};
};
Digest digest_of(ByteView content);
// Reads the file in pieces, so it may have any size.
Digest digest_of_file(const std::filesystem::path& file);

struct Signature {
    KeyId key_id{};
    std::array<uint8_t, 64> of_content{};
    std::string trusted_comment; // Believe it only after verify() or verify_comment().
    std::array<uint8_t, 64> of_comment{};

    bool operator==(const Signature&) const = default;

    [[nodiscard]] std::string file_text() const;
    // Throws an Error that starts with `source`.
    static Signature parse(std::string_view text, const std::string& source);
};

// Refuses a comment that has a line break or more than max_comment_bytes. Equal arguments give equal signatures.
Signature sign(const SecretKey& key, const Digest& content, const std::string& trusted_comment);

// Throws an Error that starts with `source`, and tells another key from a changed comment and from changed content.
void verify(const Signature& signature, const PublicKey& key, const Digest& content, const std::string& source);
// Checks only the key and the trusted comment, which needs no content. If the comment gives the content's version and
// hash, one request for the signature tells whether the content must be fetched.
void verify_comment(const Signature& signature, const PublicKey& key, const std::string& source);

} // namespace preheat::signature

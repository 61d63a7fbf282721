#include "host/tools/signature/signature.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/signature/encoding.hpp"

#include <sodium.h>

namespace preheat::signature {
namespace {

constexpr std::string_view comment_label = "trusted comment: ";
constexpr size_t first_line_bytes = 74;

bool is_signed(ByteView bytes, const std::array<uint8_t, 64>& signature, const PublicKey& key) {
    start_sodium();
    return crypto_sign_verify_detached(signature.data(), unsigned_data(bytes), bytes.size(), key.bytes.data()) == 0;
}

} // namespace

Digest digest_of(ByteView content) {
    start_sodium();
    Digest digest;
    crypto_generichash(digest.bytes.data(), digest.bytes.size(), unsigned_data(content), content.size(), nullptr, 0);
    return digest;
}

Digest digest_of_file(const std::filesystem::path& file) {
    start_sodium();
    Digest digest;
    crypto_generichash_state state;
    crypto_generichash_init(&state, nullptr, 0, digest.bytes.size());
    const platform::InputFile input{file};
    Bytes buffer(size_t{256} * 1024, '\0');
    uint64_t offset = 0;
    while (const size_t size = input.read_at(offset, buffer.data(), buffer.size())) {
        crypto_generichash_update(&state, unsigned_data(buffer), size);
        offset += size;
    }
    crypto_generichash_final(&state, digest.bytes.data(), digest.bytes.size());
    return digest;
}

std::string Signature::file_text() const {
    return format("untrusted comment: signature from the key {}\n{}\n{}{}\n{}\n", id_text(key_id),
                  to_base64("ED" + bytes_of(key_id) + bytes_of(of_content)), comment_label, trusted_comment,
                  to_base64(bytes_of(of_comment)));
}

Signature Signature::parse(std::string_view text, const std::string& source) {
    const std::vector<std::string_view> lines = content_lines(text, source);
    if (lines.size() != 3 || !lines[1].starts_with(comment_label)) {
        fail("{}: is not a minisign signature, which has four lines, with a trusted comment on the third", source);
    }
    const Bytes first = from_base64(lines[0]).value_or("");
    const Bytes second = from_base64(lines[2]).value_or("");
    if (first.size() == first_line_bytes && first.starts_with("Ed")) {
        fail("{}: is in minisign's legacy format. Sign again with minisign 0.10 or newer, without -l.", source);
    }
    Signature signature{.trusted_comment = std::string{lines[1].substr(comment_label.size())}};
    if (first.size() != first_line_bytes || !first.starts_with("ED") || second.size() != signature.of_comment.size()) {
        fail("{}: the signature is damaged", source);
    }
    ByteView rest = ByteView{first}.substr(2);
    take(rest, signature.key_id);
    take(rest, signature.of_content);
    rest = second;
    take(rest, signature.of_comment);
    return signature;
}

Signature sign(const SecretKey& key, const Digest& content, const std::string& trusted_comment) {
    if (trusted_comment.size() > max_comment_bytes ||
        trusted_comment.find_first_of(std::string_view{"\r\n\0", 3}) != std::string::npos) {
        refuse("the trusted comment of a signature must be one line of at most {} bytes", max_comment_bytes);
    }
    const std::array<uint8_t, 64> of_content = key.sign_raw(bytes_of(content.bytes));
    return {.key_id = key.public_key().id,
            .of_content = of_content,
            .trusted_comment = trusted_comment,
            .of_comment = key.sign_raw(bytes_of(of_content) + trusted_comment)};
}

void verify_comment(const Signature& signature, const PublicKey& key, const std::string& source) {
    if (signature.key_id != key.id) {
        fail("{}: is signed by the key {}, not by the expected key {}", source, id_text(signature.key_id),
             id_text(key.id));
    }
    if (!is_signed(bytes_of(signature.of_content) + signature.trusted_comment, signature.of_comment, key)) {
        fail("{}: the signature has been changed, or the key {} did not make it", source, id_text(key.id));
    }
}

void verify(const Signature& signature, const PublicKey& key, const Digest& content, const std::string& source) {
    verify_comment(signature, key, source);
    if (!is_signed(bytes_of(content.bytes), signature.of_content, key)) {
        fail("{}: does not match its signature: it has been changed since the key {} signed it", source,
             id_text(key.id));
    }
}

} // namespace preheat::signature

#include "host/tools/signature/encoding.hpp"

#include "host/core/base/error.hpp"
#include "host/tools/signature/signature.hpp"

#include <sodium.h>

#include <algorithm>

namespace preheat::signature {

void start_sodium() {
    if (sodium_init() < 0) {
        fail("libsodium cannot be initialised");
    }
}

std::vector<std::string_view> content_lines(std::string_view text, const std::string& source) {
    if (text.size() > max_file_bytes) {
        fail("{}: has more than {} bytes, which no key or signature has", source, max_file_bytes);
    }
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        fail("{}: is saved as UTF-16. Save it as UTF-8.", source);
    }
    if (text.starts_with("\xef\xbb\xbf")) {
        text.remove_prefix(3);
    }
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        if (const size_t start = text.find_first_not_of(" \t"); start < end) {
            lines.push_back(text.substr(start, end - start));
        }
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    if (!lines.empty() && lines.front().starts_with("untrusted comment:")) {
        lines.erase(lines.begin());
    }
    return lines;
}

std::string to_base64(ByteView bytes) {
    std::string text(sodium_base64_encoded_len(bytes.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
    sodium_bin2base64(text.data(), text.size(), unsigned_data(bytes), bytes.size(), sodium_base64_VARIANT_ORIGINAL);
    text.pop_back();
    return text;
}

std::optional<Bytes> from_base64(std::string_view text) {
    Bytes bytes(text.size(), '\0');
    size_t size = 0;
    if (sodium_base642bin(reinterpret_cast<uint8_t*>(bytes.data()), bytes.size(), text.data(), text.size(), " \t",
                          &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0) {
        return std::nullopt;
    }
    bytes.resize(size);
    return bytes;
}

} // namespace preheat::signature

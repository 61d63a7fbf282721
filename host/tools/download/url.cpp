#include "host/tools/download/url.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/printable.hpp"

#include <curl/curl.h>

#include <memory>

namespace preheat::download {
namespace {

class ParsedUrl {
public:
    explicit ParsedUrl(const std::string& url) {
        const CURLUcode code = url.find('\0') != std::string::npos
                                   ? CURLUE_MALFORMED_INPUT
                                   : curl_url_set(m_url.get(), CURLUPART_URL, url.c_str(),
                                                  CURLU_NON_SUPPORT_SCHEME | CURLU_ALLOW_SPACE | CURLU_URLENCODE);
        if (!is_url(url) ||
            (code == CURLUE_OK && get(CURLUPART_SCHEME) != "http" && get(CURLUPART_SCHEME) != "https")) {
            refuse("{}: only URLs that start with https:// or http:// are supported", printable(url));
        }
        if (code != CURLUE_OK) {
            refuse("{}: is not a valid URL: {}", printable(url), curl_url_strerror(code));
        }
    }

    [[nodiscard]] std::string get(CURLUPart part) const {
        char* text = nullptr;
        curl_url_get(m_url.get(), part, &text, 0);
        const std::unique_ptr<char, void (*)(void*)> owner{text, curl_free};
        return text != nullptr ? text : "";
    }

    // Null removes the part.
    void set(CURLUPart part, const char* text, unsigned flags = 0) {
        if (const CURLUcode code = curl_url_set(m_url.get(), part, text, flags); code != CURLUE_OK) {
            refuse("no valid URL can be made: {}", curl_url_strerror(code));
        }
    }

    // Setting a path encodes all of it, and what the URL has is encoded already.
    void append_to_path(const std::string& text) {
        const std::string start = get(CURLUPART_PATH);
        set(CURLUPART_PATH, ("/" + text).c_str(), CURLU_URLENCODE);
        set(CURLUPART_PATH, (start + get(CURLUPART_PATH).substr(1)).c_str());
    }

private:
    std::unique_ptr<CURLU, void (*)(CURLU*)> m_url{curl_url(), curl_url_cleanup};
};

} // namespace

bool is_url(std::string_view text) {
    // A scheme of one letter is a drive of Windows.
    const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-");
    return end != std::string_view::npos && end > 1 && text.substr(end).starts_with("://");
}

std::string checked_url(const std::string& url) {
    return ParsedUrl{url}.get(CURLUPART_URL);
}

std::string shown_url(const std::string& url) {
    ParsedUrl parsed{url};
    for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY, CURLUPART_FRAGMENT}) {
        parsed.set(part, nullptr);
    }
    return printable(parsed.get(CURLUPART_URL));
}

std::string url_below(const std::string& folder_url, const std::string& path) {
    ParsedUrl parsed{folder_url};
    parsed.append_to_path(parsed.get(CURLUPART_PATH).ends_with('/') ? path : "/" + path);
    return parsed.get(CURLUPART_URL);
}

std::string url_with_suffix(const std::string& url, const std::string& suffix) {
    ParsedUrl parsed{url};
    parsed.append_to_path(suffix);
    return parsed.get(CURLUPART_URL);
}

} // namespace preheat::download

// One download through libcurl, with its redirects and its limits.
#pragma once
#include "host/tools/download/client.hpp"

#include <curl/curl.h>

namespace preheat::download {

struct Transfer {
    std::string url;
    uint64_t offset = 0; // Asks for the content from this byte on.
    // Gets each piece of the content with its offset. The first is at 0 if the server does not support ranges.
    std::function<void(uint64_t offset, ByteView piece)> write;
};

// Returns the size of the whole content, or nothing if the server says that it has no byte at the offset.
std::optional<uint64_t> perform(CURLM* connections, const Transfer& transfer, const Options& options);

} // namespace preheat::download

#include "host/tools/download/client.hpp"

#include "host/core/platform/file_changes.hpp"
#include "host/tools/download/transfer.hpp"
#include "host/tools/download/url.hpp"
#include "host/tools/files/manifest.hpp"

#include <cerrno>
#include <fstream>

namespace preheat::download {
namespace {

namespace fs = std::filesystem;

CURLM* new_connections() {
    static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
    CURLM* connections = started == CURLE_OK ? curl_multi_init() : nullptr;
    if (connections == nullptr) {
        fail("libcurl cannot be initialised");
    }
    return connections;
}

// Holds the start of a download. It is made only when the first piece arrives.
class PartialFile {
public:
    explicit PartialFile(fs::path path) : m_path(std::move(path)) {}

    // A piece at offset 0 replaces what an earlier attempt has left.
    void write(uint64_t offset, ByteView piece) {
        if (!m_stream.is_open()) {
            if (offset == 0) {
                platform::remove_tree(m_path);
            }
            m_stream.open(m_path, std::ios::binary | std::ios::app);
        }
        if (!m_stream || !m_stream.write(piece.data(), static_cast<std::streamsize>(piece.size())).flush()) {
            fail("{}: cannot be written: {}", m_path.string(), std::generic_category().message(errno));
        }
    }

private:
    fs::path m_path;
    std::ofstream m_stream;
};

uint64_t resumable_bytes(const fs::path& partial, const Options& options) {
    std::error_code error;
    const uint64_t size = is_regular_file(symlink_status(partial, error)) ? file_size(partial, error) : 0;
    return error || size > options.max_bytes ? 0 : size;
}

} // namespace

struct Client::State {
    std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> connections{new_connections(), curl_multi_cleanup};
    uint64_t received_bytes = 0;

    // Returns whether the file holds bytes of an earlier attempt.
    bool complete_file(const std::string& url, const fs::path& partial, uint64_t offset, const Options& options) {
        PartialFile output{partial};
        bool is_resumed = offset != 0;
        const auto write = [&](uint64_t at, ByteView piece) {
            is_resumed = is_resumed && at != 0;
            received_bytes += piece.size();
            output.write(at, piece);
        };
        std::optional<uint64_t> size = perform(connections.get(), {url, offset, write}, options);
        if (!size) {
            size = perform(connections.get(), {url, 0, write}, options);
        }
        if (size == 0U) {
            write(0, "");
        }
        return is_resumed;
    }
};

Client::Client() : m_state(std::make_unique<State>()) {}
Client::~Client() = default;

uint64_t Client::received_bytes() const {
    return m_state->received_bytes;
}

Bytes Client::get(const std::string& url, const Options& options) {
    Bytes content;
    const auto write = [&](uint64_t /*offset*/, ByteView piece) {
        m_state->received_bytes += piece.size();
        content += piece;
    };
    perform(m_state->connections.get(), {url, 0, write}, options);
    return content;
}

void Client::get_file(const std::string& url, const fs::path& file, const Options& options,
                      const std::function<void(const fs::path&)>& check) {
    const fs::path partial = fs::path{file} += ".part";
    for (uint64_t offset = resumable_bytes(partial, options);; offset = 0) {
        bool is_resumed = false;
        try {
            is_resumed = m_state->complete_file(url, partial, offset, options);
        } catch (const Failure& failure) {
            if (failure.cause() == Failure::Cause::too_large || failure.cause() == Failure::Cause::not_found) {
                platform::remove_tree(partial);
            }
            throw;
        }
        try {
            check(partial);
            break;
        } catch (const Error&) {
            // The file on the server may have changed between the attempts.
            platform::remove_tree(partial);
            if (!is_resumed) {
                throw;
            }
        }
    }
    platform::sync_path(partial);
    platform::rename_path(partial, file);
}

void Client::get_file(const std::string& url, const fs::path& file, const Options& options, const files::Sha256& hash) {
    get_file(url, file, options, [&](const fs::path& downloaded) {
        if (const files::Sha256 found = files::entry_of_file(downloaded).sha256; found != hash) {
            throw Failure{Failure::Cause::wrong_content, format("{}: has the SHA-256 {}, but {} is expected",
                                                                shown_url(url), found.hex(), hash.hex())};
        }
    });
}

} // namespace preheat::download

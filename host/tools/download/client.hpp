// Downloads over HTTP and HTTPS, for the command only. The variables http_proxy, https_proxy, all_proxy and no_proxy
// are honoured as curl honours them. The system's certificates are trusted, or those in the file that SSL_CERT_FILE
// names. A request tells the server its URL and the word "preheat", and nothing else about the user or the machine.
#pragma once
#include "host/core/base/error.hpp"
#include "host/tools/files/sha256.hpp"

#include <chrono>
#include <filesystem>
#include <functional>

namespace preheat::download {

// Its message starts with the URL, as shown_url() gives it.
class Failure : public Error {
public:
    enum class Cause {
        unreachable,   // The name does not resolve, or no connection to the server or the proxy can be made.
        not_found,     // HTTP status 404 or 410.
        bad_answer,    // Another status, a certificate that is not trusted, a refused redirect or a broken connection.
        too_large,     // More than Options::max_bytes.
        out_of_time,   // Options::deadline has passed.
        stalled,       // Options::stall_limit has passed.
        cancelled,     // Options::progress has returned false.
        wrong_content, // Not the expected hash.
        refused,       // Another status from 400 to 499, unless it asks to try again. Some servers mean "not found".
    };

    Failure(Cause cause, const std::string& message) : Error(message), m_cause(cause) {}
    [[nodiscard]] Cause cause() const { return m_cause; }

private:
    Cause m_cause;
};

using Clock = std::chrono::steady_clock;

struct Options {
    // Every download has a limit. A larger answer is refused as soon as its header or its length shows that.
    uint64_t max_bytes = 0;
    // Covers resolving the name and connecting too. One deadline can serve several downloads.
    Clock::time_point deadline = Clock::time_point::max();
    // The longest time in which less than 1 KiB may arrive. With max_bytes, this makes every download end.
    std::chrono::milliseconds stall_limit = std::chrono::seconds{30};
    // Is called about ten times a second, also while nothing arrives, and once at the end. Returns false to cancel.
    // `done_bytes` includes what an earlier attempt has left. `total_bytes` is 0 while it is not known.
    std::function<bool(uint64_t done_bytes, uint64_t total_bytes)> progress;
};

// Keeps its connections open between downloads, and closes them when it is destroyed. It follows up to ten redirects,
// but none from https to http. A URL that is not valid is an Error, and any other failure to download is a Failure.
// [one thread at a time]
class Client {
public:
    Client();
    ~Client();

    Bytes get(const std::string& url, const Options& options);

    // Makes or replaces `file`, whose folder must exist, once the content is complete and `check` has not thrown.
    //
    // Until then the content is in `file` plus ".part". A download that is stopped leaves that file, and the next one
    // asks only for the rest. If `check` refuses a resumed download, the whole is downloaded once more. Content that is
    // refused or too large is removed. The caller keeps other processes from downloading to the same `file`.
    void get_file(const std::string& url, const std::filesystem::path& file, const Options& options,
                  const std::function<void(const std::filesystem::path& downloaded)>& check);
    // The same, for content whose hash is known.
    void get_file(const std::string& url, const std::filesystem::path& file, const Options& options,
                  const files::Sha256& hash);

    // The bytes of all the bodies that have arrived so far.
    [[nodiscard]] uint64_t received_bytes() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace preheat::download

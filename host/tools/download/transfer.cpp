#include "host/tools/download/transfer.hpp"

#include "host/core/base/printable.hpp"
#include "host/core/platform/paths.hpp"
#include "host/tools/download/url.hpp"

#include <algorithm>
#include <array>

namespace preheat::download {
namespace {

using Cause = Failure::Cause;
using std::chrono::milliseconds;

constexpr int max_redirects = 10;
constexpr uint64_t max_redirect_body_bytes = uint64_t{64} * 1024;
constexpr uint64_t least_progress_bytes = 1024;
constexpr milliseconds progress_interval{100};

// Without a file, the TLS library uses its own default. OpenSSL's is that of the distribution that built it, and the
// command may run on another.
std::optional<std::string> certificates_file() {
    if (auto file = platform::environment_variable("SSL_CERT_FILE");
        file || platform::environment_variable("SSL_CERT_DIR")) {
        return file;
    }
    for (const std::filesystem::path file : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                                             "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
        // On Windows none of these is absolute, and any user could make such a file.
        if (std::error_code ignored; file.is_absolute() && is_regular_file(file, ignored)) {
            return file.string();
        }
    }
    return std::nullopt;
}

// One request and its answer. Redirects are not left to libcurl, which cannot refuse just the step from https to http,
// and reads the body of a redirect without a limit.
class Request {
public:
    Request(CURLM* connections, const std::string& url, const Transfer& transfer, const Options& options)
        : m_connections(connections), m_transfer(transfer), m_options(options) {
        set(CURLOPT_URL, url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_USERAGENT, "preheat");
        set(CURLOPT_NOSIGNAL, 1L);
        // Otherwise giving up waits for the thread that resolves the name.
        set(CURLOPT_QUICK_EXIT, 1L);
        // On Windows, a revocation list that cannot be reached is no error, as in a browser.
        set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_REVOKE_BEST_EFFORT});
        set(CURLOPT_ERRORBUFFER, m_error.data());
        set(CURLOPT_WRITEFUNCTION, &Request::on_body);
        set(CURLOPT_WRITEDATA, this);
        if (const auto certificates = certificates_file()) {
            set(CURLOPT_CAINFO, certificates->c_str());
            set(CURLOPT_PROXY_CAINFO, certificates->c_str());
        }
        if (transfer.offset != 0) {
            set(CURLOPT_RANGE, format("{}-", transfer.offset).c_str());
        }
        require(curl_multi_add_handle(m_connections, m_handle.get()));
    }
    Request(const Request&) = delete;
    Request& operator=(const Request&) = delete;
    ~Request() { curl_multi_remove_handle(m_connections, m_handle.get()); }

    // Returns when the whole answer has arrived, or when its status shows that it has neither content nor a redirect.
    void run() {
        for (int running = 1;;) {
            check_time();
            require(curl_multi_perform(m_connections, &running));
            if (m_thrown) {
                std::rethrow_exception(m_thrown);
            }
            if (status() >= 400) {
                return;
            }
            check_size();
            if (running == 0) {
                break;
            }
            if (Clock::now() - m_reported >= progress_interval) {
                report_progress();
            }
            const auto left = std::chrono::ceil<milliseconds>(m_options.deadline - Clock::now());
            const milliseconds wait = std::clamp(left, milliseconds{0}, progress_interval);
            require(curl_multi_poll(m_connections, nullptr, 0, static_cast<int>(wait.count()), nullptr));
        }
        check_result();
        if (has_content()) {
            report_progress();
        }
    }

    [[nodiscard]] long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }
    [[nodiscard]] bool has_content() const { return status() == 200 || (status() == 206 && m_transfer.offset != 0); }
    // Returns null if the answer is no redirect.
    [[nodiscard]] const char* redirect() const { return info<char*>(CURLINFO_REDIRECT_URL); }
    [[nodiscard]] uint64_t done_bytes() const { return has_content() ? start() + m_body_bytes : m_transfer.offset; }

    [[noreturn]] void stop(Cause cause, const std::string& reason) const {
        throw Failure{cause, format("{}: {}", shown_url(m_transfer.url), reason)};
    }

private:
    template <class Value> void set(CURLoption option, Value value) {
        if (const CURLcode code = curl_easy_setopt(m_handle.get(), option, value); code != CURLE_OK) {
            stop(Cause::bad_answer, curl_easy_strerror(code));
        }
    }

    template <class Value> [[nodiscard]] Value info(CURLINFO which) const {
        Value value{};
        curl_easy_getinfo(m_handle.get(), which, &value);
        return value;
    }

    void require(CURLMcode code) const {
        if (code != CURLM_OK) {
            stop(Cause::bad_answer, curl_multi_strerror(code));
        }
    }

    [[nodiscard]] uint64_t start() const { return status() == 206 ? m_transfer.offset : 0; }

    [[nodiscard]] uint64_t announced_bytes() const {
        const auto length = info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
        return has_content() && length >= 0 ? start() + static_cast<uint64_t>(length) : 0;
    }

    void check_size() const {
        if (announced_bytes() > m_options.max_bytes) {
            stop(Cause::too_large,
                 format("the answer has {} bytes, and the limit is {}", announced_bytes(), m_options.max_bytes));
        }
        const uint64_t limit = has_content() ? m_options.max_bytes : max_redirect_body_bytes;
        if (start() + m_body_bytes > limit && m_body_bytes != 0) {
            stop(Cause::too_large, format("the answer does not end within the limit of {} bytes", limit));
        }
    }

    void check_time() {
        const Clock::time_point now = Clock::now();
        if (now >= m_options.deadline) {
            stop(Cause::out_of_time,
                 status() == 0 ? "the server did not answer in time" : "the answer did not end in time");
        }
        if (m_body_bytes >= m_bytes_at_advance + least_progress_bytes) {
            m_bytes_at_advance = m_body_bytes;
            m_advanced = now;
        }
        if (now - m_advanced >= m_options.stall_limit) {
            const double seconds = std::chrono::duration<double>{m_options.stall_limit}.count();
            stop(Cause::stalled, status() == 0
                                     ? format("the server did not answer in {:g} s", seconds)
                                     : format("the answer has stalled: less than 1 KiB came in {:g} s", seconds));
        }
    }

    void check_result() const {
        int more = 0;
        const CURLMsg* message = curl_multi_info_read(m_connections, &more);
        const CURLcode code = message != nullptr ? message->data.result : CURLE_GOT_NOTHING;
        if (code != CURLE_OK) {
            const bool is_unreachable = code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_COULDNT_RESOLVE_PROXY ||
                                        code == CURLE_COULDNT_CONNECT;
            stop(is_unreachable ? Cause::unreachable : Cause::bad_answer,
                 "cannot be downloaded: " + printable(m_error[0] != '\0' ? m_error.data() : curl_easy_strerror(code)));
        }
    }

    void report_progress() {
        m_reported = Clock::now();
        if (m_options.progress && !m_options.progress(done_bytes(), announced_bytes())) {
            stop(Cause::cancelled, "the download was cancelled");
        }
    }

    // An exception must not pass through libcurl.
    static size_t on_body(char* data, size_t /*one*/, size_t size, void* request) noexcept {
        auto& self = *static_cast<Request*>(request);
        if (self.status() >= 400) {
            return 0;
        }
        try {
            const uint64_t offset = self.done_bytes();
            self.m_body_bytes += size;
            self.check_size();
            if (self.has_content()) {
                self.m_transfer.write(offset, {data, size});
            }
            return size;
        } catch (...) {
            self.m_thrown = std::current_exception();
            return 0;
        }
    }

    CURLM* m_connections;
    const Transfer& m_transfer;
    const Options& m_options;
    std::array<char, CURL_ERROR_SIZE> m_error{};
    std::unique_ptr<CURL, void (*)(CURL*)> m_handle{curl_easy_init(), curl_easy_cleanup};
    std::exception_ptr m_thrown;
    uint64_t m_body_bytes = 0;
    uint64_t m_bytes_at_advance = 0;
    Clock::time_point m_advanced = Clock::now();
    Clock::time_point m_reported = Clock::now();
};

std::string allowed_redirect(const Request& request, const std::string& from) {
    std::string to;
    try {
        to = checked_url(request.redirect());
    } catch (const Error& error) {
        request.stop(Cause::bad_answer, format("the server redirects to {}", error.what()));
    }
    if (from.starts_with("https:") && !to.starts_with("https:")) {
        request.stop(Cause::bad_answer, format("the server redirects to {}, which is not encrypted", shown_url(to)));
    }
    return to;
}

} // namespace

std::optional<uint64_t> perform(CURLM* connections, const Transfer& transfer, const Options& options) {
    std::string url = checked_url(transfer.url);
    for (int redirects = 0;; ++redirects) {
        Request request{connections, url, transfer, options};
        request.run();
        const long status = request.status();
        if (request.has_content()) {
            return request.done_bytes();
        }
        if (status == 416 && transfer.offset != 0) {
            return std::nullopt;
        }
        if (status == 404 || status == 410) {
            request.stop(Cause::not_found, format("the server has no such file (HTTP status {})", status));
        }
        if (status >= 400 || request.redirect() == nullptr) {
            const bool is_refusal = status >= 400 && status < 500 && status != 408 && status != 429;
            request.stop(is_refusal ? Cause::refused : Cause::bad_answer,
                         format("the server answered with HTTP status {}", status));
        }
        if (redirects == max_redirects) {
            request.stop(Cause::bad_answer, format("the server redirects more than {} times", max_redirects));
        }
        url = allowed_redirect(request, url);
    }
}

} // namespace preheat::download

#include "host/tools/bundle/bundle_file.hpp"

#include "host/core/platform/files.hpp"
#include "host/tools/download/url.hpp"

namespace preheat::bundle {
namespace {

namespace fs = std::filesystem;
using signature::PublicKey;
using signature::Signature;

constexpr std::string_view comment_start = "preheat set ";

std::optional<PublicKey> named_key(const BundleFile& file) {
    if (!file.signature || !file.signature->trusted_comment.starts_with(comment_start)) {
        return std::nullopt;
    }
    const std::string& comment = file.signature->trusted_comment;
    return PublicKey::parse(comment.substr(comment.rfind(' ')), format("{}: the key in its signature", file.name));
}

const Signature& required_signature(const BundleFile& file, const PublicKey& key) {
    if (!file.signature) {
        fail("{}: is not signed, and must be signed by the key {}. {}{}", file.name, signature::id_text(key.id),
             file.why_unsigned, file.why_unsigned.ends_with('.') ? "" : ".");
    }
    return *file.signature;
}

// Servers answer in many ways for a file that they lack, also with a page and the status 200. Nothing is lost by taking
// those for "unsigned", because whoever can spoil a signature can also remove it. A server or a connection that
// fails says nothing of the kind, and the set would lose its key by accident.
void download_signature(download::Client& client, const std::string& url, download::Options options, BundleFile& file) {
    using Cause = download::Failure::Cause;
    options.max_bytes = signature::max_file_bytes;
    try {
        file.signature = Signature::parse(client.get(url, options), download::shown_url(url));
    } catch (const download::Failure& failure) {
        if (failure.cause() != Cause::not_found && failure.cause() != Cause::refused &&
            failure.cause() != Cause::too_large) {
            throw;
        }
        file.why_unsigned = failure.what();
    } catch (const Error& error) {
        file.why_unsigned = error.what();
    }
}

fs::path lock_beside(const fs::path& file) {
    platform::make_folders(file.parent_path());
    return fs::path{file} += ".lock";
}

} // namespace

fs::path signature_file_of(const fs::path& archive) {
    return fs::path{archive} += signature::extension;
}

Signature sign_archive(const fs::path& archive, const std::string& set_name, const signature::SecretKey& key) {
    return sign(key, signature::digest_of_file(archive),
                format("{}{} key {}", comment_start, set_name, key.public_key().text()));
}

BundleFile local_bundle(const fs::path& path) {
    BundleFile file{.path = path, .name = path.string()};
    const fs::path beside = signature_file_of(path);
    if (std::error_code ignored; !exists(beside, ignored)) {
        file.why_unsigned = format("There is no file {}", beside.string());
        return file;
    }
    try {
        file.signature = Signature::parse(platform::read_file(beside, signature::max_file_bytes), beside.string());
    } catch (const Error& error) {
        file.why_unsigned = error.what();
    }
    return file;
}

std::optional<PublicKey> check_signature(const BundleFile& file, const std::optional<PublicKey>& expected) {
    const std::optional<PublicKey> key = expected ? expected : named_key(file);
    if (key) {
        const Signature& found = required_signature(file, *key);
        verify(found, *key, signature::digest_of_file(file.path), file.name);
    }
    return key;
}

DownloadedBundle::DownloadedBundle(const std::string& url, const fs::path& folder, const Expected& expected,
                                   const download::Options& options,
                                   const std::function<void(const BundleFile&)>& check)
    : m_file{.path = folder / ("bundle-" + files::sha256_of(url).hex()), .name = download::shown_url(url)},
      m_lock(lock_beside(m_file.path)) {
    download::Client client;
    download_signature(client, download::url_with_suffix(url, signature::extension), options, m_file);
    // This spares the download of an archive that would be refused.
    if (expected.key) {
        verify_comment(required_signature(m_file, *expected.key), *expected.key, m_file.name);
    }
    client.get_file(url, m_file.path, options, [&](const fs::path& downloaded) {
        BundleFile candidate = m_file;
        candidate.path = downloaded;
        check(candidate);
    });
}

DownloadedBundle::~DownloadedBundle() {
    std::error_code ignored;
    remove(m_file.path, ignored);
}

} // namespace preheat::bundle

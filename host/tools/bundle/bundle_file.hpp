// A bundle's archive with its signature, from the disk or from a server. The signature of FILE is FILE.minisig. Ours
// has the trusted comment "preheat set NAME key PUBLIC_KEY", so that an install can remember the key without being
// given it.
#pragma once
#include "host/core/platform/file_changes.hpp"
#include "host/tools/download/client.hpp"
#include "host/tools/signature/signature.hpp"

namespace preheat::bundle {

// What the user has from a source that they trust.
struct Expected {
    std::optional<files::Sha256> sha256;
    std::optional<signature::PublicKey> key;
};

struct BundleFile {
    std::filesystem::path path;
    std::string name; // The path or the URL, for messages.
    std::optional<signature::Signature> signature;
    std::string why_unsigned;
};

std::filesystem::path signature_file_of(const std::filesystem::path& archive);
signature::Signature sign_archive(const std::filesystem::path& archive, const std::string& set_name,
                                  const signature::SecretKey& key);

// Reads the signature, if there is one.
BundleFile local_bundle(const std::filesystem::path& path);

// Returns the key that has signed the archive: the expected one, or else the one that the signature names. Returns
// nothing if there is neither. Throws an Error if that key has not signed these bytes.
std::optional<signature::PublicKey> check_signature(const BundleFile& file,
                                                    const std::optional<signature::PublicKey>& expected);

// The archive is removed with this object. An interrupted download stays in the folder, and the next one resumes it.
class DownloadedBundle {
public:
    // `check` throws an Error if the archive is not good.
    DownloadedBundle(const std::string& url, const std::filesystem::path& folder, const Expected& expected,
                     const download::Options& options, const std::function<void(const BundleFile&)>& check);
    ~DownloadedBundle();

    [[nodiscard]] const BundleFile& file() const { return m_file; }

private:
    BundleFile m_file;
    platform::FileLock m_lock;
};

} // namespace preheat::bundle

// Public keys, secret keys and signatures.
#include "host/tools/signature/signature.hpp"
#include "tests/fuzz/targets.hpp"

namespace preheat::fuzz {
namespace {

using namespace signature;

// The key is fixed, so that a finding can be reproduced. It has signed nothing but the seed.
const SecretKey& sample_key() {
    static const SecretKey key =
        SecretKey::parse("RWQAAEIyAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
                         "2DoOy4+s3sljrFHzcKD42wdq3YBtgdrPeD56a1aYj68qICSMsWN9D7oVKlil+s45ZvvatW+1"
                         "7youfFPvTY20jcaFG1zwdZ7zAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA=",
                         "the sample key");
    return key;
}

const Signature& sample_signature() {
    static const Signature made = sign(sample_key(), digest_of("content"), "preheat set a");
    return made;
}

bool public_key(ByteView input) {
    PublicKey key;
    if (!accepts([&] { key = PublicKey::parse(input, "a"); })) {
        return false;
    }
    require(PublicKey::parse(key.file_text(), "a") == key && PublicKey::parse(key.text(), "a") == key,
            "a public key reads back as it was written");
    require(accepts([&] { verify(sample_signature(), key, digest_of("content"), "a"); }) ==
                (key == sample_key().public_key()),
            "only the key that made a signature verifies it");
    return true;
}

Seeds some_public_keys() {
    return {sample_key().public_key().file_text(), format("\xef\xbb\xbf {}\r\n", sample_key().public_key().text())};
}

// No password is given, because deriving a key from one may take seconds and a gibibyte.
bool secret_key(ByteView input) {
    std::optional<SecretKey> key;
    if (!accepts([&] { key = SecretKey::parse(input, "a"); })) {
        return false;
    }
    require(SecretKey::parse(key->file_text(), "a").file_text() == key->file_text(),
            "a secret key reads back as it was written");
    verify(sign(*key, digest_of(input), ""), key->public_key(), digest_of(input), "what an accepted key has signed");
    return true;
}

Seeds some_secret_keys() {
    return {sample_key().file_text()};
}

bool signature_file(ByteView input) {
    Signature read;
    if (!accepts([&] { read = Signature::parse(input, "a"); })) {
        return false;
    }
    const std::string text = read.file_text();
    require(text.size() > max_file_bytes || Signature::parse(text, "a") == read,
            "a signature reads back as it was written");
    require(accepts([&] { verify_comment(read, sample_key().public_key(), "a"); }) == (read == sample_signature()),
            "no changed signature verifies");
    return true;
}

Seeds some_signatures() {
    return {sample_signature().file_text()};
}

} // namespace

std::vector<Target> signature_targets() {
    return {{"public_key", public_key, some_public_keys},
            {"secret_key", secret_key, some_secret_keys},
            {"signature", signature_file, some_signatures}};
}

} // namespace preheat::fuzz

#include "host/tools/signature/signature.hpp"

#include "host/core/base/error.hpp"
#include "tests/support/process.hpp"

#include <boost/test/unit_test.hpp>

namespace preheat::signature {
namespace {

namespace fs = std::filesystem;
using test::contains;
using test::read_file;
using test::write_file;

std::string failure_of(const std::function<void()>& step) {
    try {
        step();
    } catch (const Error& error) {
        return error.what();
    }
    return "no failure";
}

#define FAILS_WITH(statement, text)                                                                                    \
    do {                                                                                                               \
        const std::string message = failure_of([&] { statement; });                                                    \
        BOOST_TEST(contains(message, text), message);                                                                  \
    } while (false)

struct Files {
    test::TempFolder folder;
    fs::path secret = folder / "key";
    fs::path public_key = folder / "key.pub";
    // Larger than the pieces in which a file is read.
    fs::path content = write_file(folder / "content", std::string(600'000, 'a'));
    fs::path signature = folder / "content.minisig";

    static std::string must_run(const test::Command& command) {
        const test::Outcome outcome = test::run(command);
        BOOST_TEST_REQUIRE(outcome.status == 0, outcome.out + outcome.err);
        return outcome.out;
    }
};

BOOST_FIXTURE_TEST_CASE(minisign_checks_our_signature_and_signs_with_our_key, Files) {
    const PublicKey key = generate_key_files(secret);
    const Signature ours = sign(read_secret_key(secret), digest_of_file(content), "version 2\tof ü ");
    write_file(signature, ours.file_text());
    BOOST_TEST(must_run({"minisign", "-V", "-H", "-Q", "-p", public_key, "-m", content}) == "version 2\tof ü \n");
    must_run({"minisign", "-V", "-P", key.text(), "-m", content});

    must_run({"minisign", "-S", "-s", secret, "-m", content, "-t", ours.trusted_comment});
    BOOST_TEST((Signature::parse(read_file(signature), "theirs") == ours));
}

BOOST_FIXTURE_TEST_CASE(we_check_minisigns_signature_and_sign_with_its_key, Files) {
    must_run({"minisign", "-G", "-W", "-s", secret, "-p", public_key});
    must_run({"minisign", "-S", "-s", secret, "-m", content});
    const PublicKey key = read_public_key(public_key);
    const Signature theirs = Signature::parse(read_file(signature), "theirs");
    verify(theirs, key, digest_of(read_file(content)), "content");
    BOOST_TEST((sign(read_secret_key(secret), digest_of_file(content), theirs.trusted_comment) == theirs));
    // minisign leaves out zeros at the start.
    BOOST_TEST(contains(read_file(public_key), id_text(key.id).substr(id_text(key.id).find_first_not_of('0'))));

    must_run({"minisign", "-S", "-l", "-s", secret, "-m", content});
    FAILS_WITH(Signature::parse(read_file(signature), "old"), "old: is in minisign's legacy format");
}

BOOST_FIXTURE_TEST_CASE(a_key_of_minisign_opens_only_with_its_password, Files) {
    must_run({"sh", "-c", R"(printf 'pass word\npass word\n' | minisign -G -s "$0" -p "$1")", secret, public_key});
    const std::string text = read_file(secret);
    const SecretKey key = SecretKey::parse(text, "key", [] { return "pass word"; });
    BOOST_TEST((key.public_key() == read_public_key(public_key)));
    FAILS_WITH(SecretKey::parse(text, "key", [] { return "password"; }), "key: the password is wrong");
    FAILS_WITH(SecretKey::parse(text, "key", [] { return std::nullopt; }), "key: a password protects this key");
}

BOOST_FIXTURE_TEST_CASE(a_secret_key_is_private_and_never_overwritten, Files) {
    generate_key_files(secret);
    BOOST_TEST((fs::status(secret).permissions() == (fs::perms::owner_read | fs::perms::owner_write)));
    const std::string before = read_file(secret);
    FAILS_WITH(generate_key_files(secret), "key: already exists");
    BOOST_TEST(read_file(secret) == before);

    fs::remove(secret);
    FAILS_WITH(generate_key_files(secret), "key.pub: already exists");
    BOOST_TEST(!exists(secret));
}

BOOST_AUTO_TEST_CASE(each_kind_of_change_is_named) {
    const SecretKey secret = SecretKey::generate();
    const PublicKey key = secret.public_key();
    const Digest content = digest_of("content");
    const Signature signature = sign(secret, content, "comment");
    verify(signature, key, content, "file");

    FAILS_WITH(verify(signature, key, digest_of("Content"), "file"), "file: does not match its signature");
    PublicKey other = SecretKey::generate().public_key();
    FAILS_WITH(verify(signature, other, content, "file"), "not by the expected key " + id_text(other.id));
    other.id = key.id;
    FAILS_WITH(verify(signature, other, content, "file"), "did not make it");
    Signature changed = signature;
    changed.trusted_comment += ' ';
    FAILS_WITH(verify_comment(changed, key, "file"), "the signature has been changed");
    changed = sign(secret, digest_of("other"), "comment");
    changed.of_content = signature.of_content;
    FAILS_WITH(verify(changed, key, content, "file"), "the signature has been changed");
    FAILS_WITH(sign(secret, content, "two\nlines"), "must be one line");
}

BOOST_AUTO_TEST_CASE(files_read_as_people_save_them) {
    const SecretKey secret = SecretKey::generate();
    const PublicKey key = secret.public_key();
    const Signature signature = sign(secret, digest_of(""), "");
    const auto as_saved = [](const std::string& text) {
        std::string saved = "\xef\xbb\xbf\r\n  ";
        for (const char letter : text) {
            saved += letter == '\n' ? std::string{"\r\n \r\n\t"} : std::string{letter};
        }
        return saved;
    };
    BOOST_TEST((PublicKey::parse(as_saved(key.file_text()), "") == key));
    BOOST_TEST((PublicKey::parse(key.text() + " ", "") == key));
    BOOST_TEST((read_public_key(key.text()) == key));
    BOOST_TEST(SecretKey::parse(as_saved(secret.file_text()), "").file_text() == secret.file_text());
    BOOST_TEST((Signature::parse(as_saved(signature.file_text()), "") == signature));

    FAILS_WITH(PublicKey::parse("\xff\xfeu", "file"), "file: is saved as UTF-16");
    FAILS_WITH(PublicKey::parse(secret.file_text(), "file"), "file: is a secret key");
    FAILS_WITH(PublicKey::parse(signature.file_text(), "file"), "file: is a signature");
    FAILS_WITH(PublicKey::parse(key.text().substr(4), "file"), "file: is not a minisign public key");
    FAILS_WITH(SecretKey::parse(key.file_text(), "file"), "file: is a public key");
    FAILS_WITH(Signature::parse("<html>", "file"), "file: is not a minisign signature");
    std::string damaged = secret.file_text();
    char& letter = damaged[damaged.size() - 80];
    letter = letter == 'A' ? 'B' : 'A';
    FAILS_WITH(SecretKey::parse(damaged, "file"), "file: the key is damaged");
}

} // namespace
} // namespace preheat::signature

// libarchive reaches its ciphers through these two tables of functions, and asks for random bytes, only after it has
// got a passphrase. It never gets one here. Defining them keeps the linker from taking libarchive's own, which need a
// library for cryptography and glibc 2.36.
#include <archive.h>

#pragma GCC visibility push(hidden)

void* const __archive_cryptor[16] = {0}; // NOLINT(readability-identifier-naming, bugprone-reserved-identifier)
void* const __archive_hmac[16] = {0};    // NOLINT(readability-identifier-naming, bugprone-reserved-identifier)

int archive_random(void* bytes, size_t count) {
    (void)bytes;
    (void)count;
    return ARCHIVE_FAILED;
}

#pragma GCC visibility pop

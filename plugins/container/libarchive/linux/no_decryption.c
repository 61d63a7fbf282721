// libarchive reaches its ciphers through these two tables of functions, and only after it has got a passphrase. It
// never gets one here. Defining them keeps the linker from taking libarchive's own, which need a library for
// cryptography.
void* const __archive_cryptor[16] = {0}; // NOLINT(readability-identifier-naming, bugprone-reserved-identifier)
void* const __archive_hmac[16] = {0};    // NOLINT(readability-identifier-naming, bugprone-reserved-identifier)

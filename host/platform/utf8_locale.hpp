#pragma once
#include <clocale>

namespace preheat::platform {

// libarchive converts names to the locale's encoding, and drops those that do not fit. This gives UTF-8 to the calling
// thread alone, for the object's life, since the process's locale is the game's.
class Utf8Locale {
public:
    // Where the system has no such locale, uselocale is given null and changes nothing.
    Utf8Locale() : m_before(uselocale(utf8())) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() { uselocale(m_before); }

private:
    static locale_t utf8() {
        static const auto locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        return locale;
    }

    locale_t m_before;
};

} // namespace preheat::platform

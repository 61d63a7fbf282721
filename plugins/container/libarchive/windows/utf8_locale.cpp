// The C library has no such locale. Instead packaging/windows/libraries.bash builds libarchive to take names as UTF-8.
#include "../utf8_locale.hpp"

namespace preheat::container {

Utf8Locale::Utf8Locale() = default;

std::shared_ptr<void> Utf8Locale::use() const {
    return m_locale;
}

} // namespace preheat::container

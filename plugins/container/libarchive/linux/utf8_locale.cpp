#include "../utf8_locale.hpp"

#include <clocale>

namespace preheat::container {

Utf8Locale::Utf8Locale() {
    if (locale_t locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)) {
        m_locale = std::shared_ptr<void>{locale, freelocale};
    }
}

// Where the system has no such locale, uselocale is given null and changes nothing.
std::shared_ptr<void> Utf8Locale::use() const {
    return {uselocale(static_cast<locale_t>(m_locale.get())), uselocale};
}

} // namespace preheat::container

#pragma once
#include <memory>

namespace preheat::container {

// libarchive converts names to the locale's encoding, and drops those that do not fit. The process's locale is the
// game's, so this one is only ever given to a thread. [any thread]
class Utf8Locale {
public:
    Utf8Locale();

    // The calling thread has it until the result is destroyed.
    [[nodiscard]] std::shared_ptr<void> use() const;

private:
    std::shared_ptr<void> m_locale;
};

} // namespace preheat::container

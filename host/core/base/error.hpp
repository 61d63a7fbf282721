#pragma once
#include "host/core/base/format.hpp"

#include <preheat/base.h>

#include <stdexcept>

namespace preheat {

// A failure, whose message says where, what is wrong and what to do. A front end reports it, with its code.
class Error : public std::runtime_error {
public:
    explicit Error(const std::string& message, preheat_status code = PREHEAT_FAILED)
        : std::runtime_error(message), m_code(code) {}

    [[nodiscard]] preheat_status code() const { return m_code; }

private:
    preheat_status m_code;
};

template <class... Argument> [[noreturn]] void fail(fmt::format_string<Argument...> pattern, Argument&&... arguments) {
    throw Error{format_with(pattern, fmt::make_format_args(arguments...))};
}

// For a wrong call or configuration.
template <class... Argument>
[[noreturn]] void refuse(fmt::format_string<Argument...> pattern, Argument&&... arguments) {
    throw Error{format_with(pattern, fmt::make_format_args(arguments...)), PREHEAT_INVALID};
}

} // namespace preheat

#pragma once
#include <exception>

namespace preheat::plugins {

// No exception may pass through a plugin, so this stores a callback's exception until the plugin has returned.
class DeferredException {
public:
    // After the first exception, callbacks do nothing. Returns whether there has been none.
    template <class Work> bool callback(Work work) noexcept {
        try {
            if (!m_exception) {
                work();
            }
        } catch (...) {
            m_exception = std::current_exception();
        }
        return !m_exception;
    }

    void rethrow() const {
        if (m_exception) {
            std::rethrow_exception(m_exception);
        }
    }

private:
    std::exception_ptr m_exception;
};

// Lets a plugin call a lambda through a C function pointer, `call`, whose context is this object. If the pointer's type
// has a result, that tells whether there has been no exception.
template <class Function> struct Callback : DeferredException {
    explicit Callback(Function lambda) : function(lambda) {}

    template <class Result, class... Argument> static Result call(void* context, Argument... arguments) noexcept {
        auto& self = *static_cast<Callback*>(context);
        return static_cast<Result>(self.callback([&] { self.function(arguments...); }));
    }

    Function function;
};

} // namespace preheat::plugins

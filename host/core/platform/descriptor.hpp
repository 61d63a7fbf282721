// An open file, and the calls on it that each system makes in its own way.
#pragma once
#include "host/core/base/bytes.hpp"

#include <filesystem>
#include <utility>

namespace preheat::platform {

// Owns a file descriptor, or on Windows a handle, of which only the low 32 bits count. -1 stands for none.
class Descriptor {
public:
    explicit Descriptor(int number = -1) : m_number(number) {}
    Descriptor(Descriptor&& other) noexcept : m_number(other.release()) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(m_number, other.m_number);
        return *this;
    }
    ~Descriptor() { close(); }

    explicit operator bool() const { return m_number != -1; }
    [[nodiscard]] int number() const { return m_number; }
    int release() { return std::exchange(m_number, -1); }

    // If these return false, last_error() has the cause.
    [[nodiscard]] bool write(ByteView bytes) const;
    bool close();

private:
    int m_number;
};

// Returns errno, or GetLastError() on Windows.
int last_error();
// The text has no full stop.
std::string error_text(int code);
// Throws the Error "PATH: cannot be ACTION: CAUSE".
[[noreturn]] void fail_on(const std::filesystem::path& path, const char* action, int cause = last_error());

} // namespace preheat::platform

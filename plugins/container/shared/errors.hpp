// Inside the readers a failure is an exception. These turn it into what the container ABI expects.
#pragma once
#include <preheat/container.hpp>

#include <stdexcept>

namespace preheat::container {

// A pack, or one part of it, is damaged or of a kind that cannot be read.
class Unreadable : public std::runtime_error {
public:
    explicit Unreadable(const std::string& cause, preheat_status code = PREHEAT_FAILED)
        : std::runtime_error(cause), m_code(code) {}

    [[nodiscard]] preheat_status code() const { return m_code; }

private:
    preheat_status m_code;
};

// The host could not read the source. Unlike `Unreadable`, this always ends the listing.
class SourceFailed : public std::runtime_error {
public:
    SourceFailed() : std::runtime_error("it cannot be read") {}
};

[[noreturn]] void throw_damaged(std::string_view what);
[[noreturn]] void throw_unsupported(const std::string& cause);
[[noreturn]] void throw_unknown_version(std::string_view what, uint32_t version, uint32_t oldest, uint32_t newest);
void check_limit(std::string_view what, uint64_t bytes, uint64_t limit_bytes);

template <class Call> Status status_of(const Call& call) {
    try {
        call();
        return {};
    } catch (const Unreadable& error) {
        return failure(error.what(), error.code());
    }
}

// Collects the parts of a pack that are passed over, so that a thousand with one cause make one line.
class SkippedParts {
public:
    void add(const std::string& part, const std::string& cause);

    // Returns what `read` returns, which is whether to go on. If the part is unreadable, it notes that and goes on.
    template <class Read> bool attempt(const std::string& part, const Read& read) {
        try {
            return read();
        } catch (const Unreadable& error) {
            add(part, error.what());
            return true;
        }
    }

    void report(const PackVisitor& visitor) const;

private:
    struct Cause {
        std::string text;
        std::string first_part;
        uint64_t further_parts = 0;
    };

    std::vector<Cause> m_causes;
    uint64_t m_unnamed_parts = 0;
};

} // namespace preheat::container

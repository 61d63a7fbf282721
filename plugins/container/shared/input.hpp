#pragma once
#include "errors.hpp"

namespace preheat::container {

// A source whose reads throw. Its first bytes may be read again even if the source is in order, so that a header of
// unknown length can be parsed from memory.
class Input {
public:
    explicit Input(const Source& source);

    [[nodiscard]] bool in_order() const { return m_source.in_order(); }
    // The first 512 bytes, or the whole source.
    [[nodiscard]] std::string_view head() const { return m_head; }

    void read(uint64_t offset, std::span<char> buffer) const;
    // Replaces `bytes`, which grows only as data arrives, so a wrong size allocates little.
    void read(uint64_t offset, uint64_t size, std::string& bytes) const;
    [[nodiscard]] std::string read(uint64_t offset, uint64_t size) const;

private:
    Source m_source;
    std::string m_head;
};

// Adds an entry whose bytes come from `read(offset, buffer)`, which fills the buffer or throws.
template <class Read> bool add_entry(const PackVisitor& visitor, const PackVisitor::Entry& entry, const Read& read) {
    return visitor.add(entry, [&](uint64_t offset, std::span<char> buffer, uint64_t& got) {
        got = std::min<uint64_t>(buffer.size(), entry.size - std::min(offset, entry.size));
        return got == 0 ? Status{} : status_of([&] { read(offset, buffer.first(static_cast<size_t>(got))); });
    });
}

} // namespace preheat::container

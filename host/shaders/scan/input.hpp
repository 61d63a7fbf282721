#pragma once
#include "host/core/base/bytes.hpp"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

namespace preheat::scan {

// A file on disk or in a pack, with a stretch of it held in memory. At first that is its head.
class Input {
public:
    // Reads fewer than `size` bytes only at the end.
    using Read = std::function<size_t(uint64_t offset, char* buffer, size_t size)>;
    enum class Access { any_order, in_order }; // In order, each read starts where the last one ended.

    static constexpr size_t piece_bytes = 256 << 10;

    // An archive may state a wrong `size`, so in order it is only a hint.
    Input(Read read, Access access, std::optional<uint64_t> size);

    [[nodiscard]] ByteView held() const { return {m_buffer.get(), m_held_bytes}; }
    [[nodiscard]] uint64_t held_start() const { return m_held_start; }
    [[nodiscard]] uint64_t held_end() const { return m_held_start + m_held_bytes; }
    [[nodiscard]] bool holds_end() const { return m_holds_end; }
    // Lets go of what lies before `start`, and reads up to `more_bytes` further.
    void advance(uint64_t start, size_t more_bytes);
    // Holds the whole file, if it has less than `max_bytes`.
    void try_to_hold_all(size_t max_bytes);

    [[nodiscard]] std::optional<uint64_t> stated_size() const { return m_size; }
    // The true size, if any part can be read at any time.
    [[nodiscard]] std::optional<uint64_t> seekable_size() const;
    // Leaves what is held as it is. Without seekable_size(), reading past it rules out advance() and going back.
    size_t read_at(uint64_t offset, char* buffer, size_t size);
    [[nodiscard]] bool can_advance() const { return m_access == Access::any_order || m_position == held_end(); }

private:
    size_t read_source(uint64_t offset, char* buffer, size_t size);

    Read m_read;
    Access m_access;
    std::optional<uint64_t> m_size;
    uint64_t m_position = 0;          // After the last read.
    std::unique_ptr<char[]> m_buffer; // A string would spend time on zeroing it.
    size_t m_capacity = 0;
    uint64_t m_held_start = 0;
    size_t m_held_bytes = 0;
    bool m_holds_end = false;
};

} // namespace preheat::scan

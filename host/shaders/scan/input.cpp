#include "host/shaders/scan/input.hpp"

#include <algorithm>
#include <cstring>

namespace preheat::scan {

Input::Input(Read read, Access access, std::optional<uint64_t> size)
    : m_read(std::move(read)), m_access(access), m_size(size) {
    // One byte more than the file has shows that it ends.
    advance(0, size && *size < piece_bytes ? *size + 1 : piece_bytes);
    if (!m_holds_end && m_held_bytes < piece_bytes) {
        advance(0, piece_bytes - m_held_bytes);
    }
}

void Input::advance(uint64_t start, size_t more_bytes) {
    const size_t kept_bytes = start < held_end() ? held_end() - start : 0;
    const char* kept = m_buffer.get() + (m_held_bytes - kept_bytes);
    if (kept_bytes + more_bytes > m_capacity) {
        m_capacity = kept_bytes + more_bytes + (start != 0 ? piece_bytes : 0);
        auto larger = std::make_unique_for_overwrite<char[]>(m_capacity);
        std::copy_n(kept, kept_bytes, larger.get());
        m_buffer = std::move(larger);
    } else {
        std::memmove(m_buffer.get(), kept, kept_bytes);
    }
    m_held_start = start;
    m_held_bytes = kept_bytes;
    const size_t got = read_source(held_end(), m_buffer.get() + kept_bytes, more_bytes);
    m_held_bytes += got;
    m_holds_end = got < more_bytes;
}

void Input::try_to_hold_all(size_t max_bytes) {
    if (m_size.value_or(0) >= max_bytes) {
        return;
    }
    while (!m_holds_end && m_held_bytes < max_bytes) {
        const size_t wanted_bytes = m_size.value_or(0) >= m_held_bytes ? *m_size + 1 : m_held_bytes * 4;
        advance(0, std::min(wanted_bytes, max_bytes) - m_held_bytes);
    }
}

std::optional<uint64_t> Input::seekable_size() const {
    if (m_held_start == 0 && m_holds_end) {
        return m_held_bytes;
    }
    return m_access == Access::any_order ? m_size : std::nullopt;
}

size_t Input::read_at(uint64_t offset, char* buffer, size_t size) {
    size_t copied = 0;
    if (offset >= m_held_start && offset < held_end()) {
        copied = held().copy(buffer, size, offset - m_held_start);
    }
    if (copied == size || (m_holds_end && offset >= m_held_start)) {
        return copied;
    }
    return copied + read_source(offset + copied, buffer + copied, size - copied);
}

size_t Input::read_source(uint64_t offset, char* buffer, size_t size) {
    if (m_access == Access::any_order) {
        // Some files of the system claim to be empty and never end.
        return offset < *m_size ? m_read(offset, buffer, std::min<uint64_t>(size, *m_size - offset)) : 0;
    }
    while (m_position < offset) {
        const size_t skipped = m_read(m_position, buffer, std::min<uint64_t>(size, offset - m_position));
        if (skipped == 0) {
            return 0;
        }
        m_position += skipped;
    }
    const size_t got = m_read(m_position, buffer, size);
    m_position += got;
    return got;
}

} // namespace preheat::scan

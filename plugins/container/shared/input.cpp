#include "input.hpp"

namespace preheat::container {
namespace {

constexpr size_t head_bytes = 512;
constexpr uint64_t first_step_bytes = 1 << 20;

size_t read_some(const Source& source, uint64_t offset, std::span<char> buffer) {
    uint64_t got = 0;
    if (!source.read_some(offset, buffer, got).ok()) {
        throw SourceFailed{};
    }
    return static_cast<size_t>(got);
}

} // namespace

Input::Input(const Source& source) : m_source(source), m_head(head_bytes, '\0') {
    m_head.resize(read_some(m_source, 0, m_head));
}

void Input::read(uint64_t offset, std::span<char> buffer) const {
    if (offset < m_head.size()) {
        const size_t copied = m_head.copy(buffer.data(), buffer.size(), static_cast<size_t>(offset));
        offset += copied;
        buffer = buffer.subspan(copied);
    }
    if (buffer.empty()) {
        return;
    }
    const bool may_exist = m_head.size() == head_bytes && offset <= INT64_MAX - uint64_t{buffer.size()};
    if (!may_exist || read_some(m_source, offset, buffer) != buffer.size()) {
        throw Unreadable{"the file is cut or damaged: it ends too early"};
    }
}

void Input::read(uint64_t offset, uint64_t size, std::string& bytes) const {
    size_t done = 0;
    do {
        bytes.resize(static_cast<size_t>(std::min(size, std::max(first_step_bytes, uint64_t{done} * 2))));
        read(offset + done, std::span{bytes}.subspan(done));
        done = bytes.size();
    } while (done < size);
}

std::string Input::read(uint64_t offset, uint64_t size) const {
    std::string bytes;
    read(offset, size, bytes);
    return bytes;
}

} // namespace preheat::container

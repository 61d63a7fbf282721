#include "readers.hpp"

#include "cache_file.hpp"

namespace preheat::sqlite {

// Each takes about 0.6 MB.
constexpr size_t max_readers = 32;

Readers::Readers(std::filesystem::path file, int wait_ms) : m_file(std::move(file)), m_wait_ms(wait_ms) {
    m_idle.reserve(max_readers);
}

Readers::Lease Readers::lend() {
    std::unique_lock lock{m_mutex};
    m_given_back.wait(lock, [&] { return m_lent < max_readers; });
    ++m_lent;
    if (!m_idle.empty()) {
        Lease lease{m_idle.back().release(), {this}};
        m_idle.pop_back();
        return lease;
    }
    lock.unlock();
    try {
        return {open_reader(m_file, m_wait_ms).release(), {this}};
    } catch (...) {
        GiveBack{this}(nullptr);
        throw;
    }
}

void Readers::GiveBack::operator()(Connection* connection) const {
    const std::lock_guard lock{readers->m_mutex};
    if (connection != nullptr) {
        readers->m_idle.emplace_back(connection);
    }
    --readers->m_lent;
    readers->m_given_back.notify_one();
}

} // namespace preheat::sqlite

// A greedy set cover. The elements are the content's windows: its runs of 16 bytes, at every offset.
#include "host/tools/catalog/similar_entries.hpp"

#include <algorithm>
#include <bit>
#include <queue>
#include <unordered_map>

namespace preheat::catalog {
namespace {

using precompile::ListEntry;

constexpr size_t window_bytes = 16;
// One byte that differs changes 16 windows, and a module's hash in a description changes 31.
constexpr uint64_t least_shared_windows = 24;
// Beyond these, only a sample of the windows counts, which bounds memory and time.
constexpr uint64_t max_content_windows = 1 << 20;
constexpr uint64_t max_candidate_windows = 16 << 20;

class UncoveredWindows {
public:
    // One window in `period` counts, chosen by its bytes. `period` is a power of two.
    UncoveredWindows(ByteView content, uint64_t period) : m_sample_mask(period - 1) {
        for_each_window(content, [&](uint64_t window) { m_last_counts.try_emplace(window); });
    }

    // Returns how many distinct ones are in `bytes`.
    uint64_t count_in(ByteView bytes) {
        ++m_counts;
        uint64_t found = 0;
        for_each_window(bytes, [&](uint64_t window) {
            if (const auto last = m_last_counts.find(window); last != m_last_counts.end() && last->second != m_counts) {
                last->second = m_counts;
                ++found;
            }
        });
        return found;
    }

    void cover(ByteView bytes) {
        for_each_window(bytes, [&](uint64_t window) { m_last_counts.erase(window); });
    }

private:
    template <class Visit> void for_each_window(ByteView bytes, const Visit& visit) const {
        constexpr uint64_t odd_multiplier = 0x9E37'79B9'7F4A'7C15;
        for (; bytes.size() >= window_bytes; bytes.remove_prefix(1)) {
            std::array<uint64_t, 2> halves{};
            std::memcpy(halves.data(), bytes.data(), window_bytes);
            const uint64_t window = (std::rotl(halves[0] * odd_multiplier, 32) ^ halves[1]) * odd_multiplier;
            if ((window >> 40U & m_sample_mask) == 0) {
                visit(window);
            }
        }
    }

    uint64_t m_sample_mask;
    uint64_t m_counts = 0;
    std::unordered_map<uint64_t, uint64_t> m_last_counts; // For each window, the call of count_in() that last met it.
};

} // namespace

std::vector<const ListEntry*> similar_entries(ByteView content, std::span<const ListEntry* const> candidates) {
    uint64_t candidate_bytes = 0;
    for (const ListEntry* entry : candidates) {
        candidate_bytes += entry->bytes.size();
    }
    const uint64_t period = std::bit_ceil(
        std::max<uint64_t>(content.size() / max_content_windows, candidate_bytes / max_candidate_windows) + 1);
    const uint64_t least_count = std::max<uint64_t>(least_shared_windows / period, 1);
    UncoveredWindows windows{content, period};

    // A candidate's count can only fall, so it is counted again only when its last count is the highest.
    std::priority_queue<std::pair<uint64_t, size_t>> by_count;
    for (size_t index = 0; index != candidates.size(); ++index) {
        by_count.emplace(windows.count_in(candidates[index]->bytes), index);
    }
    std::vector<const ListEntry*> chosen;
    while (!by_count.empty() && by_count.top().first >= least_count) {
        const auto [last_count, index] = by_count.top();
        by_count.pop();
        // Nearly the best will do. So each count that is put back has fallen by a quarter, and there are few.
        if (const uint64_t count = windows.count_in(candidates[index]->bytes);
            count < least_count || count < last_count - last_count / 4) {
            by_count.emplace(count, index);
        } else {
            windows.cover(candidates[index]->bytes);
            chosen.push_back(candidates[index]);
        }
    }
    return chosen;
}

} // namespace preheat::catalog

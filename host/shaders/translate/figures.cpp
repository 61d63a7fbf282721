#include "host/shaders/translate/figures.hpp"

#include "host/core/base/packing.hpp"

#include <algorithm>
#include <utility>

namespace preheat::translate {
namespace {

constexpr store::Key figures_key{store::tables::figures, {}};
constexpr size_t max_questions = 100;

void add_to(std::vector<MissingQuestion>& ranking, const MissingQuestion& more) {
    const auto same =
        std::ranges::find(ranking, more.latest.question, [](const auto& one) { return one.latest.question; });
    if (same != ranking.end()) {
        *same = {more.latest, same->count + more.count};
    } else {
        // A new question replaces the last one, or a question that starts to miss late could never rank.
        ranking.resize(std::min(ranking.size(), max_questions - 1));
        ranking.push_back(more);
    }
    std::ranges::stable_sort(ranking, std::greater{}, &MissingQuestion::count);
}

} // namespace

StoredFigures stored_figures(store::Store& store) {
    const auto stored = store.get(figures_key);
    return stored ? unpack<StoredFigures>(*stored) : StoredFigures{};
}

Counters::Time Counters::add(Event event, Time start) {
    const Time now = std::chrono::steady_clock::now();
    Counter& counter = m_counters[static_cast<size_t>(event)];
    counter.count.fetch_add(1, std::memory_order_relaxed);
    counter.ns.fetch_add(static_cast<uint64_t>(std::chrono::nanoseconds{now - start}.count()),
                         std::memory_order_relaxed);
    return now;
}

void Counters::add(const Mismatch& mismatch) {
    const std::lock_guard lock{m_mutex};
    add_to(m_unsaved_questions, {mismatch, 1});
}

Figure Counters::of(Event event) const {
    const Counter& counter = m_counters[static_cast<size_t>(event)];
    return {counter.count, counter.ns};
}

void Counters::save(store::Store& store) {
    const auto uses = [](const auto& figures) {
        return figures.of(Event::hit).count + figures.of(Event::live_translation).count;
    };
    if (uses(*this) == uses(m_saved)) {
        return;
    }
    StoredFigures figures = stored_figures(store);
    for (size_t event = 0; event != m_counters.size(); ++event) {
        const Figure before = std::exchange(m_saved.events[event], of(static_cast<Event>(event)));
        figures.all_plays.events[event].count += m_saved.events[event].count - before.count;
        figures.all_plays.events[event].ns += m_saved.events[event].ns - before.ns;
    }
    std::unique_lock lock{m_mutex};
    const std::vector<MissingQuestion> questions = std::exchange(m_unsaved_questions, {});
    lock.unlock();
    for (const MissingQuestion& question : questions) {
        add_to(m_saved.questions, question);
        add_to(figures.all_plays.questions, question);
    }
    figures.last_play = m_saved;
    store.put(figures_key, pack(figures));
}

} // namespace preheat::translate

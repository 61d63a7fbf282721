#include "host/precompile/scheduled_queue.hpp"

#include "host/core/platform/machine.hpp"

#include <algorithm>
#include <utility>

namespace preheat::precompile {

constexpr std::chrono::milliseconds reading_period{250};

std::function<preheat_machine()> machine_readings() {
    return [machine = preheat_machine{}, due = platform::Deadline{}]() mutable {
        if (const auto now = std::chrono::steady_clock::now(); now >= due) {
            due = now + reading_period;
            const uint64_t mib = std::min<uint64_t>(platform::available_memory_bytes() >> 20, UINT32_MAX);
            machine = {.struct_size = sizeof machine,
                       .cores = platform::usable_cores(),
                       .available_memory_mib = static_cast<uint32_t>(mib),
                       .memory_pressure_percent = platform::memory_pressure_percent()};
        }
        return machine;
    };
}

ScheduledQueue::ScheduledQueue(const plugins::Policies& policies, const Log& log, Callbacks callbacks)
    : m_policies(&policies), m_log(log), m_callbacks(std::move(callbacks)) {
    const std::lock_guard lock{m_mutex};
    m_threads.emplace_back([this] { work(); });
}

ScheduledQueue::ScheduledQueue(unsigned jobs, const Log& log, std::function<bool()> must_pause)
    : m_jobs(jobs), m_log(log), m_callbacks{.must_pause = std::move(must_pause)} {
    const std::lock_guard lock{m_mutex};
    m_threads.emplace_back([this] { work(); });
}

ScheduledQueue::~ScheduledQueue() {
    close({});
}

void ScheduledQueue::ask_for_decision() {
    m_wants_decision = true;
    m_changed.notify_one();
}

void ScheduledQueue::add(std::vector<Item> items) {
    const std::lock_guard lock{m_mutex};
    std::ranges::move(items, std::back_inserter(m_arrived));
    m_progress.finished_for.reset();
    ask_for_decision();
}

void ScheduledQueue::set_playing(bool playing) {
    const std::lock_guard lock{m_mutex};
    m_playing = playing;
    ask_for_decision();
}

void ScheduledQueue::rank_again(std::optional<PlayerLocation> player) {
    const std::lock_guard lock{m_mutex};
    m_player = std::move(player).value_or(m_player);
    m_stale_ranks = true;
    m_progress.finished_for.reset();
    ask_for_decision();
}

void ScheduledQueue::wake() {
    const std::lock_guard lock{m_mutex};
    ask_for_decision();
}

// Only the thread that decides touches the heaps.
bool ScheduledQueue::is_idle() {
    const std::lock_guard lock{m_mutex};
    return !m_deciding && m_running == 0 && m_arrived.empty() && m_before_play.empty() && m_during_play.empty();
}

ScheduledQueue::BeforePlay ScheduledQueue::before_play(std::chrono::milliseconds timeout) {
    std::unique_lock lock{m_mutex};
    m_decided.wait_for(lock, timeout, [&] { return m_progress.finished_for.has_value(); });
    return m_progress;
}

void ScheduledQueue::rank(Ranked item, const plugins::SelectedPolicies* choice, const PlayerLocation& player) {
    const Work& work = item.item.work;
    const preheat_work_item facts = choice != nullptr ? m_callbacks.item_of(work, player) : preheat_work_item{};
    const preheat_placement placement =
        choice != nullptr ? choice->place(facts) : preheat_placement{1, work.kind == PREHEAT_WORK_STAGE ? 0 : 1};
    item.rank = placement.rank;
    item.first_use = facts.first_use;
    // Only play makes links, and the next play makes its own.
    item.before_play = placement.before_play != 0 && facts.kind != PREHEAT_WORK_OPTIMISED_LINK;
    std::vector<Ranked>& heap = item.before_play ? m_before_play : m_during_play;
    heap.push_back(std::move(item));
    std::push_heap(heap.begin(), heap.end());
}

ScheduledQueue::Next ScheduledQueue::take_next(std::vector<Ranked>& heap, size_t batch_size) {
    const auto pop = [&] {
        std::pop_heap(heap.begin(), heap.end());
        Ranked top = std::move(heap.back());
        heap.pop_back();
        return top;
    };
    Next next{pop()};
    if (const BuildBatch* build_batch = next.first.item.build_batch) {
        next.batch.push_back(next.first.item.pipeline);
        while (next.batch.size() < batch_size && !heap.empty() && heap.front().item.build_batch == build_batch &&
               heap.front().rank == next.first.rank) {
            next.batch.push_back(pop().item.pipeline);
        }
    }
    return next;
}

std::optional<ScheduledQueue::Next> ScheduledQueue::decide(std::unique_lock<std::mutex>& lock, size_t batch_size) {
    std::vector<Item> arrived = std::exchange(m_arrived, {});
    const bool stale = std::exchange(m_stale_ranks, false);
    const PlayerLocation player = m_player;
    const bool playing = m_playing;
    lock.unlock();

    uint32_t allowed = m_jobs;
    try {
        const auto choice = m_policies != nullptr ? m_policies->current() : nullptr;
        if (const Hash scheduler = choice ? choice->scheduler_identity() : Hash{};
            std::exchange(m_ranked_for, scheduler) != scheduler || stale) {
            for (auto& heap : std::array{std::exchange(m_before_play, {}), std::exchange(m_during_play, {})}) {
                for (Ranked& item : heap) {
                    rank(std::move(item), choice.get(), player);
                }
            }
        }
        for (Item& item : arrived) {
            rank({std::move(item), m_arrivals++}, choice.get(), player);
        }
        if (choice && (!m_before_play.empty() || !m_during_play.empty())) {
            preheat_machine machine = m_callbacks.machine();
            machine.playing = playing ? 1 : 0;
            allowed = choice->workers(machine);
        }
    } catch (const std::exception& error) {
        m_log.warn("some background work is dropped: {}", error.what());
    }

    lock.lock();
    m_progress.left = m_before_play.size() + m_running_before_play;
    if (!m_arrived.empty() || m_stale_ranks || playing != m_playing) {
        return std::nullopt;
    }
    m_progress.finished_for = m_progress.left == 0 ? std::optional{m_ranked_for} : std::nullopt;
    m_decided.notify_all();

    const bool is_during_play =
        playing && !m_during_play.empty() && (m_before_play.empty() || m_before_play.front() < m_during_play.front());
    std::vector<Ranked>& heap = is_during_play ? m_during_play : m_before_play;
    if (m_closing || heap.empty() || m_running >= allowed || m_callbacks.must_pause()) {
        return std::nullopt;
    }
    Next next = take_next(heap, batch_size);
    m_running_before_play += next.first.before_play ? next.items() : 0;
    if (++m_running == m_threads.size() && m_running < allowed) {
        try {
            m_threads.emplace_back([this] { work(); });
        } catch (const std::exception& error) {
            m_log.info("{}", error.what());
        }
    }
    return next;
}

void ScheduledQueue::work() {
    size_t batch_size = 1;
    std::unique_lock lock{m_mutex};
    while (true) {
        m_changed.wait(lock, [&] { return m_closing || (m_wants_decision && !m_deciding); });
        if (m_closing) {
            return;
        }
        m_wants_decision = false;
        m_deciding = true;
        std::optional<Next> next = decide(lock, batch_size);
        m_deciding = false;
        if (next) {
            ask_for_decision();
            lock.unlock();
            const size_t taken = next->items();
            try {
                if (Item& item = next->first.item; item.build_batch != nullptr) {
                    batch_size = (*item.build_batch)(next->batch);
                } else {
                    std::exchange(item.task, {})();
                }
            } catch (const std::exception& error) {
                m_log.warn("{}", error.what());
            }
            lock.lock();
            --m_running;
            if (next->first.before_play) {
                m_running_before_play -= taken;
                m_progress.done += taken - next->batch.size();
            }
            m_wants_decision = true;
        }
    }
}

bool ScheduledQueue::close(platform::Deadline deadline) {
    {
        const std::lock_guard lock{m_mutex};
        m_closing = true;
    }
    m_changed.notify_all();
    return std::ranges::all_of(m_threads, [&](const auto& thread) { return thread.ends_by(deadline); });
}

} // namespace preheat::precompile

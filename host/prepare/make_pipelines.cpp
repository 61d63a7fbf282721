#include "host/prepare/make_pipelines.hpp"

#include "host/prepare/crew.hpp"

#include <algorithm>

namespace preheat::prepare {
namespace {

using Clock = std::chrono::steady_clock;
using Pipelines = std::ranges::subrange<std::deque<StoredPipeline>::iterator>;

// Going to a worker and back costs more than a driver's hit in its own cache. So a job takes more pipelines at a time
// while it is done with them this soon.
constexpr std::chrono::milliseconds quick_turn{10};
constexpr ptrdiff_t max_pipelines_in_a_turn = 64;

void sort_by_first_use(Pipelines pipelines, const History& history) {
    const auto name = [](const StoredPipeline& one) { return one.description.short_form(); };
    std::ranges::sort(pipelines, {}, name);
    history.for_each_first_use([&](const Hash& subject, uint32_t first_use) {
        const auto found = std::ranges::lower_bound(pipelines, subject.short_form(), {}, name);
        if (found != pipelines.end() && found->description == subject) {
            found->first_use = first_use;
        }
    });
    std::ranges::sort(pipelines, {}, &StoredPipeline::first_use);
}

void take_turn(Pipelines pipelines, Survey& survey, const PipelineOrder& order) {
    std::vector<StoredPipeline*> wanted;
    std::vector<Hash> descriptions;
    for (StoredPipeline& pipeline : pipelines) {
        if (order.wanted(pipeline.description)) {
            wanted.push_back(&pipeline);
            descriptions.push_back(pipeline.description);
        } else {
            survey.note(pipeline, survey.builds->pipeline(pipeline.description, Effort::look));
        }
    }
    std::vector<Outcome> outcomes = survey.builds->pipelines(descriptions);
    for (size_t i = 0; i != wanted.size(); ++i) {
        survey.note(*wanted[i], std::move(outcomes[i]));
    }
    order.done(pipelines.size());
}

} // namespace

void make_pipelines(Survey& survey, const History& history, const PipelineOrder& order) {
    const auto begin = survey.pipelines.begin();
    const ptrdiff_t total = std::ranges::partition(survey.pipelines, &StoredPipeline::has_work).begin() - begin;
    if (total == 0) {
        return;
    }
    sort_by_first_use({begin, begin + total}, history);
    std::atomic<ptrdiff_t> next = 0;
    const auto take_turns = [&] {
        ptrdiff_t count = 1;
        for (ptrdiff_t first = next++; first < total && !order.stop; first = next.fetch_add(count)) {
            const Clock::time_point start = Clock::now();
            take_turn({begin + first, begin + std::min(first + count, total)}, survey, order);
            count = Clock::now() - start < quick_turn ? std::min(2 * count, max_pipelines_in_a_turn) : (count + 3) / 4;
        }
    };
    Crew crew{order.jobs, order.stop};
    for (ptrdiff_t job = 0; job != std::min<ptrdiff_t>(order.jobs, total); ++job) {
        crew.add(take_turns);
    }
    crew.finish();
}

} // namespace preheat::prepare

#include "host/tools/recipe/step_order.hpp"

#include "host/core/base/format.hpp"
#include "host/core/config/words.hpp"
#include "host/core/threads/parallel.hpp"
#include "host/tools/files/relative_path.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace preheat::recipe {
namespace {

constexpr size_t max_waits = 5'000'000;

struct Producer {
    std::string text; // "the source", "the input game", "the step pack"
    std::optional<size_t> step;
    bool is_input = false;
};

// Knows which source, input or step puts each path into the tree.
class Producers {
public:
    using ProducedPath = std::pair<const std::string, Producer>;

    void add(const Section& section, std::string_view key, const std::string& path, Producer producer) {
        if (files::is_within(path, tools_folder_name) ||
            files::is_within(config::lower(path), files::stamp_file_name)) {
            section.refuse_key(key, format("Preheat keeps the path {} for itself.", path));
        }
        if (const auto others = overlapping(path); !others.empty()) {
            section.refuse_key(key, format("{} of {} overlaps {} of {}.", path, producer.text, others[0]->first,
                                           others[0]->second.text));
        }
        m_paths.emplace(path, std::move(producer));
    }

    [[nodiscard]] std::vector<const ProducedPath*> of(const Section& section, std::string_view key,
                                                      const std::string& path) const {
        auto found = overlapping(path);
        if (found.empty()) {
            std::vector<std::string> paths;
            paths.reserve(m_paths.size());
            for (const ProducedPath& produced : m_paths) {
                paths.push_back(produced.first);
            }
            section.refuse_key(key, format("{} is not a source or an input, and no step writes it.{}", path,
                                           config::suggestion(path, paths)));
        }
        return found;
    }

private:
    // Returns the produced path that `path` lies in, or all that lie in `path`.
    [[nodiscard]] std::vector<const ProducedPath*> overlapping(const std::string& path) const {
        for (std::string_view folder = path; !folder.empty(); folder = files::parent_of(folder)) {
            if (const auto produced = m_paths.find(folder); produced != m_paths.end()) {
                return {&*produced};
            }
        }
        std::vector<const ProducedPath*> found;
        for (auto next = m_paths.lower_bound(path + '/'); next != m_paths.end() && files::is_within(next->first, path);
             ++next) {
            found.push_back(&*next);
        }
        return found;
    }

    std::map<std::string, Producer, std::less<>> m_paths;
};

// Hands out each step once those that it waits for have finished: the highest priority first, and else in order.
class ReadySteps {
public:
    ReadySteps(const std::vector<Step>& steps, std::vector<int> priorities)
        : waits(steps.size()), m_priorities(std::move(priorities)), m_followers(steps.size()) {
        for (size_t step = 0; step != steps.size(); ++step) {
            if (waits[step] = steps[step].after.size(); waits[step] == 0) {
                m_ready.emplace(-m_priorities[step], step);
            }
            for (const size_t earlier : steps[step].after) {
                m_followers[earlier].push_back(step);
            }
        }
    }

    [[nodiscard]] bool empty() const { return m_ready.empty(); }
    size_t take() { return m_ready.extract(m_ready.begin()).value().second; }

    void finish(size_t step) {
        for (const size_t follower : m_followers[step]) {
            if (--waits[follower] == 0) {
                m_ready.emplace(-m_priorities[follower], follower);
            }
        }
    }

    std::vector<size_t> waits; // For each step, how many unfinished ones it waits for.

private:
    std::vector<int> m_priorities;
    std::vector<std::vector<size_t>> m_followers;
    std::set<std::pair<int, size_t>> m_ready;
};

// Following the dependencies of any step that is still waiting must lead into a cycle.
[[noreturn]] void refuse_cycle(const std::vector<Step>& steps, const std::vector<const Section*>& sections,
                               const std::vector<size_t>& waits) {
    const auto is_waiting = [&](size_t step) { return waits[step] != 0; };
    const auto next = [&](size_t step) { return *std::ranges::find_if(steps[step].after, is_waiting); };
    auto at = static_cast<size_t>(std::ranges::max_element(waits) - waits.begin());
    for (std::set<size_t> seen; seen.insert(at).second;) {
        at = next(at);
    }
    sections[at]->refuse_key("reads", format("steps wait in a circle: {} reads what {} writes, which needs {}.",
                                             steps[at].name, steps[next(at)].name, steps[at].name));
}

// Keeps the recipe's order where it can.
void sort_steps(std::vector<Step>& steps, const std::vector<const Section*>& sections) {
    ReadySteps ready{steps, std::vector<int>(steps.size())};
    std::vector<size_t> places(steps.size());
    for (size_t place = 0; place != steps.size(); ++place) {
        if (ready.empty()) {
            refuse_cycle(steps, sections, ready.waits);
        }
        const size_t step = ready.take();
        places[step] = place;
        ready.finish(step);
    }
    std::vector<Step> sorted(steps.size());
    for (size_t i = 0; i != steps.size(); ++i) {
        for (size_t& earlier : steps[i].after) {
            earlier = places[earlier];
        }
        sorted[places[i]] = std::move(steps[i]);
    }
    steps = std::move(sorted);
}

} // namespace

void order_steps(const Recipe& recipe, const std::vector<const Section*>& sections, Plan& plan) {
    Producers producers;
    for (const std::string& source : recipe.sources) {
        producers.add(recipe.head, "sources", source, {"the sources"});
    }
    for (const Input& input : recipe.inputs) {
        producers.add(recipe.head, "", input.place, {.text = format("the input {}", input.name), .is_input = true});
    }
    for (size_t i = 0; i != plan.steps.size(); ++i) {
        for (const Write& write : plan.steps[i].writes) {
            producers.add(*sections[i], "writes", write.path, {format("the step {}", plan.steps[i].name), i});
        }
    }

    size_t waits = 0;
    for (size_t i = 0; i != plan.steps.size(); ++i) {
        std::set<size_t> after;
        for (const Read& read : plan.steps[i].reads) {
            for (const Producers::ProducedPath* produced : producers.of(*sections[i], "reads", read.path)) {
                if (++waits > max_waits) {
                    sections[i]->refuse_key("reads", format("the recipe is past the limit of {} reads.", max_waits));
                }
                if (produced->second.step) {
                    after.insert(*produced->second.step);
                }
            }
        }
        plan.steps[i].after.assign(after.begin(), after.end());
    }
    for (const Read& product : plan.products) {
        for (const Producers::ProducedPath* produced : producers.of(recipe.head, "products", product.path)) {
            if (produced->second.is_input) {
                recipe.head.refuse_key("products", format("{} would pass on {}.", product.path, produced->second.text));
            }
        }
    }
    sort_steps(plan.steps, sections);
}

void run_in_parallel(const std::vector<Step>& steps, unsigned jobs, const std::function<void(size_t)>& run) {
    // The step with the longest chain of followers goes first, so that no core is left with a chain at the end.
    std::vector<int> chains(steps.size());
    for (size_t step = steps.size(); step-- != 0;) {
        for (const size_t earlier : steps[step].after) {
            chains[earlier] = std::max(chains[earlier], chains[step] + 1);
        }
    }
    ReadySteps ready{steps, std::move(chains)};
    bool has_failed = false;
    std::mutex mutex;
    std::condition_variable changed;
    threads::parallel_for(steps.size(), jobs, [&](size_t) {
        std::unique_lock lock{mutex};
        changed.wait(lock, [&] { return has_failed || !ready.empty(); });
        if (has_failed) {
            return;
        }
        const size_t step = ready.take();
        lock.unlock();
        try {
            run(step);
        } catch (...) {
            lock.lock();
            has_failed = true;
            changed.notify_all();
            throw;
        }
        lock.lock();
        ready.finish(step);
        changed.notify_all();
    });
}

} // namespace preheat::recipe

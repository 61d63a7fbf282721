#include "host/precompile/predict/stage_pairs.hpp"

#include "host/core/base/packing.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

// A stage's partner is looked for among this many on either side of it, in order of path and in order of name.
constexpr ptrdiff_t max_neighbours = 16;
// A folder with more stages than this is unlikely to have one layout for all of them.
constexpr ptrdiff_t max_sharers = 32;

struct NamedStage {
    vulkan::LooseStage stage;
    std::string_view path;
    std::string_view folder;
    std::string_view name;
    Hash program;
    uint32_t variant = 0;
    Hash needs; // Equal for stages that ask the same of a layout and of a render pass.

    [[nodiscard]] const vulkan::EntryPoint& entry() const { return *stage.entry; }
    [[nodiscard]] bool is_vertex() const { return entry().stage == PREHEAT_STAGE_VERTEX; }
};
using Stages = std::vector<const NamedStage*>;

// "water" for "water.frag.spv", "water_fs.hlsl" and "water-frag.glsl".
std::string_view name_of(std::string_view file) {
    const std::string_view stem = file.substr(0, file.find('.'));
    const size_t last = stem.find_last_of("_-");
    constexpr std::array<std::string_view, 8> kinds{"vert", "vertex", "vs", "frag", "fragment", "fs", "pixel", "ps"};
    const bool names_kind = last != std::string_view::npos && std::ranges::count(kinds, stem.substr(last + 1)) != 0;
    return names_kind ? stem.substr(0, last) : stem;
}

NamedStage named(const vulkan::LooseStage& stage, std::string_view path, const Hash& program, uint32_t variant) {
    const size_t file = path.find_last_of("/\\") + 1;
    const vulkan::EntryPoint& entry = *stage.entry;
    Hash needs = hash_of(entry.push_constant_bytes, entry.stage == PREHEAT_STAGE_VERTEX ? 0 : entry.output_locations);
    for (const vulkan::Binding& binding : entry.bindings) {
        needs = hash_of(needs, binding.set, binding.binding, binding.type, binding.count);
    }
    return {stage, path, path.substr(0, file), name_of(path.substr(file)), program, variant, needs};
}

bool can_share_layout(const vulkan::EntryPoint& one, const vulkan::EntryPoint& other) {
    return std::ranges::none_of(one.bindings, [&](const vulkan::Binding& first) {
        return std::ranges::any_of(other.bindings, [&](const vulkan::Binding& second) {
            return first.set == second.set && first.binding == second.binding && first.type != second.type;
        });
    });
}

// Returns 0 if the two cannot be in one pipeline.
int affinity_of(const NamedStage& one, const NamedStage& other) {
    const uint32_t outputs = (one.is_vertex() ? one : other).entry().output_locations;
    const uint32_t inputs = (one.is_vertex() ? other : one).entry().input_locations;
    if (outputs < inputs || !can_share_layout(one.entry(), other.entry())) {
        return 0;
    }
    const bool are_together = one.folder == other.folder;
    const bool have_one_name = one.name == other.name;
    // Interfaces only tell apart stages that names do not.
    return 1 + (are_together ? 4 : 0) + (have_one_name ? 2 : outputs == inputs ? 1 : 0);
}

ptrdiff_t common_length(std::string_view one, std::string_view other) {
    return std::ranges::mismatch(one, other).in1 - one.begin();
}

template <class Score> void keep_best(Stages& stages, Score score) {
    ptrdiff_t best = 1;
    for (const NamedStage* stage : stages) {
        best = std::max<ptrdiff_t>(best, score(*stage));
    }
    std::erase_if(stages, [&](const NamedStage* stage) { return score(*stage) < best; });
}

size_t count_layouts(const Stages& stages) {
    std::set<Hash> needs;
    for (const NamedStage* stage : stages) {
        needs.insert(stage->needs);
    }
    return needs.size();
}

// The stages of one kind, in the two orders in which a partner is looked for.
class SortedStages {
public:
    SortedStages(const std::vector<NamedStage>& all, preheat_stage_kind kind) {
        for (const NamedStage& stage : all) {
            if (stage.entry().stage == kind) {
                m_by_path.push_back(&stage);
            }
        }
        std::ranges::stable_sort(m_by_path, {}, place_of);
        m_by_name = m_by_path;
        std::ranges::stable_sort(m_by_name, {}, &NamedStage::name);
    }

    [[nodiscard]] const Stages& all() const { return m_by_path; }
    [[nodiscard]] auto in_folder(std::string_view folder) const {
        return std::ranges::equal_range(m_by_path, folder, {}, &NamedStage::folder);
    }

    // Returns none if the likeliest partners would need more than `max_layouts` layouts, since most would be wrong.
    [[nodiscard]] Stages partners_of(const NamedStage& stage, size_t max_layouts) const {
        Stages found;
        add_neighbours(m_by_path, std::ranges::lower_bound(m_by_path, place_of(&stage), {}, place_of), found);
        add_neighbours(m_by_name, std::ranges::lower_bound(m_by_name, stage.name, {}, &NamedStage::name), found);
        keep_best(found, [&](const NamedStage& other) { return affinity_of(stage, other); });
        if (count_layouts(found) > max_layouts) {
            keep_best(found, [&](const NamedStage& other) { return 1 + common_length(stage.path, other.path); });
        }
        return count_layouts(found) <= max_layouts ? found : Stages{};
    }

private:
    static std::pair<std::string_view, std::string_view> place_of(const NamedStage* stage) {
        return {stage->folder, stage->name};
    }
    static void add_neighbours(const Stages& sorted, Stages::const_iterator place, Stages& found) {
        const auto end = place + std::min(max_neighbours, sorted.end() - place);
        for (place -= std::min(max_neighbours, place - sorted.begin()); place != end; ++place) {
            if (std::ranges::count(found, *place) == 0) {
                found.push_back(*place);
            }
        }
    }

    Stages m_by_path;
    Stages m_by_name;
};

class Guesser {
public:
    Guesser(const Context& context, const std::vector<NamedStage>& stages, const vulkan::DeviceProfile& device,
            const std::atomic<bool>& stop)
        : m_context(context), m_device(device), m_stop(stop), m_vertex(stages, PREHEAT_STAGE_VERTEX),
          m_fragment(stages, PREHEAT_STAGE_FRAGMENT) {}

    std::vector<PairGuess> guess() {
        const Pairs pairs = likely_pairs();
        for (const auto& [vertex, fragment] : pairs) {
            if (!fit_alone(vertex->entry(), fragment->entry())) {
                add(*vertex, *fragment, {});
            }
        }
        // Many games have one layout for all the shaders of a technique.
        for (const auto& [vertex, fragment] : m_device.conventions.own_layouts ? pairs : Pairs{}) {
            add(*vertex, *fragment, sharers_of(*vertex, *fragment));
        }
        // A vertex stage that passes nothing on probably draws depth by itself, with that layout too.
        for (const NamedStage* vertex : m_device.conventions.own_layouts ? m_vertex.all() : Stages{}) {
            if (vertex->entry().output_locations == 0) {
                add(*vertex, *vertex, sharers_of(*vertex, *vertex));
            }
        }
        return std::move(m_guesses);
    }

private:
    using Pairs = std::vector<std::pair<const NamedStage*, const NamedStage*>>;

    // It spares planning the pairs of a game whose stages all agree on the shared sets.
    [[nodiscard]] bool fit_alone(const vulkan::EntryPoint& one, const vulkan::EntryPoint& other) const {
        const auto agrees_with = [this](const vulkan::EntryPoint& first, const vulkan::EntryPoint& second) {
            return std::ranges::all_of(first.bindings, [&](const vulkan::Binding& own) {
                const auto is_same = [&](const vulkan::Binding& its) {
                    return its.set == own.set && its.binding == own.binding && its.count == own.count;
                };
                return own.set < m_device.shared_sets
                           ? std::ranges::any_of(second.bindings, is_same)
                           : std::ranges::count(second.bindings, own.set, &vulkan::Binding::set) == 0;
            });
        };
        return !m_device.conventions.own_layouts && !m_device.conventions.render_passes && agrees_with(one, other) &&
               agrees_with(other, one) &&
               std::max(one.push_constant_bytes, other.push_constant_bytes) <= vulkan::common_push_constant_bytes;
    }

    [[nodiscard]] Pairs likely_pairs() const {
        const size_t max_layouts = m_context.coverage.guesses_for_a_module;
        Pairs pairs;
        std::unordered_set<const NamedStage*> paired;
        for (const NamedStage* fragment : m_fragment.all()) {
            for (const NamedStage* vertex : m_stop ? Stages{} : m_vertex.partners_of(*fragment, max_layouts)) {
                pairs.emplace_back(vertex, fragment);
                paired.insert(vertex);
            }
        }
        for (const NamedStage* vertex : m_vertex.all()) {
            const bool is_due = !m_stop && !paired.contains(vertex);
            for (const NamedStage* fragment : is_due ? m_fragment.partners_of(*vertex, max_layouts) : Stages{}) {
                pairs.emplace_back(vertex, fragment);
            }
        }
        std::ranges::stable_sort(pairs, {}, [](const auto& pair) {
            return std::pair{pair.first->variant + pair.second->variant, -affinity_of(*pair.first, *pair.second)};
        });
        return pairs;
    }

    [[nodiscard]] std::vector<vulkan::LooseStage> sharers_of(const NamedStage& vertex,
                                                             const NamedStage& fragment) const {
        const std::array in_folder{m_vertex.in_folder(fragment.folder), m_fragment.in_folder(fragment.folder)};
        std::vector sharers{vertex.stage, fragment.stage};
        if (std::ssize(in_folder[0]) + std::ssize(in_folder[1]) > max_sharers) {
            return sharers;
        }
        for (const auto& stages : in_folder) {
            for (const NamedStage* other : stages) {
                const auto fits = [&](const vulkan::LooseStage& one) {
                    return can_share_layout(*one.entry, other->entry());
                };
                if (std::ranges::all_of(sharers, fits)) {
                    sharers.push_back(other->stage);
                }
            }
        }
        return sharers;
    }

    void add(const NamedStage& vertex, const NamedStage& fragment, std::span<const vulkan::LooseStage> sharers) try {
        if (!m_stop && m_known.size() < m_context.coverage.max_pair_guesses) {
            auto [first, second] = vulkan::plan_pair(vertex.stage, fragment.stage, sharers, m_device);
            add(fragment, std::move(second));
            add(vertex, std::move(first));
        }
    } catch (const Error& error) {
        m_context.log.debug("{} is not precompiled with {}: {}", vertex.path, fragment.path, error.what());
    }

    // Those that an earlier run has built count towards the limit too.
    void add(const NamedStage& named, vulkan::BuildUnit unit) {
        const vulkan::LooseStage& stage = named.stage;
        const store::Key key = driver_data_key(m_device, unit);
        const vulkan::BuildUnit alone = vulkan::plan_alone(stage.module, *stage.reflection, *stage.entry, m_device);
        if (unit.description != alone.description && m_known.insert(key.hash).second && !m_context.store.holds(key)) {
            m_guesses.push_back(
                {{PREHEAT_WORK_PREDICTION, stage.entry->stage, named.variant, named.program}, std::move(unit)});
        }
    }

    const Context& m_context;
    const vulkan::DeviceProfile& m_device;
    const std::atomic<bool>& m_stop;
    const SortedStages m_vertex;
    const SortedStages m_fragment;
    std::unordered_set<Hash> m_known;
    std::vector<PairGuess> m_guesses;
};

} // namespace

std::vector<PairGuess> guess_pairs(const Context& context, const std::deque<ScannedProgram>& programs,
                                   PipelineJobs& jobs, const std::atomic<bool>& stop) {
    std::deque<vulkan::ShaderReflection> reflections;
    std::vector<NamedStage> stages;
    const auto add_stages = [&](const ScannedProgram& scanned, const VariantStage& variant) {
        const vulkan::ShaderReflection& reflection = reflections.emplace_back(jobs.reflection_of(variant.module));
        for (const vulkan::EntryPoint& entry : reflection.entry_points) {
            for (const std::string& path : scanned.paths) {
                stages.push_back(
                    named({variant.module, &reflection, &entry}, path, scanned.program.hash(), variant.variant));
            }
        }
    };
    for (const ScannedProgram& scanned : programs) {
        const bool may_pair = jobs.device().libraries && scanned.outcome.verdict == Verdict::ready &&
                              scanned.program.stage != PREHEAT_STAGE_COMPUTE;
        for (const VariantStage& variant : scanned.outcome.stages) {
            // Only a stage that is built alone has a path.
            if (may_pair && !variant.path.empty() && !variant.left && !stop) {
                try {
                    add_stages(scanned, variant);
                } catch (const Error& error) {
                    context.log.debug("{} is not paired: {}", variant.path, error.what());
                }
            }
        }
    }
    return Guesser{context, stages, jobs.device(), stop}.guess();
}

bool build_guess(const Context& context, PipelineJobs& jobs, const PairGuess& guess) {
    // The game may have come first.
    if (context.store.holds(driver_data_key(jobs.device(), guess.unit))) {
        return false;
    }
    const Outcome outcome = jobs.build_unit(guess.unit, vulkan::Basis::stage_alone);
    if (outcome.verdict != Verdict::ready) {
        context.log.debug("a guess for the module {} is not built: {}", guess.unit.modules.front().hex(),
                          outcome.reason);
    }
    return outcome.verdict == Verdict::ready;
}

} // namespace preheat::precompile

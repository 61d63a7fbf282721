#include "host/runtime/upkeep.hpp"

#include "host/core/base/packing.hpp"
#include "host/core/store/step_result.hpp"
#include "host/runtime/configurations.hpp"
#include "host/shaders/translate/translations.hpp"
#include "host/vulkan/pipelines/cache_data.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace preheat::runtime {
namespace {

namespace tables = store::tables;

constexpr size_t keys_per_erase = 1000;

// Entries that are erased together.
struct Entries {
    std::vector<store::Key> keys;
    std::vector<Hash> needs; // The Contents that they need.
    uint64_t bytes = 0;

    void add(const store::Key& key, uint64_t size) {
        keys.push_back(key);
        bytes += size;
    }
};

// A program's records, a piece of driver data, a candidate module, or a step's result.
struct Group : Entries {
    bool replaced = false;
    size_t age = 0; // It is 0 if the history lacks the group, which a run that has not ended may have made.
};

// A module, a translator's private bytes or a piece of a step's file, which stays as long as anything needs it.
struct Content : Entries {
    uint32_t users = 0;
};

// The device keys that no configuration which is still prepared has: those of earlier drivers, and those of the
// configurations that are retired.
std::set<Hash> replaced_devices(store::Store& store, const store::SavedLruOrder& history) {
    const auto last_key = [&](const Hash& configuration, const ConfigurationUse& use) {
        const auto version = history.versions.find(precompile::Selection{configuration}.maker(use.model));
        return version != history.versions.end() ? version->second : use.device_key;
    };
    std::set<Hash> replaced = history.replaced;
    for (const auto& [configuration, use] : configuration_uses(store)) {
        replaced.insert({use.device_key, last_key(configuration, use)});
    }
    for (const Target& target : targets_of(store)) {
        replaced.erase(last_key(target.selection.configuration, target.last_use));
    }
    return replaced;
}

class Pruner {
public:
    Pruner(store::Store& store, store::LruOrder& usage, const translate::Stages& stages, const PruneOptions& options)
        : m_store(store), m_usage(usage), m_stages(stages), m_history(usage.save()), m_options(options) {}

    // Returns the groups that it has chosen.
    std::unordered_set<uint64_t> choose() {
        // Contents come first: one that is stored meanwhile is then not listed, instead of seeming unused.
        list_contents();
        list_groups();
        for (auto& [hash, content] : m_contents) {
            if (content.users == 0) {
                drop(content);
            }
        }
        std::vector<std::pair<const uint64_t, Group>*> in_erasing_order;
        in_erasing_order.reserve(m_groups.size());
        for (auto& entry : m_groups) {
            in_erasing_order.push_back(&entry);
        }
        std::ranges::sort(in_erasing_order, std::greater{}, [](const auto* entry) {
            return std::pair{entry->second.replaced, entry->second.age};
        });
        const auto bytes_to_free =
            static_cast<uint64_t>(static_cast<double>(m_bytes) * std::max(1 - m_options.share_to_keep, 0.0));
        std::unordered_set<uint64_t> chosen;
        for (auto* entry : in_erasing_order) {
            if (entry->second.replaced || m_freed_bytes < bytes_to_free) {
                chosen.insert(entry->first);
                drop(entry->second);
            } else if (entry->second.age == 0) {
                m_usage.note(entry->first);
            }
        }
        return chosen;
    }

    [[nodiscard]] std::span<const store::Key> keys_to_erase() const { return m_keys_to_erase; }

private:
    void for_each(const store::Table& table, const std::function<void(const store::Key&, uint64_t bytes)>& visit) {
        std::vector<std::pair<Hash, uint64_t>> entries;
        m_store.backend()->list(table, [&](const Hash& key, uint64_t bytes) { entries.emplace_back(key, bytes); });
        for (auto entry = entries.begin(); entry != entries.end() && !m_options.stop(); ++entry) {
            m_bytes += entry->second;
            visit({table, entry->first}, entry->second);
        }
    }

    template <class Value> std::optional<Value> read(const store::Key& key) {
        const auto bytes = m_store.get(key);
        return bytes ? std::optional{unpack<Value>(*bytes)} : std::nullopt;
    }

    // The shaders of a pipeline that cannot be read would seem unused, and only play can bring them back.
    void require_gone(const store::Key& pipeline) const {
        m_store.backend()->get({&pipeline, 1}, [&](size_t, ByteView) {
            fail(
                "nothing is pruned: pipeline {} cannot be read. If a newer Preheat has stored it, prune with that one.",
                pipeline.hash.hex());
        });
    }

    Group& add_to_group(uint64_t name, const store::Key& key, uint64_t bytes) {
        Group& group = m_groups[name];
        group.add(key, bytes);
        return group;
    }

    void need(std::vector<Hash>& needs, const Hash& content) {
        needs.push_back(content);
        ++m_contents[content].users;
    }

    void need(std::vector<Hash>& needs, const translate::StageId& stage) {
        need(needs, stage.module);
        if (stage.translator_data) {
            need(needs, *stage.translator_data);
        }
    }

    void list_contents() {
        const auto add = [&](const store::Key& key, uint64_t bytes) { m_contents[key.hash].add(key, bytes); };
        for_each(tables::own_bytes, add);
        for_each(tables::step_files, add);
        for_each(tables::modules, [&](const store::Key& key, uint64_t bytes) {
            Content& module = m_contents[key.hash];
            module.add(key, bytes);
            module.keys.push_back({tables::interfaces, vulkan::reflection_key(key.hash)});
            module.keys.push_back({tables::interfaces, vulkan::earlier_reflection_key(key.hash)});
            for (const Hash& base : m_stages.modules_needed_by(key.hash)) {
                need(module.needs, base);
            }
        });
    }

    // Returns the modules that no pipeline has, and that only replaced translators have made.
    [[nodiscard]] std::unordered_set<Hash> modules_of_replaced_translators() const {
        std::unordered_map<Hash, uint32_t> replaced_users;
        for (const auto& [name, group] : m_groups) {
            for (const Hash& content : group.replaced ? group.needs : std::vector<Hash>{}) {
                ++replaced_users[content];
            }
        }
        // A variant needs the module that it is compressed against, and is never the base of another.
        const auto is_unused = [&](const auto& one) { return m_contents.at(one.first).users == one.second; };
        std::vector<Hash> bases;
        for (const auto& content : replaced_users) {
            if (is_unused(content)) {
                std::ranges::copy(m_contents.at(content.first).needs, std::back_inserter(bases));
            }
        }
        for (const Hash& base : bases) {
            ++replaced_users[base];
        }
        std::unordered_set<Hash> modules;
        for (const auto& content : replaced_users) {
            if (is_unused(content)) {
                modules.insert(content.first);
            }
        }
        return modules;
    }

    void list_groups() {
        for_each(tables::pipelines, [&](const store::Key& key, uint64_t) {
            if (const auto description = m_store.get(key)) {
                for (const Hash& module : vulkan::modules_if_readable(*description)) {
                    ++m_contents[module].users;
                }
            } else {
                require_gone(key);
            }
        });
        for_each(tables::families, [&](const store::Key& key, uint64_t bytes) {
            const auto family = read<translate::Family>(key);
            add_to_group(key.hash.short_form(), key, bytes).replaced =
                family && m_history.replaced.contains(family->translator);
        });
        // Every key of a tree has its root's short form.
        for_each(tables::records, [&](const store::Key& key, uint64_t bytes) {
            if (const auto run = read<translate::Record>(key)) {
                need(add_to_group(key.hash.short_form(), key, bytes).needs, unpack<translate::StageId>(run->result));
            }
        });
        for_each(tables::finished, [&](const store::Key& key, uint64_t bytes) {
            if (const auto finished = read<translate::Finished>(key)) {
                need(add_to_group(finished->root, key, bytes).needs, finished->id);
            }
        });
        for (const store::Table& table : {tables::failed_translations, tables::driver_data, tables::predictions}) {
            for_each(table,
                     [&](const store::Key& key, uint64_t bytes) { add_to_group(key.hash.short_form(), key, bytes); });
        }
        for_each(tables::prospects, [&](const store::Key& key, uint64_t bytes) {
            need(add_to_group(key.hash.short_form(), key, bytes).needs, key.hash);
        });
        const std::unordered_set<Hash> old_modules = modules_of_replaced_translators();
        const auto is_replaced = [&](const Hash& module) { return old_modules.contains(module); };
        const std::set<Hash> old_devices = replaced_devices(m_store, m_history);
        for_each(tables::parts, [&](const store::Key& key, uint64_t bytes) {
            const auto unit = read<vulkan::StoredBuildUnit>(key);
            Group& group = add_to_group(key.hash.short_form(), key, bytes);
            group.replaced =
                unit && (old_devices.contains(unit->device) || std::ranges::any_of(unit->unit.modules, is_replaced));
            // Nothing else needs the modules of a guess that DXVK has made.
            if (unit && m_store.holds({tables::predictions, key.hash})) {
                for (const Hash& module : unit->unit.modules) {
                    need(group.needs, module);
                }
            }
        });
        for_each(tables::step_results, [&](const store::Key& key, uint64_t bytes) {
            if (const auto result = read<store::StepResult>(key)) {
                Group& group = add_to_group(key.hash.short_form(), key, bytes);
                for (const Hash& piece : result->pieces) {
                    need(group.needs, piece);
                }
            }
        });
        for (size_t age = 0; age != m_history.latest_first.size(); ++age) {
            if (const auto group = m_groups.find(m_history.latest_first[age]); group != m_groups.end()) {
                group->second.age = age + 1;
            }
        }
    }

    void drop(Entries& entries) {
        const auto [keys, needs, bytes] = std::exchange(entries, {});
        m_keys_to_erase.insert(m_keys_to_erase.end(), keys.begin(), keys.end());
        m_freed_bytes += bytes;
        for (const Hash& hash : needs) {
            if (Content& content = m_contents.at(hash); --content.users == 0) {
                drop(content);
            }
        }
    }

    store::Store& m_store;
    store::LruOrder& m_usage;
    const translate::Stages& m_stages;
    const store::SavedLruOrder m_history;
    const PruneOptions& m_options;
    std::unordered_map<uint64_t, Group> m_groups;
    std::unordered_map<Hash, Content> m_contents;
    std::vector<store::Key> m_keys_to_erase;
    uint64_t m_bytes = 0;
    uint64_t m_freed_bytes = 0;
};

} // namespace

uint64_t prune(store::Store& store, store::LruOrder& usage, const translate::Stages& stages,
               const PruneOptions& options) {
    Pruner pruner{store, usage, stages, options};
    store.flush();
    const auto groups = pruner.choose();
    const auto keys = pruner.keys_to_erase();
    size_t erased = 0;
    while (erased != keys.size() && !options.stop()) {
        const auto batch = keys.subspan(erased, std::min(keys_per_erase, keys.size() - erased));
        store.backend()->erase(batch);
        erased += batch.size();
    }
    if (!options.stop()) {
        usage.forget(groups);
        store.flush();
        store.backend()->compact();
    }
    return erased;
}

} // namespace preheat::runtime

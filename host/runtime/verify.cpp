#include "host/core/base/packing.hpp"
#include "host/core/store/step_result.hpp"
#include "host/runtime/upkeep.hpp"

#include <algorithm>

namespace preheat::runtime {

namespace tables = store::tables;

Verification verify(store::Store& store, const translate::Stages& stages) {
    Verification result;
    for (const store::Table& table : tables::all) {
        for (const Hash& key : store.keys(table)) {
            ++result.entries;
            result.damaged += store.holds({table, key}) ? 0 : 1;
        }
    }
    // A module that is whole is still lost with the one that it was compressed against.
    for (const Hash& module : store.keys(tables::modules)) {
        if (store.holds({tables::modules, module}) && !stages.spirv(module)) {
            ++result.damaged;
            store.erase({tables::modules, module});
        }
    }
    // A step's result is lost with any piece of its files.
    const auto is_whole = [&](const Hash& piece) { return store.holds({tables::step_files, piece}); };
    for (const Hash& key : store.keys(tables::step_results)) {
        const auto step = store.get({tables::step_results, key});
        if (step && !std::ranges::all_of(unpack<store::StepResult>(*step).pieces, is_whole)) {
            ++result.damaged;
            store.erase({tables::step_results, key});
        }
    }
    return result;
}

} // namespace preheat::runtime

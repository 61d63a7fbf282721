#include "host/precompile/checkpoint.hpp"

#include "host/core/base/packing.hpp"
#include "host/precompile/last_check_key.hpp"

#include <algorithm>

namespace preheat::precompile {
namespace {

struct Checkpoint {
    Extent extent = Extent::unknown;
    Hash identity;
};

// What goes before play also depends on what was used.
Hash before_play_identity(const Hash& work_list, const Hash& scheduler, std::vector<Hash> used) {
    std::ranges::sort(used);
    return hash_of(work_list, scheduler, used);
}

} // namespace

Extent extent_of(const Tally& tally, bool is_done_before_play) {
    if (tally.left != 0) {
        return is_done_before_play ? Extent::before_play : Extent::unknown;
    }
    return tally.not_done() != 0 ? Extent::all_tried : Extent::all_done;
}

Extent read_checkpoint(const Context& context, const Hash& work_list, const Hash& scheduler) {
    store::Store& store = context.store;
    const auto stored = store.get({store::tables::prepared, context.selection.configuration});
    const Checkpoint checkpoint = stored ? unpack<Checkpoint>(*stored) : Checkpoint{};
    const Hash identity = checkpoint.extent == Extent::before_play
                              ? before_play_identity(work_list, scheduler, store.keys(store::tables::history))
                              : work_list;
    return checkpoint.identity == identity ? checkpoint.extent : Extent::unknown;
}

Extent last_noted_extent(store::Store& store, const Selection& selection) {
    const auto stored = store.get({store::tables::prepared, selection.configuration});
    return stored ? unpack<Checkpoint>(*stored).extent : Extent::unknown;
}

void write_checkpoint(const Context& context, const Hash& work_list, const Hash& scheduler, Extent extent) {
    store::Store& store = context.store;
    const store::Key key{store::tables::prepared, context.selection.configuration};
    store.flush();
    const Hash identity = extent == Extent::before_play
                              ? before_play_identity(work_list, scheduler, context.history.subjects())
                              : work_list;
    if (Bytes checkpoint = pack(Checkpoint{extent, identity}); store.get(key) != checkpoint) {
        erase_last_check(store);
        store.put(key, std::move(checkpoint));
        store.flush();
    }
}

void erase_checkpoints(store::Store& store) {
    store.erase(last_check_key());
    store.erase({store::tables::prepared, {}});
    for (const Hash& configuration : store.keys(store::tables::configurations)) {
        store.erase({store::tables::prepared, configuration});
    }
}

} // namespace preheat::precompile

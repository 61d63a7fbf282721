#include "host/prepare/prepared.hpp"

#include "host/base/packing.hpp"

#include <algorithm>

namespace preheat::prepare {
namespace {

constexpr store::Key prepared_key{store::tables::prepared, {}};

struct Prepared {
    Extent extent = Extent::unknown;
    Hash basis;
};

// What goes before play also depends on what was used.
Hash before_play_basis(const Hash& work_list, const Hash& scheduler, std::vector<Hash> used) {
    std::ranges::sort(used);
    return hash_of(work_list, scheduler, used);
}

} // namespace

Extent prepared_extent(store::Store& store, const Hash& work_list, const Hash& scheduler) {
    const auto stored = store.get(prepared_key);
    const Prepared note = stored ? unpack<Prepared>(*stored) : Prepared{};
    const Hash basis = note.extent == Extent::before_play
                           ? before_play_basis(work_list, scheduler, store.keys(store::tables::history))
                           : work_list;
    return note.basis == basis ? note.extent : Extent::unknown;
}

Extent last_noted_extent(store::Store& store) {
    const auto stored = store.get(prepared_key);
    return stored ? unpack<Prepared>(*stored).extent : Extent::unknown;
}

void note_prepared(store::Store& store, History& history, const Hash& work_list, const Hash& scheduler, Extent extent) {
    store.flush();
    const Hash basis =
        extent == Extent::before_play ? before_play_basis(work_list, scheduler, history.subjects()) : work_list;
    if (Bytes note = pack(Prepared{extent, basis}); store.get(prepared_key) != note) {
        store.put(prepared_key, std::move(note));
        store.flush();
    }
}

void forget_prepared(store::Store& store) {
    store.erase(prepared_key);
}

} // namespace preheat::prepare

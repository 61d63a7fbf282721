#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/shaders/translate/stages.hpp"
#include "tests/support/scratch_cache.hpp"
#include "tests/support/translated_variants.hpp"

#include <boost/test/unit_test.hpp>

#include <random>

using namespace preheat;
using namespace preheat::spirv_codec;
using namespace preheat::test;
using namespace preheat::translate;
using store::tables::modules;

namespace {

// Eight variants of one material, as glslang makes them.
const std::vector<Stage>& variants() {
    static const std::vector<Stage> stages =
        translated_variants(std::to_array<uint8_t>({0x00, 0x01, 0x80, 0xff, 0x55, 0xaa, 0x0f, 0x3c}));
    return stages;
}

Hash module_of(size_t variant) {
    return id_of(variants()[variant]).module;
}

void put(const Stages& stages, size_t variant, std::optional<size_t> sibling = {}) {
    stages.put(id_of(variants()[variant]), variants()[variant],
               sibling ? std::optional{module_of(*sibling)} : std::nullopt);
}

bool serves(store::Store& store, const Stage& stage) {
    const Stages stages{store, 0};
    const auto served = stages.get(id_of(stage));
    BOOST_TEST(stages.holds(id_of(stage)) == (served != nullptr));
    BOOST_TEST((!served || *served == stage));
    return served != nullptr;
}

// Overwrites, removes, repeats or adds pieces of whole units.
Bytes mangled(Bytes bytes, size_t unit, std::mt19937& bits) {
    for (size_t left = 1 + bits() % 4; left != 0; --left) {
        const size_t at = bits() % (bytes.size() / unit + 1) * unit;
        const size_t size = (1 + bits() % 8) * unit;
        const uint64_t number = uint64_t{bits()} >> bits() % 32;
        const ByteView noise{reinterpret_cast<const char*>(&number), unit};
        switch (bits() % 6) {
        case 0:
            bytes.erase(at, size);
            break;
        case 1:
            bytes.insert(at, bytes.substr(at, size));
            break;
        case 2:
            bytes.insert(at, noise);
            break;
        default:
            bytes.replace(at, unit, noise);
        }
    }
    return bytes;
}

Stage filler(size_t number, size_t bytes) {
    return {std::to_string(number).append(bytes, ' '), {}};
}

} // namespace

BOOST_FIXTURE_TEST_SUITE(stage_promises, ScratchCache)

BOOST_AUTO_TEST_CASE(variants_come_back_whole_and_take_a_fraction_of_the_room) {
    store::Store store = open();
    const Stages stages{store, 0};
    put(stages, 0);
    for (size_t variant = 1; variant != variants().size(); ++variant) {
        put(stages, variant, variant - 1);
    }
    const store::Key compressed_alone{store::tables::own_bytes, {}};
    store.put(compressed_alone, variants()[0].spirv);
    store.flush();

    const size_t alone = raw(compressed_alone)->size();
    BOOST_TEST(raw({modules, module_of(0)})->size() < alone * 2 / 3);
    BOOST_TEST(stages.modules_needed_by(module_of(0)).empty());
    BOOST_TEST(serves(store, variants()[0]));
    for (size_t variant = 1; variant != variants().size(); ++variant) {
        BOOST_TEST(serves(store, variants()[variant]));
        BOOST_TEST(raw({modules, module_of(variant)})->size() < alone / 5);
        BOOST_TEST((stages.modules_needed_by(module_of(variant)) == std::vector{module_of(0)}));
    }
}

BOOST_AUTO_TEST_CASE(any_bytes_come_back_with_any_sibling) {
    store::Store store = open();
    const Stages stages{store, 0};
    put(stages, 0);
    std::mt19937 bits{1};
    Hash previous = hash_bytes("no such module");
    for (size_t round = 0; round != 300; ++round) {
        Stage stage{{}, round % 2 == 0 ? "" : std::to_string(round)};
        if (round < 50) {
            std::generate_n(std::back_inserter(stage.spirv), round, [&] { return static_cast<char>(bits() % 3); });
        } else {
            stage.spirv = mangled(variants()[round % 8].spirv, round % 5 == 0 ? 1 : 4, bits);
        }
        stages.put(id_of(stage), stage, round % 3 == 0 ? module_of(0) : previous);
        BOOST_TEST(serves(store, stage), "round " << round);
        previous = id_of(stage).module;
    }
}

BOOST_AUTO_TEST_CASE(invalid_modules_are_stored_as_variants_too) {
    const Bytes base = encode_alone(variants()[0].spirv);
    std::mt19937 bits{2};
    for (size_t round = 0; round != 50; ++round) {
        const Bytes spirv = variants()[1].spirv + mangled(variants()[2].spirv.substr(0, 200), 4, bits);
        BOOST_TEST((decode_module(encode_variant(spirv, module_of(0), base).value(), base) == spirv));
    }
}

BOOST_AUTO_TEST_CASE(a_damaged_form_never_gives_a_wrong_stage) {
    const Bytes base = encode_alone(variants()[0].spirv);
    const Bytes variant = encode_variant(variants()[3].spirv, module_of(0), base).value();
    store::Store store = open();
    std::mt19937 bits{3};
    size_t served = 0;
    for (size_t round = 0; round != 1000; ++round) {
        store.put({modules, module_of(0)}, round % 4 == 0 ? mangled(base, 1, bits) : base);
        store.put({modules, module_of(3)}, round % 4 == 0 ? variant : mangled(variant, 1, bits));
        store.flush();
        served += serves(store, variants()[3]) ? 1 : 0;
    }
    BOOST_TEST(served < 100U);
    for (size_t size = 0; size != variant.size(); ++size) {
        BOOST_TEST(!decode_module(variant.substr(0, size), base));
    }
}

BOOST_AUTO_TEST_CASE(a_lost_or_wrong_base_is_a_miss_that_a_put_heals) {
    store::Store store = open();
    const Stages stages{store, 0};
    put(stages, 0);
    put(stages, 1, 0);
    put(stages, 2, 0);
    store.flush();
    BOOST_TEST(serves(store, variants()[1]));

    store.erase({modules, module_of(0)});
    BOOST_TEST(!serves(store, variants()[1]));
    put(stages, 0, 1);
    BOOST_TEST(serves(store, variants()[0]));
    BOOST_TEST(serves(store, variants()[1]));

    store.put({modules, module_of(0)}, encode_alone(variants()[4].spirv));
    BOOST_TEST(!serves(store, variants()[0]));
    BOOST_TEST(!serves(store, variants()[1]));
    put(stages, 1, 2);
    BOOST_TEST(serves(store, variants()[1]));
    put(stages, 0, 1);
    store.flush();
    BOOST_TEST(serves(store, variants()[0]));
    BOOST_TEST(serves(store, variants()[2]));
}

BOOST_AUTO_TEST_CASE(lost_own_bytes_are_a_miss_that_a_put_heals) {
    store::Store store = open();
    const Stages stages{store, 0};
    const Stage stage{variants()[0].spirv, "bindings"};
    stages.put(id_of(stage), stage);
    store.flush();
    store.erase({store::tables::own_bytes, *id_of(stage).translator_data});
    BOOST_TEST(!serves(store, stage));
    stages.put(id_of(stage), stage);
    BOOST_TEST(serves(store, stage));
}

BOOST_AUTO_TEST_CASE(the_least_recently_used_stage_leaves_memory_first) {
    store::Store store = open();
    const Stages stages{store, 40'000};
    const auto use = [&](size_t number, size_t bytes = 10'000) -> std::weak_ptr<const Stage> {
        const Stage stage = filler(number, bytes);
        stages.put(id_of(stage), stage);
        return stages.get(id_of(stage));
    };
    const std::array kept{use(0), use(1), use(2)};
    BOOST_TEST(use(0).lock() == kept[0].lock());
    BOOST_TEST(use(9, 45'000).expired());

    const Stage prepared = filler(8, 10'000);
    stages.put(id_of(prepared), prepared);
    BOOST_TEST((stages.holds(id_of(prepared)) && stages.spirv(id_of(prepared).module)));
    BOOST_TEST(!kept[1].expired());

    BOOST_TEST(!use(3).expired());
    BOOST_TEST((!kept[0].expired() && kept[1].expired() && !kept[2].expired()));
}

BOOST_AUTO_TEST_CASE(variants_share_their_base_in_memory_unless_it_was_wrong) {
    store::Store store = open();
    const Stages stages{store, 1 << 20};
    put(stages, 0);
    put(stages, 1, 0);
    put(stages, 2, 0);
    const store::Key base{modules, module_of(0)};
    store.put(base, encode_alone(variants()[4].spirv));
    BOOST_TEST(!stages.get(id_of(variants()[1])));
    put(stages, 0);
    BOOST_TEST(!!stages.get(id_of(variants()[1])));

    store.flush();
    store.erase(base);
    const auto served = stages.get(id_of(variants()[2]));
    BOOST_TEST((served && *served == variants()[2]));
    BOOST_TEST(!stages.holds(id_of(variants()[2])));
}

BOOST_AUTO_TEST_CASE(stages_that_share_a_module_stay_apart_in_memory) {
    store::Store store = open();
    const Stages stages{store, 1 << 20};
    for (const char* own : {"", "one", "other"}) {
        const Stage stage{variants()[0].spirv, own};
        stages.put(id_of(stage), stage);
        BOOST_TEST(stages.get(id_of(stage))->translator_data == own);
    }
}

BOOST_AUTO_TEST_CASE(many_threads_fill_the_budget_and_stay_within_it) {
    constexpr size_t budget = 16 << 20;
    RecentStages recent{budget};
    std::vector<std::weak_ptr<const Stage>> offered(4000);
    std::vector<std::jthread> threads;
    for (size_t first = 0; first != 4; ++first) {
        threads.emplace_back([&, first] {
            for (size_t number = first; number < offered.size(); number += 4) {
                const auto stage = std::make_shared<const Stage>(filler(number, 10'000));
                offered[number] = stage;
                recent.keep(hash_bytes(std::to_string(number / 2)), stage);
            }
        });
    }
    threads.clear();
    size_t bytes = 0;
    for (const auto& stage : offered) {
        bytes += stage.expired() ? 0 : stage.lock()->spirv.size();
    }
    BOOST_TEST(bytes <= budget);
    BOOST_TEST(bytes > budget * 7 / 10);
}

BOOST_AUTO_TEST_SUITE_END()

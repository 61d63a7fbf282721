// What a cache holds, and lists from `cache export`.
#include "host/core/base/packing.hpp"
#include "host/core/store/envelope.hpp"
#include "host/precompile/usage/lists.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/shaders/translate/records.hpp"
#include "host/tools/fossilize/export.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/host/precompile/sample_lists.hpp"

namespace preheat::fuzz {
namespace {

using namespace spirv_codec;
using namespace translate;

// The input is the entry at a tree's root. The game gives each question its fallback.
bool records(ByteView input) {
    store::Store store = new_store();
    const Records tree{store, store::tables::records};
    store.put({store::tables::records, {}}, Bytes{input});
    store.flush();
    const Answerer game = [](const Question& question) { return question.fallback; };

    Record stored;
    const bool is_whole = accepts([&] { stored = unpack<Record>(input); });
    Record live{.result = "translated live"};
    for (const Step& step : stored.steps) {
        live.steps.push_back(step_of(step.question, game(step.question)));
    }
    require(tree.find({}, game).result ==
                (is_whole && live.steps == stored.steps ? std::optional{stored.result} : std::nullopt),
            "a record is served if it is whole and every answer is the same, and only then");
    // Keys come from the bytes of steps, which Preheat writes in one way only.
    if (!is_whole || pack(stored) == input) {
        tree.learn({}, live);
        require(tree.find({}, game).result == live.result, "what is learned is served");
    }
    return is_whole;
}

Seeds some_records() {
    const Question macro{"macro", "FOG", {}, {PREHEAT_REPLY_NONE}, {PREHEAT_REPLY_GIVEN, "1"}};
    const Question include{"include", "a.glsl", {1, 300}, {PREHEAT_REPLY_GIVEN, Bytes(40, 'a')}};
    return {pack(Record{{step_of(include, include.fallback), step_of(macro, macro.fallback)}, "hit"}),
            pack(Record{{step_of(macro, macro.alternative), step_of(include, include.fallback)}, "miss"})};
}

// The input is a stored form and that of its base.
bool module_decoder(ByteView input) {
    const Bytes stored = next_part(input);
    const std::optional<Bytes> spirv = decode_module(stored, input);
    if (spirv) {
        require(spirv->size() <= 16 * (stored.size() + input.size()), "a module is not much larger than its forms");
        require(decode_module(encode_alone(*spirv)) == spirv, "what decodes can be stored again");
    }
    return spirv.has_value();
}

Seeds stored_modules() {
    const Bytes base = encode_alone(sample_module(0));
    return {base, encode_alone("no SPIR-V"),
            format("{}{}{}", encode_variant(sample_module(1), {}, base).value(), seam, base)};
}

// The input is a module and its sibling.
bool module_encoder(ByteView input) {
    const Bytes spirv = next_part(input);
    const Bytes base = encode_alone(input);
    require(decode_module(base) == input && base.size() <= input.size() + 1, "any bytes are stored as they are");
    const std::optional<Bytes> variant = encode_variant(spirv, hash_bytes(input), base);
    require(!variant || (base_of(*variant) == hash_bytes(input) && decode_module(*variant, base) == spirv),
            "a variant names its base, and decodes with it");
    return variant.has_value();
}

Seeds sibling_modules() {
    return {format("{}{}{}", sample_module(1), seam, sample_module(0))};
}

constexpr ByteView list_signature = "preheat list\n";
constexpr size_t checksum_bytes = 8;

Bytes imported_and_exported(ByteView list) {
    store::Store store = new_store();
    precompile::History history{store};
    precompile::import_lists(std::array{scratch_file("a.list", list)}, history, store);
    const precompile::List exported = precompile::export_list(history, store, {}, precompile::Code::included);
    std::ignore = fossilize::export_archive(exported);
    return precompile::encode_list(exported, precompile::Compression::quick);
}

// The input is what follows a list's checksum.
bool list(ByteView input) {
    const Bytes sealed =
        format("{}{}{}", list_signature, hash_after({}, input).view().substr(0, checksum_bytes), input);
    Bytes exported;
    // A longer frame may rightly unpack to more than the fuzzer lets us allocate.
    const bool is_compressed = input.size() > 1 && input[1] != 0;
    if ((is_compressed && input.size() > 1024) || !accepts([&] { exported = imported_and_exported(sealed); })) {
        return false;
    }
    require(imported_and_exported(exported) == exported, "an exported list is imported without loss");
    return true;
}

// Most are not compressed, so that a changed byte reaches the reader.
Seeds some_lists() {
    precompile::List list = test::players_list({1, 2}, {600, hash_bytes("a version")});
    list.entries.push_back({precompile::EntryKind::program, hash_bytes("a program"), {}, {2, 2, {600}, {"cave"}}});
    list.entries.insert(list.entries.end(), {test::module_entry(1), test::module_entry(10'000'000)});
    const Bytes envelope = precompile::encode_list(list).substr(list_signature.size());
    const precompile::ListEntry pipeline = test::pipeline_entry(1);
    return {envelope.substr(checksum_bytes), Bytes{2, 0} + store::unseal(envelope),
            Bytes{1, 0} + pack(2, pipeline.hash, pipeline.bytes, 1, "cave", hash_bytes("a program"), "", 0)};
}

} // namespace

std::vector<Target> stored_targets() {
    return {{"records", records, some_records},
            {"module_decoder", module_decoder, stored_modules},
            {"module_encoder", module_encoder, sibling_modules},
            {"list", list, some_lists}};
}

} // namespace preheat::fuzz

// With libFuzzer:  fuzz_readers                                  lists the targets
//                  fuzz_readers --TARGET FOLDER [FLAG...]        adds its seeds to that corpus, and fuzzes
//                  fuzz_readers --TARGET FILE                    runs one input
// Without:         fuzz_readers                                  runs every target on its seeds
#include "tests/fuzz/targets.hpp"
#include "tests/support/files.hpp"

#include <algorithm>
#include <cstdio>

using namespace preheat;
using namespace preheat::fuzz;

namespace {

std::vector<Target> all_targets() {
    std::vector<Target> targets;
    for (const auto some : {finder_targets, container_targets, engine_pack_targets, stored_targets, pipeline_targets,
                            ini_targets, shipping_targets, signature_targets, catalog_targets}) {
        std::ranges::copy(some(), std::back_inserter(targets));
    }
    return targets;
}

// A seed that is refused would keep the fuzzer from getting past the reader's first check.
Seeds checked_seeds(const Target& target) {
    Seeds seeds = target.seeds();
    for (size_t index = 0; index != seeds.size(); ++index) {
        if (!target.run(seeds[index])) {
            fail("{} refuses its seed {}", target.name, index);
        }
    }
    return seeds;
}

Target chosen;

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
    const std::vector<Target> targets = all_targets();
    const auto named = std::ranges::find_if(
        targets, [&](const Target& target) { return *count > 2 && (*words)[1] == format("--{}", target.name); });
    if (named == targets.end()) {
        for (const Target& target : targets) {
            std::printf("%s\n", std::string{target.name}.c_str());
        }
        std::exit(*count == 1 ? 0 : 2);
    }
    chosen = *named;
    built_plugins(); // libFuzzer follows only the code that is loaded when it starts.
    if (const std::filesystem::path corpus = (*words)[2]; is_directory(corpus)) {
        for (const Bytes& seed : checked_seeds(chosen)) {
            test::write_file(corpus / hash_bytes(seed).hex(), seed);
        }
    }
    return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
    chosen.run({reinterpret_cast<const char*>(bytes), size});
    return 0;
}

#ifndef PREHEAT_FUZZ
int main() try {
    for (const Target& target : all_targets()) {
        std::printf("%s: ", std::string{target.name}.c_str());
        std::printf("%zu seeds\n", checked_seeds(target).size());
    }
    return 0;
} catch (const std::exception& error) {
    std::printf("%s\n", error.what());
    return 1;
}
#endif

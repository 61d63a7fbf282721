// The translation cache at the size of a big game, as the game sees it. Prints one JSON object, for caches.py.
//
//   bench_cache fill KIND CACHE FIRST END                 translates all variants of these programs, on all cores
//   bench_cache hits KIND CACHE PROGRAMS USES THREADS MIB uses this many of their variants, each once, in random order
//   bench_cache glslang PROGRAMS USES                     the same uses with glslang alone
//
// KIND is "real", for materials that glslang translates, or "derived" (derived_stages.hpp).
#include "derived_stages.hpp"
#include "material_variants.hpp"

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>
#include <preheat/game.h>
#include <preheat/plugin.hpp>
#include <zstd.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <ctime>
#include <fstream>
#include <iostream>
#include <random>
#include <span>
#include <thread>

namespace preheat::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

void expect(bool holds, const char* otherwise) {
    if (!holds) {
        std::cerr << "bench_cache: " << otherwise << '\n';
        std::_Exit(1);
    }
}

struct Kind {
    const char* format;
    std::string (*source_of)(uint32_t program);
    std::vector<Variant> (*variants_of)(uint32_t program);
};
constexpr Kind real{"glsl", source_of, variants_of};
constexpr Kind derived{derived_format, derived_source_of, derived_variants_of};

struct Use {
    Variant variant;
    Translation* noted = nullptr;
};

preheat_reply answer(void* context, const preheat_question* question, const preheat_sink* sink) {
    static const std::string one = "1";
    const Use& use = *static_cast<Use*>(context);
    const bool is_include = std::string_view{question->topic} == PREHEAT_TOPIC_INCLUDE;
    const std::string* text = is_include                            ? included_file(question->name)
                              : use.variant.defines(question->name) ? &one
                                                                    : nullptr;
    if (use.noted != nullptr) {
        use.noted->steps.push_back({question->topic, question->name, text != nullptr});
    }
    if (text != nullptr) {
        write(*sink, *text);
    }
    return text != nullptr ? PREHEAT_REPLY_GIVEN : PREHEAT_REPLY_NONE;
}

class Game {
public:
    Game(const Kind& kind, const char* cache_dir, uint64_t memory_mib, const char* name = "bench") : m_kind(kind) {
        const std::string budget = "translate.memory_mib=" + std::to_string(memory_mib);
        const std::array<const char*, 2> overrides{budget.c_str()};
        const std::array<const preheat_library*, 2> linked_in{&kind == &derived ? preheat_entry() : nullptr};
        const preheat_options options{.struct_size = sizeof options,
                                      .strict = 1,
                                      .game = name,
                                      .cache_dir = cache_dir,
                                      .overrides = overrides.data(),
                                      .linked_in = linked_in.data()};
        check(preheat_open(&options, &m_game));
    }
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    ~Game() { preheat_close(m_game); }

    // Gives what `measure` makes of the SPIR-V.
    template <class Measure> size_t use(Use use, std::string_view source, const Measure& measure) {
        const preheat_program program{sizeof program, PREHEAT_STAGE_FRAGMENT, m_kind.format, nullptr, bytes_of(source)};
        const preheat_answerer answerer{&use, answer};
        preheat_stage* stage = nullptr;
        check(preheat_resolve(m_game, &program, &answerer, &stage));
        const size_t measured = measure(view(preheat_stage_get(stage).spirv));
        preheat_stage_release(stage);
        return measured;
    }

    [[nodiscard]] preheat_figures figures() const {
        preheat_figures figures{.struct_size = sizeof figures};
        preheat_get_figures(m_game, &figures);
        return figures;
    }

private:
    static void check(preheat_status status) {
        if (status != PREHEAT_OK) {
            expect(false, preheat_last_error());
        }
    }

    const Kind& m_kind;
    preheat_game* m_game = nullptr;
};

size_t plain_size(std::string_view spirv) {
    return spirv.size();
}

size_t compressed_size(std::string_view spirv) {
    std::string frame(ZSTD_compressBound(spirv.size()), '\0');
    return ZSTD_compress(frame.data(), frame.size(), spirv.data(), spirv.size(), 3);
}

template <class Work> void on_threads(size_t count, const Work& work) {
    std::vector<std::jthread> threads;
    while (threads.size() != count) {
        threads.emplace_back(work);
    }
}

std::vector<Variant> random_uses(const Kind& kind, uint32_t programs, size_t count) {
    std::vector<Variant> uses;
    for (uint32_t program = 0; program != programs; ++program) {
        std::ranges::copy(kind.variants_of(program), std::back_inserter(uses));
    }
    std::ranges::shuffle(uses, std::mt19937{1});
    expect(count != 0 && count <= uses.size(), "there are not that many variants");
    return {uses.begin(), uses.begin() + static_cast<ptrdiff_t>(count)};
}

double cpu_us_since(std::clock_t start) {
    return static_cast<double>(std::clock() - start) * 1e6 / CLOCKS_PER_SEC;
}

// Not getrusage, whose peak may be that of the process that started this one.
double resident_mib() {
    std::ifstream status{"/proc/self/status"};
    for (std::string word; status >> word && word != "VmRSS:";) {
    }
    double kib = 0;
    expect(static_cast<bool>(status >> kib), "the resident memory is not known");
    return kib / 1024;
}

template <class Work> void for_programs(uint32_t first, uint32_t end, const Work& work) {
    std::atomic<uint32_t> next = first;
    on_threads(std::thread::hardware_concurrency(), [&] {
        for (uint32_t program = next++; program < end; program = next++) {
            work(program);
        }
    });
}

// They have a cache of their own, so that glslang translates them only once.
void load_originals(const char* cache_dir) {
    Game game{real, cache_dir, 0, "originals"};
    for_programs(0, original_programs, [&](uint32_t program) {
        const std::string source = source_of(program);
        for (const Variant& variant : variants_of(program)) {
            game.use({variant}, source, plain_size);
            // A hit asks each question once.
            Translation& original = originals()[program].emplace_back();
            game.use({variant, &original}, source,
                     [&](std::string_view spirv) { return original.spirv.assign(spirv).size(); });
        }
    });
}

void fill(const Kind& kind, const char* cache_dir, uint32_t first, uint32_t end) {
    if (&kind == &derived) {
        load_originals(cache_dir);
    }
    std::atomic<uint64_t> records = 0;
    std::atomic<uint64_t> alone_bytes = 0;
    const Clock::time_point start = Clock::now();
    const std::clock_t cpu_start = std::clock();
    {
        Game game{kind, cache_dir, 256};
        for_programs(first, end, [&](uint32_t program) {
            const std::string source = kind.source_of(program);
            for (const Variant& variant : kind.variants_of(program)) {
                alone_bytes += game.use({variant}, source, &kind == &real ? compressed_size : plain_size);
                ++records;
            }
        });
        expect(game.figures().learned == records, "not every variant made a record");
    }
    std::cout << R"({"records": )" << records << R"(, "alone_bytes": )" << alone_bytes << R"(, "us": )"
              << Microseconds{Clock::now() - start}.count() << R"(, "cpu_us": )" << cpu_us_since(cpu_start) << "}\n";
}

struct Tally {
    size_t uses = 0;
    Microseconds time{};
    double cpu_us = 0;

    [[nodiscard]] double each(double total) const { return total / static_cast<double>(std::max<size_t>(uses, 1)); }
    [[nodiscard]] double each_us() const { return each(time.count()); }
};

// Goes in rounds, so that the sources need little memory and are made while the clock stands.
void hits(const Kind& kind, const char* cache_dir, std::span<const Variant> uses, size_t threads, uint64_t memory_mib) {
    std::vector<std::string> sources(std::max<size_t>(1024, 128 * threads));
    sources[0] = kind.source_of(uses[0].program);
    Clock::time_point start = Clock::now();
    std::clock_t cpu_start = std::clock();
    Game game{kind, cache_dir, memory_mib};
    uint64_t served_bytes = game.use({uses[0]}, sources[0], plain_size);
    const Microseconds first = Clock::now() - start;
    const double first_cpu_us = cpu_us_since(cpu_start);

    Tally growing; // While the LRU still takes new memory from the system.
    Tally full;
    double peak_mib = 0;
    std::span<const Variant> rest = uses.subspan(1);
    std::atomic<size_t> next = 0;
    std::atomic<uint64_t> round_bytes = 0;
    const auto round_size = [&] { return std::min(rest.size(), sources.size()); };
    std::barrier begun{static_cast<ptrdiff_t>(threads), [&]() noexcept {
                           next = 0;
                           cpu_start = std::clock();
                           start = Clock::now();
                       }};
    std::barrier ended{static_cast<ptrdiff_t>(threads), [&]() noexcept {
                           Tally& tally = served_bytes < memory_mib << 20 ? growing : full;
                           tally.time += Clock::now() - start;
                           tally.cpu_us += cpu_us_since(cpu_start);
                           tally.uses += round_size();
                           served_bytes += round_bytes.exchange(0);
                           peak_mib = std::max(peak_mib, resident_mib());
                           rest = rest.subspan(round_size());
                           next = 0;
                       }};
    on_threads(threads, [&] {
        while (!rest.empty()) {
            const size_t size = round_size();
            for (size_t index = next++; index < size; index = next++) {
                sources[index] = kind.source_of(rest[index].program);
                sources[index].shrink_to_fit();
            }
            begun.arrive_and_wait();
            uint64_t bytes = 0;
            for (size_t index = next++; index < size; index = next++) {
                bytes += game.use({rest[index]}, sources[index], plain_size);
            }
            round_bytes += bytes;
            ended.arrive_and_wait();
        }
    });
    expect(game.figures().hits == uses.size(), "not every use was a hit");
    std::cout << R"({"first_us": )" << first.count() << R"(, "growing_us": )" << growing.each_us() << R"(, "hit_us": )"
              << full.each_us() << R"(, "timed": )" << full.uses << R"(, "served_bytes": )" << served_bytes
              << R"(, "peak_mib": )" << peak_mib << R"(, "first_cpu_us": )" << first_cpu_us << R"(, "hit_cpu_us": )"
              << full.each(full.cpu_us) << "}\n";
}

struct Includer : glslang::TShader::Includer {
    IncludeResult* includeLocal(const char* name, const char* /*includer*/, size_t /*depth*/) override {
        const std::string* text = included_file(name);
        return text != nullptr ? new IncludeResult{name, text->data(), text->size(), nullptr} : nullptr;
    }
    void releaseInclude(IncludeResult* result) override { delete result; }
};

void translate(const char* source, const char* definitions) {
    const auto rules = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
    glslang::TShader shader{EShLangFragment};
    shader.setStrings(&source, 1);
    shader.setPreamble(definitions);
    shader.setEnvInput(glslang::EShSourceGlsl, EShLangFragment, glslang::EShClientVulkan, 100);
    shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_1);
    shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_3);
    Includer includer;
    const bool parsed = shader.parse(GetDefaultResources(), 450, false, rules, includer);
    expect(parsed, shader.getInfoLog());
    glslang::TProgram program;
    program.addShader(&shader);
    expect(program.link(rules), "a shader does not link");
    std::vector<uint32_t> module;
    glslang::GlslangToSpv(*program.getIntermediate(EShLangFragment), module);
}

void glslang_alone(std::span<const Variant> uses) {
    glslang::InitializeProcess();
    translate(source_of(0).c_str(), ""); // The first call builds glslang's tables.
    Tally tally{uses.size()};
    for (const Variant& variant : uses) {
        const std::string source = source_of(variant.program);
        const std::string definitions = variant.definitions();
        const Clock::time_point start = Clock::now();
        translate(source.c_str(), definitions.c_str());
        tally.time += Clock::now() - start;
    }
    std::cout << R"({"translate_us": )" << tally.each_us() << "}\n";
}

} // namespace
} // namespace preheat::bench

int main(int count, char** words) {
    using namespace preheat::bench;
    const std::string_view command = count > 1 ? words[1] : "";
    const auto number = [&](int index) { return static_cast<uint32_t>(std::strtoul(words[index], nullptr, 10)); };
    const Kind& kind = count > 2 && words[2] == std::string_view{"derived"} ? derived : real;
    if (command == "fill" && count == 6) {
        fill(kind, words[3], number(4), number(5));
    } else if (command == "hits" && count == 8) {
        hits(kind, words[3], random_uses(kind, number(4), number(5)), number(6), number(7));
    } else {
        expect(command == "glslang" && count == 4, "caches.py starts this program");
        glslang_alone(random_uses(real, number(2), number(3)));
    }
}

// The translation cache at the size of a big game, as the game sees it. Prints one JSON object, for run.py.
//
//   bench_cache fill CACHE FIRST END                 translates all variants of these programs, on all cores
//   bench_cache hits CACHE PROGRAMS USES THREADS MIB uses this many of their variants, each once, in random order
//   bench_cache glslang PROGRAMS USES                the same uses with glslang alone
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

preheat_reply answer(void* variant, const preheat_question* question, const preheat_sink* sink) {
    static const std::string one = "1";
    const bool is_include = std::string_view{question->topic} == PREHEAT_TOPIC_INCLUDE;
    const std::string* text = is_include                                                ? included_file(question->name)
                              : static_cast<Variant*>(variant)->defines(question->name) ? &one
                                                                                        : nullptr;
    if (text != nullptr) {
        write(*sink, *text);
    }
    return text != nullptr ? PREHEAT_REPLY_GIVEN : PREHEAT_REPLY_NONE;
}

class Game {
public:
    Game(const char* cache_dir, uint64_t memory_mib) {
        const std::string budget = "translate.memory_mib=" + std::to_string(memory_mib);
        const std::array<const char*, 2> overrides{budget.c_str()};
        const preheat_options options{.struct_size = sizeof options,
                                      .strict = 1,
                                      .game = "bench",
                                      .cache_dir = cache_dir,
                                      .overrides = overrides.data()};
        check(preheat_open(&options, &m_game));
    }
    Game(const Game&) = delete;
    Game& operator=(const Game&) = delete;
    ~Game() { preheat_close(m_game); }

    // Gives what `measure` makes of the SPIR-V.
    size_t use(Variant variant, std::string_view source, size_t (*measure)(std::string_view)) {
        const preheat_program program{sizeof program, PREHEAT_STAGE_FRAGMENT, "glsl", nullptr, bytes_of(source)};
        const preheat_answerer answerer{&variant, answer};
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

std::vector<Variant> random_uses(uint32_t programs, size_t count) {
    std::vector<Variant> uses;
    for (uint32_t program = 0; program != programs; ++program) {
        std::ranges::copy(variants_of(program), std::back_inserter(uses));
    }
    std::ranges::shuffle(uses, std::mt19937{1});
    expect(count != 0 && count <= uses.size(), "there are not that many variants");
    return {uses.begin(), uses.begin() + static_cast<ptrdiff_t>(count)};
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

void fill(const char* cache_dir, uint32_t first, uint32_t end) {
    Game game{cache_dir, 256};
    std::atomic<uint32_t> next = first;
    std::atomic<uint64_t> records = 0;
    std::atomic<uint64_t> alone_bytes = 0;
    on_threads(std::thread::hardware_concurrency(), [&] {
        for (uint32_t program = next++; program < end; program = next++) {
            const std::string source = source_of(program);
            for (const Variant& variant : variants_of(program)) {
                alone_bytes += game.use(variant, source, compressed_size);
                ++records;
            }
        }
    });
    const preheat_figures figures = game.figures();
    expect(figures.learned == records, "not every variant made a record");
    std::cout << R"({"records": )" << records << R"(, "alone_bytes": )" << alone_bytes << R"(, "learn_us": )"
              << figures.learn_ns / records / 1000 << "}\n";
}

struct Tally {
    size_t uses = 0;
    Microseconds time{};

    [[nodiscard]] double each_us() const { return time.count() / static_cast<double>(std::max<size_t>(uses, 1)); }
};

// Goes in rounds, so that the sources need little memory and are made while the clock stands.
void hits(const char* cache_dir, std::span<const Variant> uses, size_t threads, uint64_t memory_mib) {
    std::vector<std::string> sources(std::max<size_t>(1024, 128 * threads));
    sources[0] = source_of(uses[0].program);
    Clock::time_point start = Clock::now();
    Game game{cache_dir, memory_mib};
    uint64_t served_bytes = game.use(uses[0], sources[0], plain_size);
    const Microseconds first = Clock::now() - start;

    Tally growing; // While the LRU still takes new memory from the system.
    Tally full;
    double peak_mib = 0;
    std::span<const Variant> rest = uses.subspan(1);
    std::atomic<size_t> next = 0;
    std::atomic<uint64_t> round_bytes = 0;
    const auto round_size = [&] { return std::min(rest.size(), sources.size()); };
    std::barrier begun{static_cast<ptrdiff_t>(threads), [&]() noexcept {
                           next = 0;
                           start = Clock::now();
                       }};
    std::barrier ended{static_cast<ptrdiff_t>(threads), [&]() noexcept {
                           Tally& tally = served_bytes < memory_mib << 20 ? growing : full;
                           tally.time += Clock::now() - start;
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
                sources[index] = source_of(rest[index].program);
                sources[index].shrink_to_fit();
            }
            begun.arrive_and_wait();
            uint64_t bytes = 0;
            for (size_t index = next++; index < size; index = next++) {
                bytes += game.use(rest[index], sources[index], plain_size);
            }
            round_bytes += bytes;
            ended.arrive_and_wait();
        }
    });
    expect(game.figures().hits == uses.size(), "not every use was a hit");
    std::cout << R"({"first_us": )" << first.count() << R"(, "growing_us": )" << growing.each_us() << R"(, "hit_us": )"
              << full.each_us() << R"(, "timed": )" << full.uses << R"(, "served_bytes": )" << served_bytes
              << R"(, "peak_mib": )" << peak_mib << "}\n";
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
    if (command == "fill" && count == 5) {
        fill(words[2], number(3), number(4));
    } else if (command == "hits" && count == 7) {
        hits(words[2], random_uses(number(3), number(4)), number(5), number(6));
    } else {
        expect(command == "glslang" && count == 4, "run.py starts this program");
        glslang_alone(random_uses(number(2), number(3)));
    }
}

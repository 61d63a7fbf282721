// The cache that is checked on every use, through the embedding API.
#include "tests/system/scripted_translator.hpp"

#include <boost/test/unit_test.hpp>

#include <atomic>
#include <random>
#include <semaphore>
#include <thread>

using namespace preheat;
using namespace preheat::test;
using Answer = Questions::Answer;

namespace {

preheat_program program_of(std::string_view text, preheat_stage_kind stage = PREHEAT_STAGE_FRAGMENT) {
    return {sizeof(preheat_program), stage, "one", "", bytes_of(text)};
}

Surroundings always(const std::string& answer) {
    return [answer](const preheat_question&) { return Answer{PREHEAT_REPLY_GIVEN, answer}; };
}

std::string noise(const std::string& seed, size_t size) {
    std::mt19937_64 random{std::hash<std::string>{}(seed)};
    std::string bytes(size, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    return bytes;
}

// Asks for one word, and makes a stage of it.
struct OneQuestion : ScriptedGame {
    std::atomic<int> translations = 0;
    std::string hidden; // What it reads behind the host's back.
    size_t padding = 0;

    OneQuestion() {
        translator.translate = [this](const preheat_program& program, const std::string&, const Questions& host) {
            ++translations;
            const std::string name{view(program.bytes)};
            const std::string word = host.ask({.topic = "word", .name = name.c_str(), .indices = {1, 32}}).bytes;
            return Translation{module_with(word + hidden + noise(name + word, padding)), word};
        };
        start();
    }

    Translation use(const std::string& answer, std::string_view name = "sky") const {
        return content(resolve(program_of(name), always(answer)));
    }

    bool hits(const std::string& answer, std::string_view name = "sky") const {
        const uint64_t before = figures().hits;
        use(answer, name);
        return figures().hits != before;
    }
};

} // namespace

BOOST_FIXTURE_TEST_CASE(a_served_stage_always_equals_the_live_translation, ScriptedGame) {
    // Everything that it is given or told goes into its result, and chooses its next question.
    translator.translate = [this](const preheat_program& program, const std::string& salt, const Questions& host) {
        std::string story = translator.code_id + salt + program.format + std::to_string(program.stage) + program.entry;
        story += view(program.bytes);
        for (size_t roll = 0; (roll = std::hash<std::string>{}(story)) % 4 != 0;) {
            const Answer answer = host.ask(
                {.topic = roll & 4 ? "word" : "texture", .name = roll & 8 ? "a" : "b", .indices = {roll >> 4 & 1}});
            story += std::to_string(answer.reply) + answer.bytes + ';';
        }
        return Translation{module_with(story.substr(0, story.size() / 2)), story.substr(story.size() / 2)};
    };
    const std::string file(100, 'x');
    const std::array<Answer, 7> answers{{{PREHEAT_REPLY_GIVEN, ""},
                                         {PREHEAT_REPLY_NONE, ""},
                                         {PREHEAT_REPLY_UNKNOWN, ""},
                                         {PREHEAT_REPLY_GIVEN, "1"},
                                         {PREHEAT_REPLY_GIVEN, "2"},
                                         {PREHEAT_REPLY_GIVEN, file + "1"},
                                         {PREHEAT_REPLY_GIVEN, file + "2"}}};
    std::mt19937 random{7};
    const auto any_of = [&](const auto& choices) { return choices[random() % std::size(choices)]; };
    std::array<Answer, 8> world;
    std::ranges::generate(world, [&] { return any_of(answers); });
    const Surroundings surroundings = [&](const preheat_question& question) {
        return world[(*question.topic == 'w' ? 4 : 0) + (*question.name == 'a' ? 2 : 0) + question.indices[0]];
    };

    uint64_t hits = 0;
    uint64_t mismatches = 0;
    for (int run = 0; run != 24; ++run) {
        end();
        translator.code_id = any_of(std::array{"first", "second"});
        const std::string salt = any_of(std::array{"fine", "coarse"});
        start({("translator.scripted.salt=" + salt).c_str(),
               any_of(std::array{"translate.memory_mib=0", "translate.memory_mib=1"})});
        for (int use = 0; use != 400; ++use) {
            if (random() % 8 == 0) {
                world[random() % world.size()] = any_of(answers);
            }
            const preheat_program program{sizeof program,
                                          any_of(std::array{PREHEAT_STAGE_VERTEX, PREHEAT_STAGE_COMPUTE}),
                                          any_of(std::array{"one", "two"}), any_of(std::array{"", "other"}),
                                          bytes_of(any_of(std::array{"sky", "water"}))};
            const Translation live = translator.translate(program, salt, Questions{answerer_for(surroundings)});
            BOOST_TEST_REQUIRE((content(resolve(program, surroundings)) == live), "run " << run << ", use " << use);
        }
        hits += figures().hits;
        mismatches += figures().mismatches;
    }
    BOOST_TEST(hits > 4000U);
    BOOST_TEST(mismatches > 500U);
}

BOOST_FIXTURE_TEST_CASE(a_miss_is_learned_for_this_run_and_the_next_and_the_mismatch_is_named, OneQuestion) {
    BOOST_TEST(!hits("2d"));
    BOOST_TEST(log.empty());
    BOOST_TEST(!hits("cube"));
    BOOST_TEST((hits("2d") && hits("cube")));
    BOOST_TEST_REQUIRE(log.size() == 1U);
    BOOST_TEST(contains(log[0], R"(word sky 1 32 was "2d", and is now "cube")"), log[0]);
    const preheat_figures counted = figures();
    BOOST_TEST((counted.hits == 2 && counted.translated_live == 2 && counted.mismatches == 1 && counted.learned == 2));
    BOOST_TEST(counted.hit_ns * counted.translate_ns != 0U);

    start();
    BOOST_TEST((hits("2d") && hits("cube")));
    for (const char* answer : {"1", "2", "3"}) {
        use(answer, "water");
    }
    end();
    const Result status = preheat({"status"});
    BOOST_TEST(status.counts({"records", "last_play/hits", "all_plays/hits", "all_plays/learned"}) ==
               "records 5, last_play/hits 2, all_plays/hits 4, all_plays/learned 5");
    BOOST_TEST(status.text("all_plays/missing_questions/0") ==
               R"({"question":"word water 1 32","misses":2,"stored":"\"1\"","live":"\"3\""})");
    BOOST_TEST(status.text("all_plays/missing_questions/1/question") == "word sky 1 32");
}

BOOST_FIXTURE_TEST_CASE(nothing_is_stored_when_the_game_cannot_answer, OneQuestion) {
    for (int round = 0; round != 2; ++round) {
        (void)resolve(program_of("sky"), [](const preheat_question&) { return Answer{}; });
    }
    BOOST_TEST(translations == 2);
    end();
    BOOST_TEST(preheat({"status"}).number("records") == 0);
}

BOOST_FIXTURE_TEST_CASE(threads_that_miss_on_the_same_thing_translate_it_once, OneQuestion) {
    use("other");
    // Each thread is inside its first lookup before any goes on.
    std::atomic<int> asking = 0;
    // The first translation gives a second one time to begin, if one can.
    std::counting_semaphore<> second_began{0};
    translator.translate = [&, usual = translator.translate](const auto&... arguments) {
        Translation made = usual(arguments...);
        if (translations > 2) {
            second_began.release();
        }
        (void)second_began.try_acquire_for(std::chrono::milliseconds{200});
        return made;
    };
    {
        std::vector<std::jthread> threads(4);
        for (std::jthread& thread : threads) {
            thread = std::jthread{[&] {
                bool first = true;
                (void)resolve(program_of("sky"), [&](const preheat_question&) {
                    if (std::exchange(first, false)) {
                        for (++asking; asking < 4;) {
                            std::this_thread::yield();
                        }
                    }
                    return Answer{PREHEAT_REPLY_GIVEN, "same"};
                });
            }};
        }
    }
    BOOST_TEST(translations == 2);
    BOOST_TEST(figures().hits == 3U);
}

BOOST_FIXTURE_TEST_CASE(an_answer_that_never_repeats_stops_being_learned, OneQuestion) {
    for (int run = 0; run != 2; ++run) {
        start({"translate.max_learned=5"});
        for (int frame = 0; frame != 20; ++frame) {
            BOOST_TEST(use(std::to_string(run * 100 + frame)).own == std::to_string(run * 100 + frame));
        }
    }
    BOOST_TEST((hits("4") && !hits("5") && !hits("1", "water") && hits("1", "water")));
    end();
    BOOST_TEST(preheat({"status"}).number("records") == 6);
}

BOOST_FIXTURE_TEST_CASE(verify_mode_catches_a_translator_that_cheats_and_uses_the_live_result, OneQuestion) {
    const Translation stored = use("a");
    start({"translate.verify_percent=25"});
    for (int round = 0; round != 40; ++round) {
        use("a");
    }
    BOOST_TEST((figures().verified == 10 && figures().verify_differences == 0));

    hidden = "secret";
    start();
    BOOST_TEST((use("a") == stored));
    start({"translate.verify_percent=100"});
    BOOST_TEST(contains(use("a").spirv, "secret"));
    BOOST_TEST(figures().verify_differences == 1U);
    BOOST_TEST(contains(log.at(0), "differs from the live one"));
}

BOOST_FIXTURE_TEST_CASE(each_switch_takes_its_part_out_of_the_way, OneQuestion) {
    use("stored");
    start({"translate.learn=off"});
    BOOST_TEST((hits("stored") && !hits("new") && !hits("new")));
    for (const char* off : {"preheat.enabled=off", "stages.fragment=off"}) {
        start({off});
        BOOST_TEST((!hits("stored") && !hits("new") && !hits("new")), off);
    }
    start({"stages.vertex=off"});
    BOOST_TEST((hits("stored") && !hits("new") && hits("new")));
}

BOOST_FIXTURE_TEST_CASE(finishing_makes_no_record_and_is_cached_by_its_inputs, OneQuestion) {
    int finishes = 0;
    translator.finish = [&](const preheat_finish_inputs& inputs) {
        ++finishes;
        return module_with(
            std::string{view(inputs.stage.own)}.append(view(inputs.previous.own)).append(view(inputs.state)));
    };
    for (int run = 0; run != 2; ++run) {
        start();
        const Stage first = resolve(program_of("sky", PREHEAT_STAGE_VERTEX), always("out"));
        const Stage second = resolve(program_of("sky"), always("in"));
        finishes = 0;
        BOOST_TEST(content(finish(second, first, "+mesh")).spirv == module_with("inout+mesh"));
        BOOST_TEST(content(finish(second, first, "+lines")).spirv == module_with("inout+lines"));
        BOOST_TEST(content(finish(second, nullptr, "+mesh")).spirv == module_with("in+mesh"));
        BOOST_TEST(content(finish(first, nullptr, "+mesh")).spirv == module_with("out+mesh"));
        BOOST_TEST(finishes == (run == 0 ? 4 : 0));
    }

    // Its own bytes now lack something that went into the SPIR-V.
    hidden = "lost";
    BOOST_TEST((!hits("a") && !hits("a")));
    BOOST_TEST(contains(log.back(), "not kept"));
    end();
    BOOST_TEST(preheat({"status"}).number("records") == 2);
}

BOOST_FIXTURE_TEST_CASE(equal_plays_add_nothing_to_the_size_that_status_gives, OneQuestion) {
    padding = 20'000;
    const auto play = [&] {
        start();
        for (int program = 0; program != 30; ++program) {
            use("a", std::to_string(program));
        }
        end();
        return preheat({"status"}).number("bytes");
    };
    const double first = play();
    BOOST_TEST(first > 30 * padding);
    BOOST_TEST(first == file_size(cache / "default/cache.sqlite"));
    BOOST_TEST((play() == first && play() == first));
    BOOST_TEST(preheat({"status", "--game", "other"}).counts({"games/0/name", "records"}) ==
               "games/0/name default, records 0");
}

BOOST_FIXTURE_TEST_CASE(pruning_takes_what_was_replaced_first_and_then_what_was_used_least_recently, OneQuestion) {
    padding = 300'000;
    const auto play = [&](std::initializer_list<const char*> names) {
        start();
        for (const char* name : names) {
            use("a", name);
        }
        end();
    };
    play({"replaced"});
    translator.code_id = "second";
    play({"old", "new"});
    play({"older"});
    play({"old"});
    play({"new"});
    play({"newest"});
    BOOST_TEST(preheat({"cache", "prune"}).number("bytes") < 4.9 * padding);
    BOOST_TEST(preheat({"status"}).number("records") == 4);
    BOOST_TEST(preheat({"cache", "prune"}).number("erased") == 0);

    start({"cache.limit_mib=1", "translate.learn=off"});
    BOOST_TEST(eventually([&] { return preheat({"status"}).number("records") < 4; }));
    BOOST_TEST((!hits("a", "older") && hits("a", "new") && hits("a", "newest")));
}

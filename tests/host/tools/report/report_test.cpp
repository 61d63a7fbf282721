#include "host/runtime/frame/last_play.hpp"
#include "host/shaders/translate/figures.hpp"
#include "tests/support/scratch_cache.hpp"
#include "tests/system/sandbox.hpp"

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <boost/test/unit_test.hpp>

#include <sys/stat.h>

using namespace preheat;
using namespace preheat::test;
using frame::Cause;
using frame::Rule;

namespace {

size_t count_of(std::string_view text, std::string_view part) {
    size_t count = 0;
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

struct Bar {
    std::string style;
    double x_percent = 0;
    double top_px = 0;
    double height_px = 0;
};

struct Plot {
    std::vector<Bar> bars;
    std::map<std::string, double> levels_px; // By their labels.
};

struct Report : Sandbox {
    std::string name = "garden";
    std::filesystem::path output = folder / "out/report.html";
    frame::LastPlay play{"a device", "most", "wait_briefly", 16'667, 600, 10'000};
    std::optional<translate::Counters> counters{std::in_place}; // Each report is of a play of its own.
    std::string page;

    Result report() {
        {
            const ScratchCache parts;
            store::Store store{std::make_unique<store::Backend>(*parts.plugin_list.find(PREHEAT_KIND_CACHE, "sqlite"),
                                                                parts.config, cache / name),
                               parts.log};
            frame::store_last_play(store, play);
            counters->save(store);
            counters.emplace();
        }
        Result result = preheat({"report", "--game", name, "--output", output});
        page = read_file(output);
        return result;
    }

    [[nodiscard]] Plot plot(const std::string& label) const {
        const size_t start = page.find(R"(<svg role="img" aria-label=")" + label);
        std::istringstream text{page.substr(start, page.find("</svg>", start) + 6 - start)};
        boost::property_tree::ptree tree;
        read_xml(text, tree);
        Plot found;
        for (const auto& [tag, node] : tree.get_child("svg")) {
            const auto attribute = [&element = node](const std::string& key) {
                return element.get<std::string>("<xmlattr>." + key);
            };
            if (tag == "rect") {
                found.bars.push_back({attribute("class"), std::stod(attribute("x")), std::stod(attribute("y")),
                                      std::stod(attribute("height"))});
            } else if (tag == "text" && attribute("class") == "level") {
                found.levels_px[node.data()] = std::stod(attribute("y"));
            }
        }
        return found;
    }
};

} // namespace

BOOST_FIXTURE_TEST_SUITE(report_page, Report)

BOOST_AUTO_TEST_CASE(a_game_that_was_never_played_is_said_to_be_so_and_gets_no_cache) {
    const Result result = preheat({"report", "--game", "unheard of", "--output", output});
    BOOST_TEST(result.text("played") == "false");
    BOOST_TEST(result.text("output") == output.string());
    BOOST_TEST(contains(read_file(output), "No play of this game is recorded yet"));
    BOOST_TEST(!exists(cache));
}

BOOST_AUTO_TEST_CASE(the_report_of_a_real_play_agrees_with_the_game) {
    run_program("preheat-demo", {"write", game, "--materials", "6"});
    const Result played =
        run_program("preheat-demo", {"play", game, "--frames", "8", "--size", "64x36", "--set", "shaders.compile=later",
                                     "--set", "shaders.when_not_ready=skip"});
    const std::initializer_list<const char*> shared{"scheduler", "draw_policy", "translated_live"};
    BOOST_TEST(preheat({"report", "--output", output}).counts(shared) == played.counts(shared));
    BOOST_TEST(contains(read_file(output), "<bdi>materials/0000"));
}

BOOST_AUTO_TEST_CASE(a_play_with_no_late_frame_has_no_plot_and_no_advice) {
    play.pipelines_used = 40;
    BOOST_TEST(report().counts({"played", "frames", "stutters", "pipelines_late"}) ==
               "played true, frames 600, stutters 0, pipelines_late 0");
    BOOST_TEST(contains(page, "No frame waited for shaders for longer than a frame takes, and none lacked a draw."));
    BOOST_TEST(contains(page, "Pipelines compiled in time: 100%"));
    BOOST_TEST((!contains(page, "<svg") && !contains(page, "<table")));
}

BOOST_AUTO_TEST_CASE(a_play_of_one_frame_with_no_length_and_no_cap_is_plotted) {
    play = {.frames = 1, .slow_frames = {{.number = 1, .waited_us = 3}}};
    BOOST_TEST(report().number("worst_frame_wait_ms") == 0);
    const Plot waits = plot("Each frame");
    BOOST_TEST_REQUIRE(waits.bars.size() == 1);
    BOOST_TEST((waits.bars[0].x_percent == 0 && waits.bars[0].height_px >= 2));
    BOOST_TEST(contains(page, "1 frame in 0 ms"));
    BOOST_TEST(contains(page, "one frame, 16.7 ms"));
}

BOOST_AUTO_TEST_CASE(a_bar_stands_at_its_frames_time_and_reaches_its_wait) {
    play.slow_frames = {{.number = 60, .end_ms = 1000, .waited_us = 900'000, .held = true},
                        {.number = 150, .end_ms = 2500, .waited_us = 1000, .left_out = 4},
                        {.number = 600, .end_ms = 10'000, .waited_us = 100'000, .must_wait_us = 99'000, .left_out = 2}};
    BOOST_TEST(report().counts({"incomplete_frames", "stutters"}) == "incomplete_frames 2, stutters 1");
    const auto [bars, levels_px] = plot("Each frame");
    BOOST_TEST_REQUIRE(bars.size() == 3);
    BOOST_TEST((bars[0].style == "loading" && bars[0].x_percent == 10));
    BOOST_TEST((bars[1].style == "may" && bars[1].x_percent == 25 && bars[1].top_px == levels_px.at("1 ms")));
    BOOST_TEST((bars[2].style == "must" && bars[2].x_percent == 99.5 && bars[2].top_px == levels_px.at("100 ms")));
    const Plot left_out = plot("Draws left out");
    BOOST_TEST_REQUIRE(left_out.bars.size() == 2);
    BOOST_TEST(left_out.bars[0].top_px == left_out.levels_px.at("4"));
    BOOST_TEST(left_out.bars[0].height_px == 2 * left_out.bars[1].height_px);
}

BOOST_AUTO_TEST_CASE(one_long_wait_among_ten_thousand_short_ones_is_neither_lost_nor_flattens_them) {
    play.frames = 200'000;
    play.duration_ms = 3'400'000;
    for (uint64_t slow = 1; slow <= 10'000; ++slow) {
        play.slow_frames.push_back({slow * 20, slow * 340, slow == 4321 ? 2'000'000U : 2000U, 0, 1});
    }
    BOOST_TEST(report().number("worst_frame_wait_ms") == 2000);
    const Plot waits = plot("Each frame");
    const auto [least, most] = std::ranges::minmax(waits.bars, {}, &Bar::height_px);
    BOOST_TEST(most.top_px < waits.levels_px.at("1 s"));
    BOOST_TEST(least.height_px > most.height_px / 3);
    BOOST_TEST(contains(page, "Frame 86,420 waited 2.0 s"));
    BOOST_TEST(contains(page, "Only the worst 10,000 frames were kept"));
    BOOST_TEST(page.size() < 100'000);
}

BOOST_AUTO_TEST_CASE(each_late_pipeline_has_its_reason_and_each_reason_is_explained_once) {
    for (unsigned index = 0; index != 100; ++index) {
        // One past each end stands for a reason from a later version.
        play.worst.push_back({.name = "pipeline " + std::to_string(index),
                              .cause = static_cast<Cause>(index % 6),
                              .rule = static_cast<Rule>(index % 11)});
    }
    const Result result = report();
    const std::array causes{"loaded", "awaited", "compiled", "translated", "failed", "unknown"};
    const std::array rules{"none",     "game_waits",      "writes_memory", "new_target",     "not_redrawn", "read_back",
                           "dispatch", "submitted_again", "measured",      "unknown_target", "unknown"};
    for (size_t index = 0; index != rules.size(); ++index) {
        BOOST_TEST(result.text(format("worst/{}/cause", index)) == causes[index % 6]);
        BOOST_TEST(result.text(format("worst/{}/rule", index)) == rules[index]);
        BOOST_TEST(count_of(page, format(R"(id="{}")", causes[index % 6])) == 1);
        BOOST_TEST(count_of(page, format(R"(id="{}")", rules[index])) == (index == 0 ? 0 : 1));
    }
    BOOST_TEST(count_of(page, "<bdi>pipeline ") == 100);
    BOOST_TEST(page.find("pipeline 9<") < page.find("<details"));
    BOOST_TEST(page.find("pipeline 10<") > page.find("<details"));
}

BOOST_AUTO_TEST_CASE(hit_rates_are_of_the_last_play_and_of_all_and_are_not_rounded_up_to_everything) {
    play.pipelines_used = 100'000;
    play.late_by_cause = {50'000, 0, 1, 0, 0};
    counters->add(translate::Event::live_translation, {});
    report();
    counters->add(translate::Event::live_translation, {});
    for (int hit = 0; hit != 3; ++hit) {
        counters->add(translate::Event::hit, {});
    }
    BOOST_TEST(report().counts({"hits", "translated_live"}) == "hits 3, translated_live 1");
    BOOST_TEST(contains(page, "Pipelines compiled in time: 99.9%"));
    BOOST_TEST(contains(page, "Not compiled yet: 1<"));
    BOOST_TEST(contains(page, "last play: 75.0%"));
    BOOST_TEST(contains(page, "all plays: 60.0%"));
}

BOOST_AUTO_TEST_CASE(names_from_a_game_stay_text) {
    const auto report_naming = [&](const std::string& text) {
        play.device = play.scheduler = play.draw_policy = text;
        play.worst = {{.name = text, .area = text}};
        counters->add(translate::Event::hit, {});
        counters->add({text, text, text});
        return report();
    };
    name = "<b>&amp;";
    const std::string odd =
        std::string{"</td><script>{}&lt;水"} + '\0' + "\x1b\n\xff" + "\xc2\x85" + "\xe2\x80" + "\xae";
    BOOST_TEST(report_naming(odd).text("worst/0/name").starts_with("</td><script>{}&lt;水"));
    BOOST_TEST(count_of(page, "<bdi>&lt;/td&gt;&lt;script&gt;{}&amp;lt;水\ufffd\ufffd\ufffd\ufffd\ufffd\ufffd</bdi>") ==
               8);
    BOOST_TEST(count_of(page, "&lt;b&gt;&amp;amp;") == 2);
    for (const char* foreign : {"<script", "src=", "url(", "http:", "https:", "@import"}) {
        BOOST_TEST(!contains(page, foreign), foreign);
    }
    report_naming(std::string(100'000, 'x'));
    BOOST_TEST((contains(page, "xxx…</bdi>") && page.size() < 20'000));
}

BOOST_AUTO_TEST_CASE(only_a_file_is_replaced_by_the_page) {
    const std::filesystem::path pipe = folder / "pipe";
    BOOST_TEST_REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    for (const std::filesystem::path& wrong : {pipe, folder.path(), folder / "new/"}) {
        BOOST_TEST(contains(preheat({"report", "--output", wrong}, 2).err, "is not a file"));
    }
    BOOST_TEST(is_fifo(pipe));
    write_file(output, "an older page");
    BOOST_TEST(contains(preheat({"report", "--output", output / "below.html"}, 1).err, "cannot be written"));
    report();
    BOOST_TEST(page.starts_with("<!DOCTYPE html>"));
}

BOOST_AUTO_TEST_SUITE_END()

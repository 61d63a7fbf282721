#include "capture.hpp"
#include "commands.hpp"
#include "console_content.hpp"
#include "plain_pipelines.hpp"
#include "renderer.hpp"
#include "swapchain.hpp"

#include <boost/json/object.hpp>

namespace demo {
namespace {

constexpr auto frame_time = std::chrono::nanoseconds{std::chrono::seconds{1}} / frames_a_second;
constexpr uint32_t materials_in_an_area = 16;

double in_ms(Clock::duration time) {
    return std::chrono::duration<double, std::milli>{time}.count();
}

VkExtent2D picture_size(const Options& options) {
    if (options.width != 0) {
        return {options.width, options.height};
    }
    return options.window ? VkExtent2D{1280, 720} : VkExtent2D{320, 180};
}

double percentile_ms(std::vector<Clock::duration> times, size_t per_thousand) {
    std::ranges::sort(times);
    return times.empty() ? 0 : in_ms(times[(times.size() * per_thousand + 999) / 1000 - 1]);
}

// The first frame is part of the start.
struct Timings {
    uint32_t frames = 0;
    Clock::duration start{};
    Clock::duration wait{};
    Clock::duration worst_frame_wait{};
    std::vector<Clock::duration> rendering;
    std::vector<Clock::duration> skippable_waits;

    // No draw of the last frame may be left out, and it is copied to the host.
    void add_frame(Clock::duration since_start, Clock::duration render_time, Clock::duration frame_wait, bool last) {
        if (frames++ == 0) {
            start = since_start;
            return;
        }
        wait += frame_wait;
        worst_frame_wait = std::max(worst_frame_wait, frame_wait);
        if (!last) {
            rendering.push_back(render_time);
            skippable_waits.push_back(frame_wait);
        }
    }
};

} // namespace

boost::json::object play(const Options& options, Clock::time_point start) {
    const uint32_t material_count = read_material_count(options.folder);
    const uint32_t frame_count = std::min(route_frames(material_count), options.frames != 0 ? options.frames : ~0U);
    const VkExtent2D size = picture_size(options);
    const float aspect = static_cast<float>(size.width) / static_cast<float>(size.height);

    PlainPipelines plain;
    const std::unique_ptr<PreheatPipelines> preheat =
        options.plain ? nullptr : std::make_unique<PreheatPipelines>(options);
    const std::unique_ptr<Content> content = preheat
                                                 ? open_content(*preheat, options, material_count)
                                                 : std::make_unique<GlslContent>(plain, options.folder, material_count);
    Binder binder{*content};
    const std::unique_ptr<Window> window = options.window ? open_window(size) : nullptr;
    const Gpu gpu{preheat ? static_cast<Pipelines&>(*preheat) : plain,
                  window ? window->instance_extensions() : std::vector<const char*>{}};
    if (preheat && !options.cold) {
        preheat->enter_area(0);
        preheat->start(options.folder,
                       [&](uint64_t done, uint64_t total) { return !window || window->keeps_waiting(done, total); });
        if (window) {
            window->end_waiting();
        }
        binder.hurry_first_frame();
    }
    Renderer renderer{gpu, binder, size};
    std::optional<Swapchain> swapchain;
    if (window) {
        swapchain.emplace(gpu, *window, preheat ? preheat->game() : nullptr, preheat ? preheat->device() : nullptr);
    }

    Timings timings;
    Sha256 all_frames;
    auto due = Clock::now();
    for (bool last = false; !last;) {
        std::this_thread::sleep_until(due);
        last = (window && !window->stays_open()) || timings.frames + 1 == frame_count;
        View view = view_of_frame(timings.frames, material_count, aspect, renderer.shadow_size());
        // Each casts a shadow too.
        for (size_t repeated = 0; 2 * view.scenery.size() < options.draws; ++repeated) {
            view.scenery.push_back(view.scenery[repeated]);
        }
        if (preheat && timings.frames % materials_in_an_area == 0 && timings.frames < material_count) {
            preheat->enter_area(timings.frames / materials_in_an_area);
        }
        using Reading = Renderer::Reading;
        const auto begun = Clock::now();
        do {
            renderer.render(view, last ? Reading::photo : options.hash_frames ? Reading::picture : Reading::none);
        } while (preheat && !preheat->end_frame(std::chrono::round<std::chrono::microseconds>(frame_time)));
        const auto render_time = Clock::now() - begun;
        if (swapchain) {
            swapchain->show(renderer.picture());
        }
        timings.add_frame(Clock::now() - start, render_time, binder.take_wait(), last);
        if (options.hash_frames) {
            all_frames.add(renderer.pixels());
        }
        // A late frame is not made up for by hurrying the next ones.
        due = std::max(due + frame_time, Clock::now());
    }
    // The route's end takes no menu from under the player's hand.
    while (window && window->stays_open() && (options.stay || window->shows_menu())) {
        std::this_thread::sleep_until(due);
        swapchain->show(renderer.picture());
        due = std::max(due + frame_time, Clock::now());
    }

    if (!options.screenshot.empty()) {
        save_png(options.screenshot, size.width, size.height, renderer.pixels());
    }
    const preheat_figures figures = preheat ? preheat->figures() : preheat_figures{};
    boost::json::object report{{"device", gpu.name},
                               {"frames", timings.frames},
                               {"start_ms", in_ms(timings.start)},
                               {"wait_ms", in_ms(timings.wait)},
                               {"worst_frame_wait_ms", in_ms(timings.worst_frame_wait)},
                               {"skippable_wait_p999_ms", percentile_ms(timings.skippable_waits, 999)},
                               {"render_median_ms", percentile_ms(timings.rendering, 500)},
                               {"render_p99_ms", percentile_ms(timings.rendering, 990)},
                               {"hits", figures.hits},
                               {"translated_live", figures.translated_live},
                               {"mismatches", figures.mismatches},
                               {"learned", figures.learned},
                               {"verified", figures.verified},
                               {"verify_differences", figures.verify_differences},
                               {"draws_skipped", renderer.draws_skipped()},
                               {"image_sha256", Sha256{}.add(renderer.pixels()).finish()}};
    if (preheat) {
        const preheat_play_figures played = preheat->play_figures();
        report.insert({{"scheduler", preheat->setting("shaders.compile")},
                       {"draw_policy", preheat->setting("shaders.when_not_ready")},
                       {"compiled_live", played.compiled_live},
                       {"percent", played.percent}});
    }
    if (options.hash_frames) {
        report["frames_sha256"] = all_frames.finish();
    }
    return report;
}

} // namespace demo

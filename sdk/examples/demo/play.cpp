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

double in_ms(Clock::duration time) {
    return std::chrono::duration<double, std::milli>{time}.count();
}

VkExtent2D picture_size(const Options& options) {
    if (options.width != 0) {
        return {options.width, options.height};
    }
    return options.window ? VkExtent2D{1280, 720} : VkExtent2D{320, 180};
}

// The first frame's waiting is part of the start.
struct Timings {
    uint32_t frames = 0;
    Clock::duration start{};
    Clock::duration wait{};
    Clock::duration worst_frame_wait{};

    void add_frame(Clock::duration since_start, Clock::duration frame_wait) {
        if (frames++ == 0) {
            start = since_start;
        } else {
            wait += frame_wait;
            worst_frame_wait = std::max(worst_frame_wait, frame_wait);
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
    Renderer renderer{gpu, binder, size};
    std::optional<Swapchain> swapchain;
    if (window) {
        swapchain.emplace(gpu, *window);
    }

    Timings timings;
    Sha256 all_frames;
    auto due = Clock::now();
    for (bool last = false; !last;) {
        std::this_thread::sleep_until(due);
        last = (window && !window->stays_open()) || timings.frames + 1 == frame_count;
        const View view = view_of_frame(timings.frames, material_count, aspect, renderer.shadow_size());
        renderer.render(view, last || options.hash_frames);
        if (swapchain) {
            swapchain->show(renderer.picture());
        }
        timings.add_frame(Clock::now() - start, binder.take_wait());
        if (options.hash_frames) {
            all_frames.add(renderer.pixels());
        }
        // A late frame is not made up for by hurrying the next ones.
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
                               {"hits", figures.hits},
                               {"translated_live", figures.translated_live},
                               {"mismatches", figures.mismatches},
                               {"learned", figures.learned},
                               {"verified", figures.verified},
                               {"verify_differences", figures.verify_differences},
                               {"draws_skipped", renderer.draws_skipped()},
                               {"image_sha256", Sha256{}.add(renderer.pixels()).finish()}};
    if (options.hash_frames) {
        report["frames_sha256"] = all_frames.finish();
    }
    return report;
}

} // namespace demo

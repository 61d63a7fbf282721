// The sample game. Its calls into Preheat are all in preheat_pipelines.cpp, but for those of the window's overlay/.
#include "commands.hpp"
#include "files.hpp"

#include <CLI/CLI.hpp>
#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

#include <iomanip>
#include <iostream>

namespace {

using demo::Options;

CLI::App* add_command(CLI::App& app, const char* name, const char* help, Options& options, bool& json) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("DIR", options.folder, "The game's folder")->required();
    command->add_option("--config", options.config_file, "Preheat's INI file");
    command->add_option("--game", options.game, "The game's name in the cache and the INI");
    command->add_option("--cache-dir", options.cache_dir, "Preheat's cache folder");
    command->add_option("--set", options.overrides, "Override a setting: SECTION.KEY=VALUE")->allow_extra_args(false);
    command->add_flag("--console", options.console, "The game as an emulator has it, with console programs");
    command->add_flag("--json", json, "Report as one JSON object");
    return command;
}

void set_size(Options& options, const std::string& text) {
    std::istringstream words{text};
    char between = 0;
    words >> options.width >> between >> options.height;
    const auto fits = [](uint32_t pixels) { return pixels >= 16 && pixels <= 4096; };
    if (words.fail() || !words.eof() || (between != 'x' && between != 'X') || !fits(options.width) ||
        !fits(options.height)) {
        throw CLI::ValidationError("--size", "\"" + text + "\" is not WIDTHxHEIGHT, each from 16 to 4096");
    }
}

void print_for_people(const boost::json::object& report) {
    for (const auto& [key, value] : report) {
        std::cout << std::left << std::setw(24) << std::string{key};
        if (value.is_double()) {
            std::cout << std::fixed << std::setprecision(2) << value.get_double() << '\n';
        } else if (value.is_string()) {
            std::cout << value.get_string().c_str() << '\n';
        } else {
            std::cout << value << '\n';
        }
    }
}

int run(int argc, char** argv) {
    const auto start = demo::Clock::now();
    Options options;
    bool json = false;
    CLI::App app{"A sculpture garden that gets its pipelines from Preheat.", "preheat-demo"};
    app.require_subcommand(1);

    CLI::App* write = add_command(app, "write", "Make the game's files", options, json);
    write->add_option("--materials", options.materials, "How many materials")
        ->check(CLI::Range(1U, demo::max_materials))
        ->capture_default_str();
    write->add_option("--seed", options.seed, "Equal seeds give equal files")->capture_default_str();
    write->add_flag("--heavy", options.heavy, "Materials that cost a GPU's driver as much as a big game's")
        ->excludes("--console");

    CLI::App* play = add_command(app, "play", "Fly through the garden", options, json);
    play->add_option("--frames", options.frames, "Stop after this many frames")->check(CLI::Range(1U, 1000000000U));
    play->add_option("--draws", options.draws, "Repeat the scenery until a frame has this many draws")
        ->check(CLI::Range(1U, 1000000U));
    play->add_flag("--cold", options.cold, "Start with an empty cache, and keep nothing");
    play->add_flag("--window", options.window, "Show the frames in a window, with a menu on Insert");
    play->add_flag("--stay", options.stay, "Keep the window open at the route's end")->needs("--window");
    play->add_flag("--plain", options.plain, "Use Vulkan directly, without Preheat")->excludes("--console");
    play->add_flag("--hash-frames", options.hash_frames, "Report a hash over every frame");
    play->add_option("--screenshot", options.screenshot, "Save the last frame as a PNG file");
    play->add_option_function<std::string>(
        "--size", [&](const std::string& text) { set_size(options, text); },
        "WIDTHxHEIGHT; by default 320x180, or 1280x720 in a window");

    CLI::App* precompile = add_command(app, "precompile", "Declare and build every pipeline", options, json);
    for (CLI::App* command : {play, precompile}) {
        command->add_flag("--own-layouts", options.own_layouts, "Use the game's layouts, not Preheat's");
        command->add_flag("--own-device-info", options.own_device_info, "Let Preheat add no features to the device");
    }

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    const boost::json::object report = write->parsed()  ? demo::write(options)
                                       : play->parsed() ? demo::play(options, start)
                                                        : demo::precompile(options);
    if (json) {
        std::cout << report << '\n';
    } else {
        print_for_people(report);
    }
    return 0;
}

} // namespace

int main(int argc, char** argv) {
    try {
        return run(argc, argv);
    } catch (const std::exception& error) {
        std::cerr << "preheat-demo: " << error.what() << '\n';
        return dynamic_cast<const demo::WrongCall*>(&error) != nullptr ? 2 : 1;
    }
}

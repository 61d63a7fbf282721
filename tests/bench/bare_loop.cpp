// What `preheat precompile` is measured against: a process that makes the same translator and driver calls on as
// many threads, with no scan, cache, worker or planning.
//
//   bench_bare_loop plan GAME FILE   writes down those calls
//   bench_bare_loop run FILE         makes them; this is what is timed
//
// And the same for the pipelines that were recorded in a game's cache, with the game's device:
//
//   bench_bare_loop plan-replay CACHE_DIR NAME FILE
//   bench_bare_loop replay FILE
#include "host/core/base/packing.hpp"
#include "host/core/platform/files.hpp"
#include "host/core/platform/paths.hpp"
#include "host/runtime/game.hpp"
#include "host/shaders/scan/scanner.hpp"
#include "host/shaders/scan/walk.hpp"
#include "host/shaders/translate/default_answers.hpp"
#include "host/vulkan/device/builder.hpp"
#include "host/vulkan/pipelines/replay.hpp"

#include <fstream>
#include <iostream>
#include <thread>

using namespace preheat;

namespace {

struct Item {
    ProgramId program;
    Bytes source;
    std::string path;
    std::vector<Answer> answers;
    Hash module;
    Bytes description; // Empty if an earlier item has the same SPIR-V.
};

struct Recorded {
    std::optional<vulkan::DeviceConfiguration> configuration;
    std::vector<vulkan::BuildUnit> units;
    std::map<Hash, Bytes> code;
};

template <class Item, class Work> void on_threads(unsigned jobs, std::vector<Item>& items, const Work& work) {
    std::atomic<size_t> next = 0;
    std::vector<std::jthread> threads(jobs);
    for (std::jthread& thread : threads) {
        thread = std::jthread{[&] {
            for (size_t index = next++; index < items.size(); index = next++) {
                work(items[index]);
            }
        }};
    }
}

std::vector<Item> read_programs(const runtime::Setup& setup, const std::filesystem::path& root) {
    const scan::Scanner scanner{setup.translators()};
    std::vector<Item> items;
    std::set<ProgramId> seen;
    for (const auto& file : scan::walk({&root, 1}).files) {
        std::vector<std::string> members;
        for (const scan::Find& find : scanner.list(file).finds) {
            members.push_back(find.place.member);
        }
        scanner.read(file, members, [&](const scan::Place& place, const Program& program) {
            if (seen.insert(program.id).second) {
                items.push_back({program.id, Bytes{program.bytes}, scan::path_of(file, place)});
            }
            return true;
        });
    }
    return items;
}

Stage translate(const runtime::Setup& setup, const Item& item, const Answerer& answerer) {
    return setup.translators().for_format(item.program.format).translate({item.program, item.source}, answerer);
}

void plan(const runtime::Setup& setup, const std::filesystem::path& root, const std::filesystem::path& file) {
    std::vector<Item> items = read_programs(setup, root);
    const auto device = vulkan::open_device({}, setup.vulkan_options());
    translate::DefaultAnswers defaults{setup.config(), setup.translators().containers(), setup.log()};
    on_threads(setup.jobs(), items, [&](Item& item) {
        const Stage stage = translate(setup, item, [&](const Question& question) {
            return item.answers.emplace_back(defaults.answer(question, item.path));
        });
        item.module = hash_bytes(stage.spirv);
        const vulkan::ShaderReflection interface = vulkan::reflect(stage.spirv);
        item.description =
            plan_alone(item.module, interface, interface.entry_points.at(0), device->profile()).description;
    });
    std::set<Hash> modules;
    for (Item& item : items) {
        item.description = modules.insert(item.module).second ? item.description : "";
    }
    std::ofstream{file, std::ios::binary} << pack(items);
    std::cout << format(R"({{"programs": {}, "built": {}}})", items.size(), modules.size()) << '\n';
}

// As a worker ends: with nothing torn down.
[[noreturn]] void end() {
    std::cout << "{}" << std::endl;
    std::_Exit(0);
}

void run(const runtime::Setup& setup, const std::filesystem::path& file) {
    auto items = unpack<std::vector<Item>>(platform::read_file(file, UINT32_MAX));
    const auto device = vulkan::open_device({}, setup.vulkan_options());
    on_threads(setup.jobs(), items, [&](Item& item) {
        size_t asked = 0;
        const Stage stage = translate(setup, item, [&](const Question&) { return item.answers.at(asked++); });
        if (!item.description.empty()) {
            (void)device->build_ahead(item.description, std::array{vulkan::ModuleCode{item.module, stage.spirv}}, {});
        }
    });
    end();
}

void plan_replay(const runtime::Setup& setup, const std::filesystem::path& file) {
    runtime::Game game{setup, runtime::open_local_cache(setup)};
    Recorded recorded{runtime::targets_of(game.store()).front().configuration};
    for (const auto& [name, uses] : game.history().all()) {
        const auto description = game.store().get({store::tables::pipelines, name});
        if (!description || !vulkan::is_recorded(*description)) {
            continue;
        }
        for (vulkan::ReplayStep& step : vulkan::plan_replay(*description)) {
            if (step.unit.description != *description) {
                refuse("a link needs its libraries' data, which a bare loop does not keep");
            }
            for (const Hash& module : step.unit.modules) {
                recorded.code[module] = game.translations().stages().spirv(module).value();
            }
            recorded.units.push_back(std::move(step.unit));
        }
    }
    std::ofstream{file, std::ios::binary} << pack(recorded);
    std::cout << format(R"({{"built": {}}})", recorded.units.size()) << '\n';
}

void replay(const runtime::Setup& setup, const std::filesystem::path& file) {
    auto recorded = unpack<Recorded>(platform::read_file(file, UINT32_MAX));
    const auto device = vulkan::open_device({.configuration = recorded.configuration}, setup.vulkan_options());
    on_threads(setup.jobs(), recorded.units, [&](const vulkan::BuildUnit& part) {
        std::vector<vulkan::ModuleCode> modules;
        modules.reserve(part.modules.size());
        for (const Hash& module : part.modules) {
            modules.push_back({module, recorded.code.at(module)});
        }
        (void)device->build_ahead(part.description, modules, {});
    });
    end();
}

} // namespace

int main(int argc, char** argv) try {
    runtime::SetupOptions options{.plugin_folders = {platform::own_program().parent_path() / "../../lib/preheat"}};
    const runtime::Setup setup{options};
    const std::vector<std::string> words{argv + 1, argv + argc};
    if (words.size() == 3 && words[0] == "plan") {
        plan(setup, words[1], words[2]);
    } else if (words.size() == 2 && words[0] == "run") {
        run(setup, words[1]);
    } else if (words.size() == 4 && words[0] == "plan-replay") {
        options.flags = {.game = words[2], .cache_dir = words[1]};
        plan_replay(runtime::Setup{options}, words[3]);
    } else if (words.size() == 2 && words[0] == "replay") {
        replay(setup, words[1]);
    } else {
        refuse("usage: bench_bare_loop plan GAME FILE | run FILE | plan-replay CACHE_DIR NAME FILE | replay FILE");
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

// What `preheat precompile` is measured against: the same translator and driver calls on as many threads, with no
// scan, cache, worker process or planning inside the clock.
//
// Usage: bench_bare_loop JOBS PATH. Prints the seconds that opening the device and the loop took.
#include "host/game/setup.hpp"
#include "host/platform/paths.hpp"
#include "host/prepare/default_answers.hpp"
#include "host/scan/scanner.hpp"
#include "host/scan/walk.hpp"
#include "host/vulkan/builder.hpp"
#include "host/vulkan/plan.hpp"

#include <iostream>
#include <map>
#include <thread>

using namespace preheat;

namespace {

struct Item {
    ProgramId program;
    Bytes source;
    std::string path;
    std::map<std::string, Answer> answers;
    Hash module;
    Bytes description; // Empty if an earlier item has the same SPIR-V.
};

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void on_threads(unsigned jobs, std::vector<Item>& items, const std::function<void(Item&)>& work) {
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

std::vector<Item> read_programs(const game::Setup& setup, const std::filesystem::path& root) {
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

void run(unsigned jobs, const std::filesystem::path& root) {
    const game::Setup setup{{.plugin_folders = {platform::own_program().parent_path() / "../../lib/preheat"}}};
    std::vector<Item> items = read_programs(setup, root);
    const auto translate = [&](const Item& item, const Answerer& answerer) {
        return setup.translators().for_format(item.program.format).translate({item.program, item.source}, answerer);
    };

    std::unique_ptr<vulkan::Builder> device;
    const double open_s = seconds_of([&] { device = vulkan::open_device({}, setup.vulkan_options()); });

    prepare::DefaultAnswers defaults{setup.config(), setup.log()};
    on_threads(jobs, items, [&](Item& item) {
        const Stage stage = translate(item, [&](const Question& question) {
            return item.answers[question.text()] = defaults.answer(question, item.path);
        });
        item.module = hash_bytes(stage.spirv);
        const vulkan::Interface interface = vulkan::reflect(stage.spirv);
        item.description =
            plan_alone(item.module, interface, interface.entry_points.at(0), device->profile()).description;
    });
    std::set<Hash> modules;
    for (Item& item : items) {
        item.description = modules.insert(item.module).second ? item.description : "";
    }

    const double loop_s = seconds_of([&] {
        on_threads(jobs, items, [&](Item& item) {
            const Stage stage =
                translate(item, [&](const Question& question) { return item.answers.at(question.text()); });
            if (!item.description.empty()) {
                const std::array code{vulkan::Module{item.module, stage.spirv}};
                (void)device->build_ahead(item.description, code);
            }
        });
    });
    std::cout << format(R"({{"open_s": {}, "loop_s": {}, "programs": {}, "built": {}}})", open_s, loop_s, items.size(),
                        modules.size())
              << '\n';
}

} // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        refuse("usage: bench_bare_loop JOBS PATH");
    }
    run(static_cast<unsigned>(std::stoul(argv[1])), argv[2]);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

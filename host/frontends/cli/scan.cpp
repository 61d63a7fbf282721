#include "host/core/threads/task_group.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/precompile/listing_cache.hpp"
#include "host/shaders/scan/walk.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

constexpr size_t files_per_task = 32;

std::vector<scan::Listing> list_files(precompile::WorkerPool& workers, const std::vector<std::string>& files) {
    std::vector<scan::Listing> listings;
    listings.reserve(files.size());
    try {
        while (listings.size() + 1 < files.size()) {
            std::ranges::move(workers.list_some({files.begin() + std::ssize(listings), files.end()}),
                              std::back_inserter(listings));
        }
    } catch (const Error&) {
        // The rest are listed one by one, which shows the file that caused the failure.
    }
    while (listings.size() < files.size()) {
        listings.push_back(precompile::list_in(workers, files[listings.size()]));
    }
    return listings;
}

std::vector<scan::Listing> list_all(const std::vector<std::filesystem::path>& files, const Options& options,
                                    const runtime::Setup& setup) {
    precompile::WorkerPool workers = workers_for(options, setup, std::nullopt);
    std::vector<scan::Listing> listings(files.size());
    const std::atomic<bool> never = false;
    threads::TaskGroup tasks{setup.jobs(), never};
    // Neighbouring files go to different tasks, since the large ones tend to be neighbours.
    const size_t task_count = std::min(files.size(), std::max<size_t>(files.size() / files_per_task, setup.jobs() * 4));
    for (size_t first = 0; first != task_count; ++first) {
        tasks.add([&, first] {
            std::vector<std::string> paths;
            for (size_t i = first; i < files.size(); i += task_count) {
                paths.push_back(files[i].string());
            }
            std::vector<scan::Listing> found = list_files(workers, paths);
            for (size_t i = 0; i != found.size(); ++i) {
                listings[first + i * task_count] = std::move(found[i]);
            }
        });
    }
    tasks.finish();
    return listings;
}

std::string line_of(const std::string& path, const scan::Find& find) {
    return format("{}  {:<6} {:<15} {}{}{}", find.program.hash().hex(), find.program.format,
                  stage_name(find.program.stage), path,
                  find.place.offset != 0 ? format(" at byte {}", find.place.offset) : "",
                  find.program.entry.empty() ? "" : format(" ({})", find.program.entry));
}

// One line for each reason, since a game may have thousands of such files.
void print_passed_over(std::span<const scan::PassedOver> files) {
    std::map<std::string_view, std::vector<std::string_view>> paths;
    for (const auto& [path, reason] : files) {
        paths[reason].push_back(path);
    }
    for (const auto& [reason, some] : paths) {
        const std::string others = some.size() == 1 ? "" : format(" and {} more", some.size() - 1);
        print_stderr(format("{}{}: passed over: {}", some.front(), others, reason));
    }
}

} // namespace

ExitStatus scan_files(const Options& options, const runtime::Setup& setup) {
    scan::Walk walk = scan::walk(options.paths);
    const std::vector<scan::Listing> listings = list_all(walk.files, options, setup);

    boost::json::array programs;
    std::vector<scan::PassedOver> passed_over;
    for (size_t i = 0; i != listings.size(); ++i) {
        passed_over.insert(passed_over.end(), listings[i].passed_over.begin(), listings[i].passed_over.end());
        walk.problems.insert(walk.problems.end(), listings[i].problems.begin(), listings[i].problems.end());
        for (const scan::Find& find : listings[i].finds) {
            const std::string path = scan::path_of(walk.files[i], find.place);
            if (!options.json) {
                print(line_of(path, find));
                continue;
            }
            programs.push_back({{"path", path},
                                {"offset", find.place.offset},
                                {"format", find.program.format},
                                {"stage", stage_name(find.program.stage)},
                                {"entry", find.program.entry},
                                {"hash", find.program.hash().hex()}});
        }
    }
    for (const std::string& problem : walk.problems) {
        print_stderr(problem);
    }
    print_passed_over(passed_over);
    if (std::ranges::all_of(listings, [](const scan::Listing& listing) { return listing.finds.empty(); })) {
        print_stderr(format("No shader was found in {} {}. A game may keep its shaders in a pack that Preheat cannot "
                            "read, or make them as it runs. `preheat run` records them during play.",
                            walk.files.size(), walk.files.size() == 1 ? "file" : "files"));
    }
    if (options.json) {
        boost::json::array passed;
        for (const auto& [path, reason] : passed_over) {
            passed.push_back({{"path", path}, {"reason", reason}});
        }
        print(boost::json::object{{"programs", std::move(programs)},
                                  {"passed_over", std::move(passed)},
                                  {"problems", boost::json::array(walk.problems.begin(), walk.problems.end())}});
    }
    return done;
}

} // namespace preheat::cli

#include "host/cli/output.hpp"
#include "host/cli/workers.hpp"
#include "host/prepare/crew.hpp"
#include "host/prepare/listings.hpp"
#include "host/scan/walk.hpp"

#include <boost/json/value.hpp>

namespace preheat::cli {
namespace {

std::vector<scan::Listing> list_all(const std::vector<std::filesystem::path>& files, const Call& call,
                                    const game::Setup& setup) {
    prepare::WorkerPool workers = workers_for(call, setup, nullptr);
    std::vector<scan::Listing> listings(files.size());
    const std::atomic<bool> never = false;
    prepare::Crew crew{setup.jobs(), never};
    for (size_t i = 0; i != files.size(); ++i) {
        crew.add([&, i] { listings[i] = prepare::list_in(workers, files[i]); });
    }
    crew.finish();
    return listings;
}

std::string line_of(const std::string& path, const scan::Find& find) {
    return format("{}  {:<6} {:<15} {}{}{}", find.program.hash().hex(), find.program.format,
                  stage_name(find.program.stage), path,
                  find.place.offset != 0 ? format(" at byte {}", find.place.offset) : "",
                  find.program.entry.empty() ? "" : format(" ({})", find.program.entry));
}

} // namespace

ExitStatus scan_files(const Call& call, const game::Setup& setup) {
    scan::Walk walk = scan::walk(call.paths);
    const std::vector<scan::Listing> listings = list_all(walk.files, call, setup);

    boost::json::array programs;
    for (size_t i = 0; i != listings.size(); ++i) {
        walk.problems.insert(walk.problems.end(), listings[i].problems.begin(), listings[i].problems.end());
        for (const scan::Find& find : listings[i].finds) {
            const std::string path = scan::path_of(walk.files[i], find.place);
            if (!call.json) {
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
        remark(problem);
    }
    if (call.json) {
        print(boost::json::object{{"programs", std::move(programs)},
                                  {"problems", boost::json::array(walk.problems.begin(), walk.problems.end())}});
    }
    return done;
}

} // namespace preheat::cli

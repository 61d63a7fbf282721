#include "host/tools/recipe/build.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/host_settings.hpp"
#include "host/core/platform/terminal.hpp"
#include "host/frontends/cli/commands.hpp"
#include "host/frontends/cli/download_progress.hpp"
#include "host/frontends/cli/output.hpp"
#include "host/frontends/cli/workers.hpp"
#include "host/precompile/executors/worker_connection.hpp"
#include "host/precompile/executors/worker_protocol.hpp"
#include "host/runtime/cache_files.hpp"
#include "host/runtime/game.hpp"
#include "host/tools/download/client.hpp"
#include "host/tools/download/url.hpp"

#include <boost/json/value.hpp>

#include <list>

namespace preheat::cli {
namespace {

// A worker for each translation under way, so that a step's time limit ends that step alone. [any thread]
class TranslationWorkers {
public:
    TranslationWorkers(const Options& options, const runtime::Setup& setup) : m_options(options), m_setup(setup) {}

    Stage translate(const Program& program, const Answerer& answerer, std::chrono::seconds time_limit) {
        std::unique_lock lock{m_mutex};
        if (m_idle.empty()) {
            m_idle.emplace_back(precompile::WorkerConnection::Setup{worker_arguments(m_options, m_setup),
                                                                    worker_variables(std::nullopt),
                                                                    precompile::identity_of(m_setup.translators())});
        }
        std::list<Worker> taken;
        taken.splice(taken.end(), m_idle, m_idle.begin());
        lock.unlock();
        taken.front().setup.time_limit = time_limit;
        try {
            const Bytes stage = taken.front().link.call(0, pack(precompile::Request::translate, program), answerer);
            lock.lock();
            m_idle.splice(m_idle.end(), taken);
            return unpack<Stage>(stage);
        } catch (const precompile::WorkerConnection::Lost& lost) {
            fail("the translator {}", lost.text);
        }
    }

private:
    struct Worker {
        explicit Worker(precompile::WorkerConnection::Setup given) : setup(std::move(given)), link(setup, 1) {}

        precompile::WorkerConnection::Setup setup;
        precompile::WorkerConnection link;
    };

    const Options& m_options;
    const runtime::Setup& m_setup;
    std::mutex m_mutex;
    std::list<Worker> m_idle;
};

void download_tool(const recipe::Tool& tool, const std::filesystem::path& file) {
    print_stderr(format("downloading the tool {} from {}", tool.name, download::shown_url(tool.url)));
    const DownloadProgress progress{tool.name};
    download::Client{}.get_file(
        tool.url, file, {.max_bytes = recipe::max_tool_download_bytes, .progress = std::ref(progress)}, tool.pin);
}

recipe::Built build(const Options& options, const runtime::Setup& setup) {
    using Mode = recipe::BuildOptions::Mode;
    TranslationWorkers workers{options, setup};
    const Log& log = setup.log();
    const auto tell = [&](const std::string& line) {
        log.info("{}", line);
        if (!log.wants(Log::Level::info)) {
            print_stderr(line);
        }
    };
    const auto show_progress = [on_terminal = platform::terminal_columns() != 0](size_t steps_done, size_t steps) {
        if (on_terminal) {
            show_status_line(steps_done == steps ? "" : format("{} of {} steps", steps_done, steps));
        }
    };
    const Mode mode = options.reuse ? Mode::reuse : options.update ? Mode::update : Mode::build;
    return recipe::build(
        {options.paths.front(), options.output, mode, options.preset, options.inputs, options.parameters, setup.jobs()},
        {.log = log,
         .cache_folder = setup.cache_folder(),
         .open_cache = [&] { return runtime::open_cache(setup); },
         .translator_identity =
             [&](const std::string& name) { return setup.translators().for_format(name).identity(); },
         .translate = std::bind_front(&TranslationWorkers::translate, &workers),
         .tell = tell,
         .progress = show_progress,
         .downloads_folder = downloads_folder(setup.cache_folder()),
         .download = options.download ? download_tool : nullptr});
}

void keep_cache_in_limit(const runtime::Setup& setup) {
    const auto limit_mib = static_cast<uint64_t>(setup.config().number(config::host_settings().cache_limit_mib));
    try {
        if (limit_mib != 0 && runtime::cache_bytes_in_use(setup) > limit_mib << 20) {
            setup.log().warn("the cache was past cache.limit_mib, so {} entries were erased",
                             runtime::Game{setup, runtime::open_local_cache(setup)}.prune());
        }
    } catch (const Error& error) {
        setup.log().warn("the cache cannot be pruned: {}", error.what());
    }
}

} // namespace

ExitStatus build_recipe(const Options& options, const runtime::Setup& setup) {
    const recipe::Built built = build(options, setup);
    // Results from the shared cache are kept too, so it grows even if no step ran.
    if (!built.reused) {
        keep_cache_in_limit(setup);
    }
    const files::Stamp& stamp = built.stamp;
    const auto files = std::ranges::count_if(stamp.products, [](const auto& entry) { return entry.second.is_file(); });
    if (options.json) {
        print(boost::json::object{{"name", stamp.name},
                                  {"preset", stamp.preset},
                                  {"reused", built.reused},
                                  {"reason", built.reason},
                                  {"steps_run", built.ran},
                                  {"steps_cached", built.cached},
                                  {"steps_skipped", built.skipped},
                                  {"products", files},
                                  {"logs", built.logs.string()}});
    } else if (built.reused) {
        print(format("{} is current: {} with the preset {}. Products: {}.", options.output.string(), stamp.name,
                     stamp.preset, files));
    } else {
        print(format("Built {} with the preset {} into {}. Products: {}. Steps: {} run, {} from the cache, {} skipped.",
                     stamp.name, stamp.preset, options.output.string(), files, built.ran, built.cached, built.skipped));
    }
    return done;
}

} // namespace preheat::cli

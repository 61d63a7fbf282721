#include "host/precompile/executors/worker.hpp"

#include "host/core/base/error.hpp"
#include "host/core/platform/channel.hpp"
#include "host/core/platform/work_thread.hpp"
#include "host/precompile/executors/executor.hpp"
#include "host/precompile/executors/worker_protocol.hpp"
#include "host/shaders/translate/recent_stages.hpp"

#include <atomic>
#include <deque>

namespace preheat::precompile {
namespace {

// Many pipelines share a module, and it is far larger than they are, so a worker keeps the modules that it was sent.
constexpr uint64_t module_cache_bytes = 40 << 20;

// Does the first item, and those that can start within Executor::batch_time, so that the time limit is still one
// item's.
template <class Item, class Step> auto results_of_first(const std::vector<Item>& items, const Step& step) {
    const auto until = std::chrono::steady_clock::now() + Executor::batch_time;
    std::vector<std::invoke_result_t<Step, Item>> results;
    do {
        results.push_back(step(items.at(results.size())));
    } while (results.size() != items.size() && std::chrono::steady_clock::now() < until);
    return results;
}

class Server {
public:
    explicit Server(const plugins::Translators& translators)
        : m_translators(translators),
          m_executor(translators, [this]() -> vulkan::PipelineBuilder& { return *m_device; }) {}

    void serve(const platform::Channel& channel) {
        while (true) {
            const Bytes request = channel.receive();
            try {
                channel.send(pack(Response::result) + result_of(Unpacker{request}, channel));
            } catch (const Error& error) {
                channel.send(pack(Response::failure, error.code(), error.what()));
            }
        }
    }

private:
    using Modules = std::unordered_map<Hash, std::shared_ptr<const Stage>>;

    Bytes result_of(Unpacker request, const platform::Channel& channel) {
        const auto kind = request.get<Request>();
        if (!m_has_device && (kind == Request::build || kind == Request::build_batch)) {
            fail("no device is open");
        }
        switch (kind) {
        case Request::identify:
            return pack(identity_of(m_translators));
        case Request::open_device: {
            const auto which = request.get<vulkan::DeviceRequest>();
            m_device = vulkan::open_device(which, request.get<vulkan::Options>());
            const vulkan::DeviceProfile profile = m_executor.open_device();
            m_has_device = true;
            return pack(profile);
        }
        case Request::list:
            return pack(results_of_first(request.get<std::vector<std::string>>(),
                                         [&](const std::string& file) { return m_executor.list(file); }));
        case Request::translate:
            return pack(m_executor.translate(request.get<Program>(), [&](const Question& question) {
                channel.send(pack(Response::question, question));
                return unpack<Answer>(channel.receive());
            }));
        case Request::finish:
            return pack(m_executor.finish(request.get<FinishJob>()));
        case Request::reflect:
            return pack(m_executor.reflect(request.get<ByteView>()));
        case Request::build: {
            const auto description = request.get<ByteView>();
            const auto modules = request.get<std::vector<vulkan::ModuleCode>>();
            return pack(m_executor.build(description, modules, request.get<std::vector<vulkan::LibraryData>>()));
        }
        case Request::build_batch:
            return pack(build_each(request.get<std::vector<vulkan::BuildUnit>>(), channel));
        }
        fail("an unknown request");
    }

    // Asks the command at most once, for the modules that are not kept.
    Modules modules_of(std::span<const vulkan::BuildUnit> units, const platform::Channel& channel) {
        Modules code;
        std::vector<Hash> missing;
        for (const vulkan::BuildUnit& unit : units) {
            for (const Hash& module : unit.modules) {
                if (!code.contains(module) && !code.emplace(module, m_modules.find(module)).first->second) {
                    missing.push_back(module);
                }
            }
        }
        if (!missing.empty()) {
            channel.send(pack(Response::question, missing));
            auto sent = unpack<std::vector<Bytes>>(channel.receive());
            for (size_t i = 0; i != missing.size(); ++i) {
                code[missing[i]] = std::make_shared<const Stage>(Stage{std::move(sent.at(i))});
                m_modules.keep(missing[i], code[missing[i]]);
            }
        }
        return code;
    }

    std::vector<Bytes> build_each(const std::vector<vulkan::BuildUnit>& units, const platform::Channel& channel) {
        const Modules code = modules_of(units, channel);
        return results_of_first(units, [&](const vulkan::BuildUnit& unit) {
            std::vector<vulkan::ModuleCode> modules;
            modules.reserve(unit.modules.size());
            for (const Hash& module : unit.modules) {
                modules.push_back({module, code.at(module)->spirv});
            }
            return m_executor.build(unit.description, modules, {});
        });
    }

    const plugins::Translators& m_translators;
    std::unique_ptr<vulkan::PipelineBuilder> m_device;
    std::atomic<bool> m_has_device = false; // One thread opens it, and this hands it to the others.
    LocalExecutor m_executor;
    translate::RecentStages m_modules{module_cache_bytes};
};

} // namespace

void serve_as_worker(const plugins::Translators& translators, std::span<const int> channels) {
    Server server{translators};
    const std::deque<platform::Channel> ends(channels.begin(), channels.end());
    std::deque<platform::WorkThread> threads;
    for (const platform::Channel& end : ends) {
        threads.emplace_back([&] {
            try {
                server.serve(end);
            } catch (...) {
                // The command has gone, or memory has. To a command that is still there this is a crash.
                std::_Exit(EXIT_FAILURE);
            }
        });
    }
    ends.front().wait_until_closed();
    // A thread may be stuck in the driver, so nothing is torn down.
    std::_Exit(EXIT_SUCCESS);
}

} // namespace preheat::precompile

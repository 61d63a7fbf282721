#include "host/precompile/executors/worker.hpp"

#include "host/precompile/executors/driver_requests.hpp"

namespace preheat::precompile {

void serve_as_worker(const plugins::Translators& translators, std::span<const int> channels) {
    LocalExecutor executor{translators, {}};
    DriverRequests driver;
    serve_requests(channels, [&](Request kind, Unpacker arguments, const platform::Channel& channel) {
        switch (kind) {
        case Request::identify:
            return pack(identity_of(translators));
        case Request::list:
            return pack(results_of_first(arguments.get<std::vector<std::string>>(),
                                         [&](const std::string& file) { return executor.list(file); }));
        case Request::translate:
            return pack(executor.translate(arguments.get<Program>(), [&](const Question& question) {
                channel.send(pack(Response::question, question));
                return unpack<Answer>(channel.receive());
            }));
        case Request::finish:
            return pack(executor.finish(arguments.get<FinishJob>()));
        case Request::reflect:
            return pack(executor.reflect(arguments.get<ByteView>()));
        default:
            return driver.result_of(kind, arguments, channel);
        }
    });
}

} // namespace preheat::precompile

// Lets download_test.py call the client with limits that no command offers. The arguments are run from left to right.
#include "host/tools/download/client.hpp"
#include "host/tools/download/url.hpp"

#include <iostream>
#include <vector>

using namespace preheat;

int main(int count, char** words) try {
    const std::vector<std::string> arguments{words + 1, words + count};
    download::Client client;
    download::Options options{.max_bytes = 1 << 20};
    for (size_t index = 0; index < arguments.size();) {
        const auto next = [&] { return arguments.at(index++); };
        const std::string step = next();
        const std::string value = next();
        if (step == "max_bytes") {
            options.max_bytes = std::stoull(value);
        } else if (step == "deadline_ms") {
            options.deadline = download::Clock::now() + std::chrono::milliseconds{std::stoi(value)};
        } else if (step == "stall_ms") {
            options.stall_limit = std::chrono::milliseconds{std::stoi(value)};
        } else if (step == "cancel_at") {
            options.progress = [limit = std::stoull(value)](uint64_t done, uint64_t total) {
                std::cout << done << '/' << total << '\n';
                return done < limit;
            };
        } else if (step == "get") {
            std::cout << client.get(value, options);
        } else if (step == "get_file") {
            const std::string file = next();
            client.get_file(value, file, options, files::Sha256::from_hex(next()).value());
        } else if (step == "below") {
            std::cout << download::url_below(value, next());
        } else {
            std::cout << download::url_with_suffix(value, next());
        }
    }
    return 0;
} catch (const download::Failure& failure) {
    std::cerr << failure.what();
    return 10 + static_cast<int>(failure.cause());
} catch (const std::exception& error) {
    std::cerr << error.what();
    return 2;
}

// What is particular to the redis cache. The contract of every cache is in tests/plugins/cache.
#include "tests/plugins/cache/cache.hpp"
#include "tests/plugins/cache/redis_server.hpp"

#include <boost/test/unit_test.hpp>
#include <netinet/in.h>

#include <csignal>
#include <future>
#include <thread>

using namespace preheat;
using namespace preheat::test;

namespace {

std::string failure_of(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "(no failure)";
}

// Opens the cache and uses it once.
std::string failure_with(const Command& settings) {
    const TempFolder folder;
    return failure_of([&] { Cache{"redis", settings}.open(folder.path()).put({{key(1), "a"}}); });
}

struct Connected {
    TempFolder folder;
    RedisServer server;
    Cache cache{"redis", {server.setting()}};

    Connected() { cache.open(folder.path()).put({{key(1), "a"}}); }
};

} // namespace

BOOST_AUTO_TEST_SUITE(the_redis_cache)

BOOST_AUTO_TEST_CASE(a_wrong_address_is_named_and_there_is_no_default) {
    const TempFolder folder;
    const std::string socket = "cache.redis.socket=" + (folder / "socket").string();
    const auto refusal = [&](const Command& settings) {
        return failure_of([&] { Cache{"redis", settings}.open(folder.path()); });
    };
    BOOST_TEST(contains(refusal({}), "has no address"));
    BOOST_TEST(contains(refusal({socket, "cache.redis.host=host.invalid"}), "Set only one"));
    BOOST_TEST(contains(refusal({"cache.redis.socket=socket"}), "cache.redis.socket: is not an absolute path"));
    BOOST_TEST(contains(refusal({socket + std::string(108, 'x')}), "at most 107 bytes"));
    BOOST_TEST(contains(refusal({socket, "cache.redis.user=farm"}), "needs cache.redis.password_file"));
    for (const std::string host : {"redis://farm:sesame@host.invalid", "host.invalid:6379"}) {
        const std::string message = refusal({"cache.redis.host=" + host});
        BOOST_TEST((contains(message, "cache.redis.host: takes only") && !contains(message, "sesame")), message);
    }
    BOOST_TEST(refusal({socket}) == "(no failure)");
    BOOST_TEST(contains(failure_with({socket}), (folder / "socket").string() + ": cannot connect: "));
}

BOOST_AUTO_TEST_CASE(a_host_and_port_are_reached_and_another_protocol_is_named) {
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    BOOST_TEST_REQUIRE(
        (bind(listener, generic, size) == 0 && listen(listener, 1) == 0 && getsockname(listener, generic, &size) == 0));
    auto peer = std::async(std::launch::async, [&] {
        const int connection = accept(listener, nullptr, nullptr);
        const std::string_view reply = "HTTP/1.1 400 Bad Request\r\n";
        send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
        return connection;
    });
    const std::string port = std::to_string(ntohs(address.sin_port));
    const std::string message = failure_with({"cache.redis.host=127.0.0.1", "cache.redis.port=" + port});
    shutdown(listener, SHUT_RDWR);
    close(peer.get());
    close(listener);
    BOOST_TEST(contains(message, "127.0.0.1 port " + port + ": the reply cannot be read"), message);
}

BOOST_AUTO_TEST_CASE(a_password_comes_from_a_file_as_people_save_it_and_is_in_no_message) {
    const TempFolder folder;
    const RedisServer server{"requirepass \"open sesame\"\nuser farm on >sesame ~* +@all"};
    const auto with = [&](const RedisServer& target, const std::string& content, const std::string& user = "") {
        std::string message =
            failure_with({target.setting(), "cache.redis.user=" + user,
                          "cache.redis.password_file=" + write_file(folder / "password", content).string()});
        BOOST_TEST(!contains(message, "sesame"), message);
        return message;
    };
    BOOST_TEST(with(server, "open sesame") == "(no failure)");
    BOOST_TEST(with(server, "\xEF\xBB\xBFopen sesame \r\n\r\n") == "(no failure)");
    BOOST_TEST(with(server, "sesame\n", "farm") == "(no failure)");
    BOOST_TEST(contains(with(server, "sesame"), "does not accept"));
    // This one quotes what it was sent.
    BOOST_TEST(contains(with(RedisServer{"rename-command AUTH \"\""}, "sesame"), "does not accept"));
    for (const std::string& bad : {std::string{"\n"}, std::string{"open\nsesame"}, std::string{"\xFF\xFEs\0e\0", 6}}) {
        BOOST_TEST(contains(with(server, bad), "password does not hold one line of UTF-8 text"));
    }
    BOOST_TEST(contains(with(server, std::string(4097, 'a')), "more than 4096 bytes"));
    BOOST_TEST(contains(failure_with({server.setting()}), "NOAUTH"));
    BOOST_TEST(!contains(failure_with({server.setting(), "cache.redis.password_file=sesame"}), "sesame"));
    for (const auto& unreadable : {folder / "none", folder.path()}) {
        BOOST_TEST(contains(failure_with({server.setting(), "cache.redis.password_file=" + unreadable.string()}),
                            unreadable.string() + " cannot be read"));
    }
}

BOOST_FIXTURE_TEST_CASE(a_prefix_keeps_entries_apart_whatever_it_holds, Connected) {
    BOOST_TEST(server.keys() == Command{"preheat:1:game:stages:" + hash_bytes("1").hex()});
    for (const std::string prefix : {"*", "pre[h]ea?", "a b\\%s"}) {
        Cache other{"redis", {server.setting(), "cache.redis.prefix=" + prefix}};
        BOOST_TEST(other.open(folder.path()).get(key(1)) == "(miss)");
        other.put({{key(2), "b"}});
        BOOST_TEST(other.count() == 1U);
    }
    server.ask({"set", "preheat:1:game:stages:" + std::string(32, 'z'), "not ours"});
    BOOST_TEST(cache.count() == 1U);
}

BOOST_FIXTURE_TEST_CASE(many_entries_take_one_call_and_are_all_walked, Connected) {
    std::vector<Cache::Entry> entries(3000);
    std::vector<preheat_key> keys(entries.size());
    for (size_t number = 0; number != entries.size(); ++number) {
        entries[number] = {keys[number] = key(number), noise(number, 1000)};
    }
    const int before = server.calls();
    cache.put(entries);
    BOOST_TEST(cache.get_all(keys).size() == entries.size());
    BOOST_TEST(server.calls() == before + 2);
    BOOST_TEST(cache.count() == entries.size());
}

BOOST_FIXTURE_TEST_CASE(a_table_that_is_not_shareable_is_refused, Connected) {
    for (const preheat_table_class table_class : {PREHEAT_TABLE_LOCAL, PREHEAT_TABLE_PRECIOUS}) {
        preheat_key own = key(2);
        own.table.table_class = table_class;
        BOOST_TEST(contains(failure_of([&] { cache.put({{key(3), "b"}, {own, "c"}}); }), "only shareable tables"));
    }
    BOOST_TEST(server.keys().size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_full_server_refuses_a_whole_put_and_still_serves, Connected) {
    server.ask({"config", "set", "maxmemory", "1"});
    BOOST_TEST(contains(failure_of([&] { cache.put(batch(1, 0)); }), "the server says: OOM"));
    BOOST_TEST(cache.get(key(1)) == "a");
    BOOST_TEST(cache.count() == 1U);
}

BOOST_FIXTURE_TEST_CASE(a_killed_server_raises_no_signal_and_a_restarted_one_fails_no_call, Connected) {
    server.kill();
    BOOST_TEST(contains(failure_of([&] { cache.put(batch(1, 0)); }), "cannot connect"));
    for (int restart = 0; restart != 2; ++restart) {
        server.start();
        cache.put({{key(2), "b"}});
        BOOST_TEST(cache.get(key(2)) == "b");
        server.kill();
    }
}

BOOST_FIXTURE_TEST_CASE(a_frozen_server_fails_a_call_and_its_late_reply_answers_no_other, Connected) {
    cache.put({{key(2), "b"}});
    Cache hasty{"redis", {server.setting(), "cache.redis.timeout_ms=50"}};
    hasty.open(folder.path());
    server.freeze();
    BOOST_TEST(contains(failure_of([&] { hasty.put({{key(3), Bytes(8 << 20, 'a')}}); }), "no answer within 50 ms"));
    BOOST_TEST(contains(failure_of([&] { std::ignore = hasty.get(key(1)); }), "no answer within 50 ms"));
    server.thaw();
    Bytes value;
    BOOST_TEST(eventually([&] { return failure_of([&] { value = hasty.get(key(2)); }) == "(no failure)"; }));
    BOOST_TEST(value == "b");
}

BOOST_FIXTURE_TEST_CASE(signals_do_not_put_a_time_out_off, Connected) {
    Cache hasty{"redis", {server.setting(), "cache.redis.timeout_ms=100"}};
    hasty.open(folder.path());
    server.freeze();
    std::signal(SIGURG, [](int) {});
    const std::jthread signaller{[caller = pthread_self()](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds{1})) {
            pthread_kill(caller, SIGURG);
        }
    }};
    BOOST_TEST(contains(failure_of([&] { hasty.put({{key(3), Bytes(8 << 20, 'a')}}); }), "no answer within 100 ms"));
    BOOST_TEST(contains(failure_of([&] { std::ignore = hasty.get(key(1)); }), "no answer within 100 ms"));
}

BOOST_FIXTURE_TEST_CASE(a_server_with_too_many_clients_does_not_blame_the_password, Connected) {
    server.ask({"config", "set", "maxclients", "1"});
    const std::string message =
        failure_with({server.setting(), "cache.redis.password_file=" + write_file(folder / "password", "a").string()});
    // It may hang up before our first word.
    BOOST_TEST((contains(message, "max number of clients") || contains(message, "has closed")), message);
}

BOOST_AUTO_TEST_CASE(a_started_program_inherits_no_connection) {
    const auto inherited = [] { return run({"find", "/proc/self/fd/", "-lname", "socket:*"}).out; };
    const std::string before = inherited();
    const Connected connected;
    BOOST_TEST(inherited() == before);
}

BOOST_AUTO_TEST_CASE(it_needs_no_library_of_hiredis_and_exports_none_of_it) {
    const std::string file = build_folder() / "lib/preheat/cache_redis.so";
    const std::string dynamic = run({"readelf", "--wide", "--dynamic", "--dyn-syms", file}).out;
    BOOST_TEST(contains(dynamic, "preheat_entry"));
    BOOST_TEST((!contains(dynamic, "libhiredis") && !contains(dynamic, "redisConnect")));
}

BOOST_AUTO_TEST_SUITE_END()

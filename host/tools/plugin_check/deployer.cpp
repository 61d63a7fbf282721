// The rules of <preheat/deployer.h>.
#include "host/core/base/c_text.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/tools/files/manifest.hpp"
#include "host/tools/plugin_check/subject.hpp"

#include <preheat/deployer.hpp>

#include <algorithm>
#include <deque>
#include <map>

namespace preheat::plugin_check {
namespace {

namespace fs = std::filesystem;
using files::manifest_of_folder;

constexpr size_t large_bytes = 16 << 20;
constexpr size_t piece_bytes = 50'001;
constexpr size_t max_visits = 10'000;
constexpr ByteView game_ini = "a file of the game";

struct Product {
    preheat_product_kind kind = PREHEAT_PRODUCT_FILE;
    Bytes content;

    bool operator==(const Product&) const = default;
};
using Products = std::map<std::string, Product>;

Products usual_products(uint32_t seed = 0) {
    return {{"a file.bin", {.content = noise(200'000, seed)}},
            {"bin", {PREHEAT_PRODUCT_FOLDER}},
            {"bin/tool.exe", {PREHEAT_PRODUCT_EXECUTABLE, "a program"}},
            {"gr\xC3\xBCn", {PREHEAT_PRODUCT_FOLDER}},
            {"gr\xC3\xBCn/\xE6\xB0\xB4.txt", {.content = "one\r\ntwo\n"}}};
}

// One deployment. The destructor aborts it unless it was committed.
class Job {
public:
    Job(const Subject& subject, const plugins::Instance& deployer, const fs::path& target, const char* version)
        : m_probe(subject.probe), m_table(deployer.table<preheat_deployer>()) {
        const std::string folder = target.string();
        const preheat_deploy_target where{sizeof where, folder.c_str(), version};
        begun = m_probe.attempt(
            "begin", [&](auto error) { return m_table.begin(deployer.self(), &where, &exists, &m_job, error); });
        m_ended = !begun.ok();
    }
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    ~Job() {
        try {
            if (!m_ended) {
                m_probe.call("abort", [&] { m_table.abort(m_job); });
            }
        } catch (const Violation& violation) {
            m_probe.finding(violation);
        }
    }

    void expect_begun(bool version_exists) const {
        expect(begun.ok(), "begin", "failed: {}", begun.message);
        expect((exists != 0) == version_exists, "begin", "{}",
               version_exists ? "did not set `exists` for a version that was committed."
                              : "set `exists` for a version that was never committed.");
    }

    void put(const Products& products) {
        for (const auto& [path, product] : products) {
            // One buffer for all pieces, as each lasts only until the next.
            struct Source {
                ByteView rest;
                Bytes piece;
            } source{product.content};
            const preheat_product_source pieces{&source, [](void* context) {
                                                    auto& from = *static_cast<Source*>(context);
                                                    from.piece = from.rest.substr(0, piece_bytes);
                                                    from.rest.remove_prefix(from.piece.size());
                                                    return bytes_of(from.piece);
                                                }};
            const preheat_product abi{sizeof abi, product.kind, path.c_str(), product.content.size()};
            m_probe.require("put", [&](auto error) { return m_table.put(m_job, &abi, &pieces, error); });
        }
    }

    // Empty if the version holds just `products`.
    std::string difference_from(const Products& products) {
        struct Visit {
            std::string path;
            preheat_product_kind kind = 0;
            Sink content;
        };
        std::deque<Visit> visits;
        const preheat_product_visitor visitor{&visits, [](void* context, const preheat_product* product) {
                                                  auto& list = *static_cast<std::deque<Visit>*>(context);
                                                  Visit& visit =
                                                      list.size() < max_visits ? list.emplace_back() : list.back();
                                                  visit.path = text_of(product->path);
                                                  visit.kind = product->kind;
                                                  return &visit.content.abi;
                                              }};
        const Outcome outcome =
            m_probe.attempt("read_back", [&](auto error) { return m_table.read_back(m_job, &visitor, error); });
        if (!outcome.ok()) {
            return "failed: " + outcome.message;
        }
        Products missing = products;
        for (const Visit& visit : visits) {
            const auto put = missing.extract(visit.path);
            if (!put) {
                return format("reported \"{}\" twice, or though it was not put.", visit.path);
            }
            // On some file systems every file seems executable.
            const bool seems = put.mapped().kind == PREHEAT_PRODUCT_FILE && visit.kind == PREHEAT_PRODUCT_EXECUTABLE;
            if (put.mapped() != Product{seems ? put.mapped().kind : visit.kind, visit.content.bytes}) {
                return format("gave another kind or content for \"{}\" than was put.", visit.path);
            }
        }
        return missing.empty() ? "" : format("did not report \"{}\".", missing.begin()->first);
    }

    void expect_to_hold(const Products& products) {
        const std::string difference = difference_from(products);
        expect(difference.empty(), "read_back", "{}", difference);
    }

    fs::path commit() {
        Sink path;
        m_ended = true;
        m_probe.require("commit", [&](auto error) { return m_table.commit(m_job, &path.abi, error); });
        const fs::path written = path.bytes;
        expect(!written.empty() && !written.has_root_path() && std::count(written.begin(), written.end(), "..") == 0,
               "commit", "wrote \"{}\", which is no path inside the target's folder.", path.bytes);
        return written;
    }

    Outcome begun;
    uint32_t exists = 0;

private:
    Probe& m_probe;
    const preheat_deployer& m_table;
    void* m_job = nullptr;
    bool m_ended = false;
};

// A game's folder, with one file that no deployment may change.
class Target {
public:
    Target(const Subject& subject, Subject::Instance deployer, const std::string& name)
        : folder(subject.place("a game \xC3\xA9") / name), m_subject(subject), m_deployer(std::move(deployer)) {
        platform::make_folders(folder);
        platform::write_file_atomically(folder / "game.ini", game_ini);
    }

    [[nodiscard]] Job begin(const char* version = "check-1") const { return {m_subject, *m_deployer, folder, version}; }

    fs::path deploy(const Products& products, const char* version = "check-1") const {
        Job job = begin(version);
        job.expect_begun(false);
        job.put(products);
        job.expect_to_hold(products);
        const auto uncommitted = manifest_of_folder(folder);
        const fs::path path = folder / job.commit();
        expect(!uncommitted.contains(path.lexically_relative(folder).generic_string()), "put",
               "the version showed at its place before `commit`.");
        expect(manifest_of_folder(folder)["game.ini"].sha256 == files::sha256_of(game_ini), "commit",
               "harmed a file of the game's own.");
        expect_to_hold(products, path, version);
        return path;
    }

    void expect_to_hold(const Products& products, const fs::path& path, const char* version = "check-1") const {
        const auto before = manifest_of_folder(folder);
        Job job = begin(version);
        job.expect_begun(true);
        job.expect_to_hold(products);
        expect(folder / job.commit() == path, "commit", "wrote another path for a version that was there already.");
        expect(manifest_of_folder(folder) == before, "commit",
               "changed the folder, though the version was there already.");
    }

    const fs::path folder;

private:
    const Subject& m_subject;
    Subject::Instance m_deployer;
};

void check_versions(const Target& target) {
    const fs::path first = target.deploy(usual_products());
    expect(target.deploy(usual_products(1), "check-2") != first, "commit", "wrote one path for two versions.");
    target.expect_to_hold(usual_products(), first);
}

void check_abort(const Target& target) {
    target.deploy(usual_products());
    const auto before = manifest_of_folder(target.folder);
    target.begin().expect_begun(true);
    expect(manifest_of_folder(target.folder) == before, "abort", "harmed a version that was there before.");
    for (int steps = 0; steps != 3; ++steps) {
        {
            Job job = target.begin("check-2");
            job.expect_begun(false);
            job.put(steps > 0 ? usual_products() : Products{});
            if (steps > 1) {
                job.expect_to_hold(usual_products());
            }
        }
        expect(manifest_of_folder(target.folder) == before, "abort",
               "did not leave the folder as it was before `begin`.");
    }
    target.begin("check-2").expect_begun(false);
}

void check_real_reading(const Subject& subject, const Target& target) {
    const fs::path path = target.deploy(usual_products());
    const fs::path file = is_directory(path) ? path / usual_products().begin()->first : path;
    if (!is_regular_file(file)) {
        return subject.probe.unchecked("a version is no file or folder here, so none was damaged to see it noticed.");
    }
    permissions(file, fs::perms::owner_write, fs::perm_options::add);
    resize_file(file, file_size(file) / 2);
    Job job = target.begin();
    expect(!job.begun.ok() || job.exists == 0 || !job.difference_from(usual_products()).empty(), "read_back",
           "reported the version as whole after {} was cut short.", file.filename().string());
}

// Each call of a job may come from another thread, and jobs may run side by side.
void check_threads(const Subject& subject, const Subject::Instance& deployer) {
    const Target target{subject, deployer, "handed on"};
    Job job = target.begin();
    job.expect_begun(false);
    on_threads(1, [&](unsigned) { job.put(usual_products()); });
    on_threads(1, [&](unsigned) { job.expect_to_hold(usual_products()); });
    on_threads(1, [&](unsigned) { job.commit(); });
    on_threads(thread_count, [&](unsigned thread) {
        Target{subject, deployer, format("thread {}", thread)}.deploy(usual_products(thread));
    });
}

} // namespace

std::optional<Bytes> check_deployer(const Subject& subject) {
    Probe& probe = subject.probe;
    const Subject::Instance deployer = subject.create();
    const auto target = [&](const char* name) { return Target{subject, deployer, name}; };
    if (subject.task.pass == 2) {
        probe.rule("killed", [&] {
            const Target killed = target("killed");
            Job job = killed.begin();
            job.expect_begun(false);
            job.put({{"left over", {.content = noise(200'000, 0)}}});
            probe.leave("");
        });
        return std::nullopt;
    }
    if (subject.task.pass == 3) {
        probe.rule("killed", [&] { target("killed").deploy(usual_products()); });
        return std::nullopt;
    }
    if (!probe.rule("results", [&] { check_versions(target("versions")); })) {
        return std::nullopt;
    }
    probe.rule("abort", [&] { check_abort(target("abort")); });
    probe.rule("empty", [&] { target("empty").deploy({{"file", {}}, {"folder", {PREHEAT_PRODUCT_FOLDER}}}); });
    probe.rule("large", [&] { target("large").deploy({{"large", {.content = noise(large_bytes, 0)}}}); });
    probe.rule("read_back", [&] { check_real_reading(subject, target("damaged")); });
    probe.rule("threads", [&] { check_threads(subject, deployer); });
    // A deployer that needs no folder may succeed here.
    probe.rule("errors", [&] { Job{subject, *deployer, target("errors").folder / "game.ini" / "below", "check-1"}; });
    return "";
}

} // namespace preheat::plugin_check

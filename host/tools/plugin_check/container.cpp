// The rules of <preheat/container.h>.
#include "host/tools/plugin_check/container_calls.hpp"

#include <algorithm>
#include <random>

namespace preheat::plugin_check {
namespace {

constexpr size_t max_packs_damaged = 8;
constexpr size_t max_damaged_bytes = 4 << 20;
constexpr size_t damages_per_pack = 60;
// Headers and indexes mostly lie this near to an end of the file.
constexpr size_t edge_bytes = 128;

class ContainerCheck {
public:
    explicit ContainerCheck(const Subject& subject)
        : m_subject(subject), m_instance(subject.create()), m_files(sample_files(subject)) {}

    void run() {
        Probe& probe = m_subject.probe;
        probe.rule("empty", [&] { unpack({"empty", "", ""}); });
        probe.rule("large", [&] { unpack({"noise", "", noise(16 << 20, 1)}); });
        if (!probe.rule("results", [&] { list_samples(); })) {
            return;
        }
        if (m_packs.empty()) {
            return probe.unchecked("no sample is a pack with an entry that it can read. Give one with --sample.");
        }
        const auto for_each_pack = [&](const char* rule, void (ContainerCheck::*check)(const Pack&) const) {
            return probe.rule(rule, [&] {
                for (const Pack& pack : m_packs) {
                    (this->*check)(pack);
                }
            });
        };
        if (for_each_pack("repeatable", &ContainerCheck::check_repeatable)) {
            for_each_pack("any_order", &ContainerCheck::check_any_order);
            for_each_pack("in_order", &ContainerCheck::check_in_order);
            for_each_pack("wanted", &ContainerCheck::check_wanted);
            for_each_pack("threads", &ContainerCheck::check_threads);
        }
        for_each_pack("stop", &ContainerCheck::check_stop);
        for_each_pack("errors", &ContainerCheck::check_read_errors);
        std::erase_if(m_packs, [](const Pack& pack) { return pack.file->bytes.size() > max_damaged_bytes; });
        m_packs.resize(std::min(m_packs.size(), max_packs_damaged));
        if (m_packs.empty()) {
            probe.unchecked("no damaged pack was tried, since each sample has more than 4 MiB.");
        }
        for_each_pack("damaged", &ContainerCheck::check_damaged);
    }

private:
    struct Pack {
        const SampleFile* file = nullptr;
        Unpacked first;
    };

    Unpacked unpack(const SampleFile& file, const Manner& manner = {}) const {
        return unpack_sample(m_subject.probe, *m_instance, file, m_files, manner);
    }

    void list_samples() {
        for (const SampleFile& file : m_files) {
            Unpacked unpacked = unpack(file, {.checks_hinted_names = true});
            if (!unpacked.outcome.ok()) {
                m_subject.probe.unchecked(format("{}: {}", file.path, unpacked.outcome.message));
            }
            if (!unpacked.readable().empty()) {
                m_packs.push_back({&file, std::move(unpacked)});
            }
        }
    }

    void check_repeatable(const Pack& pack) const {
        const Subject::Instance other = m_subject.create();
        expect(unpack(*pack.file).entries == pack.first.entries &&
                   unpack_sample(m_subject.probe, *other, *pack.file, m_files).entries == pack.first.entries,
               "list", "gave other entries for {} the second time, or in another instance.", pack.file->path);
    }

    void check_any_order(const Pack& pack) const {
        expect(unpack(*pack.file, {.reads_backwards = true}).entries == pack.first.entries, "read",
               "gave other bytes for an entry of {} when it was read from its end. Such an entry must be `in_order`.",
               pack.file->path);
    }

    // Without any order, a container that prefers it may see less.
    void check_in_order(const Pack& pack) const {
        const Unpacked again = unpack(*pack.file, {.source_is_in_order = true});
        expect(pack.first.access != PREHEAT_ACCESS_IN_ORDER || again.entries == pack.first.entries, "list",
               "gave other entries for {} when the source was in order.", pack.file->path);
    }

    void check_wanted(const Pack& pack) const {
        const auto last = std::ranges::find_if(pack.first.entries.rbegin(), pack.first.entries.rend(),
                                               [](const auto& entry) { return entry.second != Hash{}; });
        const Unpacked again = unpack(*pack.file, {.only_name = last->first});
        expect(std::ranges::count(again.entries, *last) != 0, "list",
               "left out or changed {}/{} when no other entry was wanted and read.", pack.file->path, last->first);
    }

    void check_threads(const Pack& pack) const {
        on_threads(thread_count, [&](unsigned) {
            expect(unpack(*pack.file).entries == pack.first.entries, "list",
                   "gave other entries for {} when {} threads listed it at once.", pack.file->path, thread_count);
        });
    }

    void check_stop(const Pack& pack) const {
        const Outcome outcome = unpack(*pack.file, {.max_entries = 1}).outcome;
        expect(outcome.ok(), "list", "failed when `add` returned 0 for {}: {}", pack.file->path, outcome.message);
    }

    void check_read_errors(const Pack& pack) const {
        for (const size_t reads : {size_t{0}, size_t{1}, pack.first.source_reads / 2, pack.first.source_reads - 1}) {
            unpack(*pack.file, {.max_source_reads = reads});
        }
    }

    void check_damaged(const Pack& pack) const {
        const size_t size = pack.file->bytes.size();
        std::mt19937 random{static_cast<uint32_t>(size)};
        for (size_t round = 0; round != damages_per_pack && size != 0; ++round) {
            const size_t near_edge = random() % std::min(size, edge_bytes);
            const size_t at = std::array<size_t, 3>{near_edge, size - 1 - near_edge, random() % size}[round % 3];
            SampleFile damaged = *pack.file;
            if (round % 4 == 0) {
                damaged.bytes.resize(at);
            } else {
                const size_t count = std::min<size_t>(size - at, round % 4 == 1 ? 4 : 1);
                damaged.bytes.replace(at, count, count, static_cast<char>(round % 4 == 1 ? 0xff : random()));
            }
            unpack(damaged, {.max_bytes = 16 << 20});
        }
    }

    const Subject& m_subject;
    const Subject::Instance m_instance;
    const std::vector<SampleFile> m_files;
    std::vector<Pack> m_packs;
};

} // namespace

std::optional<Bytes> check_container(const Subject& subject) {
    ContainerCheck{subject}.run();
    return std::nullopt;
}

} // namespace preheat::plugin_check

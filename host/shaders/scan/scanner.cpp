#include "host/shaders/scan/scanner.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/plugins/abi.hpp"
#include "host/core/plugins/deferred_exception.hpp"
#include "host/shaders/scan/nearby_files.hpp"
#include "host/shaders/scan/unpacking_reader.hpp"

#include <preheat/plugin.hpp>

#include <algorithm>
#include <utility>

namespace preheat::scan {
namespace {

// Raise it when a change to this folder can change a listing.
constexpr int listing_version = 7;
constexpr size_t max_piece_bytes = 256 << 20; // As <preheat/translator.h> promises.

struct Asking : plugins::DeferredException {
    NearbyFiles& files;
    const std::string& member;
};

preheat_reply answer_include(void* context, const preheat_question* asked, const preheat_sink* sink) {
    auto& asking = *static_cast<Asking*>(context);
    preheat_reply reply = PREHEAT_REPLY_UNKNOWN;
    asking.callback([&] {
        if (const Question question = plugins::question_from(*asked); question.topic == PREHEAT_TOPIC_INCLUDE) {
            const Answer answer = asking.files.include(asking.member, question.name);
            write(*sink, answer.bytes);
            reply = answer.reply;
        }
    });
    return reply;
}

// One scan of one file on disk: feeds each plain file in it to the finders, piece by piece.
class Search {
public:
    // As Scanner::Visitor.
    using Visitor = std::function<bool(const PlainFile& file, uint64_t offset, const Program& program)>;

    Search(std::span<const plugins::Translator* const> finders, const plugins::Containers& containers,
           const Limits& limits, std::optional<Members> wanted, const Visitor& visit, const std::stop_token& stop)
        : m_finders(finders), m_containers(containers), m_limits(limits), m_visit(visit), m_stop(stop),
          m_reader(containers, limits, std::move(wanted), [this](const PlainFile& file) { search(file); }) {}

    std::vector<std::string> run(const File& file) {
        m_nearby.emplace(file, m_containers, m_limits, m_stop);
        std::vector<std::string> problems = m_reader.read(file);
        if (m_visitor_failure) {
            std::rethrow_exception(m_visitor_failure);
        }
        return problems;
    }

    [[nodiscard]] std::set<uint64_t> taken() const { return m_reader.taken(); }
    [[nodiscard]] const UnpackingReader& reader() const { return m_reader; }

    std::vector<PassedOver> take_passed_over() { return std::move(m_passed_over); }

private:
    void search(const PlainFile& file) {
        m_reported.clear();
        m_why_passed_over.clear();
        Input& input = file.input;
        std::vector<uint64_t> resume(m_finders.size(), 0);
        while (true) {
            if (m_stop.stop_requested()) {
                throw UnpackingReader::Stop{};
            }
            uint64_t start = PREHEAT_FIND_DONE;
            for (size_t i = 0; i != m_finders.size(); ++i) {
                resume[i] = feed(*m_finders[i], file, resume[i]);
                start = std::min(start, resume[i]);
            }
            if (start >= file.end || holds_end(file)) {
                if (m_reported.empty() && !m_why_passed_over.empty()) {
                    m_passed_over.push_back({file.path, m_why_passed_over});
                }
                return;
            }
            // Doubling keeps the work linear for a finder that asks to see more again and again.
            const size_t kept_bytes = input.held_end() - std::min(start, input.held_end());
            input.advance(start, std::min(std::max(kept_bytes, Input::piece_bytes), max_piece_bytes - kept_bytes));
        }
    }

    static bool holds_end(const PlainFile& file) { return file.input.holds_end() || file.input.held_end() >= file.end; }

    // Gives `finder` what is held from `offset` on. Returns where it resumes.
    uint64_t feed(const plugins::Translator& finder, const PlainFile& file, uint64_t offset) {
        const uint64_t end = std::min(file.input.held_end(), file.end);
        Asking asking{{}, *m_nearby, file.member};
        const preheat_answerer includes{&asking, answer_include};
        try {
            while (offset < end) {
                const ByteView bytes = file.input.held().substr(offset - file.input.held_start(), end - offset);
                std::string why;
                const preheat_sink passed_over = sink_into(why);
                const preheat_file_piece piece{.struct_size = sizeof(preheat_file_piece),
                                               .ends_file = holds_end(file),
                                               .name = file.name.c_str(),
                                               .offset = offset,
                                               .bytes = {bytes.data(), bytes.size()},
                                               .includes = &includes,
                                               .passed_over = &passed_over};
                offset = finder.find(piece, [&](uint64_t at, const Program& program) { report(file, at, program); });
                asking.rethrow();
                if (m_why_passed_over.empty()) {
                    m_why_passed_over = std::move(why);
                }
                if (piece.ends_file == 0 && offset < end && end - offset >= max_piece_bytes) {
                    fail("it asked to see more than {} MiB at once", max_piece_bytes >> 20);
                }
                // Only at the end of the file is there nothing to wait for before the next piece.
                if (piece.ends_file == 0 || offset == piece.offset) {
                    break;
                }
            }
            return offset;
        } catch (const Error& error) {
            m_reader.note_passing_problem(); // Only the translator knows.
            m_reader.add_problem(format("{}: not searched by {}: {}", file.path, finder.name(), error.what()));
            return PREHEAT_FIND_DONE;
        }
    }

    void report(const PlainFile& file, uint64_t offset, const Program& program) {
        if (!m_reported.emplace(offset, program.id.hash()).second) {
            return;
        }
        if (++m_program_count > m_limits.programs) {
            m_reader.add_problem(format("{}: the rest is not scanned: one file may hold at most {} programs", file.path,
                                        m_limits.programs));
            throw UnpackingReader::Stop{};
        }
        m_reader.take();
        try {
            if (m_visit(file, offset, program)) {
                return;
            }
        } catch (...) {
            // On the way out, an Error would be taken for a problem with the file.
            m_visitor_failure = std::current_exception();
        }
        throw UnpackingReader::Stop{};
    }

    std::span<const plugins::Translator* const> m_finders;
    const plugins::Containers& m_containers;
    const Limits& m_limits;
    const Visitor& m_visit;
    const std::stop_token& m_stop;
    UnpackingReader m_reader;
    std::set<std::pair<uint64_t, Hash>> m_reported; // In the current plain file.
    std::string m_why_passed_over;                  // Of the current plain file.
    std::vector<PassedOver> m_passed_over;
    std::optional<NearbyFiles> m_nearby;
    size_t m_program_count = 0;
    std::exception_ptr m_visitor_failure;
};

// Leaves out a hint unless each of its members holds exactly one program.
std::vector<PipelineHint> hinted_pipelines(std::span<const UnpackingReader::Hint> hints, std::span<const Find> finds) {
    std::map<std::string_view, const Find*> only_find;
    for (const Find& find : hints.empty() ? finds.first(0) : finds) {
        if (const auto [known, is_first] = only_find.emplace(find.place.member, &find); !is_first) {
            known->second = nullptr;
        }
    }
    std::vector<PipelineHint> pipelines;
    for (const auto& [members, layout] : hints) {
        std::vector<Hash> stages;
        for (const std::string& member : members) {
            if (const auto found = only_find.find(member); found != only_find.end() && found->second != nullptr) {
                stages.push_back(found->second->program.content);
            }
        }
        if (!stages.empty() && stages.size() == members.size()) {
            pipelines.push_back({std::move(stages), layout});
        }
    }
    return pipelines;
}

} // namespace

std::string path_of(const std::filesystem::path& file, const Place& place) {
    return place.member.empty() ? file.string() : file.string() + "/" + place.member;
}

Scanner::Scanner(const plugins::Translators& translators, const Limits& limits, std::stop_token stop)
    : m_containers(translators.containers()), m_limits(limits), m_stop(std::move(stop)) {
    for (const auto& translator : translators.all()) {
        if (translator->finds()) {
            m_finders.push_back(translator.get());
        }
    }
}

Listing Scanner::list(const File& file) const {
    std::map<uint64_t, std::vector<Find>> by_number;
    const Search::Visitor collect = [&](const PlainFile& plain, uint64_t offset, const Program& program) {
        by_number[plain.number].push_back({{plain.member, offset}, program.id});
        return true;
    };
    Search search{m_finders, m_containers, m_limits, std::nullopt, collect, m_stop};
    std::vector<std::string> problems = search.run(file);
    std::vector<Find> finds;
    for (const uint64_t number : search.taken()) {
        std::ranges::move(by_number.extract(number).mapped(), std::back_inserter(finds));
    }
    // Within a member, the finders took turns.
    for (auto first = finds.begin(); first != finds.end();) {
        const auto last = std::find_if(first, finds.end(),
                                       [&](const Find& find) { return find.place.member != first->place.member; });
        std::stable_sort(first, last, [](const Find& a, const Find& b) { return a.place.offset < b.place.offset; });
        first = last;
    }
    std::vector<PipelineHint> pipelines = hinted_pipelines(search.reader().hints(), finds);
    return {std::move(finds), std::move(problems), std::move(pipelines), search.reader().siblings(),
            search.take_passed_over()};
}

std::vector<std::string> Scanner::read(const File& file, std::span<const std::string> members,
                                       const Visitor& visit) const {
    if (members.empty()) {
        return {};
    }
    const Search::Visitor pass_on = [&](const PlainFile& plain, uint64_t offset, const Program& program) {
        return visit({plain.member, offset}, program);
    };
    return Search{m_finders, m_containers, m_limits, Members{members.begin(), members.end()}, pass_on, m_stop}.run(
        file);
}

std::vector<std::string> Scanner::read_member(const std::filesystem::path& file, const std::string& member,
                                              std::map<ProgramId, Bytes>& programs) const {
    uint64_t last_number = 0;
    const Search::Visitor keep = [&](const PlainFile& plain, uint64_t, const Program& program) {
        if (std::exchange(last_number, plain.number) != plain.number) {
            programs.clear();
        }
        if (programs.size() < 2) {
            programs.emplace(program.id, program.bytes);
        }
        return !member.empty() || programs.size() < 2;
    };
    Search search{m_finders, m_containers, m_limits, Members{member}, keep, m_stop};
    std::vector<std::string> problems = search.run(file);
    if (!search.taken().contains(last_number)) {
        programs.clear();
    }
    const auto reads_archives = [](const auto& container) { return container->name() == "libarchive"; };
    if (!member.empty() && programs.empty() && std::ranges::none_of(m_containers.all(), reads_archives)) {
        problems.push_back(format("{}: no program is found there. Archives are not looked into, because the plugin "
                                  "container_libarchive is not loaded.",
                                  path_of(file, {member})));
    }
    return problems;
}

Hash Scanner::identity() const {
    Hash hash = hash_of(listing_version, m_limits);
    for (const auto& container : m_containers.all()) {
        hash = hash_after(hash, container->identity().view());
    }
    for (const plugins::Translator* finder : m_finders) {
        hash = hash_after(hash, finder->identity().view());
    }
    return hash;
}

} // namespace preheat::scan

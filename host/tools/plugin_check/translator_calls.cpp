#include "host/tools/plugin_check/translator_calls.hpp"

#include "host/core/plugins/abi.hpp"
#include "host/core/plugins/deferred_exception.hpp"

#include <preheat/translator.hpp>

#include <algorithm>
#include <set>

namespace preheat::plugin_check {
namespace {

// As the host allows.
constexpr size_t max_questions = 65536;
constexpr size_t max_programs = 2'000'000;

// Empty bytes may have no address.
preheat_bytes bare(ByteView bytes) {
    return bytes.empty() ? preheat_bytes{} : bytes_of(bytes);
}

struct Asking : plugins::DeferredException {
    const Answerer& answerer;
    std::vector<Step> steps;

    static preheat_reply ask(void* context, const preheat_question* asked, const preheat_sink* sink) {
        auto& self = *static_cast<Asking*>(context);
        Answer answer;
        self.callback([&] {
            Question question = plugins::question_from(*asked);
            if (self.steps.size() == max_questions) {
                fail("asked more than {} questions.", max_questions);
            }
            answer = self.answerer(question);
            self.steps.push_back({std::move(question), answer});
        });
        if (answer.reply == PREHEAT_REPLY_GIVEN) {
            write(*sink, answer.bytes);
        }
        return answer.reply;
    }
};

struct Finding : plugins::DeferredException {
    uint64_t file_bytes = 0;
    std::set<Find> in_piece;

    static void found(void* context, uint64_t offset, const preheat_program* program) {
        auto& self = *static_cast<Finding*>(context);
        self.callback([&] {
            if (offset > self.file_bytes) {
                fail("reported a program at byte {} of a file of {} bytes.", offset, self.file_bytes);
            }
            if (self.in_piece.size() == max_programs) {
                fail("reported more than {} programs.", max_programs);
            }
            if (!self.in_piece.insert({offset, plugins::program_from(*program).id}).second) {
                fail("reported the program at byte {} twice.", offset);
            }
        });
    }
};

// Makes a call that writes a stage. The stage of a call that fails is left empty.
template <class Work> Translation call_for_stage(Probe& probe, const char* name, const Work& work) {
    Sink spirv;
    Sink translator_data;
    const preheat_stage_sinks sinks{sizeof sinks, spirv.abi, translator_data.abi};
    const Outcome outcome = probe.attempt(name, [&](auto error) { return work(&sinks, error); });
    return {{}, outcome, outcome.ok() ? Stage{spirv.bytes, translator_data.bytes} : Stage{}};
}

} // namespace

Translation translate(Probe& probe, const plugins::Instance& translator, const Sample& sample, const Answerer& answerer,
                      size_t shift) {
    const Bytes shifted = Bytes(16 + shift, '\0') + sample.bytes;
    const preheat_program program{sizeof program, sample.id.stage, sample.id.format.c_str(), sample.id.entry.c_str(),
                                  bare(ByteView{shifted}.substr(16 + shift))};
    Asking asking{{}, answerer};
    const preheat_answerer host{&asking, Asking::ask};
    Translation made = call_for_stage(probe, "translate", [&](auto sinks, auto error) {
        return translator.table<preheat_translator>().translate(translator.self(), &program, &host, sinks, error);
    });
    as_violation("translate", [&] { asking.rethrow(); });
    made.steps = std::move(asking.steps);
    return made;
}

Translation finish(Probe& probe, const plugins::Instance& translator, const Stage& stage, const Stage& previous,
                   ByteView state) {
    const preheat_finish_inputs inputs{sizeof inputs,
                                       {bare(stage.spirv), bare(stage.translator_data)},
                                       {bare(previous.spirv), bare(previous.translator_data)},
                                       bare(state)};
    return call_for_stage(probe, "finish", [&](auto sinks, auto error) {
        return translator.table<preheat_translator>().finish(translator.self(), &inputs, sinks, error);
    });
}

Finds find(Probe& probe, const plugins::Instance& translator, const std::string& name, ByteView file,
           size_t step_bytes) {
    std::set<Find> programs;
    uint64_t offset = 0;
    uint64_t end = 0;
    do {
        // Doubling keeps the work linear, as the host's does.
        end =
            std::min<uint64_t>(file.size(), std::max(end, offset) + std::max(step_bytes, end - std::min(offset, end)));
        const Bytes bytes{file.substr(offset, end - offset)};
        const preheat_file_piece piece{sizeof piece, end == file.size(), name.c_str(), offset, bare(bytes)};
        Finding finding{{}, file.size()};
        const preheat_finds finds{&finding, Finding::found};
        offset = PREHEAT_FIND_DONE;
        const Outcome outcome = probe.attempt("find", [&](auto error) {
            return translator.table<preheat_translator>().find(translator.self(), &piece, &finds, &offset, error);
        });
        as_violation("find", [&] { finding.rethrow(); });
        if (!outcome.ok()) {
            return std::nullopt;
        }
        expect(offset >= piece.offset, "find", "asked to go back from byte {} to {}.", piece.offset, offset);
        programs.merge(finding.in_piece);
        if (piece.ends_file != 0 && offset == piece.offset) {
            break;
        }
    } while (offset < file.size());
    return std::vector(programs.begin(), programs.end());
}

} // namespace preheat::plugin_check

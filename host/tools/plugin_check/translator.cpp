// The rules of <preheat/translator.h>. The first pass translates, and the second does the same somewhere else.
#include "host/core/base/packing.hpp"
#include "host/shaders/translate/default_answers.hpp"
#include "host/shaders/translate/variants.hpp"
#include "host/tools/plugin_check/samples.hpp"

#include <preheat/translator.h>
#include <spirv_validator.hpp>

#include <algorithm>
#include <set>
#include <thread>

namespace preheat::plugin_check {
namespace {

using Clock = std::chrono::system_clock;

constexpr size_t least_piece_bytes = 64 << 10;
constexpr size_t whole_file = 256 << 20;
constexpr size_t large_bytes = 16 << 20;
constexpr unsigned max_open_questions = 2;
constexpr size_t max_stressed_samples = 4;
constexpr uint32_t changes_per_sample = 8;
constexpr size_t least_calls_per_thread = 24;

// One translation, with the answers that are needed to repeat it.
struct Trial {
    uint32_t sample = 0;
    std::vector<Step> steps;
    bool translated = false;
    Hash stage;
    Hash finished;
};

struct CarriedState {
    std::vector<Sample> samples;
    std::vector<Trial> trials;
    std::vector<Finds> finds; // For each of the sample files.
    int64_t made_at_s = 0;    // When the last of them was made.
    Bytes identity;
};

int64_t second_now() {
    return std::chrono::floor<std::chrono::seconds>(Clock::now().time_since_epoch()).count();
}

class Rules {
public:
    explicit Rules(const Subject& subject)
        : m_subject(subject), m_probe(subject.probe), m_translator(subject.create()),
          m_table(m_translator->table<preheat_translator>()), m_files(sample_files(subject)) {}

    std::optional<Bytes> first_pass() {
        const bool has_identity = m_probe.rule("identity", [&] {
            m_carried.identity = identity_of(*m_translator);
            expect_same_identity(*m_subject.create(), "in another instance");
        });
        if (!has_identity) {
            return std::nullopt;
        }
        if (m_table.find != nullptr && !m_probe.rule("find", [&] { check_finding(); })) {
            return std::nullopt;
        }
        if (m_table.translate != nullptr && !m_probe.rule("results", [&] { translate_samples(); })) {
            return std::nullopt;
        }
        m_probe.rule("empty", [&] { offer({"empty.comp", "", ""}); });
        m_probe.rule("large", [&] { offer({"noise.comp", "", noise(large_bytes, 0)}); });
        m_probe.rule("damaged", [&] { check_damage(); });
        if (m_table.finish != nullptr) {
            m_probe.rule("finish", [&] { check_finishing(); });
        }
        m_carried.made_at_s = second_now();
        const bool repeats = m_probe.rule("equal_answers", [&] {
            repeat_all(*m_translator, "the second time");
            repeat_all(*m_subject.create(), "in another instance");
        });
        if (!repeats) {
            return std::nullopt;
        }
        m_probe.rule("threads", [&] { check_threads(); });
        return pack(m_carried);
    }

    void second_pass(CarriedState carried_state) {
        m_carried = std::move(carried_state);
        m_probe.rule("surroundings", [&] {
            expect_same_identity(*m_translator, "in another process");
            repeat_all(*m_translator, "in another process, with other variables and another working folder, later");
        });
    }

private:
    [[nodiscard]] Bytes identity_of(const plugins::Instance& translator) const {
        const auto* extension = translator.extension<preheat_translator_identity>(PREHEAT_TRANSLATOR_IDENTITY);
        Sink identity;
        if (extension != nullptr && extension->identify != nullptr) {
            m_probe.require("identify", [&](const preheat_sink* error) {
                return extension->identify(translator.self(), &identity.abi, error);
            });
        }
        return identity.bytes;
    }

    void expect_same_identity(const plugins::Instance& translator, const char* where) const {
        expect(identity_of(translator) == m_carried.identity, "identify",
               "gave another identity {}, so no stored translation would ever be used.", where);
    }

    void check_finding() {
        for (const SampleFile& file : m_files) {
            const Finds& finds = m_carried.finds.emplace_back(find_in(*m_translator, file));
            expect(find(m_probe, *m_translator, file.name, file.bytes, least_piece_bytes) == finds, "find",
                   "found other programs in {} when it came in pieces of 64 KiB.", file.name);
        }
        const auto has_programs = [](const Finds& finds) { return finds && !finds->empty(); };
        if (m_table.translate == nullptr && std::ranges::none_of(m_carried.finds, has_programs)) {
            m_probe.unchecked("no program was found, so no results were compared. Give files with --sample.");
        }
    }

    [[nodiscard]] Finds find_in(const plugins::Instance& translator, const SampleFile& file) const {
        return find(m_probe, translator, file.name, file.bytes, whole_file);
    }

    [[nodiscard]] Trial trial_of(const plugins::Instance& translator, uint32_t sample, Translation made) const {
        Trial trial{sample, std::move(made.steps), made.outcome.ok(), hash_of(made.stage)};
        if (trial.translated && m_table.finish != nullptr) {
            trial.finished = hash_of(finish(m_probe, translator, made.stage, made.stage, "").stage);
        }
        return trial;
    }

    Outcome add_trial(uint32_t number, const Answerer& answerer) {
        const Sample& sample = m_carried.samples[number];
        const Translation made = translate(m_probe, *m_translator, sample, answerer);
        // Nothing is stored or built of a translation that lacked an answer.
        const auto is_unanswered = [](const Step& step) { return step.answer.reply == PREHEAT_REPLY_UNKNOWN; };
        if (made.outcome.ok() && std::ranges::none_of(made.steps, is_unanswered)) {
            expect_valid(made.stage, sample.name);
            m_stages.try_emplace(number, made.stage);
        }
        m_carried.trials.push_back(trial_of(*m_translator, number, made));
        return made.outcome;
    }

    static void expect_valid(const Stage& stage, const std::string& name) {
        translator::Words words(stage.spirv.size() / sizeof(uint32_t));
        expect(!words.empty() && stage.spirv.size() % sizeof(uint32_t) == 0, "translate",
               "succeeded for {}, but the result is not SPIR-V: it has {} bytes", name, stage.spirv.size());
        std::memcpy(words.data(), stage.spirv.data(), stage.spirv.size());
        // PREHEAT_UNSUPPORTED means that the module is newer than the validator, which then cannot judge it.
        const Status status = translator::validate(words);
        expect(status.code != PREHEAT_FAILED, "translate", "succeeded for {}, but the result is {}", name,
               status.message);
    }

    void translate_samples() {
        m_carried.samples = sample_programs(m_subject, m_files);
        const Log log;
        const plugins::Containers containers{installed_containers(), m_subject.config()};
        translate::DefaultAnswers defaults{m_subject.config(), containers, log};
        defaults.add_scanned(
            std::vector<std::filesystem::path>(m_subject.task.samples.begin(), m_subject.task.samples.end()));
        std::map<std::string, std::string> failures; // Of the user's samples, by name.
        for (uint32_t number = 0; number != m_carried.samples.size(); ++number) {
            const Sample& sample = m_carried.samples[number];
            translate::for_each_variant(
                [&](const Question& question) { return defaults.answer(question, sample.path); }, max_open_questions,
                [&](const Answerer& answers, const std::string&) {
                    const Outcome outcome = add_trial(number, answers);
                    if (!sample.path.empty()) {
                        failures.try_emplace(sample.name, outcome.message);
                    }
                });
            // A game may give any reply.
            if (!m_carried.trials.back().steps.empty() && m_stages.size() <= max_stressed_samples) {
                for (const preheat_reply reply : {PREHEAT_REPLY_UNKNOWN, PREHEAT_REPLY_NONE, PREHEAT_REPLY_GIVEN}) {
                    add_trial(number, [&](const Question&) { return Answer{reply}; });
                }
            }
        }
        report_coverage(std::move(failures));
    }

    void report_coverage(std::map<std::string, std::string> failures) const {
        std::set<std::string> translated;
        for (const auto& [number, stage] : m_stages) {
            failures.erase(m_carried.samples[number].name);
            translated.insert(m_carried.samples[number].name);
        }
        m_probe.send(pack(Message::translated, translated.size()));
        if (!failures.empty()) {
            const auto& [name, reason] = *failures.begin();
            m_probe.unchecked(format("{} of the samples' programs did not translate, such as {}: {}", failures.size(),
                                     name, reason.empty() ? "a question had no answer." : reason));
        }
        if (translated.empty()) {
            m_probe.unchecked("nothing was translated, so no results were compared. Give files that it translates with "
                              "--sample, and answers with --set translate.answers=...");
        }
    }

    // Gives the translator a file that is no program, which it may accept or refuse.
    void offer(const SampleFile& file) const {
        if (m_table.find != nullptr) {
            (void)find(m_probe, *m_translator, file.name, file.bytes, least_piece_bytes);
        }
        if (m_table.translate != nullptr) {
            for (const Sample& sample : as_programs(m_subject, file)) {
                if (const Translation made = translate(m_probe, *m_translator, sample, fallback); made.outcome.ok()) {
                    expect_valid(made.stage, format("{} bytes that are no program", file.bytes.size()));
                }
            }
        }
    }

    static Answer fallback(const Question& question) { return question.fallback; }

    // Cut short, or with one byte changed.
    static Bytes damaged(Bytes bytes, uint32_t change) {
        const size_t place = hash_of(change).short_form() % std::max<size_t>(bytes.size(), 1);
        if (change % 2 == 0 || bytes.empty()) {
            return bytes.substr(0, change == 0 ? bytes.size() - 1 : place);
        }
        bytes[place] = static_cast<char>(~bytes[place]);
        return bytes;
    }

    // Only an answer is demanded: to tell all damage may take a validator, which a translator need not have.
    void check_damage() const {
        for (uint32_t change = 0; change != changes_per_sample; ++change) {
            size_t left = max_stressed_samples;
            for (auto stage = m_stages.begin(); stage != m_stages.end() && left-- != 0; ++stage) {
                Sample sample = m_carried.samples[stage->first];
                sample.bytes = damaged(sample.bytes, change);
                translate(m_probe, *m_translator, sample, fallback);
            }
            left = max_stressed_samples;
            for (size_t i = 0; i != m_carried.finds.size() && left != 0; ++i) {
                if (m_carried.finds[i] && !m_carried.finds[i]->empty()) {
                    (void)find_in(*m_translator, {m_files[i].name, "", damaged(m_files[i].bytes, change)});
                    --left;
                }
            }
        }
    }

    void check_finishing() const {
        for (const auto& [number, stage] : m_stages) {
            const Translation made = finish(m_probe, *m_translator, stage, {}, "");
            expect(made.stage.spirv == stage.spirv, "finish",
                   "with no previous stage and no state, it did not give the SPIR-V that `translate` gave for {}. {}",
                   m_carried.samples[number].name, made.outcome.message);
            finish(m_probe, *m_translator, stage, {}, noise(100, number));
        }
    }

    void repeat(const plugins::Instance& translator, const Trial& first, size_t shift, const char* when) const {
        size_t asked = 0;
        const auto as_before = [&](const Question& question) {
            const bool is_known = asked < first.steps.size() && first.steps[asked].question == question;
            return is_known ? first.steps[asked++].answer : Answer{};
        };
        const Sample& sample = m_carried.samples[first.sample];
        const Trial again =
            trial_of(translator, first.sample, translate(m_probe, translator, sample, as_before, shift));
        expect(again.steps == first.steps, "translate", "asked other questions about {} {}.", sample.name, when);
        expect(again.translated == first.translated && again.stage == first.stage, "translate",
               "gave another result for {} {}, though all answers were equal.", sample.name, when);
        expect(again.finished == first.finished, "finish", "gave another result for {} {}.", sample.name, when);
    }

    void repeat_find(const plugins::Instance& translator, size_t file, const char* when) const {
        expect(find_in(translator, m_files.at(file)) == m_carried.finds[file], "find", "found other programs in {} {}.",
               m_files[file].name, when);
    }

    // Backwards, and at other addresses, so that nothing may carry over from one program to the next.
    void repeat_all(const plugins::Instance& translator, const char* when) const {
        for (size_t i = m_carried.trials.size(); i-- != 0;) {
            repeat(translator, m_carried.trials[i], 1 + i % 3, when);
        }
        for (size_t i = m_carried.finds.size(); i-- != 0;) {
            repeat_find(translator, i, when);
        }
    }

    void check_threads() const {
        const char* when = "while other threads made calls";
        const auto share = [](size_t count) { return count == 0 ? 0 : count + least_calls_per_thread * thread_count; };
        on_threads(thread_count, [&](unsigned thread) {
            for (size_t i = thread; i < share(m_carried.trials.size()); i += thread_count) {
                repeat(*m_translator, m_carried.trials[i % m_carried.trials.size()], 0, when);
            }
            for (size_t i = thread; i < share(m_carried.finds.size()); i += thread_count) {
                // A large file is not read over and over.
                if (const size_t file = i % m_carried.finds.size();
                    file == i || m_files[file].bytes.size() < (1 << 20)) {
                    repeat_find(*m_translator, file, when);
                }
            }
        });
    }

    const Subject& m_subject;
    Probe& m_probe;
    Subject::Instance m_translator;
    const preheat_translator& m_table;
    std::vector<SampleFile> m_files;
    std::map<uint32_t, Stage> m_stages; // The first of each sample that translates.
    CarriedState m_carried;
};

} // namespace

std::optional<Bytes> check_translator(const Subject& subject) {
    if (subject.task.pass == 1) {
        return Rules{subject}.first_pass();
    }
    auto carried_state = unpack<CarriedState>(subject.task.carried_state);
    // A clock that counts whole seconds must have moved on. The system's coarse one lags by a tick.
    if (std::ranges::any_of(carried_state.trials, &Trial::translated)) {
        using namespace std::chrono_literals;
        std::this_thread::sleep_until(Clock::time_point{std::chrono::seconds{carried_state.made_at_s} + 1050ms});
    }
    Rules{subject}.second_pass(std::move(carried_state));
    return std::nullopt;
}

} // namespace preheat::plugin_check

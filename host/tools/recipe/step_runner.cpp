#include "host/tools/recipe/step_runner.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/core/platform/file_changes.hpp"
#include "host/core/platform/files.hpp"
#include "host/tools/files/relative_path.hpp"
#include "host/tools/recipe/logs.hpp"

#include <algorithm>

namespace preheat::recipe {
namespace {

namespace fs = std::filesystem;

// A new number makes every key differ from those that were stored before.
constexpr int key_format = 1;
constexpr uint64_t max_program_bytes = 64 << 20;

// Whether it is one of the step's writes, lies in one, or is on the way to one.
bool is_declared(const Step& step, const std::string& path) {
    return std::ranges::any_of(step.writes, [&](const Write& write) {
        return files::is_within(path, write.path) || files::is_within(write.path, path);
    });
}

bool holds_text(const fs::path& path, std::string_view text) {
    const platform::InputFile file{path};
    constexpr size_t stride = 256 << 10;
    Bytes window(std::min<uint64_t>(file.size(), stride + text.size()), '\0');
    for (uint64_t offset = 0; offset < file.size(); offset += stride) {
        if (ByteView{window.data(), file.read_at(offset, window.data(), window.size())}.find(text) != ByteView::npos) {
            return true;
        }
    }
    return false;
}

} // namespace

StepRunner::StepRunner(Settings settings, InputHashes& input_hashes, StepCache& cache)
    : m_settings(std::move(settings)), m_input_hashes(input_hashes), m_cache(cache) {
    platform::make_folders(m_settings.logs);
}

StepRunner::Outcome StepRunner::run(const Step& step, size_t number) {
    files::Manifest reads;
    for (const Read& read : step.reads) {
        if (!m_input_hashes.tree.choose(read.path, reads) && read.if_absent != Read::IfAbsent::go_on) {
            if (read.if_absent == Read::IfAbsent::skip_step) {
                return Outcome::skipped;
            }
            fail("the step {} reads {}, which is absent", step.name, read.path);
        }
    }
    const Bytes program =
        step.run ? m_input_hashes.tools.identity(*step.run)
                 : pack(*step.translation, m_input_hashes.facts.at("translator of " + step.translation->format));
    const auto key =
        files::sha256_of(pack(key_format, step.run.has_value(), program, files::sha256_of(reads), step.writes));
    const fs::path folder = m_settings.scratch / format("step-{}", number);
    platform::make_folders(folder);
    if (m_settings.takes_cached) {
        if (const auto written = m_cache.restore(key, folder);
            written && !problem_with_output(step, *written, folder)) {
            accept(step, *written, folder);
            return Outcome::cached;
        }
        platform::remove_tree(folder);
        platform::make_folders(folder);
    }

    const fs::path log = m_settings.logs / log_name_of(step.name);
    files::Manifest written;
    std::optional<std::string> failure = execute(step, reads, folder, log);
    if (!failure) {
        written = files::manifest_of_folder(folder,
                                            {.leave_out = [&](const auto& path) { return !is_declared(step, path); }});
        failure = problem_with_output(step, written, folder);
    }
    if (failure) {
        fail("the step {} {}. Its log is {}{}", step.name, *failure, log.string(), tail_of(log));
    }
    // If a tool has changed, the result does not belong under this key.
    if (!step.run || m_input_hashes.tools.is_untouched(*step.run)) {
        m_cache.keep(key, written, folder);
    }
    accept(step, written, folder);
    return Outcome::ran;
}

std::optional<std::string> StepRunner::execute(const Step& step, const files::Manifest& reads, const fs::path& folder,
                                               const fs::path& log) {
    m_input_hashes.tree.copy(reads, folder);
    for (const Write& write : step.writes) {
        platform::make_folders(folder /
                               (write.is_created_first ? std::string_view{write.path} : files::parent_of(write.path)));
    }
    if (step.translation) {
        platform::remove_tree(log);
        platform::OutputFile messages{log};
        try {
            translate(step, reads, folder);
            return std::nullopt;
        } catch (const Error& error) {
            messages.write(format("{}\n", error.what()));
            return format("could not translate {}", step.translation->program);
        }
    }
    const Run& run = *step.run;
    platform::IsolatedCommand command = m_input_hashes.tools.prepare(run, folder);
    command.log = log;
    command.standard_input = run.standard_input.empty() ? "" : folder / run.standard_input;
    command.standard_output = run.standard_output.empty() ? "" : folder / run.standard_output;
    command.time_limit = step.time_limit;
    if (!run.standard_output.empty()) {
        // Creating it after make_uniform() would change the time of its folder.
        platform::write_new_file(command.standard_output, {});
    }
    platform::make_uniform(folder);
    return platform::run_isolated(command);
}

void StepRunner::translate(const Step& step, const files::Manifest& reads, const fs::path& folder) const {
    const Translation& translation = *step.translation;
    const auto answer = [&](const Question& question) -> Answer {
        if (const auto given = translation.answers.find(question.text()); given != translation.answers.end()) {
            return {given->second ? PREHEAT_REPLY_GIVEN : PREHEAT_REPLY_NONE, given->second.value_or("")};
        }
        if (question.topic != PREHEAT_TOPIC_INCLUDE) {
            return question.fallback;
        }
        const fs::path path = (fs::path{translation.program}.parent_path() / question.name).lexically_normal();
        if (const auto file = reads.find(path.generic_string()); file != reads.end() && file->second.is_file()) {
            return {PREHEAT_REPLY_GIVEN, platform::read_file(folder / path, max_program_bytes)};
        }
        return {PREHEAT_REPLY_NONE, {}};
    };
    const Bytes bytes = platform::read_file(folder / translation.program, max_program_bytes);
    const Program program{{translation.format, translation.stage, translation.entry, hash_bytes(bytes)}, bytes};
    const Stage stage = m_settings.translate(program, answer, step.time_limit);
    platform::write_new_file(folder / step.writes.front().path, stage.spirv);
}

std::optional<std::string> StepRunner::problem_with_output(const Step& step, const files::Manifest& written,
                                                           const fs::path& folder) const {
    for (const auto& [path, entry] : written) {
        if (!entry.is_file() && entry.kind != files::Kind::folder) {
            return format("left a {} at {}, where only files and folders may be", files::kind_name(entry.kind), path);
        }
        try {
            files::check_path(path);
        } catch (const Error& error) {
            return format("wrote what cannot be shipped: {}", error.what());
        }
        if (entry.is_file() && holds_text(folder / path, m_settings.scratch.string())) {
            return format("wrote the path of its own folder into {}, which would differ from one build to another",
                          path);
        }
    }
    for (const Write& write : step.writes) {
        if (!write.optional && !written.contains(write.path)) {
            return format("did not write {}", write.path);
        }
    }
    return std::nullopt;
}

void StepRunner::accept(const Step& step, const files::Manifest& written, const fs::path& folder) {
    for (const Write& write : step.writes) {
        if (written.contains(write.path)) {
            const fs::path place = m_settings.scratch / "written" / write.path;
            platform::make_folders(place.parent_path());
            // A folder can be moved only if it can be written to.
            fs::permissions(folder / write.path, fs::perms::owner_write, fs::perm_options::add);
            platform::rename_path(folder / write.path, place);
            m_input_hashes.tree.add(write.path, place, written);
        }
    }
    platform::remove_tree(folder);
}

} // namespace preheat::recipe

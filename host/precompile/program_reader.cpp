#include "host/precompile/program_reader.hpp"

#include "host/core/platform/machine.hpp"

namespace preheat::precompile {

// It limits how many programs one reading looks for.
constexpr size_t bytes_of_a_small_program = 1024;
// Threads that start together ask in any order, so a reading also has some programs before the one that was asked for.
constexpr ptrdiff_t earlier_programs = 64;

ProgramReader::ProgramReader(const plugins::Translators& translators, std::span<const scan::File> files,
                             std::stop_token stop)
    : m_scanner(translators, {}, std::move(stop)), m_files(files) {}

void ProgramReader::allow_more_memory() {
    const std::lock_guard lock{m_mutex};
    m_budget_bytes = std::max(m_budget_bytes, platform::available_memory_bytes() / 8);
}

void ProgramReader::expect(ScannedProgram& scanned, uint64_t place) {
    const std::lock_guard lock{m_mutex};
    m_expected[scanned.file].emplace(place, &scanned);
}

std::optional<Bytes> ProgramReader::take(const ScannedProgram& scanned, uint64_t place) {
    const std::lock_guard lock{m_mutex};
    Expected& of_file = m_expected.at(scanned.file);
    if (!m_buffered.contains(&scanned) && !m_problems.contains(scanned.file)) {
        fill_buffer(of_file, of_file.find(place));
    }
    of_file.erase(place);
    auto buffered = m_buffered.extract(&scanned);
    m_buffered_bytes -= buffered ? buffered.mapped().size() : 0;
    return buffered ? std::optional{std::move(buffered.mapped())} : std::nullopt;
}

void ProgramReader::fill_buffer(const Expected& of_file, Expected::const_iterator asked_entry) {
    if (m_buffered_bytes > m_budget_bytes / 2 && of_file.size() > 1) {
        m_buffered.clear();
        m_buffered_bytes = 0;
    }
    const ScannedProgram* asked = asked_entry->second;
    std::map<ProgramId, const ScannedProgram*> wanted;
    std::vector<std::string> members;
    for (auto next = std::ranges::prev(asked_entry, earlier_programs, of_file.begin());
         next != of_file.end() && wanted.size() < m_budget_bytes / bytes_of_a_small_program; ++next) {
        if (!m_buffered.contains(next->second)) {
            wanted.emplace(next->second->program, next->second);
            members.push_back(next->second->place.member);
        }
    }
    const scan::File& file = m_files[asked->file];
    const auto problems = m_scanner.read(file, members, [&](const scan::Place&, const Program& program) {
        if (const auto found = wanted.extract(program.id);
            found && (found.mapped() == asked || m_buffered_bytes < m_budget_bytes)) {
            m_buffered.emplace(found.mapped(), program.bytes);
            m_buffered_bytes += program.bytes.size();
        }
        return !wanted.empty() && (!m_buffered.contains(asked) || m_buffered_bytes < m_budget_bytes);
    });
    if (!m_buffered.contains(asked)) {
        m_problems[asked->file] =
            problems.empty() ? format("{}: changed during the run", file.path.string()) : problems.front();
    }
}

} // namespace preheat::precompile

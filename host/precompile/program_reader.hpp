#pragma once
#include "host/precompile/shader_jobs.hpp"

namespace preheat::precompile {

// Reads the programs that were listed before, in any order. An archive can only be read from its start, so each reading
// also buffers the programs that are likely to be taken next, within a budget. [any thread]
class ProgramReader {
public:
    // `translators` and `files` outlive this object.
    ProgramReader(const plugins::Translators& translators, std::span<const scan::File> files, std::stop_token stop);

    // A pack is read once for each budget of programs in it. So a command, which has the machine to itself, allows
    // more.
    void allow_more_memory();
    // Announces a call of take(). Lower places are likely to be taken first. `scanned` outlives this object.
    void expect(ScannedProgram& scanned, uint64_t place);
    // Call it once for each expected program. Returns none if the file no longer has the program.
    [[nodiscard]] std::optional<Bytes> take(const ScannedProgram& scanned, uint64_t place);
    // Says what is wrong with each such file. Call it only while no other call is running.
    [[nodiscard]] const std::map<size_t, std::string>& problems() const { return m_problems; }

private:
    using Expected = std::map<uint64_t, ScannedProgram*>;

    void fill_buffer(const Expected& of_file, Expected::const_iterator asked_entry);

    const scan::Scanner m_scanner;
    const std::span<const scan::File> m_files;

    std::mutex m_mutex;
    std::map<size_t, Expected> m_expected; // These two are by file.
    std::map<size_t, std::string> m_problems;
    std::unordered_map<const ScannedProgram*, Bytes> m_buffered;
    size_t m_buffered_bytes = 0;
    uint64_t m_budget_bytes = 64 << 20;
};

} // namespace preheat::precompile

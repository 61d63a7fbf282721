#pragma once
#include "host/shaders/scan/archive_reader.hpp"
#include "host/shaders/scan/file.hpp"
#include "host/shaders/scan/limits.hpp"

#include <filesystem>
#include <map>
#include <set>

namespace preheat::scan {

using Members = std::set<std::string, std::less<>>;

// A file that is no archive, or the part of one that stands before an archive.
struct PlainFile {
    Input& input; // Holds its head.
    const std::string& member;
    const std::string& name; // Without folders, and without the extension of a compression that was undone.
    const std::string& path; // For messages.
    uint64_t end = UINT64_MAX;
    uint64_t number = 0; // This tells it from every other file that is visited, also from one of the same name.
};

// Reads one file once, unpacks all archives in it, and visits each plain file.
class UnpackingReader {
public:
    // A visitor throws this to end the reading.
    struct Stop {};
    // A visitor calls take() if the file is of use. An Error that it throws is reported as a problem, and the reading
    // goes on.
    using Visit = std::function<void(const PlainFile& file)>;

    // With `wanted`, all else is skipped. With `ignores_case`, its members are in lower case.
    UnpackingReader(const Limits& limits, std::optional<Members> wanted, Visit visit, bool ignores_case = false)
        : m_limits(limits), m_wanted(std::move(wanted)), m_ignores_case(ignores_case), m_visit(std::move(visit)) {}

    // Returns the problems.
    std::vector<std::string> read(const File& file);

    // Says that the file which is being visited is of use.
    void take();
    // The numbers of the files that were taken and still count. Of two entries with one name the later replaces the
    // earlier, as it does when the archive is unpacked, so this is known only at the end.
    [[nodiscard]] std::set<uint64_t> taken() const;
    void add_problem(std::string problem);

private:
    struct Layer {
        std::string member;
        std::string name;
        std::string path;
        std::string entries; // The names of the entries that lead to it, each followed by a zero byte.
        int depth = 0;
        size_t held_bytes = 0; // The memory that the layers around this one hold.
    };

    void read(Input& input, Layer layer);
    bool unpack(Input& input, const Container& container, const Layer& layer, bool is_appended);
    bool read_entry(ArchiveReader& reader, const ArchiveReader::Entry& entry, const Layer& layer);
    void visit(Input& input, const Layer& layer, uint64_t end);
    bool forget_taken(const Layer& layer);
    void count_unpacked(uint64_t unpacked_bytes);
    [[nodiscard]] std::string as_wanted(const std::string& member) const;
    [[nodiscard]] bool leads_to_wanted(const std::string& member) const;

    const Limits& m_limits;
    std::optional<Members> m_wanted;
    bool m_ignores_case;
    Visit m_visit;
    uint64_t m_visits = 0;
    uint64_t m_last_taken = 0;
    std::string m_visited_entries;
    std::map<std::string, uint64_t> m_taken; // By Layer::entries.
    std::string m_path;
    uint64_t m_allowed_bytes = 0;
    uint64_t m_unpacked_bytes = 0;
    std::vector<std::string> m_problems;
};

} // namespace preheat::scan

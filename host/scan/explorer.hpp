#pragma once
#include "host/scan/archive_reader.hpp"
#include "host/scan/limits.hpp"

#include <filesystem>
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
};

// Goes through one file on disk and all that is packed in it, once.
class Explorer {
public:
    // Throws this to end the exploration.
    struct Stop {};
    // Calls take() if the file is of use. An Error is a problem, and the exploration goes on.
    using Visit = std::function<void(const PlainFile& file)>;

    // With `wanted`, all else is skipped, and the exploration ends once those members were taken.
    Explorer(const Limits& limits, std::optional<Members> wanted, Visit visit)
        : m_limits(limits), m_wanted(std::move(wanted)), m_visit(std::move(visit)) {}

    // Returns the problems.
    std::vector<std::string> explore(const std::filesystem::path& file);

    // An archive may have two entries of one name. A place must mean one of them: the first that was taken.
    void take(const PlainFile& file) { m_taken.insert(file.member); }
    void add_problem(std::string problem);

private:
    struct Layer {
        std::string member;
        std::string name;
        std::string path;
        int depth = 0;
        size_t held_bytes = 0; // By the layers around it.
    };

    void explore(Input& input, Layer layer);
    bool unpack(Input& input, const Container& container, const Layer& layer, bool is_appended);
    bool explore_entry(ArchiveReader& reader, const ArchiveReader::Entry& entry, const Layer& layer);
    void visit(Input& input, const Layer& layer, uint64_t end);
    void spend(uint64_t unpacked_bytes);
    [[nodiscard]] bool leads_to_wanted(const std::string& member) const;

    const Limits& m_limits;
    std::optional<Members> m_wanted;
    Visit m_visit;
    Members m_taken;
    std::string m_path;
    uint64_t m_allowed_bytes = 0;
    uint64_t m_unpacked_bytes = 0;
    std::vector<std::string> m_problems;
};

} // namespace preheat::scan

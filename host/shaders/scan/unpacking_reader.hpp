#pragma once
#include "host/shaders/scan/file.hpp"
#include "host/shaders/scan/limits.hpp"
#include "host/shaders/scan/pack_visitor.hpp"
#include "host/shaders/scan/siblings.hpp"

#include <filesystem>
#include <map>
#include <set>

namespace preheat::scan {

using Members = std::set<std::string, std::less<>>;

// A file that is no pack, or the part of one that translators search.
struct PlainFile {
    Input& input; // Holds its head.
    const std::string& member;
    const std::string& name; // Without folders, and without the extension of a compression that was undone.
    const std::string& path; // For messages.
    uint64_t end = UINT64_MAX;
    uint64_t number = 0; // This tells it from every other file that is visited, also from one of the same name.
};

// Reads one file once, has the containers unpack all packs in it, and visits each plain file.
class UnpackingReader {
public:
    // A visitor throws this to end the reading.
    struct Stop {};
    // A visitor calls take() if the file is of use. An Error that it throws is reported as a problem, and the reading
    // goes on.
    using Visit = std::function<void(const PlainFile& file)>;

    struct Hint {
        std::vector<std::string> members;
        std::optional<LayoutHint> layout;
    };

    // With `wanted`, all else is skipped. With `ignores_case`, its members are in lower case.
    UnpackingReader(const plugins::Containers& containers, const Limits& limits, std::optional<Members> wanted,
                    Visit visit, bool ignores_case = false)
        : m_containers(containers), m_limits(limits), m_wanted(std::move(wanted)), m_ignores_case(ignores_case),
          m_visit(std::move(visit)) {}

    // Skips each entry for which `filter` returns false, and all that is packed in it. It may throw a Stop.
    void skip_entries_unless(std::function<bool(const std::string& member)> filter) { m_filter = std::move(filter); }

    // Returns the problems.
    std::vector<std::string> read(const File& file);

    // Says that the file which is being visited is of use.
    void take();
    // The numbers of the files that were taken and still count. Of two entries with one name the later replaces the
    // earlier, as it does when the archive is unpacked, so this is known only at the end.
    [[nodiscard]] std::set<uint64_t> taken() const;
    void add_problem(std::string problem);
    // Says that a problem does not come from the file's content, so that the next reading may not have it. siblings()
    // then has a version that no file has, and the result is never taken for current.
    void note_passing_problem();
    [[nodiscard]] bool has_passing_problem() const { return m_has_passing_problem; }
    // There are none if only some members are wanted.
    [[nodiscard]] const std::vector<Hint>& hints() const { return m_hints; }
    [[nodiscard]] const SiblingVersions& siblings() const { return m_siblings; }

private:
    struct Layer {
        std::string member;
        std::string name;
        std::string path;
        std::string entries; // The names of the entries that lead to it, each followed by a zero byte.
        int depth = 0;
        size_t held_bytes = 0; // The memory that the layers around this one hold.

        [[nodiscard]] std::string member_of(const std::string& entry) const;
    };
    struct Candidate {
        const plugins::Container* container;
        preheat_pack pack;
    };

    template <class Access> auto access_disk(const Access& access);
    void read(Input& input, Layer layer);
    void hold_in_memory(Input& input, Layer& layer) const;
    std::vector<Candidate> recognise(Input& input, Layer& layer);
    bool unpack(Input& input, const Candidate& candidate, Layer& layer);
    bool read_entry(const PackVisitor::Entry& entry, const Layer& outer);
    void add_hint(Hint hint, const Layer& layer);
    std::optional<PackSource::Sibling> open_sibling(const std::string& name, Layer& layer);
    std::optional<PackSource::Sibling> open_on_disk(const std::string& name);
    std::optional<PackSource::Sibling> unpack_sibling(const std::string& member, Layer& layer);
    void visit(Input& input, const Layer& layer, uint64_t end);
    bool forget_taken(const Layer& layer);
    void count_unpacked(uint64_t unpacked_bytes);
    [[nodiscard]] std::string as_wanted(const std::string& member) const;
    [[nodiscard]] bool leads_to_wanted(const std::string& member) const;

    const plugins::Containers& m_containers;
    const Limits& m_limits;
    std::optional<Members> m_wanted;
    std::function<bool(const std::string& member)> m_filter;
    bool m_ignores_case;
    bool m_has_passing_problem = false;
    bool m_unpacks_wanted = true; // If not, a wanted member is visited as it is stored, even if it is a pack.
    Visit m_visit;
    const File* m_file = nullptr;
    uint64_t m_visits = 0;
    uint64_t m_last_taken = 0;
    std::string m_visited_entries;
    std::map<std::string, uint64_t> m_taken; // By Layer::entries.
    uint64_t m_allowed_bytes = 0;
    uint64_t m_unpacked_bytes = 0;
    std::vector<std::string> m_problems;
    std::vector<Hint> m_hints;
    SiblingVersions m_siblings;
};

} // namespace preheat::scan

#pragma once
#include "host/core/plugins/translator.hpp"
#include "host/shaders/scan/file.hpp"
#include "host/shaders/scan/limits.hpp"
#include "host/shaders/scan/pipeline_hint.hpp"
#include "host/shaders/scan/siblings.hpp"

#include <map>
#include <stop_token>

namespace preheat::scan {

// Where a program lies, from the file on disk that was scanned.
struct Place {
    // "" for that file itself, else the path that leads on from it through packs: "maps.tar/shaders/sky.frag".
    // A file that is only compressed keeps the path of the compressed file.
    std::string member;
    uint64_t offset = 0;

    auto operator<=>(const Place&) const = default;
};

struct Find {
    Place place;
    ProgramId program;
};

// A file that looks like a shader, and in which no translator found a program.
struct PassedOver {
    std::string path;
    std::string reason;
};

struct Listing {
    std::vector<Find> finds;           // In the order of the file.
    std::vector<std::string> problems; // What could not be read, each with its full path and the cause.
    std::vector<PipelineHint> pipelines;
    SiblingVersions siblings;
    std::vector<PassedOver> passed_over;
};

// "game/base.wz/shaders/sky.frag"
std::string path_of(const std::filesystem::path& file, const Place& place);

// Finds programs with every translator that can, in bounded memory and without unpacking to disk. [any thread]
class Scanner {
public:
    // Returns false to end the scan. `program.bytes` lasts for the call.
    using Visitor = std::function<bool(const Place& place, const Program& program)>;

    // `translators` outlives this object. Once `stop` is requested, a scan ends early, with a part of its result.
    explicit Scanner(const plugins::Translators& translators, const Limits& limits = {}, std::stop_token stop = {});

    // A problem with the file or a part of it is in the listing, and the scan goes on.
    [[nodiscard]] Listing list(const File& file) const;
    // Reads only these members of `file`, as list() named them, and visits their programs. Those of an entry that a
    // later one replaces are visited too, so choose them by their ids. An exception from `visit` passes through.
    // Returns the problems.
    std::vector<std::string> read(const File& file, std::span<const std::string> members, const Visitor& visit) const;
    // Gives the programs that list() would name in one member, but no more than two. Returns the problems.
    std::vector<std::string> read_member(const std::filesystem::path& file, const std::string& member,
                                         std::map<ProgramId, Bytes>& programs) const;
    // Changes when list() could give another result for the same bytes.
    [[nodiscard]] Hash identity() const;

private:
    std::vector<const plugins::Translator*> m_finders;
    const plugins::Containers& m_containers;
    Limits m_limits;
    std::stop_token m_stop;
};

} // namespace preheat::scan

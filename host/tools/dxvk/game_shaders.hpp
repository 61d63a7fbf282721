#pragma once
#include "host/precompile/context.hpp"

#include <stop_token>

namespace preheat::dxvk {

struct Shader {
    preheat_stage_kind stage = PREHEAT_STAGE_UNKNOWN;
    Hash content;
    std::string path;
    Bytes dxbc;
};

// The distinct shaders in a game's files that DXVK compiles as they are created: vertex, pixel and compute shaders.
// [one thread at a time]
class GameShaders {
public:
    // `context` outlives this object.
    GameShaders(const precompile::Context& context, std::vector<std::filesystem::path> files, std::stop_token stop);

    // Lists further files for a few seconds. Returns true once all are listed, which the other calls need.
    bool list_some();
    [[nodiscard]] const std::set<Hash>& all() const { return m_all; }
    // Returns some of those that are not in `passed_over`, in the order of the files and each only once. Returns none
    // if none is left.
    std::vector<Shader> read_some(const std::set<Hash>& passed_over);

private:
    // Each shader of a file, with the member that holds it.
    using Members = std::map<Hash, std::string>;

    const precompile::Context& m_context;
    const std::vector<std::filesystem::path> m_files;
    const std::stop_token m_stop;
    std::vector<Members> m_unread; // It has an element for each file that is listed.
    std::set<Hash> m_all;
};

} // namespace preheat::dxvk

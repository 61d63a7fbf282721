#include "host/core/platform/child_process.hpp"

#include "host/core/platform/paths.hpp"

namespace preheat::platform {

std::vector<Descriptor> ChildProcess::connect(const std::filesystem::path& program, std::vector<std::string>& arguments,
                                              size_t channel_count) {
    arguments.insert(arguments.begin(), (program.empty() ? own_program() : program).string());
    std::vector<Descriptor> childs_ends;
    for (size_t i = 0; i != channel_count; ++i) {
        auto [ours, theirs] = connected_pair();
        arguments.push_back(std::to_string(theirs.number()));
        m_channels.emplace_back(ours.release());
        childs_ends.push_back(std::move(theirs));
    }
    return childs_ends;
}

} // namespace preheat::platform

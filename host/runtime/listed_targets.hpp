// What the device configurations of imported lists add to a game's targets, and what a list says of this machine's.
// docs/recordings.md has the rules. [any thread]
#pragma once
#include "host/precompile/usage/lists.hpp"
#include "host/runtime/configurations.hpp"

namespace preheat::runtime {

// The applications whose configurations were imported.
class ListedApplications {
public:
    explicit ListedApplications(store::Store& store);

    // Gives each application's pipelines to the targets that have played it, and adds a target for each other
    // application. `targets` are in the order of importance, which this does not keep.
    void add_to(std::vector<Target>& targets, const precompile::Origins& origins) const;

private:
    struct Application {
        Hash name;
        Hash best;                                               // The name of its first configuration.
        std::vector<vulkan::DeviceConfiguration> configurations; // The best comes first.
    };

    std::vector<Application> m_all;
};

// It reads the game's executable, to tell its version.
precompile::OwnPlays own_plays(store::Store& store);

} // namespace preheat::runtime

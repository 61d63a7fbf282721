// Which device configuration created each pipeline, and which pipelines are built for one. [any thread]
#pragma once
#include "host/core/store/store.hpp"

#include <unordered_set>

namespace preheat::precompile {

// There is a row for each pair, which never changes, so processes cannot lose each other's. Its key is the XOR of the
// two names, so that the list of keys answers every question. Its value is the configuration's name.
store::Key origin_key(const Hash& configuration, const Hash& description);
// Call it before the description is stored, or a reader may take the pipeline for an imported one.
void note_origin(store::Store& store, const Hash& configuration, const Hash& description);

// The stored pipelines and their origins, as far as they are written.
class Origins {
public:
    explicit Origins(const store::Store& store);

    [[nodiscard]] const std::vector<Hash>& pipelines() const { return m_pipelines; }
    [[nodiscard]] bool was_created_by(const Hash& configuration, const Hash& description) const;
    // Returns false for a pipeline that was only declared or imported, or that Preheat 1.0 recorded.
    [[nodiscard]] bool has_origin(const Hash& description) const;

private:
    // They are listed in the reverse of the order in which they are written.
    std::vector<Hash> m_pipelines;
    std::unordered_set<Hash> m_origins;
    std::vector<Hash> m_configurations;
};

// How a pipeline comes to be built for a configuration.
enum class PipelineOrigin : uint8_t { created_here, inherited, unknown };

// What is built on one device. The default is all the work of a game that has not run under the layer.
struct Selection {
    Hash configuration; // It is zero for the configuration in the table `device_choice`, or if there is none.
    std::vector<Hash> predecessors; // Their pipelines are built too, as far as the device supports them.
    bool has_files = true;          // Whether the programs in the game's files are built.
    bool has_unknown = true;        // Whether the pipelines of no known origin are built.
    bool has_predictions = true;
    bool is_superseded = false; // Then nothing is built for it unless its own GPU is there.
    // The imported pipelines of these applications are built. See application_of().
    std::vector<Hash> applications;
    // Those of these applications do not count as being of no known origin.
    std::vector<Hash> placed_applications;

    bool operator==(const Selection&) const = default;

    [[nodiscard]] std::vector<std::pair<Hash, PipelineOrigin>> pipelines(const store::Store& store) const;
    // Returns what stays the same when the driver is replaced, for LruOrder::note_version. Two configurations of one
    // `model` may get different device keys from the same driver, and neither replaces the other.
    [[nodiscard]] Hash maker(const Hash& model) const;
};

} // namespace preheat::precompile

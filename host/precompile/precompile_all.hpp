// Precompiles a whole game while the caller waits, and sums up the result.
#pragma once
#include "host/core/plugins/selected_policies.hpp"
#include "host/precompile/context.hpp"
#include "host/precompile/outcome.hpp"
#include "host/precompile/shard.hpp"

namespace preheat::precompile {

struct Options {
    std::vector<std::filesystem::path> roots;
    unsigned jobs = 1;
    bool look_only = false;      // Nothing is built, and the summary says how things stand.
    bool pipelines_only = false; // No file is read. Use it with `look_only`.
    bool retry_failed = false;
    // If set, only what its scheduler puts before play is made.
    std::shared_ptr<const plugins::SelectedPolicies> before_play;
    Shard shard; // The other shards are neither built nor counted.
    // It is called on the caller's thread, about ten times a second and at the end, and returns false to stop.
    std::function<bool(const Progress&)> progress;
};

struct Summary {
    Tally programs;
    Tally pipelines;
    uint64_t translated = 0; // A program that has not failed is translated or reused, if it has a stage.
    uint64_t reused = 0;
    uint64_t built = 0;
    uint64_t predicted = 0;       // How many of `built` are predictions.
    std::vector<Outcome> remarks; // The outcome of each item that is neither ready nor left.
    std::vector<std::string> problems;
    // The programs that are left out because they cannot pay. They are in `programs.all`, and have no verdict.
    uint64_t skipped = 0;
    std::vector<std::string> skipped_work; // See WorkList::skipped_work().
    Payoff payoff;
    std::optional<vulkan::DeviceProfile> device; // The first device that could be opened.
    // The Selection::maker and the key of each device on which something is left.
    std::vector<std::pair<Hash, Hash>> unfinished_devices;
    std::string why_no_device;
    bool stopped = false;
    bool prepared = false; // The checkpoints say that all of this is done.

    // The pipelines that play has used and that cannot be built, and the remark on one of them.
    uint64_t used_but_not_built = 0;
    std::optional<Outcome> first_not_built;
    // The caller sets these two.
    uint64_t not_recorded = 0; // The pipelines that the last play could not record.
    bool driver_keeps_nothing = false;

    // Returns how much is ready, of what can be built and what play has used.
    [[nodiscard]] unsigned percent() const;
};

// Scans the roots, translates and builds what the store lacks, then builds the pipelines that the game has
// declared or that were recorded, and then predictions. All that it reports as done is written when it returns.
// It does so for each of `devices` in turn, and counts a pipeline that several have once, with its worst verdict.
Summary precompile_all(const Options& options, std::span<const Context> devices);

} // namespace preheat::precompile

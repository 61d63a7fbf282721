#pragma once
#include "host/tools/plugin_check/samples.hpp"

#include <preheat/container.h>

#include <map>

namespace preheat::plugin_check {

// How a host, within the contract, might list a pack.
struct Manner {
    bool checks_hinted_names = false; // The host ignores a wrong one, which a damaged pack may give.
    bool source_is_in_order = false;
    bool reads_backwards = false;         // Those entries that allow it.
    std::optional<std::string> only_name; // The only entry that is wanted and read.
    size_t max_entries = 10'000;
    size_t max_source_reads = SIZE_MAX; // Further ones fail.
    uint64_t max_bytes = 256 << 20;     // Of all entries together.
};

struct Unpacked {
    preheat_access access = PREHEAT_ACCESS_NONE;
    Outcome outcome;
    // Each name with the hash of the entry's bytes. That is zero for a link or a folder, and if it was not read whole.
    std::vector<std::pair<std::string, Hash>> entries;
    bool is_complete = true; // No limit of the Manner was reached.
    size_t source_reads = 0;

    [[nodiscard]] std::map<std::string, Hash> readable() const;
};

// Calls `recognise`, and then `list` if the file is a pack. Throws a Violation for a call that breaks the contract.
// Siblings are taken from `files`. [any thread]
Unpacked unpack_sample(Probe& probe, const plugins::Instance& container, const SampleFile& file,
                       std::span<const SampleFile> files, const Manner& manner = {});

} // namespace preheat::plugin_check

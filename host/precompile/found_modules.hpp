#pragma once
#include "host/core/platform/work_thread.hpp"
#include "host/precompile/context.hpp"

#include <stop_token>

namespace preheat::precompile {

// Looks for SPIR-V in a folder that the user has not named, within limits and on a thread of low priority. Once play
// has shown that the game uses those modules as they are, it stores them as candidates for guesses. The folder is no
// part of a work list, so nothing waits for it, and nothing of it goes to a shared cache.
class FoundModules {
public:
    // It is called on this object's thread, because a file system may not answer.
    using FindFolder = std::function<std::optional<std::filesystem::path>()>;

    FoundModules(Context context, FindFolder find_folder); // What `context` refers to outlives this object.
    // Stop the context's executor first, or this waits for the file that is being scanned.
    ~FoundModules();

private:
    // The modules of one file, each with the member that holds it.
    using Modules = std::map<ProgramId, std::string>;
    using Listings = std::map<std::filesystem::path, Modules>;
    struct Search;
    friend std::optional<std::string> found_folder(store::Store& store);

    void work();
    void go_on_with(Search& search) const;
    // Returns none if the time was up before all the files were listed. `hints` gets those of the files that it reads.
    std::optional<Listings> list(std::span<const std::filesystem::path> files, Search& search,
                                 std::vector<scan::PipelineHint>& hints) const;
    void store_candidates(Listings listings, Search& search) const;
    // Returns the bytes that it has stored.
    uint64_t store_candidate(const Program& program) const;
    // Returns false if this object ends first.
    [[nodiscard]] bool wait_until_files_pay() const;

    const Context m_context;
    std::filesystem::path m_folder;
    std::stop_source m_stop;
    platform::WorkThread m_thread; // It is the last member, so it is joined before the others end.
};

// Returns as many files of a folder that the user has not named as may be read. Throws a FatalError after a stop.
std::vector<std::filesystem::path> files_to_search(const std::filesystem::path& folder, const std::stop_token& stop);
// Returns the folder that a FoundModules has last looked into, unless the user has named files.
std::optional<std::string> found_folder(store::Store& store);
bool has_named_files(const store::Store& store);

} // namespace preheat::precompile

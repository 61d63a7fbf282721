#pragma once
#include "host/core/base/hash.hpp"
#include "host/core/platform/child_process.hpp"
#include "host/tools/recipe/plan.hpp"

#include <mutex>

namespace preheat::recipe {

// A recipe's tools as they are at one moment. A pinned one runs from a copy of its own, which is made when it is
// first needed. Every failure is an Error that names the tool.
class ToolSet {
public:
    // `scratch` is called, on any thread, if it needs a folder. That must be empty and outlive this object.
    explicit ToolSet(std::function<std::filesystem::path()> scratch) : m_scratch(std::move(scratch)) {}

    // Call it once, before all else. It finds and hashes the tools, checks the pins, and runs the probes. `recipe`
    // outlives this object.
    files::Facts examine(const Recipe& recipe, const Plan& plan);

    // Any thread may call the functions below.

    // Returns all about a step's program that its result can depend on, with no path of this machine.
    [[nodiscard]] Bytes identity(const Run& run) const;
    // Puts the declared tools into `folder`, and says how to start the program there.
    [[nodiscard]] platform::IsolatedCommand prepare(const Run& run, const std::filesystem::path& folder);
    // Call it after prepare(). It looks only at file times, and returns false if one of the tools may have been written
    // to since it was hashed.
    [[nodiscard]] bool is_untouched(const Run& run) const;
    // Hashes every copy again, and throws if a step has changed one.
    void verify_copies() const;

private:
    struct Found {
        const Tool* tool = nullptr;
        std::filesystem::path file;
        files::Entry entry;
        std::optional<files::Sha256> probe_output;
        Hash file_version;

        std::mutex unpacking;
        std::filesystem::path folder; // Empty until it is needed.
        files::Manifest content;
        Hash folder_version;
    };

    void examine(Found& found, const Recipe& recipe, const Plan& plan);
    void probe(Found& found, const Plan& plan);
    const std::filesystem::path& folder_of(Found& found);
    [[nodiscard]] static std::string fact_of(const Found& found);

    std::function<std::filesystem::path()> m_scratch;
    std::map<std::string, Found> m_tools;
};

} // namespace preheat::recipe

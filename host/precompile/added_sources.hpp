#pragma once
#include "host/core/base/program.hpp"
#include "host/shaders/scan/file.hpp"

#include <map>
#include <mutex>

namespace preheat::precompile {

// The files and programs that a game has handed over for precompiling, because only it can read them. [any thread]
class AddedSources {
public:
    struct AddedProgram {
        ProgramId id;
        Bytes bytes;
        std::string name;
    };
    using Programs = std::vector<std::shared_ptr<const AddedProgram>>;

    // It replaces an earlier file of the same name.
    void add(const scan::File& file) {
        const std::lock_guard lock{m_mutex};
        m_files.insert_or_assign(file.path, file);
    }
    void add(AddedProgram program) {
        const std::lock_guard lock{m_mutex};
        m_programs.push_back(std::make_shared<const AddedProgram>(std::move(program)));
    }

    [[nodiscard]] std::map<std::filesystem::path, scan::File> files() const {
        const std::lock_guard lock{m_mutex};
        return m_files;
    }
    [[nodiscard]] Programs programs() const {
        const std::lock_guard lock{m_mutex};
        return m_programs;
    }

private:
    mutable std::mutex m_mutex;
    std::map<std::filesystem::path, scan::File> m_files;
    Programs m_programs;
};

} // namespace preheat::precompile

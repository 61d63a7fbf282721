#pragma once
#include "macros.hpp"
#include "spirv_tools.hpp"

namespace preheat::translator {

struct Options {
    std::string preamble;
    std::string version_line; // Taken out of the preamble, for sources that have none.
    ListedMacros macros;
    int vulkan_minor = 1;
    std::string optimize;
    bool auto_bind = false;
    bool relaxed = false;
    std::map<char, uint32_t> register_shifts; // By HLSL's letter: b, s, t or u.
};

// glslang, which is started by the first compilation. [any thread]
class Compiler {
public:
    Compiler() = default;
    Compiler(const Compiler&) = delete;
    Compiler& operator=(const Compiler&) = delete;
    ~Compiler();

    // `module` is valid for Vulkan.
    Status compile(const preheat_program& program, const Options& options, const Questions& host, Words& module) const;

private:
    void start_glslang() const;

    mutable bool m_started = false;
};

} // namespace preheat::translator

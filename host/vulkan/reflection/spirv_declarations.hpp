#pragma once
#include "host/vulkan/reflection/spirv_constants.hpp"

namespace preheat::vulkan::spirv {

// The global variables of a module, as a module of their own that SPIRV-Cross can safely be given.
//
// SPIRV-Cross recurses through types, constants and calls without a bound, and refuses a whole module for one
// declaration that it does not know. So this module has no functions, names or composite constants. A buffer address
// is a 64-bit integer in it, so no type leads back to itself, and an array's length is evaluated. A type that is
// unknown or nested too deep is left out, with all that is made of it.
class Declarations {
public:
    // `constants` gets each instruction before this object does, and outlives it.
    Declarations(const Constants& constants, size_t module_bytes);

    // Takes the instructions before the first function, in order. Throws an Error if a variable that the layout or
    // the limits depend on must be left out.
    void add(const Instruction& instruction);

    [[nodiscard]] std::vector<uint32_t> module() const;

private:
    void add_type(const Instruction& instruction, size_t first_part, size_t end_of_parts);
    void add_integer(uint32_t id, uint32_t bits);
    void add_array(const Instruction& instruction);
    void add_scalar(const Instruction& instruction);
    void add_variable(const Instruction& instruction);
    void write(uint32_t opcode, std::initializer_list<uint32_t> operands);
    void copy(const Instruction& instruction);
    void keep(uint32_t id, uint32_t depth);
    [[nodiscard]] bool is_kept(uint32_t id) const { return m_depths.contains(id); }

    const Constants& m_constants;
    const size_t m_id_bound;
    std::unordered_map<uint32_t, uint32_t> m_depths; // Of each id that is kept.
    std::vector<uint32_t> m_words;
    uint32_t m_highest_id = 0;
};

} // namespace preheat::vulkan::spirv

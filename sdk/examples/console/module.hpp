#pragma once
#include <spirv/unified1/spirv.h>

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace console {

using Id = uint32_t;
using Words = std::vector<uint32_t>;

// Collects a SPIR-V module's instructions in any order, and gives them in the order that SPIR-V wants.
class Module {
public:
    enum Section { preamble, decorations, declarations, code, section_count };

    Id new_id() { return m_next_id++; }
    void add(Section section, SpvOp op, const Words& operands);

    // Equal calls give one type or constant.
    Id type(SpvOp op, const Words& operands = {});
    Id constant(Id type, uint32_t bits);

    Id variable(SpvStorageClass storage, Id pointee);
    void decorate(Id target, SpvDecoration decoration, uint32_t value);
    // An instruction with a result, in the code.
    Id compute(SpvOp op, Id result_type, Words operands);

    [[nodiscard]] std::string bytes() const;

private:
    Id m_next_id = 1;
    std::array<Words, section_count> m_sections;
    std::map<std::pair<SpvOp, Words>, Id> m_declared;
};

// Operands with a literal string between them.
Words with_text(Words start, std::string_view text, const Words& rest = {});

} // namespace console

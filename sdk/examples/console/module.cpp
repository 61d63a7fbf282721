#include "module.hpp"

namespace console {

void Module::add(Section section, SpvOp op, const Words& operands) {
    Words& words = m_sections[section];
    words.push_back(static_cast<uint32_t>(operands.size() + 1) << SpvWordCountShift | op);
    words.insert(words.end(), operands.begin(), operands.end());
}

Id Module::type(SpvOp op, const Words& operands) {
    Id& id = m_declared[{op, operands}];
    if (id == 0) {
        id = new_id();
        Words all = operands;
        all.insert(all.begin(), id);
        add(declarations, op, all);
    }
    return id;
}

Id Module::constant(Id type, uint32_t bits) {
    Id& id = m_declared[{SpvOpConstant, {type, bits}}];
    if (id == 0) {
        id = new_id();
        add(declarations, SpvOpConstant, {type, id, bits});
    }
    return id;
}

Id Module::variable(SpvStorageClass storage, Id pointee) {
    const Id id = new_id();
    add(declarations, SpvOpVariable, {type(SpvOpTypePointer, {storage, pointee}), id, storage});
    return id;
}

void Module::decorate(Id target, SpvDecoration decoration, uint32_t value) {
    add(decorations, SpvOpDecorate, {target, decoration, value});
}

Id Module::compute(SpvOp op, Id result_type, Words operands) {
    const Id id = new_id();
    operands.insert(operands.begin(), {result_type, id});
    add(code, op, operands);
    return id;
}

std::string Module::bytes() const {
    constexpr uint32_t version_1_0 = 0x10000;
    Words words{SpvMagicNumber, version_1_0, 0, m_next_id, 0};
    for (const Words& section : m_sections) {
        words.insert(words.end(), section.begin(), section.end());
    }
    return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint32_t)};
}

Words with_text(Words start, std::string_view text, const Words& rest) {
    const size_t at = start.size();
    start.resize(at + text.size() / sizeof(uint32_t) + 1);
    text.copy(reinterpret_cast<char*>(&start[at]), text.size());
    start.insert(start.end(), rest.begin(), rest.end());
    return start;
}

} // namespace console

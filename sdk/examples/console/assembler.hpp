// Writes console programs, for the sample game and for tests. Each result gets a register of its own.
#pragma once
#include "bytecode.hpp"

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace console {

class Assembler;

struct Value {
    Assembler* program = nullptr;
    uint8_t index = 0;
};

class Assembler {
public:
    void run(const Instruction& instruction) { m_code.push_back(instruction); }

    Value result(Op op, uint8_t a = 0, uint8_t b = 0, uint32_t value = 0) {
        if (m_registers_used > UINT8_MAX) {
            throw std::length_error{"the program needs more than 256 registers"};
        }
        const auto to = static_cast<uint8_t>(m_registers_used++);
        run({op, to, a, b, value});
        return {this, to};
    }

    Value number(float value) { return result(Op::constant, 0, 0, std::bit_cast<uint32_t>(value)); }
    Value input(uint8_t location) { return result(Op::input, location); }
    Value uniform(Buffer buffer, uint32_t row) { return result(Op::uniform, buffer, 0, row); }
    Value sample(Op op, uint8_t slot, Place handle, Value at) {
        return result(op, at.index, slot, std::bit_cast<uint32_t>(handle));
    }
    void output(uint8_t location, Value value) { run({Op::output, location, value.index}); }
    void assign(Value to, Value from) { run({Op::shuffle, to.index, from.index, from.index, 0x03020100}); }

    template <class Body> void unless_null(Place pointer, Body body) { guard(Op::skip_if_null, pointer, 0, body); }
    template <class Body> void if_word_is(Place place, uint8_t word, Body body) {
        guard(Op::skip_unless_word, place, word, body);
    }

    [[nodiscard]] std::string bytes() const {
        return {reinterpret_cast<const char*>(m_code.data()), m_code.size() * sizeof(Instruction)};
    }

private:
    template <class Body> void guard(Op op, Place place, uint8_t word, Body body) {
        const size_t at = m_code.size();
        run({.op = op, .a = word, .value = std::bit_cast<uint32_t>(place)});
        body();
        if (m_code.size() - at - 1 > UINT8_MAX) {
            throw std::length_error{"a skip reaches past 255 instructions"};
        }
        m_code[at].to = static_cast<uint8_t>(m_code.size() - at - 1);
    }

    std::vector<Instruction> m_code;
    uint32_t m_registers_used = 0;
};

inline Value apply(Op op, Value a, Value b = {}) {
    return a.program->result(op, a.index, b.index);
}

// `components` has xyzw for those of `a`, and XYZW for those of `b`.
inline Value shuffle(Value a, Value b, std::string_view components) {
    uint32_t value = 0;
    for (size_t i = 0; i != 4; ++i) {
        value |= static_cast<uint32_t>(std::string_view{"xyzwXYZW"}.find(components.at(i))) << 8 * i;
    }
    return a.program->result(Op::shuffle, a.index, b.index, value);
}

inline Value shuffle(Value a, std::string_view components) {
    return shuffle(a, a, components);
}

inline Value operator+(Value a, Value b) {
    return apply(Op::add, a, b);
}

inline Value operator-(Value a, Value b) {
    return apply(Op::subtract, a, b);
}

inline Value operator*(Value a, Value b) {
    return apply(Op::multiply, a, b);
}

inline Value operator+(Value a, float b) {
    return a + a.program->number(b);
}

inline Value operator*(Value a, float b) {
    return a * a.program->number(b);
}

} // namespace console

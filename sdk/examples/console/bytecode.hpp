// The shaders of an imaginary console. A program is a row of instructions, which work on 256 registers of four floats.
// Registers start as zero. Numbers are little-endian, here and in a pack.
//
// As on a real console, a program alone does not say what it does. That also depends on the constant buffers, on the
// texture table and on how it is launched.
#pragma once
#include <bit>
#include <cstdint>

namespace console {

static_assert(std::endian::native == std::endian::little);

// `to`, `a`, `b` and `value` are the instruction's fields; r[a] is a register.
enum class Op : uint8_t {
    constant, // r[to] = the float `value`, four times
    shuffle,  // r[to] = components of r[a] (0 to 3) and r[b] (4 to 7), one for each byte of `value`
    add,      // r[to] = r[a] + r[b], and so on
    subtract,
    multiply,
    maximum,
    power,
    dot,  // Of four components, into all four.
    sine, // r[to] = sin(r[a])
    normalize,

    // Vertex and fragment programs:
    input,        // r[to] = input `a`
    output,       // output `to` = r[a]
    uniform,      // r[to] = row `value` of constant buffer `a`
    sample,       // r[to] = texture slot `b` at r[a].xy. The texture's handle is at the place `value`.
    sample_depth, // The same, compared with r[a].z.
    // Vertex programs:
    position, // The vertex is at r[a].
    // Compute programs:
    thread_id, // r[to] = the thread's place in the whole launch
    store,     // The target image at r[a].xy = r[b]

    skip_unless_word, // Skips `to` instructions unless the word at the place `value` is `a`.
    skip_if_null,     // Skips `to` instructions if the pointer at the place `value` is null.

    // Only in the translator's IR:
    discard_below, // Drops the fragment if r[a].w is less than the float `value`.
    default_input, // r[to] = (0, 0, 0, 1)
};

struct Instruction {
    Op op = Op::constant;
    uint8_t to = 0;
    uint8_t a = 0;
    uint8_t b = 0;
    uint32_t value = 0;
};
static_assert(sizeof(Instruction) == 8);

// Where a word lies in the constant buffers. It fits an instruction's `value`.
struct Place {
    uint16_t offset = 0; // In bytes.
    uint16_t buffer = 0;
};

// The constant buffers that `uniform` reads. A place may be in any buffer.
enum Buffer : uint8_t { frame_buffer, draw_buffer, material_buffer };

constexpr uint32_t uniform_buffer_count = 3;
constexpr uint32_t max_rows = 1024;
constexpr uint32_t max_draw_rows = 8;
constexpr uint32_t texture_slot_count = 2;
constexpr uint32_t location_count = 8; // Of inputs, and of a vertex program's outputs. A fragment program has one.
constexpr uint32_t max_program_bytes = 1 << 20;

} // namespace console

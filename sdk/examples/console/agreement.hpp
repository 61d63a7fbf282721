// What the game and the translator agree on, besides the bytecode.
#pragma once
#include <preheat/plugin.h>

// The translator's entry point, where it is linked into the game.
extern "C" const preheat_library* console_translator();

namespace console {

constexpr const char* format_name = "console";

// The questions. The first three have a buffer and an offset as their indices.
namespace topic {
// A decimal number. By default 0.
constexpr const char* buffer_word = "buffer_word";
// Of the texture whose handle lies there now: "2d", the default, or "rect", whose coordinates count texels. Handles
// change from run to run, so a question that held one would never be met again.
constexpr const char* texture_type = "texture_type";
// "no" or "yes". It is open, so both are prepared.
constexpr const char* pointer_is_null = "pointer_is_null";
// Three numbers. By default "8 8 1".
constexpr const char* work_group_size = "work_group_size";
} // namespace topic

// A pipeline's state for `finish` is empty, or this and a number: fragments with less alpha, in 255ths, are dropped.
constexpr const char* alpha_test = "alpha_test ";

// The resources in Vulkan:
//   set 0, binding 0        the frame's buffer; for compute, binding 4 is the target image (RGBA8)
//   push constants          the draw's buffer
//   set 1, bindings 0, 1    the texture slots, as combined image samplers
//   set 1, binding 2        the material's buffer
constexpr uint32_t target_image_binding = 4;
constexpr uint32_t material_buffer_binding = 2;

} // namespace console

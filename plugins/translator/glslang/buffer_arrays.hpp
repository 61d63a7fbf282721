// glslang takes the first index of an array of structured or byte address buffers for an index into one buffer. It then
// crashes, or reads the wrong place. So it gets no such array: each use becomes a buffer of its own, with a variable
// for its index, and the array is put together again in the SPIR-V.
//
//   StructuredBuffer<T> all[4];      StructuredBuffer<T> use0; static uint index0; StructuredBuffer<T> use1; ...
//   all[n][i]                        use0[(index0 = n, i)]
//   all[n].Load(i)                   (index1 = n, use1.Load(i))
#pragma once
#include "spirv_tools.hpp"
#include "token_editor.hpp"

namespace preheat::translator {

struct BufferArray {
    std::string name;
    size_t use_count = 0;
    bool has_length = false;
};

// Fails for an array that is declared or used in any other way than above.
Status split_buffer_arrays(TokenEditor& source, std::vector<BufferArray>& arrays);

// `module` is what glslang made of the edited source, before any optimisation.
Status join_buffer_arrays(const std::vector<BufferArray>& arrays, Words& module);

} // namespace preheat::translator

// Windows has no aligned memory that free() takes back. The loader and the layers ask for no more than malloc() gives.
#pragma once
#include <cstddef>
#include <cstdlib>

namespace std {

inline void* aligned_alloc(size_t alignment, size_t size) {
    return alignment <= alignof(max_align_t) ? malloc(size) : nullptr;
}

} // namespace std

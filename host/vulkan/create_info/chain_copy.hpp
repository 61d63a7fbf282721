#pragma once
#include <vulkan/vulkan_core.h>

#include <vector>

namespace preheat::vulkan {

// Returns 0 for a struct that this build does not know.
size_t size_of_chained(VkStructureType type);

// Owns the structs that Preheat adds to a pNext chain, and copies of those that it changes. The game's own structs may
// lie in read-only memory, or be read by another thread.
class ChainCopy {
public:
    // Copies the structs of `chain` up to the one with this sType, points `chain` at the copies, and returns the copy
    // of that struct. Returns null and leaves `chain` unchanged if there is no such struct, or if this build does not
    // know one before it.
    template <class Struct> [[nodiscard]] Struct* writable(const void*& chain, VkStructureType type) {
        return static_cast<Struct*>(copy_up_to(chain, type));
    }
    // Takes that struct out of `chain`, where writable() would return it.
    void remove(const void*& chain, VkStructureType type);
    // Puts a zeroed struct of `size` bytes at the head of `chain`, and returns it. It never moves.
    void* add(VkStructureType type, size_t size, const void*& chain);

private:
    void* copy_up_to(const void*& chain, VkStructureType type);

    std::vector<std::vector<uint64_t>> m_structs;
};

} // namespace preheat::vulkan

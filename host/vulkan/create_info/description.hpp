// A description is a Vulkan create info as bytes: all that is needed to create the object again, on any machine.
//
// It is the struct's sType, then its fields in order, in the numbers and strings of base/packing.hpp:
//   number      its bits, whatever its type
//   pointer     0 for null or no elements; else their count, then each
//   text        0 for null; else 1, then a string
//   union       the member that its selector names
//   pNext       the count of chained structs, then each in order of sType: its sType and its other fields
//   handle      a string: empty for null, a shader module's hash, or any other object's description
//
// So a link holds its libraries, and no description holds code. A pipeline's basePipelineIndex is 0 if a game declared
// it to Preheat, which may then split it, and -1 if it was recorded and is built as it stands.
#pragma once
#include "host/vulkan/create_info/handles.hpp"
#include "host/vulkan/create_info/recording.hpp"

#include <deque>
#include <memory>
#include <span>

namespace preheat::vulkan {

// These convert between a handle that is not null and the string that stands for it in a description.
using NameHandle = std::function<Bytes(VkObjectType type, uint64_t handle)>;
using FindHandle = std::function<uint64_t(VkObjectType type, ByteView name)>;

inline constexpr int32_t recorded_mark = -1;
inline constexpr int max_library_depth = 8;
// The deepest library may still name a layout, a set layout, a sampler and its conversion.
inline constexpr int max_object_depth = max_library_depth + 4;
inline constexpr size_t max_description_bytes = 4 << 20;

struct Indescribable : Error {
    explicit Indescribable(VkStructureType unknown);
    explicit Indescribable(const Unrecorded& cause) : Indescribable(cause, Error{cause.reason, PREHEAT_UNSUPPORTED}) {}
    Indescribable(Unrecorded cause, const Error& error) : Error(error), why(std::move(cause)) {}

    Unrecorded why;
};

// Removes from a create info what must not be read, and what must not affect its description.
class Normalizer {
public:
    virtual ~Normalizer() = default;

    [[nodiscard]] virtual bool keeps(const VkBaseInStructure& chained) const = 0;
    // describe() calls this with a copy of each struct that has an sType, before it follows the struct's pointers.
    virtual void edit(VkBaseInStructure& copy) const = 0;
};

// Every pointer in `info` must be null or valid after `normalizer` has edited it. Both functions throw Indescribable
// for a struct that this build does not know.
Bytes describe(const void* info, const NameHandle& name_handle, const Normalizer* normalizer = nullptr);
void require_describable(const void* chain);

// A create info made again from its description. It owns all that it points to.
class CreateInfo {
public:
    // Throws an Error for bytes that are no description.
    CreateInfo(ByteView description, const FindHandle& find_handle);

    [[nodiscard]] VkStructureType type() const { return as<VkBaseInStructure>().sType; }
    template <class Info> [[nodiscard]] Info& as() const { return *static_cast<Info*>(m_root); }

private:
    std::vector<std::vector<uint64_t>> m_memory;
    void* m_root = nullptr;
};

// Makes handles that only point to their strings, so that descriptions can be read and edited without a device.
class PlaceholderHandles {
public:
    template <class Handle> Handle add(ByteView name) {
        return to_handle<Handle>(reinterpret_cast<uintptr_t>(&m_names.emplace_back(name)));
    }
    template <class Handle> static const Bytes& name_of(Handle handle) {
        return *reinterpret_cast<const Bytes*>(static_cast<uintptr_t>(to_number(handle)));
    }

    CreateInfo read(ByteView description);
    static Bytes describe(const void* info);

private:
    std::deque<Bytes> m_names;
};

// Returns an empty span for a null pointer, whatever the count.
template <class Element> std::span<const Element> span_of(const Element* first, size_t count) {
    return {first, first != nullptr ? count : 0};
}

// Returns the sType of a described struct, without reading the rest.
VkStructureType type_of_description(ByteView description);

// Returns the struct with this sType in a pNext chain, or null.
template <class Struct> const Struct* find_chained(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link != nullptr && link->sType != type) {
        link = link->pNext;
    }
    return reinterpret_cast<const Struct*>(link);
}

} // namespace preheat::vulkan

// On a 32-bit system, Vulkan's headers make every non-dispatchable handle a uint64_t, so overloads and templates cannot
// tell a VkImage from a VkBuffer. This header gives each a type of its own, which is laid out and passed as a uint64_t.
// It must come before Vulkan's headers, so a 32-bit build passes it to the compiler with -include.
#pragma once
#include <cstdint>
#include <type_traits>

namespace preheat::vulkan {

struct NullHandle {
    template <class Handle, class = std::enable_if_t<std::is_enum_v<Handle> || std::is_pointer_v<Handle>>>
    constexpr operator Handle() const {
        return {};
    }
    template <class Handle> friend constexpr bool operator==(const Handle& handle, NullHandle) { return !handle; }
};

// On i386 a uint64_t in a struct is aligned to 4 bytes, and a handle must be too.
enum class SomeHandle : uint64_t {};
template <class Member> struct AfterPointer {
    void* pointer;
    Member member;
};
static_assert(sizeof(AfterPointer<SomeHandle>) == sizeof(AfterPointer<uint64_t>));

} // namespace preheat::vulkan

#define VK_DEFINE_NON_DISPATCHABLE_HANDLE(Name) enum Name : uint64_t {};
#define VK_NULL_HANDLE (preheat::vulkan::NullHandle{})

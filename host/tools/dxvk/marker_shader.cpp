#include "host/tools/dxvk/marker_shader.hpp"

#include <array>
#include <cstdint>

namespace preheat::dxvk {
namespace {

// The shader writes these to a buffer, so every translation of it has them as constants.
constexpr std::array<uint32_t, 1> first_constant{0x48657250};
constexpr std::array<uint32_t, 1> second_constant{0x4d746165};

// clang-format off
constexpr std::array<uint32_t, 42> container{
    0x43425844, 0xc4b2cba6, 0xadd287be, 0x00f9c19b, 0x3e879f18, // "DXBC", and the checksum of all that follows
    1, 168, 3, 44, 60, 76,                                      // the version, the size, and the chunks' offsets
    0x4e475349, 8, 0, 8,                                        // "ISGN": no inputs
    0x4e47534f, 8, 0, 8,                                        // "OSGN": no outputs
    0x58454853, 84, 0x00050050, 21,                             // "SHEX": cs_5_0
    0x0100086a,                                                 // dcl_globalFlags refactoringAllowed
    0x0300009d, 0x0011e000, 0,                                  // dcl_uav_raw u0
    0x0400009b, 1, 1, 1,                                        // dcl_thread_group 1, 1, 1
    0x0a0000a6, 0x0011e032, 0, 0x00004001, 0,                   // store_raw u0.xy, l(0),
    0x00004002, first_constant[0], second_constant[0], 0, 0,    //     l(first, second, 0, 0)
    0x0100003e,                                                 // ret
};
// clang-format on

template <size_t size> ByteView bytes_of(const std::array<uint32_t, size>& words) {
    return {reinterpret_cast<const char*>(words.data()), sizeof words};
}

} // namespace

ByteView marker_shader() {
    return bytes_of(container);
}

bool is_marker_module(ByteView spirv) {
    return spirv.find(bytes_of(first_constant)) != ByteView::npos &&
           spirv.find(bytes_of(second_constant)) != ByteView::npos;
}

} // namespace preheat::dxvk

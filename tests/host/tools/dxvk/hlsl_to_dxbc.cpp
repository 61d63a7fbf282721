// Usage: hlsl_to_dxbc PROFILE < HLSL > DXBC
#include <vkd3d_shader.h>

#include <iostream>
#include <iterator>
#include <string>

int main(int count, char** arguments) {
    const std::string text{std::istreambuf_iterator<char>{std::cin}, {}};
    const vkd3d_shader_hlsl_source_info hlsl{.type = VKD3D_SHADER_STRUCTURE_TYPE_HLSL_SOURCE_INFO,
                                             .profile = count == 2 ? arguments[1] : ""};
    const vkd3d_shader_compile_info info{.type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                         .next = &hlsl,
                                         .source = {text.data(), text.size()},
                                         .source_type = VKD3D_SHADER_SOURCE_HLSL,
                                         .target_type = VKD3D_SHADER_TARGET_DXBC_TPF,
                                         .log_level = VKD3D_SHADER_LOG_ERROR};
    vkd3d_shader_code dxbc{};
    char* messages = nullptr;
    if (vkd3d_shader_compile(&info, &dxbc, &messages) != VKD3D_OK) {
        std::cerr << (messages != nullptr ? messages : "it does not compile\n");
        return 1;
    }
    std::cout.write(static_cast<const char*>(dxbc.code), static_cast<std::streamsize>(dxbc.size));
}

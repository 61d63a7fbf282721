#include "compiler.hpp"

#include <vkd3d_shader.h>

#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <memory>
#include <stdexcept>

namespace preheat::translator {
namespace {

// vkd3d-shader leaves out an instruction, or a part of one, that it cannot translate, and says so only in its debug
// output. Its other remarks there are about shaders that work.
constexpr std::array<std::string_view, 6> omissions{
    "Unhandled instruction %", "Unhandled src modifier",   "Extended multiplies not",
    "Texel offset not",        "Multiple streams are not", "Relative addressing not",
};
thread_local std::array<char, 128> left_out;

class Bindings {
public:
    explicit Bindings(preheat_stage_kind stage) {
        if (stage == PREHEAT_STAGE_FRAGMENT) {
            m_next.set = 2;
        } else if (stage != PREHEAT_STAGE_COMPUTE) {
            m_next = {.set = 1, .binding = stage - PREHEAT_STAGE_VERTEX, .count = 1};
            m_step = PREHEAT_STAGE_FRAGMENT - PREHEAT_STAGE_VERTEX;
        }
    }

    void add(const vkd3d_shader_descriptor_info& descriptor) {
        constexpr std::string_view register_letters = "tubs";
        const std::string name = register_letters.at(descriptor.type) + std::to_string(descriptor.register_index) +
                                 " space " + std::to_string(descriptor.register_space);
        resources.push_back({.type = descriptor.type,
                             .register_space = descriptor.register_space,
                             .register_index = descriptor.register_index,
                             .shader_visibility = VKD3D_SHADER_VISIBILITY_ALL,
                             .flags = VKD3D_SHADER_BINDING_FLAG_BUFFER | VKD3D_SHADER_BINDING_FLAG_IMAGE,
                             .binding = take(name)});
        if ((descriptor.flags & VKD3D_SHADER_DESCRIPTOR_INFO_FLAG_UAV_COUNTER) != 0) {
            counters.push_back({.register_space = descriptor.register_space,
                                .register_index = descriptor.register_index,
                                .shader_visibility = VKD3D_SHADER_VISIBILITY_ALL,
                                .binding = take(name + " counter")});
        }
    }

    std::vector<vkd3d_shader_resource_binding> resources;
    std::vector<vkd3d_shader_uav_counter_binding> counters;
    std::string text;

private:
    vkd3d_shader_descriptor_binding take(const std::string& name) {
        const vkd3d_shader_descriptor_binding taken = m_next;
        m_next.binding += m_step;
        text += name + ": set " + std::to_string(taken.set) + " binding " + std::to_string(taken.binding) + '\n';
        return taken;
    }

    vkd3d_shader_descriptor_binding m_next{.count = 1};
    unsigned m_step = 1;
};

// Frees `messages`.
Status status_of(int result, char* messages) {
    std::string text = messages != nullptr ? messages : "";
    vkd3d_shader_free_messages(messages);
    text.erase(text.find_last_not_of(" \n") + 1);
    if (result < 0) {
        return failure("vkd3d-shader refused it: " + (text.empty() ? "error " + std::to_string(result) : text));
    }
    return {};
}

} // namespace

Status compile_dxbc(std::string_view container, preheat_stage_kind stage, Words& module, std::string& bindings) {
    vkd3d_shader_scan_descriptor_info scanned{.type = VKD3D_SHADER_STRUCTURE_TYPE_SCAN_DESCRIPTOR_INFO};
    vkd3d_shader_compile_info info{.type = VKD3D_SHADER_STRUCTURE_TYPE_COMPILE_INFO,
                                   .next = &scanned,
                                   .source = {container.data(), container.size()},
                                   .source_type = VKD3D_SHADER_SOURCE_DXBC_TPF,
                                   .target_type = VKD3D_SHADER_TARGET_SPIRV_BINARY,
                                   .log_level = VKD3D_SHADER_LOG_ERROR,
                                   .source_name = "DXBC"};
    char* messages = nullptr;
    int result = vkd3d_shader_scan(&info, &messages);
    if (Status status = status_of(result, messages); !status.ok()) {
        return status;
    }
    const std::unique_ptr<vkd3d_shader_scan_descriptor_info, PFN_vkd3d_shader_free_scan_descriptor_info> free_scanned{
        &scanned, vkd3d_shader_free_scan_descriptor_info};
    Bindings table{stage};
    for (const vkd3d_shader_descriptor_info& descriptor : std::span{scanned.descriptors, scanned.descriptor_count}) {
        table.add(descriptor);
    }

    const vkd3d_shader_interface_info layout{.type = VKD3D_SHADER_STRUCTURE_TYPE_INTERFACE_INFO,
                                             .bindings = table.resources.data(),
                                             .binding_count = static_cast<unsigned>(table.resources.size()),
                                             .uav_counters = table.counters.data(),
                                             .uav_counter_count = static_cast<unsigned>(table.counters.size())};
    info.next = &layout;
    vkd3d_shader_code code{};
    left_out = {};
    result = vkd3d_shader_compile(&info, &code, &messages);
    if (Status status = status_of(result, messages); !status.ok()) {
        return status;
    }
    const std::unique_ptr<vkd3d_shader_code, PFN_vkd3d_shader_free_shader_code> free_code{
        &code, vkd3d_shader_free_shader_code};
    if (const std::string_view line = left_out.data(); !line.empty()) {
        return failure("vkd3d-shader cannot translate all of it: " + std::string{line.substr(0, line.find('\n'))});
    }
    const auto* words = static_cast<const uint32_t*>(code.code);
    const size_t word_count = code.size / sizeof(uint32_t);
    module.assign(words, words + word_count);
    bindings = std::move(table.text);
    return {};
}

} // namespace preheat::translator

// vkd3d-shader prints to standard error, obeys variables and aborts on some programs. It has no switch for any of
// that, so the linker sends those calls here.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void __wrap_vkd3d_dbg_printf(int, const char*, const char* format, ...) {
    if (std::ranges::any_of(preheat::translator::omissions,
                            [&](std::string_view start) { return std::string_view{format}.starts_with(start); })) {
        va_list values;
        va_start(values, format);
        std::vsnprintf(preheat::translator::left_out.data(), preheat::translator::left_out.size(), format, values);
        va_end(values);
    }
}

char* __wrap_getenv(const char*) {
    return nullptr;
}

// What the library had allocated for this program is lost.
[[noreturn]] void __wrap___assert_fail(const char* condition, const char*, unsigned, const char* function) {
    throw std::runtime_error{std::string{"vkd3d-shader gave up on it: "} + function + " expects " + condition};
}

#ifdef _WIN32
// Here the call goes through a pointer, and names no function.
void (*__wrap___imp__assert)(const char*, const char*, unsigned) = [](const char* condition, const char*, unsigned) {
    __wrap___assert_fail(condition, "", 0, "it");
};
#endif
}
// NOLINTEND(readability-identifier-naming)

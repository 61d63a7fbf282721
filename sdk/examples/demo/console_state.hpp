#pragma once
#include <console/bytecode.hpp>
#include <preheat/question.h>

#include <array>
#include <optional>
#include <random>
#include <string>

namespace demo {

// Where the console game keeps what its programs depend on.
namespace place {
constexpr uint16_t buffer = 3;
constexpr console::Place shadow_map_handle{0, buffer};
constexpr console::Place stone_handle{4, buffer};
constexpr console::Place swell_pointer{8, buffer};
constexpr console::Place coat_pointer{12, buffer};
constexpr console::Place rim_pointer{16, buffer};
constexpr console::Place coat_kind{20, buffer};
} // namespace place

// How the game sets a material up. Nothing in its files tells.
struct ConsoleMaterial {
    // Pointers, which are null or not. Precompiling prepares both.
    bool swells = false;
    bool has_coat = false;
    bool has_rim = false;
    // The defaults are 0 and false, and nearly always right.
    uint32_t coat_kind = 0;
    bool stone_is_rectangle = false;
    // The pipeline's state.
    bool tests_alpha = false;
};

ConsoleMaterial console_material(uint32_t index);

// The emulated console, as far as its shaders can see it.
class ConsoleState {
public:
    // Handles and addresses are new each time, and in each run.
    void set_up(const ConsoleMaterial& material);
    // It answers from the state at the time of each question.
    preheat_answerer answerer();

private:
    [[nodiscard]] std::optional<std::string> answer(const preheat_question& question) const;
    uint32_t& word(console::Place place) { return m_buffers.at(place.buffer).at(place.offset / 4); }

    std::array<std::array<uint32_t, 64>, 4> m_buffers{};
    std::array<bool, 256> m_texture_is_rectangle{}; // By handle.
    std::array<uint32_t, 3> m_work_group_size{8, 8, 1};
    std::minstd_rand m_random{std::random_device{}()};
};

} // namespace demo

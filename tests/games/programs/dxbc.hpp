// Reads what a program must know of a DXBC container to draw with it.
#pragma once
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace games {

struct SignatureElement {
    std::string semantic;
    uint32_t semantic_index;
    uint32_t system_value; // 0 for none.
    uint32_t component_type;
    uint32_t register_index;
    uint32_t mask;
};

struct Dxbc {
    enum class Stage { pixel, vertex, other };

    std::string bytes;
    Stage stage = Stage::other;
    bool has_loop = false;
    std::vector<SignatureElement> inputs;
    std::vector<SignatureElement> outputs;
};

// Throws std::out_of_range if the file is cut short.
Dxbc read_dxbc(const std::filesystem::path& file);

// Whether `vertex` writes each input of `pixel`, in the register where that reads it.
bool can_be_paired(const Dxbc& vertex, const Dxbc& pixel);

} // namespace games

#include "console_state.hpp"

#include <console/agreement.hpp>

namespace demo {

ConsoleMaterial console_material(uint32_t index) {
    return {.swells = index % 4 != 3,
            .has_coat = index % 7 != 2,
            .has_rim = index % 5 < 2,
            .coat_kind = index % 48 == 10 ? 1U : 0U,
            .stone_is_rectangle = index % 48 == 22,
            .tests_alpha = index % 12 == 4};
}

void ConsoleState::set_up(const ConsoleMaterial& material) {
    // Other textures come and go, so an old handle may name one of any type.
    for (bool& is_rectangle : m_texture_is_rectangle) {
        is_rectangle = m_random() % 2 == 0;
    }
    const auto handle = static_cast<uint32_t>(m_random() % (m_texture_is_rectangle.size() - 1));
    word(place::shadow_map_handle) = handle;
    word(place::stone_handle) = handle + 1;
    m_texture_is_rectangle[handle] = false;
    m_texture_is_rectangle[handle + 1] = material.stone_is_rectangle;

    const auto address_if = [&](bool present) { return present ? static_cast<uint32_t>(m_random()) : 0; };
    word(place::swell_pointer) = address_if(material.swells);
    word(place::coat_pointer) = address_if(material.has_coat);
    word(place::rim_pointer) = address_if(material.has_rim);
    word(place::coat_kind) = material.coat_kind;
}

preheat_answerer ConsoleState::answerer() {
    return {this, [](void* context, const preheat_question* question, const preheat_sink* sink) -> preheat_reply {
                const std::optional<std::string> text = static_cast<const ConsoleState*>(context)->answer(*question);
                if (!text) {
                    return PREHEAT_REPLY_UNKNOWN;
                }
                sink->write(sink->context, {text->data(), text->size()});
                return PREHEAT_REPLY_GIVEN;
            }};
}

std::optional<std::string> ConsoleState::answer(const preheat_question& question) const {
    const std::string_view topic = question.topic;
    if (topic == console::topic::work_group_size) {
        const auto [x, y, z] = m_work_group_size;
        return std::to_string(x) + ' ' + std::to_string(y) + ' ' + std::to_string(z);
    }
    if (question.index_count != 2 || question.indices[0] >= m_buffers.size() ||
        question.indices[1] / 4 >= m_buffers[0].size()) {
        return std::nullopt;
    }
    const uint32_t value = m_buffers[question.indices[0]][question.indices[1] / 4];
    if (topic == console::topic::buffer_word) {
        return std::to_string(value);
    }
    if (topic == console::topic::pointer_is_null) {
        return value == 0 ? "yes" : "no";
    }
    if (topic == console::topic::texture_type && value < m_texture_is_rectangle.size()) {
        return m_texture_is_rectangle[value] ? "rect" : "2d";
    }
    return std::nullopt;
}

} // namespace demo

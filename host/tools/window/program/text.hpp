#pragma once
#include "host/core/platform/system_text.hpp"

namespace preheat::window {

// As platform::draw_system_text(), but it needs nothing of the system for Latin, Greek and Cyrillic letters. Where the
// system cannot draw any others, each becomes a box.
platform::TextImage draw_text(const std::string& text, int size_px, int max_width);

} // namespace preheat::window

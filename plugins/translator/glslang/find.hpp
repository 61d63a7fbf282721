#pragma once
#include "names.hpp"

#include <preheat/translator.hpp>

namespace preheat::translator {

// What `#pragma shader_stage(...)` says, or PREHEAT_STAGE_UNKNOWN.
preheat_stage_kind pragma_stage(std::string_view text);

// Each program's bytes are the whole file, so that the same source from a game's memory is the same program.
Status find_sources(const preheat_file_piece& piece, const std::vector<FileFormat>& formats, const Finds& finds,
                    uint64_t& resume);

} // namespace preheat::translator

#pragma once
#include "host/precompile/usage/list_format.hpp"

namespace preheat::precompile {

// As encode_list(), for a caller that compresses the file itself. decode_list() reads the result, unless that has more
// than max_list_bytes.
Bytes encode_uncompressed_list(const List& list);

} // namespace preheat::precompile

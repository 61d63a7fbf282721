#pragma once
#include "host/precompile/usage/list_format.hpp"

#include <map>

namespace preheat::fossilize {

struct Exported {
    Bytes bytes;
    uint64_t pipelines = 0;
    uint64_t modules = 0;
    std::map<std::string, uint64_t> left_out; // Pipelines, by the reason.
};

// Returns the pipelines of a list with code as an archive of Fossilize's format 6. An archive has room for one
// application, so it gets the configuration that has created the most pipelines.
Exported export_archive(const precompile::List& list);

} // namespace preheat::fossilize

// A build replaces its whole output folder. These refuse one where that would lose something.
#pragma once
#include "host/recipe/ingredients.hpp"

namespace preheat::recipe {

// Refuses an output that holds the recipe, a source, a tool, an input or the cache, or lies in a source or an input.
void require_apart(const std::filesystem::path& output, const Recipe& recipe, const InputPaths& inputs,
                   const std::filesystem::path& cache_folder);

// Refuses what has no stamp, unless it is a folder in which the plan accounts for every name.
void require_replaceable(const std::filesystem::path& output, const Plan& plan);

} // namespace preheat::recipe

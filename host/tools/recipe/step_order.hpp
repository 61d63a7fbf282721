#pragma once
#include "host/tools/recipe/plan.hpp"

namespace preheat::recipe {

// Finds what each step waits for, and sorts the steps by that. `sections` has one for each step. Refuses a path with
// two producers or with none, steps that wait for each other, and an input among the products.
void order_steps(const Recipe& recipe, const std::vector<const Section*>& sections, Plan& plan);

// Calls `run` with the place of every step, on up to `jobs` threads, after those that the step waits for. Once one
// call has thrown no other starts, and its exception is thrown when those under way have returned.
void run_in_parallel(const std::vector<Step>& steps, unsigned jobs, const std::function<void(size_t place)>& run);

} // namespace preheat::recipe

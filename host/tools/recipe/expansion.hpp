// Names in a recipe's values. "${name}" stands for a value, and "${}" for nothing. A list's item with "@{name}" is
// repeated for each item of that value. "$${" and "@@{" are "${" and "@{". What is put in is never looked at again.
#pragma once
#include <functional>
#include <string>
#include <vector>

namespace preheat::recipe {

// Its failure is an Error that gives the cause, but not the place.
class Expander {
public:
    // Is given a name in lower case. Throws an Error if there is no such name.
    using Lookup = std::function<std::string(const std::string& name)>;

    explicit Expander(Lookup lookup) : m_lookup(std::move(lookup)) {}

    std::string text(std::string_view pattern);
    // Adds to `items`.
    void list(std::string_view pattern, std::vector<std::string>& items);

private:
    void spend(size_t bytes);

    Lookup m_lookup;
    size_t m_bytes = 0; // The size of all results so far, which has a limit.
};

} // namespace preheat::recipe

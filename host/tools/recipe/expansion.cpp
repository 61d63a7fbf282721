#include "host/tools/recipe/expansion.hpp"

#include "host/core/base/error.hpp"
#include "host/core/config/ini.hpp"
#include "host/core/config/words.hpp"

#include <algorithm>
#include <map>

namespace preheat::recipe {
namespace {

constexpr size_t max_expanded_bytes = 128 << 20;
constexpr size_t overhead_bytes = 32; // So that empty items count too.

struct Piece {
    char sign = 0; // '$' or '@' for a name.
    std::string text;
};

std::vector<Piece> pieces_of(std::string_view pattern) {
    std::vector<Piece> pieces(1);
    for (std::string_view rest = pattern; !rest.empty();) {
        if (rest.starts_with("$${") || rest.starts_with("@@{")) {
            pieces.back().text += rest.substr(1, 2);
            rest.remove_prefix(3);
        } else if (rest.starts_with("${") || rest.starts_with("@{")) {
            const size_t end = rest.find('}');
            if (end == std::string_view::npos) {
                fail("the '}}' is missing in \"{}\".", config::excerpt(rest));
            }
            pieces.push_back({rest[0], config::lower(config::trim(rest.substr(2, end - 2)))});
            pieces.emplace_back();
            rest.remove_prefix(end + 1);
        } else {
            pieces.back().text += rest[0];
            rest.remove_prefix(1);
        }
    }
    return pieces;
}

struct Repeat {
    std::vector<std::string> items;
    size_t at = 0;
};

} // namespace

std::string Expander::text(std::string_view pattern) {
    if (std::ranges::count(pieces_of(pattern), '@', &Piece::sign) != 0) {
        fail("@{{...}} repeats an item, and this is not a list.");
    }
    std::vector<std::string> items;
    list(pattern, items);
    return std::move(items.front());
}

void Expander::list(std::string_view pattern, std::vector<std::string>& items) {
    std::vector<Piece> pieces = pieces_of(pattern);
    std::map<std::string, Repeat> repeats;
    std::vector<Repeat*> last_first;
    for (Piece& piece : pieces) {
        if (piece.sign == '$' && !piece.text.empty()) {
            piece.text = m_lookup(piece.text);
            spend(piece.text.size());
        } else if (piece.sign == '@' && !repeats.contains(piece.text)) {
            Repeat& repeat = repeats[piece.text];
            repeat.items = config::read_list(m_lookup(piece.text), config::Written::as_argument);
            if (repeat.items.empty()) {
                return;
            }
            spend(repeat.items.size());
            last_first.insert(last_first.begin(), &repeat);
        }
    }
    const auto turns_over = [](Repeat* repeat) { return (repeat->at = (repeat->at + 1) % repeat->items.size()) == 0; };
    do {
        std::string& item = items.emplace_back();
        for (const Piece& piece : pieces) {
            const Repeat* repeat = piece.sign == '@' ? &repeats.at(piece.text) : nullptr;
            const std::string& part = repeat != nullptr ? repeat->items[repeat->at] : piece.text;
            spend(part.size() + overhead_bytes);
            item += part;
        }
    } while (!std::all_of(last_first.begin(), last_first.end(), turns_over));
}

void Expander::spend(size_t bytes) {
    m_bytes += bytes;
    if (m_bytes > max_expanded_bytes) {
        fail("with its lists written out, the recipe is past the limit of {} MiB.", max_expanded_bytes >> 20);
    }
}

} // namespace preheat::recipe

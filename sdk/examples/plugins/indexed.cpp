// A container for an engine whose pack has its index at the end. Put your engine's format in place of this one:
//
//   indexed 1                     the first line, after which come the files' bytes
//   file OFFSET SIZE NAME         the index has such a line for each file,
//   pipeline NAME NAME...         and may say which of the files above are the stages of one pipeline
//   00000000000000001234          the last 20 bytes are the offset of the index
#include <preheat/container.hpp>

#include <charconv>
#include <iterator>
#include <sstream>

using preheat::Status;

struct Indexed {
    preheat::Pack recognise(const preheat::Source& /*source*/, std::string_view head) const {
        return {head.starts_with("indexed ") ? PREHEAT_ACCESS_ANY_ORDER : PREHEAT_ACCESS_NONE};
    }

    Status list(const preheat::Source& source, const preheat::Pack& /*pack*/,
                const preheat::PackVisitor& visitor) const {
        std::string index;
        if (Status status = read_index(source, index); !status.ok()) {
            return status;
        }
        std::istringstream lines{index};
        for (std::string word; lines >> word;) {
            uint64_t offset = 0;
            uint64_t size = 0;
            std::string rest;
            if (word == "pipeline" && std::getline(lines, rest)) {
                std::istringstream names{rest};
                visitor.hint(std::vector<std::string>{std::istream_iterator<std::string>{names}, {}});
            } else if (word != "file" || !std::getline(lines >> offset >> size >> std::ws, rest)) {
                return preheat::failure("its index is damaged");
            } else if (!visitor.add_range(rest, source, offset, size)) {
                break;
            }
        }
        return {};
    }

private:
    static Status read_index(const preheat::Source& source, std::string& index) {
        constexpr std::string_view first_line = "indexed 1\n";
        constexpr uint64_t trailer_bytes = 20;
        constexpr uint64_t max_index_bytes = 16 << 20;
        std::string text;
        if (!source.read(0, first_line.size(), text).ok() || text != first_line) {
            return preheat::failure("only version 1 of this pack is known", PREHEAT_UNSUPPORTED);
        }
        const uint64_t end = source.size() - std::min(source.size(), trailer_bytes);
        uint64_t start = 0;
        if (!source.read(end, trailer_bytes, text).ok() ||
            std::from_chars(text.data(), text.data() + text.size(), start).ptr != text.data() + text.size() ||
            start > end || end - start > max_index_bytes) {
            return preheat::failure("its end is cut or damaged");
        }
        return source.read(start, end - start, index);
    }
};

PREHEAT_CONTAINER(Indexed, "indexed", "1.0.0")

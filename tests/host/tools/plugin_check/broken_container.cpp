// A container that is sound until its setting `fault` names a fault. After the line "toy", its pack has these lines:
//
//   file NAME SIZE        and then the bytes
//   part NAME SIBLING     an entry that is the whole of that file
//   locked NAME
//   layout SETS PUSH_BYTES PUSH_STAGES [SET BINDING TYPE COUNT STAGES]...     for the next pipeline
//   pipeline NAME...
#include <preheat/container.hpp>

#include <atomic>
#include <iterator>
#include <sstream>
#include <tuple>

using preheat::PackVisitor;
using preheat::Source;
using preheat::Status;

namespace {

class Broken {
public:
    static constexpr preheat::TextSetting fault{.key = "fault"};

    explicit Broken(const preheat::Settings& settings) : m_fault(settings.get(fault)) {}

    [[nodiscard]] preheat::Pack recognise(const Source& source, std::string_view head) const {
        if (has("crash_on_empty") && head.empty()) {
            std::abort();
        }
        if (std::string bytes; has("reads_early")) {
            std::ignore = source.read(0, 1, bytes);
        }
        return {.access = head.starts_with("toy\n") ? PREHEAT_ACCESS_IN_ORDER : PREHEAT_ACCESS_NONE,
                .start = has("starts_past_end") ? source.size() + 1 : 0};
    }

    Status list(const Source& source, const preheat::Pack& /*pack*/, const PackVisitor& visitor) const {
        std::string text;
        for (uint64_t got = 1; got != 0;) {
            std::array<char, 4096> buffer{};
            if (Status status = source.read_some(text.size(), buffer, got); !status.ok()) {
                return has("mute") ? Status{PREHEAT_FAILED} : status;
            }
            text.append(buffer.data(), got);
        }
        if (std::string again; has("goes_back")) {
            std::ignore = source.read(0, 1, again);
        }
        std::istringstream lines{text.substr(std::min<size_t>(4, text.size()))};
        std::optional<PackVisitor::Layout> layout;
        for (std::string line; std::getline(lines, line);) {
            std::istringstream words{line};
            std::string kind;
            std::string name;
            words >> kind;
            bool goes_on = true;
            if (size_t size = 0; kind == "file" && words >> name >> size && size < text.size()) {
                std::string bytes(size, '\0');
                lines.read(bytes.data(), std::ssize(bytes));
                goes_on = add_file(visitor, name, bytes);
            } else if (std::string other; kind == "part" && words >> name >> other) {
                const std::optional<Source> part = source.sibling(other);
                goes_on = part ? visitor.add_range(name, *part, 0, part->size())
                               : visitor.add_unreadable(name, other + " is missing");
            } else if (kind == "locked" && words >> name) {
                goes_on = visitor.add_unreadable(name, "it is encrypted");
            } else if (kind == "layout") {
                layout = read_layout(words);
            } else if (kind == "pipeline") {
                std::vector<std::string> stages{std::istream_iterator<std::string>{words}, {}};
                if (has("hints_at_nothing")) {
                    stages.emplace_back("nothing");
                }
                visitor.hint(stages, layout ? &*layout : nullptr);
                layout.reset();
            } else if (has("crash_on_damage")) {
                std::abort();
            } else {
                return preheat::failure("a newer version has written it", PREHEAT_UNSUPPORTED);
            }
            if (!goes_on && !has("goes_on")) {
                break;
            }
        }
        return {};
    }

private:
    [[nodiscard]] bool has(std::string_view name) const { return m_fault == name; }

    static PackVisitor::Layout read_layout(std::istream& words) {
        PackVisitor::Layout layout;
        words >> layout.set_count >> layout.push_constant_bytes >> layout.push_constant_stages;
        for (preheat_layout_binding one{}; words >> one.set >> one.binding >> one.type >> one.count >> one.stages;) {
            layout.bindings.push_back(one);
        }
        return layout;
    }

    [[nodiscard]] bool add_file(const PackVisitor& visitor, const std::string& name, std::string_view bytes) const {
        static std::atomic<int> count = 0;
        if (has("counts")) {
            return visitor.add_bytes(name, std::to_string(++count));
        }
        if (has("wants_too_much") && !visitor.wants("all")) {
            return true;
        }
        if (has("ignores_offsets")) {
            return visitor.add({name, bytes.size()}, [&](uint64_t, std::span<char> buffer, uint64_t&) {
                bytes.remove_prefix(bytes.copy(buffer.data(), buffer.size()));
                return Status{};
            });
        }
        return visitor.add_bytes(name, bytes);
    }

    std::string m_fault;
};

} // namespace

PREHEAT_CONTAINER(Broken, "broken", "1", Broken::fault)

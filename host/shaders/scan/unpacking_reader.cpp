#include "host/shaders/scan/unpacking_reader.hpp"

#include "host/core/base/error.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>

namespace preheat::scan {
namespace {

// An entry takes time even if it is empty, so it counts as this much.
constexpr uint64_t entry_cost_bytes = 4 << 10;

std::string without_extension(const std::string& name, std::string_view extension) {
    const bool has_it = boost::algorithm::iends_with(name, extension, std::locale::classic());
    return has_it ? name.substr(0, name.size() - extension.size()) : name;
}

} // namespace

std::vector<std::string> UnpackingReader::read(const File& file) {
    m_path = file.path.string();
    try {
        std::optional<platform::InputFile> disk;
        const uint64_t size = file.read ? file.state().size : disk.emplace(file.path).size();
        m_allowed_bytes = m_limits.unpacked_bytes + m_limits.unpacked_ratio * size;
        Input input{disk ? std::bind_front(&platform::InputFile::read_at, &*disk) : file.read, Input::Access::any_order,
                    size};
        read(input, {.name = file.path.filename().string(), .path = m_path});
    } catch (const Error& error) {
        add_problem(error.what());
    } catch (const Stop&) {
        // The code that threw it has added a problem, if there is one.
    }
    return std::move(m_problems);
}

void UnpackingReader::take() {
    if (m_last_taken != m_visits) {
        m_taken[m_visited_entries] = m_last_taken = m_visits;
    }
}

std::set<uint64_t> UnpackingReader::taken() const {
    std::set<uint64_t> numbers;
    for (const auto& [entries, number] : m_taken) {
        numbers.insert(number);
    }
    return numbers;
}

// Forgets the entry and all that was packed in it. Returns false if none of that was taken.
bool UnpackingReader::forget_taken(const Layer& layer) {
    const auto first = m_taken.lower_bound(layer.entries);
    const auto last =
        std::find_if(first, m_taken.end(), [&](const auto& one) { return !one.first.starts_with(layer.entries); });
    const bool had_some = first != last;
    m_taken.erase(first, last);
    return had_some;
}

void UnpackingReader::add_problem(std::string problem) {
    // A damaged tar says the same for each block until its next header.
    if (m_problems.empty() || m_problems.back() != problem) {
        m_problems.push_back(std::move(problem));
    }
}

void UnpackingReader::read(Input& input, Layer layer) {
    const Container* container = container_by_head(input.held());
    const bool is_executable = input.held().starts_with("MZ") || input.held().starts_with("\177ELF");
    if (container != nullptr ? container->kind == Container::Kind::indexed_archive : is_executable) {
        input.try_to_hold_all(m_limits.held_bytes - std::min(m_limits.held_bytes, layer.held_bytes));
        layer.held_bytes += input.held().size();
    }
    if (container != nullptr && layer.depth == m_limits.depth) {
        fail("{}: not unpacked: archives are nested more than {} deep", layer.path, m_limits.depth);
    }
    if (container != nullptr && unpack(input, *container, layer, false)) {
        return;
    }
    const Container* appended = container == nullptr ? container_by_tail(input) : nullptr;
    if (appended != nullptr && layer.depth != m_limits.depth && unpack(input, *appended, layer, true)) {
        return;
    }
    if (input.can_advance()) {
        visit(input, layer, UINT64_MAX);
    }
}

// Returns false if nothing was unpacked, so that the input is still to be visited as a plain file.
bool UnpackingReader::unpack(Input& input, const Container& container, const Layer& layer, bool is_appended) {
    ArchiveReader reader{input, container, layer.path};
    const uint64_t taken_before = m_last_taken;
    bool is_open = false;
    bool has_read = false;
    for (bool is_first = true; is_first || is_open; is_first = false) {
        try {
            is_open = is_open || reader.open();
            const auto entry = is_open ? reader.next() : std::nullopt;
            if (!entry) {
                break;
            }
            count_unpacked(entry_cost_bytes);
            if (is_first && is_appended) {
                has_read = true;
                visit(input, layer, reader.position());
            }
            Layer inner = layer;
            ++inner.depth;
            if (container.kind == Container::Kind::compression) {
                inner.name = without_extension(layer.name, container.extension);
            } else {
                inner.member = layer.member.empty() ? entry->name : layer.member + "/" + entry->name;
                inner.name = entry->name.substr(entry->name.rfind('/') + 1);
                inner.path = layer.path + "/" + entry->name;
                inner.entries += entry->name + '\0';
                if (!entry->repeats_earlier && forget_taken(inner) && !entry->is_file) {
                    fail("{}: not read: a later entry of the archive replaces it with a link or a folder", inner.path);
                }
            }
            has_read = read_entry(reader, *entry, inner) || has_read;
            if (container.kind == Container::Kind::compression) {
                break;
            }
        } catch (const Error& error) {
            if (is_appended && !has_read) {
                return false; // The bytes at the end only looked like a zip.
            }
            add_problem(error.what());
            count_unpacked(entry_cost_bytes);
            is_open = is_open && container.kind != Container::Kind::compression;
        }
    }
    return has_read || m_last_taken != taken_before;
}

// Returns false if the entry was skipped.
bool UnpackingReader::read_entry(ArchiveReader& reader, const ArchiveReader::Entry& entry, const Layer& layer) {
    if (!entry.is_file || !leads_to_wanted(layer.member)) {
        return false;
    }
    if (entry.is_encrypted) {
        fail("{}: cannot be unpacked: it is encrypted", layer.path);
    }
    const auto read_piece = [&](uint64_t, char* buffer, size_t size) {
        const size_t got = reader.read(buffer, size, layer.path);
        count_unpacked(got);
        return got;
    };
    Input input{read_piece, Input::Access::in_order, entry.size};
    read(input, layer);
    return true;
}

void UnpackingReader::visit(Input& input, const Layer& layer, uint64_t end) {
    if (m_wanted && !m_wanted->contains(as_wanted(layer.member))) {
        return;
    }
    m_visited_entries = layer.entries;
    m_visit({.input = input,
             .member = layer.member,
             .name = layer.name,
             .path = layer.path,
             .end = end,
             .number = ++m_visits});
    // Only the file on disk cannot be replaced by what follows.
    if (m_wanted && m_wanted->size() == 1 && layer.member.empty()) {
        throw Stop{};
    }
}

void UnpackingReader::count_unpacked(uint64_t unpacked_bytes) {
    m_unpacked_bytes += unpacked_bytes;
    if (m_unpacked_bytes > m_allowed_bytes) {
        add_problem(format("{}: the rest is not scanned: it unpacks to more than the limit of {} MiB for a file of "
                           "its size",
                           m_path, m_allowed_bytes >> 20));
        throw Stop{};
    }
}

std::string UnpackingReader::as_wanted(const std::string& member) const {
    return m_ignores_case ? boost::algorithm::to_lower_copy(member, std::locale::classic()) : member;
}

bool UnpackingReader::leads_to_wanted(const std::string& member) const {
    if (!m_wanted || member.empty() || m_wanted->contains(as_wanted(member))) {
        return true;
    }
    const std::string folder = as_wanted(member) + "/";
    const auto inside = m_wanted->lower_bound(folder);
    return inside != m_wanted->end() && inside->starts_with(folder);
}

} // namespace preheat::scan

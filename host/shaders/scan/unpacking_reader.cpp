#include "host/shaders/scan/unpacking_reader.hpp"

#include "host/core/base/error.hpp"
#include "host/shaders/scan/bounds.hpp"

#include <boost/algorithm/string/case_conv.hpp>

#include <algorithm>
#include <utility>

namespace preheat::scan {
namespace {

// An entry takes time even if it is empty, so it counts as this much.
constexpr uint64_t entry_cost_bytes = 4 << 10;

// A pack may follow an executable's own bytes, and only shows at the end of the file.
bool is_executable(ByteView head) {
    return head.starts_with("MZ") || head.starts_with("\177ELF");
}

} // namespace

std::string UnpackingReader::Layer::member_of(const std::string& entry) const {
    return member.empty() ? entry : member + "/" + entry;
}

void UnpackingReader::note_passing_problem() {
    m_has_passing_problem = true;
    m_siblings[m_file->path.filename().string()] = hash_bytes("not read");
}

template <class Access> auto UnpackingReader::access_disk(const Access& access) {
    try {
        return access();
    } catch (const Error&) {
        note_passing_problem();
        throw;
    }
}

std::vector<std::string> UnpackingReader::read(const File& file) {
    m_file = &file;
    try {
        std::optional<platform::InputFile> disk;
        const uint64_t size =
            access_disk([&] { return file.read ? file.state().size : disk.emplace(file.path).size(); });
        m_allowed_bytes = m_limits.unpacked_bytes + m_limits.unpacked_ratio * size;
        const auto read_piece = [&](uint64_t offset, char* buffer, size_t count) {
            return access_disk(
                [&] { return disk ? disk->read_at(offset, buffer, count) : file.read(offset, buffer, count); });
        };
        Input input{read_piece, Input::Access::any_order, size};
        read(input, {.name = file.path.filename().string(), .path = file.path.string()});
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
    if (!m_unpacks_wanted && m_wanted->contains(layer.member)) {
        return visit(input, layer, UINT64_MAX);
    }
    if (is_executable(input.held())) {
        hold_in_memory(input, layer);
    }
    for (const Candidate& candidate : recognise(input, layer)) {
        if (layer.depth == m_limits.depth) {
            add_problem(format("{}: not unpacked: archives are nested more than {} deep", layer.path, m_limits.depth));
            break;
        }
        if (candidate.pack.access != PREHEAT_ACCESS_IN_ORDER) {
            hold_in_memory(input, layer);
        }
        if (candidate.pack.access == PREHEAT_ACCESS_ANY_ORDER && !input.seekable_size()) {
            add_problem(format("{}: cannot be unpacked: too large for a pack of this kind that is inside an archive. "
                               "Extract it first.",
                               layer.path));
        } else if (unpack(input, candidate, layer) || !input.can_advance()) {
            return;
        }
    }
    if (input.can_advance()) {
        visit(input, layer, UINT64_MAX);
    }
}

void UnpackingReader::hold_in_memory(Input& input, Layer& layer) const {
    if (!input.seekable_size()) {
        const size_t before_bytes = input.held().size();
        input.try_to_hold_all(m_limits.held_bytes - std::min(m_limits.held_bytes, layer.held_bytes));
        layer.held_bytes += input.held().size() - before_bytes;
    }
}

// Returns the outermost pack first: one that starts later may be an entry of it.
std::vector<UnpackingReader::Candidate> UnpackingReader::recognise(Input& input, Layer& layer) {
    const PackSource::OpenSibling open = [&](const std::string& name) { return open_sibling(name, layer); };
    std::vector<Candidate> candidates;
    for (const auto& container : m_containers.all()) {
        PackSource source{input, layer.name, layer.path, open};
        if (const std::optional<preheat_pack> pack = container->recognise(source.abi(), input.held())) {
            candidates.push_back({container.get(), *pack});
        }
        source.failure().rethrow();
        if (!input.can_advance()) {
            fail("{}: not scanned: container.{} has read it too early", layer.path, container->name());
        }
    }
    std::ranges::stable_sort(candidates, {}, [](const Candidate& one) { return one.pack.start; });
    return candidates;
}

// Returns false if nothing was unpacked, so that the input is still to be visited as a plain file.
bool UnpackingReader::unpack(Input& input, const Candidate& candidate, Layer& layer) {
    const uint64_t taken_before = m_last_taken;
    uint64_t plain_bytes = candidate.pack.is_searched_too != 0 ? UINT64_MAX : candidate.pack.start;
    bool has_read = false;
    const auto note_entry = [&] {
        if (plain_bytes != 0) {
            has_read = true;
            visit(input, layer, std::exchange(plain_bytes, 0));
        }
    };
    const PackVisitor visitor{.add =
                                  [&](const PackVisitor::Entry& entry) {
                                      count_unpacked(entry_cost_bytes);
                                      note_entry();
                                      has_read = read_entry(entry, layer) || has_read;
                                  },
                              .wants =
                                  [&](const std::string& name) {
                                      const bool is_wanted = leads_to_wanted(layer.member_of(name));
                                      if (!is_wanted) {
                                          note_entry(); // The container need not add it.
                                      }
                                      return is_wanted;
                                  },
                              .hint =
                                  [&](std::vector<std::string> stages, std::optional<LayoutHint> layout) {
                                      add_hint({std::move(stages), std::move(layout)}, layer);
                                  },
                              .problem =
                                  [&](std::string message) {
                                      add_problem(std::move(message));
                                      count_unpacked(entry_cost_bytes);
                                  }};
    const PackSource::OpenSibling open = [&](const std::string& name) { return open_sibling(name, layer); };
    try {
        PackSource source{input, layer.name, layer.path, open};
        list_pack(*candidate.container, source, candidate.pack, layer.path, visitor);
    } catch (const Error& error) {
        add_problem(error.what());
    }
    return has_read || m_last_taken != taken_before;
}

// Returns false if the entry was skipped.
bool UnpackingReader::read_entry(const PackVisitor::Entry& entry, const Layer& outer) {
    Layer layer = outer;
    ++layer.depth;
    layer.name = entry.name.substr(entry.name.rfind('/') + 1);
    if (!entry.replaces_source) {
        layer.member = outer.member_of(entry.name);
        layer.path += "/" + entry.name;
        layer.entries += entry.name + '\0';
        if (forget_taken(layer) && !entry.read) {
            fail("{}: not read: a later entry of the archive replaces it with a link or a folder", layer.path);
        }
    }
    if (!entry.read || !leads_to_wanted(layer.member)) {
        return false;
    }
    const auto read_piece = [&](uint64_t offset, char* buffer, size_t size) {
        const size_t got = entry.read(offset, buffer, size);
        count_unpacked(got);
        return got;
    };
    Input input{read_piece, entry.access, entry.size};
    read(input, std::move(layer));
    return true;
}

void UnpackingReader::add_hint(Hint hint, const Layer& layer) {
    count_unpacked(entry_cost_bytes);
    if (!m_wanted && m_hints.size() < m_limits.hints) {
        for (std::string& name : hint.members) {
            name = layer.member_of(name);
        }
        m_hints.push_back(std::move(hint));
    }
}

std::optional<PackSource::Sibling> UnpackingReader::open_sibling(const std::string& name, Layer& layer) {
    if (!layer.member.empty()) {
        return unpack_sibling(layer.member.substr(0, layer.member.rfind('/') + 1) + name, layer);
    }
    return m_file->read ? std::nullopt : open_on_disk(name);
}

std::optional<PackSource::Sibling> UnpackingReader::open_on_disk(const std::string& name) {
    const std::filesystem::path folder = m_file->path.parent_path();
    const std::filesystem::path path = folder / name;
    const bool is_new = m_siblings.emplace(name, sibling_version(m_file->path, name)).second;
    if (std::error_code ignored; !exists(path, ignored)) {
        return std::nullopt;
    }
    const std::filesystem::path real = real_location(path);
    if (!is_near(real, real_location(folder))) {
        fail("{}: not read: it is a link that leads out of its folder", path.string());
    }
    const uint64_t size = access_disk([&] { return platform::InputFile{real}.size(); });
    m_allowed_bytes += is_new ? m_limits.unpacked_ratio * size : 0;
    // A pack may have more parts than a process may have open files.
    return PackSource::Sibling{[this, real](uint64_t offset, char* buffer, size_t count) {
                                   return access_disk(
                                       [&] { return platform::InputFile{real}.read_at(offset, buffer, count); });
                               },
                               size};
}

// The pack around it is being listed and cannot go back, so this reads the file on disk once more.
std::optional<PackSource::Sibling> UnpackingReader::unpack_sibling(const std::string& member, Layer& layer) {
    const size_t room_bytes = m_limits.held_bytes - std::min(m_limits.held_bytes, layer.held_bytes);
    const auto content = std::make_shared<Bytes>();
    UnpackingReader reader{
        m_containers, m_limits, Members{member}, [&](const PlainFile& file) {
            // For a moment it is in memory twice.
            file.input.try_to_hold_all(room_bytes / 2);
            if (!file.input.holds_end()) {
                fail("{}: too large for a part of a pack that is inside an archive. Extract it first.", file.path);
            }
            *content = file.input.held();
            reader.take();
        }};
    reader.m_unpacks_wanted = false;
    reader.m_unpacked_bytes = m_unpacked_bytes;
    const std::vector<std::string> problems = reader.read(*m_file);
    if (reader.has_passing_problem()) {
        note_passing_problem();
    }
    count_unpacked(reader.m_unpacked_bytes - m_unpacked_bytes);
    if (reader.taken().empty()) {
        return problems.empty() ? std::nullopt : throw Error{problems.front()};
    }
    layer.held_bytes += content->size();
    return PackSource::Sibling{[content](uint64_t offset, char* buffer, size_t count) {
                                   return content->copy(buffer, count, static_cast<size_t>(offset));
                               },
                               content->size()};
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
                           m_file->path.string(), m_allowed_bytes >> 20));
        throw Stop{};
    }
}

std::string UnpackingReader::as_wanted(const std::string& member) const {
    return m_ignores_case ? boost::algorithm::to_lower_copy(member, std::locale::classic()) : member;
}

bool UnpackingReader::leads_to_wanted(const std::string& member) const {
    if (m_filter && !member.empty() && !m_filter(member)) {
        return false;
    }
    if (!m_wanted || member.empty() || m_wanted->contains(as_wanted(member))) {
        return true;
    }
    const std::string folder = as_wanted(member) + "/";
    const auto inside = m_wanted->lower_bound(folder);
    return inside != m_wanted->end() && inside->starts_with(folder);
}

} // namespace preheat::scan

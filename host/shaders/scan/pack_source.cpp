#include "host/shaders/scan/pack_source.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/base/error.hpp"

namespace preheat::scan {
namespace {

constexpr size_t max_siblings = 4096;

preheat_status status_of(bool has_succeeded) {
    return has_succeeded ? PREHEAT_OK : PREHEAT_FAILED;
}

} // namespace

PackSource::PackSource(Input& input, const std::string& name, const std::string& path, const OpenSibling& open_sibling)
    : m_input(input), m_path(path), m_open_sibling(open_sibling) {
    m_itself.read = [this](uint64_t offset, char* buffer, size_t size) { return read_input(offset, buffer, size); };
    const std::optional<uint64_t> size = input.seekable_size();
    describe(m_itself, name, size.value_or(input.stated_size().value_or(PREHEAT_SIZE_UNKNOWN)), !size);
}

void PackSource::describe(Opened& opened, const std::string& name, uint64_t size, bool in_order) {
    opened.owner = this;
    opened.abi = {.struct_size = sizeof(preheat_source),
                  .in_order = in_order,
                  .name = name.c_str(),
                  .size = size,
                  .context = &opened};
    opened.abi.read = [](void* context, uint64_t offset, void* buffer, uint64_t count, uint64_t* got) {
        const Opened& file = *static_cast<Opened*>(context);
        *got = 0;
        return status_of(file.owner->m_failure.callback(
            [&] { *got = file.read(offset, static_cast<char*>(buffer), static_cast<size_t>(count)); }));
    };
    opened.abi.open_sibling = [](void* context, const char* sibling_name, const preheat_source** found) {
        PackSource& self = *static_cast<Opened*>(context)->owner;
        *found = nullptr;
        return status_of(self.m_failure.callback([&] { *found = self.sibling(text_of(sibling_name)); }));
    };
}

size_t PackSource::read_input(uint64_t offset, char* buffer, size_t size) {
    if (m_itself.abi.in_order != 0 && offset < m_read_end) {
        fail("{}: cannot be unpacked: its container went back in a source that can only be read in order", m_path);
    }
    const size_t got = m_input.read_at(offset, buffer, size);
    m_read_end = offset + got;
    return got;
}

const preheat_source* PackSource::sibling(const std::string& name) {
    // The name may come from the pack.
    if (name.empty() || name.starts_with('.') || name.find_first_of("/\\:") != std::string::npos) {
        fail("{}: cannot be unpacked: it needs \"{}\", which is hidden or not in the same folder", m_path, name);
    }
    const auto [place, is_new] = m_siblings.try_emplace(name);
    if (m_siblings.size() > max_siblings) {
        fail("{}: cannot be unpacked: it needs more than {} other files", m_path, max_siblings);
    }
    Opened& opened = place->second;
    if (std::optional<Sibling> found = is_new ? m_open_sibling(name) : std::nullopt) {
        opened.read = [read = std::move(found->read), end = found->size](uint64_t offset, char* buffer, size_t size) {
            return offset < end ? read(offset, buffer, static_cast<size_t>(std::min<uint64_t>(size, end - offset))) : 0;
        };
        describe(opened, place->first, found->size, false);
    }
    return opened.read ? &opened.abi : nullptr;
}

} // namespace preheat::scan

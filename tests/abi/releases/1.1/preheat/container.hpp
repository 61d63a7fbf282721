// The C++ helper for a container plugin. <preheat/container.h> has the contract. The class has:
//
//   static constexpr const char* code_id; // Optional.
//   Pack recognise(const Source&, std::string_view head) const;
//   Status list(const Source&, const Pack&, const PackVisitor&) const;
#pragma once
#include <preheat/container.h>
#include <preheat/plugin.hpp>

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace preheat {

// `return {};` says that the source is no pack of yours.
struct Pack {
    preheat_access access = PREHEAT_ACCESS_NONE;
    uint64_t start = 0;
    bool is_searched_too = false;
    uint64_t own = 0;
};

class Source {
public:
    explicit Source(const preheat_source& source) : m_source(&source) {}

    [[nodiscard]] std::string_view name() const { return m_source->name; }
    [[nodiscard]] uint64_t size() const { return m_source->size; }
    [[nodiscard]] bool in_order() const { return m_source->in_order != 0; }
    [[nodiscard]] bool holds(uint64_t offset, uint64_t count) const {
        return offset <= size() && count <= size() - offset;
    }

    // `got` is less than the buffer's size only at the end.
    Status read_some(uint64_t offset, std::span<char> buffer, uint64_t& got) const {
        const preheat_status status = m_source->read(m_source->context, offset, buffer.data(), buffer.size(), &got);
        return status == PREHEAT_OK ? Status{} : failure("it cannot be read", status);
    }

    // Fills the buffer, or fails.
    Status read(uint64_t offset, std::span<char> buffer) const {
        uint64_t got = 0;
        Status status = read_some(offset, buffer, got);
        return !status.ok() || got == buffer.size() ? std::move(status) : ends_before(offset, buffer.size());
    }

    // Replaces `bytes`. A count that passes the end of the source fails before anything is allocated.
    Status read(uint64_t offset, uint64_t count, std::string& bytes) const {
        if (!holds(offset, count) || count > bytes.max_size()) {
            return ends_before(offset, count);
        }
        bytes.resize(static_cast<size_t>(count));
        return read(offset, bytes);
    }

    // Returns none if there is no such file, or if it cannot be opened. The host then reports the latter.
    [[nodiscard]] std::optional<Source> sibling(const std::string& sibling_name) const {
        const preheat_source* found = nullptr;
        const preheat_status status = m_source->open_sibling(m_source->context, sibling_name.c_str(), &found);
        return status == PREHEAT_OK && found != nullptr ? std::optional{Source{*found}} : std::nullopt;
    }

private:
    static Status ends_before(uint64_t offset, uint64_t count) {
        return failure("it is cut or damaged: the " + std::to_string(count) + " bytes at offset " +
                       std::to_string(offset) + " pass its end");
    }

    const preheat_source* m_source;
};

// Each `add` returns false if no more entries are needed.
class PackVisitor {
public:
    struct Entry {
        std::string name;
        uint64_t size = PREHEAT_SIZE_UNKNOWN;
        bool in_order = false;
        bool replaces_source = false;
    };
    struct Layout {
        uint32_t set_count = 0;
        std::vector<preheat_layout_binding> bindings;
        uint32_t push_constant_bytes = 0;
        uint32_t push_constant_stages = 0;
    };

    explicit PackVisitor(const preheat_pack_visitor& host) : m_host(host) {}

    // `read` is `Status(uint64_t offset, std::span<char> buffer, uint64_t& got)`, and is called only if the host wants
    // the entry. Unless the entry is in order, the buffer lies within its size. `got` starts as the buffer's size.
    template <class Read> [[nodiscard]] bool add(const Entry& entry, Read read) const {
        return add_entry(
            entry, &read,
            [](void* context, uint64_t offset, void* buffer, uint64_t size, uint64_t* got, const preheat_sink* error) {
                *got = size;
                const std::span<char> bytes{static_cast<char*>(buffer), static_cast<size_t>(size)};
                return detail::guarded(error, [&] { return (*static_cast<Read*>(context))(offset, bytes, *got); });
            });
    }

    [[nodiscard]] bool add_bytes(std::string name, std::string_view bytes) const {
        return add({std::move(name), bytes.size()}, [&](uint64_t offset, std::span<char> buffer, uint64_t&) {
            bytes.copy(buffer.data(), buffer.size(), static_cast<size_t>(offset));
            return Status{};
        });
    }

    // An entry that lies as it is in a source that can be read in any order.
    [[nodiscard]] bool add_range(std::string name, const Source& source, uint64_t start, uint64_t size) const {
        if (!source.holds(start, size)) {
            return add_unreadable(std::move(name), "it passes the end of the pack");
        }
        return add({std::move(name), size}, [&](uint64_t offset, std::span<char> buffer, uint64_t&) {
            return source.read(start + offset, buffer);
        });
    }

    // If the host wants the entry, it reports "PATH: cannot be unpacked: CAUSE".
    [[nodiscard]] bool add_unreadable(std::string name, const std::string& cause) const {
        return add({.name = std::move(name), .in_order = true},
                   [&](uint64_t, std::span<char>, uint64_t&) { return failure(cause); });
    }

    [[nodiscard]] bool add_link_or_folder(std::string name) const {
        return add_entry({std::move(name), 0}, nullptr, nullptr);
    }

    [[nodiscard]] bool wants(const std::string& name) const { return m_host.wants(m_host.context, name.c_str()) != 0; }
    void problem(const std::string& text) const { m_host.problem(m_host.context, text.c_str()); }

    // `stages` names entries that have been added.
    void hint(std::span<const std::string> stages, const Layout* layout = nullptr) const {
        std::vector<const char*> names(stages.size());
        std::ranges::transform(stages, names.begin(), [](const std::string& stage) { return stage.c_str(); });
        preheat_layout_hint whole{};
        if (layout != nullptr) {
            whole = {.struct_size = sizeof whole,
                     .set_count = layout->set_count,
                     .bindings = layout->bindings.data(),
                     .binding_count = static_cast<uint32_t>(layout->bindings.size()),
                     .push_constant_bytes = layout->push_constant_bytes,
                     .push_constant_stages = layout->push_constant_stages};
        }
        const preheat_pipeline_hint pipeline{sizeof pipeline, static_cast<uint32_t>(names.size()), names.data(),
                                             layout != nullptr ? &whole : nullptr};
        m_host.hint(m_host.context, &pipeline);
    }

private:
    bool add_entry(const Entry& entry, void* context, decltype(preheat_pack_entry::read) read) const {
        const preheat_pack_entry added{.struct_size = sizeof added,
                                       .in_order = entry.in_order,
                                       .name = entry.name.c_str(),
                                       .size = entry.size,
                                       .context = context,
                                       .read = read,
                                       .replaces_source = entry.replaces_source};
        return m_host.add(m_host.context, &added) != 0;
    }

    const preheat_pack_visitor& m_host;
};

namespace detail {

template <class Plugin> preheat_container container_table() {
    preheat_container table{};
    table.struct_size = sizeof table;
    if constexpr (requires { Plugin::code_id; }) {
        table.code_id = Plugin::code_id;
    }
    table.recognise = [](const void* self, const preheat_source* source, preheat_bytes head, preheat_pack* pack) {
        // After an exception, the source is not recognised.
        const preheat_sink ignored{nullptr, [](void*, preheat_bytes) {}};
        guarded(&ignored, [&] {
            const Pack found = static_cast<const Plugin*>(self)->recognise(Source{*source}, view(head));
            pack->access = found.access;
            pack->start = found.start;
            pack->is_searched_too = found.is_searched_too;
            pack->own = found.own;
            return Status{};
        });
    };
    table.list = [](const void* self, const preheat_source* source, const preheat_pack* pack,
                    const preheat_pack_visitor* visitor, const preheat_sink* error) {
        return guarded(error, [&] {
            return static_cast<const Plugin*>(self)->list(
                Source{*source}, Pack{pack->access, pack->start, pack->is_searched_too != 0, pack->own},
                PackVisitor{*visitor});
        });
    };
    return table;
}

} // namespace detail
} // namespace preheat

// PREHEAT_CONTAINER(Class, "name", "version", settings...)
#define PREHEAT_CONTAINER(Plugin, ...)                                                                                 \
    PREHEAT_DETAIL_EXPORT(Plugin, PREHEAT_KIND_CONTAINER, container_table, __VA_ARGS__)

#include "pack_lister.hpp"

#include <set>
#include <stdexcept>

namespace preheat::test {
namespace {

constexpr size_t head_bytes = 64 << 10;
constexpr uint64_t piece_bytes = 3001;
constexpr int max_depth = 4;

// What all layers of one listing share.
struct Run {
    const preheat_container& container;
    const void* self;
    const PackRequest& request;
    PackListing listing{};
    size_t entries = 0;
    uint64_t entry_bytes = 0;
    std::string broken_rule{};

    // No exception may pass through the plugin.
    void require(bool holds, const char* rule) {
        if (!holds && broken_rule.empty()) {
            broken_rule = rule;
        }
    }
};

// A source, and the visitor for its entries.
class Layer {
public:
    Layer(Run& run, std::string path, std::string_view bytes, int depth)
        : m_run(run), m_path(std::move(path)), m_bytes(bytes), m_depth(depth) {}

    // Returns false if it is no pack.
    bool list(const std::string& name) {
        preheat_source source{.struct_size = sizeof source,
                              .name = name.c_str(),
                              .size = m_bytes.size(),
                              .context = this,
                              .read = read_source,
                              .open_sibling = [](void*, const char*, const preheat_source** sibling) {
                                  *sibling = nullptr;
                                  return preheat_status{PREHEAT_OK};
                              }};
        preheat_pack pack{.struct_size = sizeof pack};
        m_run.container.recognise(m_run.self, &source, bytes_of(m_bytes.substr(0, head_bytes)), &pack);
        if (m_depth == 0) {
            m_run.listing.pack = pack;
        }
        if (pack.access == PREHEAT_ACCESS_NONE) {
            return false;
        }
        m_run.require(pack.start < m_bytes.size(), "a pack starts within its source");
        if (m_run.request.in_order && pack.access != PREHEAT_ACCESS_ANY_ORDER) {
            m_in_order = true;
            source.in_order = 1;
            source.size = PREHEAT_SIZE_UNKNOWN;
        }
        m_read_end = 0;
        m_is_listing = true;

        const preheat_pack_visitor visitor{
            .struct_size = sizeof visitor,
            .context = this,
            .add = [](void* context, const preheat_pack_entry* entry) -> uint32_t { return of(context).add(*entry); },
            .wants = [](void* context, const char* entry) -> uint32_t { return of(context).wants(entry); },
            .hint = [](void* context, const preheat_pipeline_hint* hint) { of(context).add(*hint); },
            .problem = [](void* context, const char* text) { of(context).add_problem("", text); }};
        std::string message;
        const preheat_sink error = sink_into(message);
        if (const preheat_status status = m_run.container.list(m_run.self, &source, &pack, &visitor, &error);
            status != PREHEAT_OK) {
            add_problem("", (status == PREHEAT_UNSUPPORTED ? "unsupported: " : "failed: ") + message);
        }
        return true;
    }

private:
    static Layer& of(void* context) { return *static_cast<Layer*>(context); }

    static preheat_status read_source(void* context, uint64_t offset, void* buffer, uint64_t size, uint64_t* got) {
        Layer& self = of(context);
        self.m_run.require(!self.m_in_order || offset >= self.m_read_end, "a source in order is read forward");
        *got = offset < self.m_bytes.size() ? self.m_bytes.copy(static_cast<char*>(buffer), size, offset) : 0;
        self.m_read_end = offset + *got;
        self.m_run.listing.read_bytes += self.m_depth == 0 && self.m_is_listing ? *got : 0;
        return PREHEAT_OK;
    }

    [[nodiscard]] bool wants(const std::string& name) const {
        return m_run.request.wanted.empty() || (m_run.request.wanted + "/").starts_with(m_path + name + "/");
    }

    bool add(const preheat_pack_entry& entry) {
        m_run.require(!m_has_refused, "no entry follows one that was refused");
        const std::string name = entry.name;
        m_added.insert(name);
        if (wants(name) && m_run.listing.is_complete) {
            if (entry.size > m_run.request.max_bytes - m_run.entry_bytes) {
                m_run.listing.is_complete = false;
            } else if (const std::optional<std::string> bytes = read(entry)) {
                Layer inner{m_run, m_path + name + "/", *bytes, m_depth + 1};
                if (m_depth == max_depth || !inner.list(name.substr(name.rfind('/') + 1))) {
                    m_run.listing.files[m_path + name] = *bytes;
                }
            }
        }
        if (++m_run.entries >= m_run.request.max_entries) {
            m_run.listing.is_complete = false;
        }
        m_has_refused = !m_run.listing.is_complete;
        return !m_has_refused;
    }

    // In pieces, and from the last to the first if the entry allows it.
    std::optional<std::string> read(const preheat_pack_entry& entry) {
        m_run.entry_bytes += entry.size;
        std::string bytes(entry.size, '\0');
        const uint64_t pieces = (entry.size + piece_bytes - 1) / piece_bytes;
        for (uint64_t i = 0; i != pieces; ++i) {
            const uint64_t offset = (entry.in_order != 0 ? i : pieces - 1 - i) * piece_bytes;
            const uint64_t size = std::min(piece_bytes, entry.size - offset);
            std::string message;
            const preheat_sink error = sink_into(message);
            uint64_t got = 0;
            if (entry.read(entry.context, offset, &bytes[offset], size, &got, &error) != PREHEAT_OK) {
                add_problem(entry.name, message);
                return std::nullopt;
            }
            m_run.require(got == size, "an entry has the size that it states");
        }
        return bytes;
    }

    void add(const preheat_pipeline_hint& given) {
        PackListing::Hint hint;
        for (const char* name : std::span{given.stages, given.stage_count}) {
            m_run.require(m_added.contains(name), "a hint names entries that have been added");
            hint.paths.push_back(m_path + name);
        }
        if (const preheat_layout_hint* layout = given.layout) {
            hint.layout = {layout->set_count,
                           {layout->bindings, layout->bindings + layout->binding_count},
                           layout->push_constant_bytes,
                           layout->push_constant_stages};
            for (const preheat_layout_binding& binding : hint.layout->bindings) {
                m_run.require(binding.set < layout->set_count, "a binding lies in one of the sets");
            }
        }
        m_run.listing.hints.push_back(std::move(hint));
    }

    void add_problem(const std::string& entry, const std::string& text) {
        m_run.require(!text.empty(), "a problem has a cause");
        m_run.listing.problems.push_back(m_path + entry + (m_path.empty() && entry.empty() ? "" : ": ") + text);
    }

    Run& m_run;
    std::string m_path; // Empty, or with a '/' at its end.
    std::string_view m_bytes;
    int m_depth;
    bool m_in_order = false;
    bool m_is_listing = false;
    bool m_has_refused = false;
    uint64_t m_read_end = 0;
    std::set<std::string> m_added;
};

} // namespace

PackListing list_pack(const preheat_plugin& plugin, std::string_view bytes, const PackRequest& request) {
    std::string message;
    const preheat_sink error = sink_into(message);
    const preheat_settings no_settings{};
    void* self = nullptr;
    if (plugin.create(&no_settings, &error, &self) != PREHEAT_OK) {
        throw std::logic_error{message};
    }
    Run run{*static_cast<const preheat_container*>(plugin.table), self, request};
    Layer{run, "", bytes, 0}.list(request.name);
    plugin.destroy(self);
    if (!run.broken_rule.empty()) {
        throw std::logic_error{"broken rule: " + run.broken_rule};
    }
    return std::move(run.listing);
}

} // namespace preheat::test

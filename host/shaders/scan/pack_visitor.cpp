#include "host/shaders/scan/pack_visitor.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/plugins/abi.hpp"

#include <preheat/plugin.hpp>

#include <algorithm>
#include <span>

namespace preheat::scan {
namespace {

constexpr uint32_t max_hinted_stages = 8;
constexpr uint32_t max_hinted_bindings = 1024;

std::string normal_name(const char* given) {
    std::string name = text_of(given);
    std::ranges::replace(name, '\\', '/');
    // From a root, ".." cannot lead out of the pack.
    name = std::filesystem::path{"/./" + name}.lexically_normal().relative_path().generic_string();
    return name.empty() ? "unnamed" : name;
}

// One call of a container's `list`.
class ListCall {
public:
    ListCall(const plugins::Container& container, PackSource& source, const std::string& path,
             const PackVisitor& visitor)
        : m_container(container), m_source(source), m_path(path), m_visitor(visitor) {}

    void run(const preheat_pack& pack) {
        const preheat_pack_visitor abi{
            .struct_size = sizeof(preheat_pack_visitor),
            .context = this,
            .add = [](void* context, const preheat_pack_entry* entry) -> uint32_t {
                return callback(context, [&](ListCall& self) { self.add(*entry); });
            },
            .wants = [](void* context, const char* name) -> uint32_t {
                bool is_wanted = false;
                callback(context, [&](ListCall& self) { is_wanted = self.m_visitor.wants(normal_name(name)); });
                return is_wanted;
            },
            .hint =
                [](void* context, const preheat_pipeline_hint* hint) {
                    callback(context, [&](ListCall& self) { self.add(*hint); });
                },
            .problem =
                [](void* context, const char* text) {
                    callback(context, [&](ListCall& self) {
                        self.m_visitor.problem(format("{}: {}", self.m_path, text_of(text)));
                    });
                }};
        try {
            m_container.list(m_source.abi(), pack, abi);
        } catch (const Error& error) {
            m_source.failure().rethrow();
            fail("{}: {}cannot be unpacked: {}", m_path, m_has_entries ? "the rest " : "", error.what());
        }
        m_source.failure().rethrow();
    }

private:
    template <class Work> static bool callback(void* context, Work work) {
        ListCall& self = *static_cast<ListCall*>(context);
        return self.m_source.failure().callback([&] { work(self); });
    }

    void require(bool holds, std::string_view fault) const {
        if (!holds) {
            fail("{}: cannot be unpacked: container.{} {}", m_path, m_container.name(), fault);
        }
    }

    void add(const preheat_pack_entry& given) {
        require(given.struct_size >= sizeof given, "gave an entry whose struct_size is too small");
        require(given.read == nullptr || given.in_order != 0 || given.size != PREHEAT_SIZE_UNKNOWN,
                "gave an entry that has no size and is not in order");
        m_has_entries = true;
        PackVisitor::Entry entry{.name = normal_name(given.name),
                                 .size = given.size != PREHEAT_SIZE_UNKNOWN ? std::optional{given.size} : std::nullopt,
                                 .access = given.in_order != 0 ? Input::Access::in_order : Input::Access::any_order,
                                 .replaces_source = given.replaces_source != 0};
        // After a failure, the plugin is not asked to read the entry again.
        std::optional<Error> failure;
        const auto read = [&](uint64_t offset, char* buffer, size_t size) {
            std::string message;
            const preheat_sink error = sink_into(message);
            uint64_t got = 0;
            if (!failure) {
                if (const preheat_status status = given.read(given.context, offset, buffer, size, &got, &error);
                    status != PREHEAT_OK) {
                    failure = plugins::error_from(status, message);
                }
            }
            m_source.failure().rethrow();
            if (failure) {
                fail("{}{}: cannot be unpacked: {}", m_path, entry.replaces_source ? "" : "/" + entry.name,
                     failure->what());
            }
            require(got <= size, "read more bytes than it was asked for");
            return static_cast<size_t>(got);
        };
        if (given.read != nullptr) {
            entry.read = read;
        }
        try {
            m_visitor.add(entry);
        } catch (const Error& error) {
            m_source.failure().rethrow();
            m_visitor.problem(error.what());
        }
    }

    void add(const preheat_pipeline_hint& given) const {
        const preheat_layout_hint* layout = given.struct_size >= sizeof given ? given.layout : nullptr;
        require(given.struct_size >= sizeof given && (layout == nullptr || layout->struct_size >= sizeof *layout),
                "gave a hint whose struct_size is too small");
        if (given.stage_count > max_hinted_stages) {
            return;
        }
        std::vector<std::string> stages(given.stage_count);
        std::ranges::transform(std::span{given.stages, given.stage_count}, stages.begin(), normal_name);
        std::optional<LayoutHint> copy;
        if (layout != nullptr && layout->binding_count <= max_hinted_bindings) {
            const std::span bindings{layout->bindings, layout->binding_count};
            copy = LayoutHint{layout->set_count,
                              {bindings.begin(), bindings.end()},
                              layout->push_constant_bytes,
                              layout->push_constant_stages};
        }
        m_visitor.hint(std::move(stages), std::move(copy));
    }

    const plugins::Container& m_container;
    PackSource& m_source;
    const std::string& m_path;
    const PackVisitor& m_visitor;
    bool m_has_entries = false;
};

} // namespace

void list_pack(const plugins::Container& container, PackSource& source, const preheat_pack& pack,
               const std::string& path, const PackVisitor& visitor) {
    ListCall{container, source, path, visitor}.run(pack);
}

} // namespace preheat::scan

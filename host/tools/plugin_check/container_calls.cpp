#include "host/tools/plugin_check/container_calls.hpp"

#include "host/core/base/c_text.hpp"
#include "host/core/plugins/deferred_exception.hpp"

#include <preheat/plugin.hpp>

#include <algorithm>
#include <deque>
#include <set>

namespace preheat::plugin_check {
namespace {

constexpr size_t head_bytes = 64 << 10;
constexpr size_t piece_bytes = 60'013; // No power of two, so that reads start inside a format's blocks.

// The host's side of one pack. It keeps the first Violation until the plugin has returned.
class Host {
public:
    Host(const SampleFile& file, std::span<const SampleFile> files, const Manner& manner)
        : m_file(file), m_files(files), m_manner(manner), m_source(open(file, manner.source_is_in_order)) {}

    Unpacked run(Probe& probe, const plugins::Instance& container) {
        const auto& table = container.table<preheat_container>();
        preheat_pack pack{.struct_size = sizeof pack};
        const preheat_bytes head = bytes_of(ByteView{m_file.bytes}.substr(0, head_bytes));
        probe.call("recognise", [&] { table.recognise(container.self(), &m_source, head, &pack); });
        m_deferred.rethrow();
        expect(pack.access <= PREHEAT_ACCESS_ANY_ORDER, "recognise", "gave {} the unknown access {}.", name(),
               pack.access);
        expect(pack.start <= m_file.bytes.size(), "recognise", "says that the pack starts past the end of {}.", name());
        const bool implies_any_order = pack.start != 0 || pack.is_searched_too != 0;
        if (pack.access != PREHEAT_ACCESS_NONE && implies_any_order) {
            pack.access = PREHEAT_ACCESS_ANY_ORDER;
        }
        m_result.access = pack.access;
        if (pack.access == PREHEAT_ACCESS_NONE || (pack.access == PREHEAT_ACCESS_ANY_ORDER && m_source.in_order != 0)) {
            return m_result;
        }
        m_is_listing = true;
        const preheat_pack_visitor visitor = make_visitor();
        m_result.outcome = probe.attempt("list", [&](const preheat_sink* error) {
            return table.list(container.self(), &m_source, &pack, &visitor, error);
        });
        m_deferred.rethrow();
        return m_result;
    }

private:
    struct Opened {
        Host* host = nullptr;
        const SampleFile* file = nullptr;
        preheat_source abi{};
        uint64_t read_end = 0;
    };

    [[nodiscard]] const std::string& name() const { return m_file.path.empty() ? m_file.name : m_file.path; }

    const preheat_source& open(const SampleFile& file, bool in_order) {
        Opened& opened = m_opened.emplace_back(Opened{this, &file});
        opened.abi = {sizeof(preheat_source), in_order, file.name.c_str(), file.bytes.size(), &opened};
        opened.abi.read = [](void* context, uint64_t offset, void* buffer, uint64_t size, uint64_t* got) {
            Opened& source = *static_cast<Opened*>(context);
            Host& self = *source.host;
            *got = 0;
            const bool succeeds = ++self.m_result.source_reads <= self.m_manner.max_source_reads &&
                                  self.m_deferred.callback([&] { *got = self.read(source, offset, buffer, size); });
            return succeeds ? preheat_status{PREHEAT_OK} : preheat_status{PREHEAT_FAILED};
        };
        opened.abi.open_sibling = [](void* context, const char* sibling_name, const preheat_source** sibling) {
            Host& self = *static_cast<Opened*>(context)->host;
            *sibling = nullptr;
            self.m_deferred.callback([&] { *sibling = self.sibling(text_of(sibling_name)); });
            return preheat_status{PREHEAT_OK};
        };
        return opened.abi;
    }

    uint64_t read(Opened& source, uint64_t offset, void* buffer, uint64_t size) const {
        if (source.abi.in_order != 0) {
            expect(m_is_listing, "recognise", "read {}, although the source is in order.", name());
            expect(offset >= source.read_end, "list",
                   "went back from byte {} to {} of {}, although the source is in order.", source.read_end, offset,
                   name());
        }
        const Bytes& bytes = source.file->bytes;
        const size_t got = offset < bytes.size() ? bytes.copy(static_cast<char*>(buffer), size, offset) : 0;
        source.read_end = offset + got;
        return got;
    }

    const preheat_source* sibling(const std::string& sibling_name) {
        const std::filesystem::path path = std::filesystem::path{m_file.path}.parent_path() / sibling_name;
        const auto found = std::ranges::find(m_files, path.string(), &SampleFile::path);
        return found != m_files.end() && !m_file.path.empty() ? &open(*found, false) : nullptr;
    }

    preheat_pack_visitor make_visitor() {
        preheat_pack_visitor visitor{.struct_size = sizeof visitor, .context = this};
        visitor.add = [](void* context, const preheat_pack_entry* entry) -> uint32_t {
            Host& self = *static_cast<Host*>(context);
            return self.m_deferred.callback([&] { self.add(*entry); }) && self.m_result.is_complete;
        };
        visitor.wants = [](void* context, const char* entry) -> uint32_t {
            const std::optional<std::string>& only = static_cast<Host*>(context)->m_manner.only_name;
            return !only || *only == entry || only->starts_with(std::string{entry} + '/');
        };
        visitor.hint = [](void* context, const preheat_pipeline_hint* hint) {
            Host& self = *static_cast<Host*>(context);
            self.m_deferred.callback([&] { self.check(*hint); });
        };
        visitor.problem = [](void* context, const char* text) {
            static_cast<Host*>(context)->m_deferred.callback(
                [&] { expect(text != nullptr && *text != '\0', "list", "reported a problem without a text."); });
        };
        return visitor;
    }

    void add(const preheat_pack_entry& entry) {
        expect(m_result.is_complete, "list", "added an entry of {} after `add` had returned 0.", name());
        expect(entry.struct_size >= sizeof entry, "list", "an entry's struct_size is {}.", entry.struct_size);
        expect(entry.name != nullptr, "list", "an entry of {} has no name.", name());
        const bool is_read = entry.read != nullptr && m_manner.only_name.value_or(entry.name) == entry.name;
        m_result.entries.emplace_back(entry.name, is_read ? content_of(entry) : Hash{});
        m_names.emplace(entry.name);
        m_result.is_complete &= m_result.entries.size() < m_manner.max_entries;
    }

    Hash content_of(const preheat_pack_entry& entry) {
        const bool in_order = entry.in_order != 0;
        expect(in_order || entry.size != PREHEAT_SIZE_UNKNOWN, "list", "{}/{} has no size, and is not in order.",
               name(), entry.name);
        const uint64_t count = in_order ? UINT64_MAX : entry.size / piece_bytes + 1;
        std::map<uint64_t, Hash> pieces;
        Bytes buffer(piece_bytes, '\0');
        for (uint64_t step = 0; step != count; ++step) {
            const uint64_t offset = piece_bytes * (m_manner.reads_backwards && !in_order ? count - 1 - step : step);
            const uint64_t size = in_order ? piece_bytes : std::min<uint64_t>(piece_bytes, entry.size - offset);
            Sink error;
            uint64_t got = 0;
            if (size != 0 && entry.read(entry.context, offset, buffer.data(), size, &got, &error.abi) != PREHEAT_OK) {
                expect(!error.bytes.empty(), "read", "failed for {}/{}, and did not tell `error` why.", name(),
                       entry.name);
                return {};
            }
            expect(got <= size, "read", "gave {} bytes of {}/{}, when it was asked for {}.", got, name(), entry.name,
                   size);
            pieces[offset] = hash_bytes(ByteView{buffer}.substr(0, got));
            m_bytes += size;
            if (m_bytes > m_manner.max_bytes) {
                m_result.is_complete = false;
                return {};
            }
            if (in_order && got < size) {
                break;
            }
        }
        Hash all = hash_bytes("content");
        for (const auto& [offset, piece] : pieces) {
            all = hash_after(all, piece.view());
        }
        return all;
    }

    void check(const preheat_pipeline_hint& hint) const {
        expect(hint.struct_size >= sizeof hint &&
                   (hint.layout == nullptr || hint.layout->struct_size >= sizeof *hint.layout),
               "list", "the struct_size of a hint or of its layout is too small.");
        for (const char* stage : std::span{hint.stages, hint.stage_count}) {
            expect(!m_manner.checks_hinted_names || !m_result.is_complete || m_names.contains(text_of(stage)), "list",
                   "a hint names \"{}\", which is no entry of {} so far.", text_of(stage), name());
        }
    }

    const SampleFile& m_file;
    const std::span<const SampleFile> m_files;
    const Manner& m_manner;
    std::deque<Opened> m_opened;
    const preheat_source& m_source;
    plugins::DeferredException m_deferred;
    bool m_is_listing = false;
    std::set<std::string> m_names;
    uint64_t m_bytes = 0;
    Unpacked m_result;
};

} // namespace

std::map<std::string, Hash> Unpacked::readable() const {
    std::map<std::string, Hash> files;
    for (const auto& [name, content] : entries) {
        if (content != Hash{}) {
            files[name] = content;
        }
    }
    return files;
}

Unpacked unpack_sample(Probe& probe, const plugins::Instance& container, const SampleFile& file,
                       std::span<const SampleFile> files, const Manner& manner) {
    return Host{file, files, manner}.run(probe, container);
}

} // namespace preheat::plugin_check

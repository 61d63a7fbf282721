#include "host/tools/fossilize/import.hpp"

#include "host/precompile/usage/lists.hpp"
#include "host/precompile/usage/recordings.hpp"
#include "host/tools/fossilize/create_infos.hpp"
#include "host/tools/fossilize/object_kinds.hpp"
#include "host/vulkan/create_info/recorder.hpp"
#include "host/vulkan/create_info/validate.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <boost/json/parse.hpp>

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace preheat::fossilize {
namespace {

constexpr size_t max_live_module_bytes = 64 << 20;

// Thrown when an object needs another that was left out. The cause has been reported already.
struct NeedsLost {};
struct NestsTooDeep {};

struct Body {
    boost::json::value json;
    Bytes after_json;
};

// Returns none for an entry that is not JSON.
std::optional<Body> parse(const Bytes& bytes) {
    const ByteView text = ByteView{bytes}.substr(0, bytes.find('\0'));
    if (const size_t start = text.find_first_not_of(" \t\r\n");
        start == ByteView::npos || text[start] != '{' || text.find('"') == ByteView::npos) {
        return std::nullopt;
    }
    if (text.size() > max_json_bytes) {
        fail("its JSON has more than {} MiB", max_json_bytes >> 20);
    }
    boost::json::parse_options options;
    options.allow_invalid_utf8 = true; // Fossilize writes a game's name as the game gave it.
    boost::json::error_code error;
    Body body{boost::json::parse(text, error, {}, options), bytes.substr(std::min(text.size() + 1, bytes.size()))};
    if (error) {
        fail("its JSON cannot be read: {}", error.message());
    }
    const boost::json::value* version = body.json.get_object().if_contains("version");
    if (version == nullptr || (*version != 5 && *version != 6)) {
        fail("its version is not 5 or 6");
    }
    return body;
}

// Passes the objects to a PipelineRecorder as a game would, so that a pipeline gets the description that it gets in
// play. An object's key is its handle, except for a pipeline.
class Importer {
public:
    Importer(Archives& archives, store::Store& store, const translate::Stages& stages, precompile::History& history)
        : m_archives(archives), m_store(store), m_stages(stages), m_history(history) {}

    Imported run() {
        m_result.choice = read_application({});
        std::set<Name> applications;
        for (const Entry& entry : m_archives.entries()) {
            const Tag tag = entry.name.tag;
            if (tag == Tag::application) {
                applications.insert(entry.name);
            } else if (tag == Tag::graphics_pipeline || tag == Tag::compute_pipeline ||
                       tag == Tag::ray_tracing_pipeline) {
                load(entry.name);
                free_modules();
            }
        }
        for (const Name& name : applications) {
            if (read(name, "application", [&](const Body& body) { m_result.choice = read_application(body.json); }) ==
                State::made) {
                break;
            }
        }
        if (m_result.added != 0) {
            precompile::note_import(m_store);
        }
        m_store.flush();
        return std::move(m_result);
    }

private:
    enum class State : uint8_t { absent, loading, lost, made };

    // Passes `take` the first entry of that name that is not damaged.
    State read(const Name& name, const char* word, const std::function<void(const Body&)>& take) {
        std::string problem;
        for (const Entry& entry : m_archives.find(name)) {
            try {
                if (const std::optional<Body> body = parse(m_archives.body(entry))) {
                    take(*body);
                    return State::made;
                }
            } catch (const Error& error) {
                problem = format("{}: the {} {:016x} is left out: {}", m_archives.place_of(entry), word, name.key,
                                 error.what());
            } catch (const NeedsLost&) {
                return State::lost;
            }
        }
        if (!problem.empty() && m_result.problems.size() < max_problems) {
            m_result.problems.push_back(problem);
        }
        return problem.empty() ? State::absent : State::lost;
    }

    State load(const Name& name) {
        const auto [known, is_new] = m_states.try_emplace(name, State::loading);
        if (is_new) {
            const Kind& kind = *std::ranges::find(kinds, name.tag, &Kind::tag);
            const bool is_pipeline = kind.object == VK_OBJECT_TYPE_PIPELINE;
            known->second = read(name, kind.word, [&](const Body& body) { create(name, body); });
            m_result.left_out += is_pipeline && known->second == State::lost ? 1 : 0;
            m_result.ray_tracing += name.tag == Tag::ray_tracing_pipeline ? 1 : 0;
        }
        return known->second;
    }

    // Pipelines of two kinds may have one key.
    [[nodiscard]] uint64_t handle_of_pipeline(const Name& name) const {
        return reinterpret_cast<uintptr_t>(&m_states.at(name));
    }

    // If the objects nest too deep, only the outermost is lost: each of the others may be within the limit by itself.
    State load_within(const Name& name, VkObjectType type) {
        if (m_nesting > (type == VK_OBJECT_TYPE_PIPELINE ? vulkan::max_library_depth : vulkan::max_object_depth)) {
            throw NestsTooDeep{};
        }
        ++m_nesting;
        try {
            const State state = load(name);
            --m_nesting;
            return state;
        } catch (const NestsTooDeep&) {
            m_states.erase(name);
            if (--m_nesting != 0) {
                throw;
            }
            fail("its libraries nest more than {} deep, or its objects more than {}", vulkan::max_library_depth,
                 vulkan::max_object_depth);
        }
    }

    // `owner` is the tag of the object that names this one.
    uint64_t find(VkObjectType type, uint64_t key, Tag owner) {
        const Tag of_libraries = owner == Tag::ray_tracing_pipeline ? owner : Tag::graphics_pipeline;
        const Kind* kind = type == VK_OBJECT_TYPE_PIPELINE ? std::ranges::find(kinds, of_libraries, &Kind::tag)
                                                           : std::ranges::find(kinds, type, &Kind::object);
        if (kind == std::end(kinds)) {
            fail("it names an object of VkObjectType {}, which no archive holds", static_cast<int>(type));
        }
        const State state = load_within({kind->tag, key}, type);
        if (state == State::lost) {
            throw NeedsLost{};
        }
        if (state != State::made) {
            fail("it needs the {} {:016x}, which {}", kind->word, key,
                 state == State::absent ? "none of the archives has" : "needs it in turn");
        }
        return type == VK_OBJECT_TYPE_PIPELINE ? handle_of_pipeline({kind->tag, key}) : key;
    }

    void create(const Name& name, const Body& body) {
        CreateInfos infos{[&](VkObjectType type, uint64_t key) { return find(type, key, name.tag); },
                          [this](const void* conversion) {
                              m_recorder.created(++m_conversions, conversion);
                              return m_conversions;
                          }};
        for (const Kind& kind : kinds) {
            boost::json::error_code absent;
            const auto* json = kind.tag == name.tag
                                   ? body.json.find_pointer(format("/{}/{:016x}", kind.section, name.key), absent)
                                   : nullptr;
            if (json == nullptr) {
                continue;
            }
            if (kind.tag == Tag::module) {
                const void* info = infos.read_module(*json, body.after_json);
                m_live_modules.push_back(name);
                m_live_module_bytes += static_cast<const VkShaderModuleCreateInfo*>(info)->codeSize;
                return m_recorder.created(name.key, info);
            }
            const void* info = infos.read(kind.creates, *json);
            if (kind.object == VK_OBJECT_TYPE_PIPELINE) {
                return vulkan::visit_pipeline(info,
                                              [&](const auto& pipeline) { keep(name, m_recorder.describe(pipeline)); });
            }
            return m_recorder.created(name.key, info);
        }
        fail("its JSON has no object of that kind and key");
    }

    void keep(const Name& name, vulkan::Described described) {
        if (const auto* failure = std::get_if<vulkan::Unrecorded>(&described)) {
            throw Error{failure->reason};
        }
        auto& recording = std::get<vulkan::Recording>(described);
        vulkan::require_well_formed(recording.unit.description);
        m_recorder.created(vulkan::to_handle<VkPipeline>(handle_of_pipeline(name)), described);
        std::erase_if(recording.code, [&](const auto& code) { return !m_stored_modules.insert(code->hash).second; });
        precompile::mark_as_strangers(m_store, hash_bytes(recording.unit.description));
        const std::optional<Hash> pipeline = precompile::keep_recording(recording, m_store, m_stages);
        if (!pipeline) {
            fail("the cache did not keep its code");
        }
        if (m_stored_pipelines.insert(*pipeline).second) {
            const auto place = static_cast<uint32_t>(m_result.pipelines++);
            m_result.added +=
                m_history.merge(*pipeline, {.is_pipeline = true, .listed = true, .first_use = place}) ? 1 : 0;
        }
    }

    void free_modules() {
        if (m_live_module_bytes > max_live_module_bytes) {
            for (const Name& module : std::exchange(m_live_modules, {})) {
                m_recorder.destroyed(VK_OBJECT_TYPE_SHADER_MODULE, module.key);
                m_states.erase(module);
            }
            m_live_module_bytes = 0;
        }
    }

    Archives& m_archives;
    store::Store& m_store;
    const translate::Stages& m_stages;
    precompile::History& m_history;
    vulkan::PipelineRecorder m_recorder;
    Imported m_result;
    std::map<Name, State> m_states;
    int m_nesting = 0;
    uint64_t m_conversions = 0;
    std::vector<Name> m_live_modules;
    size_t m_live_module_bytes = 0;
    std::unordered_set<Hash> m_stored_modules;
    std::unordered_set<Hash> m_stored_pipelines;
};

void open_folder(const std::filesystem::path& folder, Sources& sources) {
    std::vector<std::filesystem::path> files;
    bool has_lists = false;
    using Walk = std::filesystem::recursive_directory_iterator;
    for (Walk walk{folder, std::filesystem::directory_options::skip_permission_denied}; walk != Walk{}; ++walk) {
        has_lists = has_lists || (walk.depth() == 0 && walk->path().extension() == ".list");
        if (std::error_code broken; walk->path().extension() == ".foz" && !walk->is_directory(broken)) {
            files.push_back(walk->path());
        }
    }
    if (files.empty() && !has_lists) {
        fail("{}: this folder has no file named *.list or *.foz", folder.string());
    }
    std::ranges::sort(files);
    const size_t before = sources.archives.file_count();
    for (const std::filesystem::path& file : files) {
        try {
            sources.archives.add(file);
        } catch (const Error& error) {
            sources.problems.emplace_back(error.what());
        }
    }
    if (has_lists) {
        sources.others.push_back(folder);
    } else if (sources.archives.file_count() == before) {
        throw Error{sources.problems.back()};
    }
}

} // namespace

Sources open_sources(std::span<const std::filesystem::path> paths) {
    Sources sources;
    for (const std::filesystem::path& path : paths) {
        if (std::error_code unreadable; is_directory(path, unreadable)) {
            open_folder(path, sources);
        } else if (Archives::is_archive(path)) {
            sources.archives.add(path);
        } else {
            sources.others.push_back(path);
        }
    }
    std::ranges::copy(sources.archives.damage, std::back_inserter(sources.problems));
    return sources;
}

Imported import_archives(Archives& archives, store::Store& store, const translate::Stages& stages,
                         precompile::History& history) {
    return Importer{archives, store, stages, history}.run();
}

} // namespace preheat::fossilize

#include "host/tools/fossilize/export.hpp"

#include "host/core/base/packing.hpp"
#include "host/shaders/spirv_codec/module_codec.hpp"
#include "host/tools/fossilize/json_writer.hpp"
#include "host/tools/fossilize/object_kinds.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/create_info/validate.hpp"
#include "host/vulkan/device/device_configuration.hpp"
#include "host/vulkan/pipelines/replay.hpp"

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include <algorithm>
#include <unordered_map>

namespace preheat::fossilize {
namespace {

using precompile::EntryKind;
using precompile::ListEntry;

constexpr int format_version = 6;

// Fossilize's own keys are hashes of the create infos, but its replayer only uses them to find objects. 0 is no object.
uint64_t key_of(const Hash& hash) {
    return std::max<uint64_t>(hash.short_form(), 1);
}

Bytes text_of(boost::json::object json) {
    json["version"] = format_version;
    return boost::json::serialize(json);
}

Bytes text_of(const Kind& kind, uint64_t key, boost::json::object json) {
    boost::json::object whole;
    whole[kind.section].emplace_object()[key_text(key)] = std::move(json);
    return text_of(std::move(whole));
}

class Exporter {
public:
    explicit Exporter(const precompile::List& list) : m_list(list) {
        for (const ListEntry& entry : list.entries) {
            if (entry.kind == EntryKind::module) {
                m_code[entry.hash] = entry.bytes;
            }
        }
    }

    Exported run() {
        m_result.bytes = archive_start();
        add_application();
        for (const ListEntry& entry : m_list.entries) {
            try {
                if (entry.kind == EntryKind::pipeline) {
                    add_pipeline(entry.bytes);
                    ++m_result.pipelines;
                }
            } catch (const Error& error) {
                ++m_result.left_out[error.what()];
            }
        }
        return std::move(m_result);
    }

private:
    void add_application() {
        std::map<Hash, uint64_t> pipelines;
        for (const ListEntry& entry : m_list.entries) {
            for (const Hash& configuration : entry.usage.configurations) {
                ++pipelines[configuration];
            }
        }
        const ListEntry* best = nullptr;
        for (const ListEntry& entry : m_list.entries) {
            if (entry.kind == EntryKind::configuration &&
                (best == nullptr || pipelines[entry.hash] > pipelines[best->hash])) {
                best = &entry;
            }
        }
        if (best != nullptr) {
            const auto configuration = unpack<vulkan::DeviceConfiguration>(best->bytes);
            m_result.bytes += archive_entry({Tag::application, key_of(best->hash)},
                                            text_of(json_of_application(configuration.choice)));
        }
    }

    void add_pipeline(ByteView description) {
        vulkan::require_well_formed(description);
        if (!std::ranges::all_of(vulkan::modules_of(description),
                                 [&](const Hash& one) { return m_code.contains(one); })) {
            fail("the cache does not have their code");
        }
        add_object(description);
    }

    // The objects that it names are written before it.
    uint64_t add_object(ByteView description) {
        const Hash hash = hash_bytes(description);
        if (m_written.contains(hash)) {
            return key_of(hash);
        }
        vulkan::PlaceholderHandles handles;
        const vulkan::CreateInfo info = handles.read(description);
        const Kind* kind = std::ranges::find(kinds, info.type(), &Kind::creates);
        if (kind == std::end(kinds)) {
            fail("an archive cannot hold their object with sType {}", static_cast<uint32_t>(info.type()));
        }
        boost::json::object json = json_of_create_info(&info.as<char>(), [this](VkObjectType type, ByteView name) {
            return type == VK_OBJECT_TYPE_SHADER_MODULE ? add_module(unpack<Hash>(name)) : add_object(name);
        });
        if (kind->object == VK_OBJECT_TYPE_PIPELINE && !vulkan::is_recorded(description) &&
            json.at("layout").as_string() == key_text(0)) {
            fail("Preheat derives their layouts for each device");
        }
        m_result.bytes += archive_entry({kind->tag, key_of(hash)}, text_of(*kind, key_of(hash), std::move(json)));
        m_written.insert(hash);
        return key_of(hash);
    }

    uint64_t add_module(const Hash& module) {
        if (m_written.insert(module).second) {
            const Bytes spirv = spirv_codec::decode_module(m_code.at(module)).value_or(Bytes{});
            Packer words;
            for (size_t at = 0; at + sizeof(uint32_t) <= spirv.size(); at += sizeof(uint32_t)) {
                uint32_t word = 0;
                std::memcpy(&word, spirv.data() + at, sizeof word);
                words.number(word);
            }
            const Bytes varints = words.take();
            const boost::json::object json{{"varintOffset", 0},
                                           {"varintSize", varints.size()},
                                           {"codeSize", spirv.size() - spirv.size() % sizeof(uint32_t)},
                                           {"flags", 0}};
            const Kind& kind = *std::ranges::find(kinds, Tag::module, &Kind::tag);
            m_result.bytes +=
                archive_entry({kind.tag, key_of(module)}, text_of(kind, key_of(module), json) + '\0' + varints);
            ++m_result.modules;
        }
        return key_of(module);
    }

    const precompile::List& m_list;
    std::unordered_map<Hash, ByteView> m_code;
    std::unordered_set<Hash> m_written;
    Exported m_result;
};

} // namespace

Exported export_archive(const precompile::List& list) {
    return Exporter{list}.run();
}

} // namespace preheat::fossilize

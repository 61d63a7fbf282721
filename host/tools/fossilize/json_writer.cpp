#include "host/tools/fossilize/json_writer.hpp"

#include "host/tools/fossilize/keys.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/device/enable_features.hpp"

#include <boost/json/value.hpp>
#include <openssl/evp.h>

#include <bit>
#include <cmath>

namespace preheat::fossilize {
namespace {

using boost::json::array;
using boost::json::object;
using boost::json::value;
using vulkan::registry::Field;
using vulkan::registry::Schema;

// Fossilize refuses a whole pipeline for a chained struct that it does not know.
constexpr std::array unknown_endings{
    "AMD", "AMDX", "ARM", "HUAWEI", "NV", "NVX", "QCOM", "AccessFlags3KHR", "BorderColorIndexCreateInfoEXT"};
constexpr VkStructureType known_vendor_struct =
    VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CLUSTER_ACCELERATION_STRUCTURE_CREATE_INFO_NV;

// Of the features that change compiled code, it reads these.
constexpr std::array feature_structs{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_FEATURES_KHR,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DESCRIPTOR_BUFFER_FEATURES_EXT,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_2D_VIEW_OF_3D_FEATURES_EXT,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_FEATURES,
                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_8_FEATURES_KHR};

const char* pointer_at(const char* place) {
    const char* pointer = nullptr;
    std::memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

std::string to_base64(const char* bytes, size_t size) {
    std::string text(4 * (size / 3 + 1) + 1, '\0');
    text.resize(
        static_cast<size_t>(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                                            reinterpret_cast<const unsigned char*>(bytes), static_cast<int>(size))));
    return text;
}

class Writer {
public:
    explicit Writer(const KeyOfObject& key_of) : m_key_of(key_of) {}

    object whole(const void* info, bool is_chained) {
        const Schema& schema = *vulkan::registry::find_schema(static_cast<const VkBaseInStructure*>(info)->sType);
        return fields(schema, static_cast<const char*>(info), is_chained);
    }

private:
    object fields(const Schema& schema, const char* owner, bool is_chained) {
        const std::span keys = std::ranges::lower_bound(struct_keys, schema.name, {}, &StructKeys::name)->keys;
        object json;
        if (is_chained || schema.type == VK_STRUCTURE_TYPE_SAMPLE_LOCATIONS_INFO_EXT) {
            json["sType"] = static_cast<uint32_t>(schema.type);
        }
        for (size_t index = 0; index != keys.size(); ++index) {
            const Field& field = schema.fields[index];
            const Key& key = keys[index];
            const bool is_skipped = !field.is_in_use(owner) || (field.kind == Field::chain && is_chained);
            value member = is_skipped ? value{} : value_of(schema, field, key, owner);
            if (member.is_null()) {
                continue;
            }
            if (key.kind == Key::flat) {
                json.insert(member.as_object().begin(), member.as_object().end());
            } else if (!key.of_union.empty()) {
                json[key.of_union].emplace_object()[key.name] = std::move(member);
            } else {
                json[key.name] = std::move(member);
            }
        }
        return json;
    }

    // Returns null for a member that is left out.
    value value_of(const Schema& schema, const Field& field, const Key& key, const char* owner) {
        const char* place = owner + field.offset;
        if (key.kind == Key::unread) {
            return field.kind == Field::handle ? value(key_text(0)) : value(-1);
        }
        if (field.kind == Field::chain) {
            return chain(reinterpret_cast<const VkBaseInStructure*>(pointer_at(place)));
        }
        if (field.kind == Field::text) {
            return pointer_at(place) != nullptr ? pointer_at(place) : "";
        }
        const char* first = field.length != nullptr ? pointer_at(place) : place;
        const uint64_t count = field.length != nullptr ? field.length(owner) : field.count;
        if (key.kind == Key::base64) {
            return value(to_base64(first, first != nullptr ? count : 0));
        }
        const bool is_list = field.count > 1 || key.count_field >= 0 || key.name == "sampleMask";
        if (first == nullptr && (count != 0 || key.count_field < 0)) {
            return {};
        }
        const bool is_signed = schema.name == "VkOffset2D" || key.name.starts_with("viewOffset");
        array elements;
        for (uint64_t index = 0; index != count; ++index) {
            elements.push_back(element(field, key, first + index * field.size, is_signed));
        }
        return is_list ? value(std::move(elements)) : std::move(elements.at(0));
    }

    value element(const Field& field, const Key& key, const char* place, bool is_signed) {
        if (field.kind == Field::structure) {
            object json = fields(*field.schema, place, false);
            return field.schema->name == "VkMutableDescriptorTypeListEXT" ? std::move(json["descriptorTypes"])
                                                                          : value(std::move(json));
        }
        uint64_t bits = 0;
        std::memcpy(&bits, place, field.size);
        if (field.kind == Field::handle) {
            return value(key_text(bits != 0 ? m_key_of(field.object_type, name_of(bits)) : 0));
        }
        if (key.kind == Key::real) {
            const auto real = std::bit_cast<float>(static_cast<uint32_t>(bits));
            if (!std::isfinite(real)) {
                fail("their {} is no finite number, which JSON cannot hold", key.name);
            }
            return static_cast<double>(real);
        }
        return is_signed ? value(static_cast<int32_t>(bits)) : value(bits);
    }

    value chain(const VkBaseInStructure* link) {
        array links;
        for (; link != nullptr; link = link->pNext) {
            const std::string_view name = vulkan::registry::find_schema(link->sType)->name;
            if (link->sType != known_vendor_struct &&
                std::ranges::any_of(unknown_endings, [&](const char* ending) { return name.ends_with(ending); })) {
                fail("Fossilize does not read their {}", name);
            }
            links.push_back(link->sType == VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO
                                ? conversion(*reinterpret_cast<const VkSamplerYcbcrConversionInfo*>(link))
                                : whole(link, true));
        }
        return links.empty() ? value{} : value(std::move(links));
    }

    // A conversion is no object of an archive. Its create info stands in the sampler's chain.
    object conversion(const VkSamplerYcbcrConversionInfo& named) {
        if (named.conversion == VK_NULL_HANDLE) {
            fail("their sampler names no YCbCr conversion");
        }
        vulkan::PlaceholderHandles handles;
        const vulkan::CreateInfo info = handles.read(vulkan::PlaceholderHandles::name_of(named.conversion));
        object json = whole(&info.as<char>(), true);
        const VkComponentMapping& components = info.as<VkSamplerYcbcrConversionCreateInfo>().components;
        array swizzles;
        for (const VkComponentSwizzle swizzle : {components.r, components.g, components.b, components.a}) {
            swizzles.emplace_back(static_cast<uint32_t>(swizzle));
        }
        json["components"] = std::move(swizzles);
        return json;
    }

    static const Bytes& name_of(uint64_t handle) {
        return vulkan::PlaceholderHandles::name_of(vulkan::to_handle<VkShaderModule>(handle));
    }

    const KeyOfObject& m_key_of;
};

} // namespace

std::string key_text(uint64_t key) {
    return format("{:016x}", key);
}

object json_of_create_info(const void* info, const KeyOfObject& key_of) {
    return Writer{key_of}.whole(info, false);
}

object json_of_application(const vulkan::DeviceChoice& choice) {
    array chain;
    for (const VkStructureType type : feature_structs) {
        object json;
        json["sType"] = static_cast<uint32_t>(type);
        bool is_used = false;
        for (const vulkan::registry::Feature& feature : vulkan::find_feature_struct(type)->features) {
            json[feature.name] = choice.enabled.contains(feature.name) ? 1 : 0;
            is_used = is_used || choice.enabled.contains(feature.name);
        }
        if (is_used) {
            chain.push_back(std::move(json));
        }
    }
    object features;
    features["robustBufferAccess"] = choice.enabled.contains("robustBufferAccess") ? 1 : 0;
    if (!chain.empty()) {
        features["pNext"] = std::move(chain);
    }
    return {{"applicationInfo",
             {{"applicationName", choice.application},
              {"engineName", choice.engine},
              {"apiVersion", choice.api_version != 0 ? choice.api_version : VK_API_VERSION_1_0},
              {"applicationVersion", choice.application_version},
              {"engineVersion", choice.engine_version}}},
            {"physicalDeviceFeatures", std::move(features)}};
}

} // namespace preheat::fossilize

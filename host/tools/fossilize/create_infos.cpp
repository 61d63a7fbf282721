#include "host/tools/fossilize/create_infos.hpp"

#include "host/core/base/packing.hpp"
#include "host/tools/files/manifest_json.hpp"
#include "host/vulkan/create_info/description.hpp"
#include "host/vulkan/pipelines/pipeline_kind.hpp"

#include <boost/json/value.hpp>
#include <openssl/evp.h>

#include <charconv>
#include <utility>

namespace preheat::fossilize {
namespace {

using boost::json::value;
using files::member_at;
using vulkan::registry::Field;
using vulkan::registry::Schema;

const value* member(const value& json, std::string_view key) {
    return json.is_object() ? json.get_object().if_contains(key) : nullptr;
}

void expect(bool holds, std::string_view key, const char* what) {
    if (!holds) {
        fail("\"{}\" is not {}", key, what);
    }
}

uint64_t integer_of(const value& json, std::string_view key, size_t bytes) {
    expect(json.is_int64() || json.is_uint64(), key, "an integer");
    const uint64_t bits = json.is_int64() ? static_cast<uint64_t>(json.get_int64()) : json.get_uint64();
    const bool is_negative = json.is_int64() && json.get_int64() < 0;
    expect(bytes == sizeof bits || (is_negative ? ~bits : bits) >> (8 * bytes) == 0, key, "within its range");
    return bits;
}

uint32_t number_at(const value& json, std::string_view key) {
    return static_cast<uint32_t>(integer_of(member_at(json, key), key, sizeof(uint32_t)));
}

std::string_view text_of(const value& json, std::string_view key) {
    expect(json.is_string(), key, "a string");
    return json.get_string();
}

std::span<const value> list_of(const value& json, std::string_view key) {
    expect(json.is_array(), key, "an array");
    return {json.get_array().data(), json.get_array().size()};
}

Bytes from_base64(const value& json, std::string_view key) {
    const std::string_view text = text_of(json, key);
    Bytes bytes(text.size(), '\0');
    const int size =
        EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                        reinterpret_cast<const unsigned char*>(text.data()), static_cast<int>(text.size()));
    // It counts the padding as bytes.
    const int padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
    expect(size >= padding, key, "base64");
    bytes.resize(static_cast<size_t>(size - padding));
    return bytes;
}

const Schema& schema_of(uint32_t type) {
    const Schema* schema = vulkan::registry::find_schema(type);
    if (schema == nullptr) {
        fail("this build of Preheat cannot describe the Vulkan struct with sType {}", type);
    }
    return *schema;
}

void point(char* place, const void* target) {
    std::memcpy(place, &target, sizeof target);
}

} // namespace

char* CreateInfos::allocate(size_t bytes) {
    return reinterpret_cast<char*>(m_memory.emplace_back(bytes / sizeof(uint64_t) + 1).data());
}

char* CreateInfos::copy(ByteView bytes) {
    char* memory = allocate(bytes.size());
    bytes.copy(memory, bytes.size());
    return memory;
}

const void* CreateInfos::read(VkStructureType type, const value& json) {
    const Schema& schema = schema_of(type);
    char* info = allocate(schema.size);
    fields(schema, json, info, false);
    return info;
}

void CreateInfos::chain(const value& json, char* place) {
    for (const value& link : list_of(json, "pNext")) {
        const Schema& schema = schema_of(number_at(link, "sType"));
        expect(static_cast<uint64_t>(schema.type) >= vulkan::registry::first_extension_value &&
                   vulkan::find_pipeline_kind(schema.type) == nullptr,
               schema.name, "a struct that can be chained");
        char* info = allocate(schema.size);
        fields(schema, link, info, true);
        if (schema.type == VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_CREATE_INFO) {
            const VkSamplerYcbcrConversionInfo named{VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO, nullptr,
                                                     vulkan::to_handle<VkSamplerYcbcrConversion>(m_create(info))};
            info = copy({reinterpret_cast<const char*>(&named), sizeof named});
        }
        point(place, info);
        place = info + offsetof(VkBaseInStructure, pNext);
    }
}

// A chained struct leaves out what is dynamic, so there a missing number is 0.
void CreateInfos::fields(const Schema& schema, const value& json, char* owner, bool chained) {
    if (schema.type != VK_STRUCTURE_TYPE_MAX_ENUM) {
        std::memcpy(owner, &schema.type, sizeof schema.type);
    }
    const std::span keys = std::ranges::lower_bound(struct_keys, schema.name, {}, &StructKeys::name)->keys;
    // An array stands for the one array that the struct has, or else for its fields in order.
    const bool wraps_array = json.is_array() && keys.front().kind == Key::count;
    expect(json.is_object() || wraps_array || (json.is_array() && json.get_array().size() == keys.size()), schema.name,
           "an object");
    std::vector<size_t> lengths(keys.size());
    for (size_t index = 0; index != keys.size(); ++index) {
        const Field& one = schema.fields[index];
        const Key& key = keys[index];
        if (!one.is_in_use(owner)) {
            continue;
        }
        if (!key.of_union.empty()) {
            const value& choice = member_at(member_at(json, key.of_union), key.name);
            lengths[index] = field(one, key, choice, owner + one.offset, chained);
            continue;
        }
        const value* given = key.kind == Key::flat || (wraps_array && one.length != nullptr) ? &json
                             : json.is_array() && !wraps_array                               ? &json.get_array()[index]
                                                                                             : member(json, key.name);
        const bool optional = chained || key.kind == Key::count || one.kind == Field::chain || one.length != nullptr;
        if (key.kind != Key::unread && (given != nullptr || !optional)) {
            lengths[index] =
                field(one, key, given != nullptr ? *given : member_at(json, key.name), owner + one.offset, chained);
        }
        if (lengths[index] != 0 && key.count_field >= 0) {
            const Field& count = schema.fields[static_cast<size_t>(key.count_field)];
            std::memcpy(owner + count.offset, &lengths[index], count.size);
        }
    }
    for (size_t index = 0; index != keys.size(); ++index) {
        expect(lengths[index] == 0 || lengths[index] >= schema.fields[index].length(owner), keys[index].name,
               "as long as its count says");
    }
}

// Returns how many elements it points to.
size_t CreateInfos::field(const Field& field, const Key& key, const value& json, char* place, bool chained) {
    if (field.kind == Field::chain) {
        chain(json, place);
        return 0;
    }
    if (field.kind == Field::text) {
        point(place, copy(text_of(json, key.name)));
        return 0;
    }
    if (key.kind == Key::base64) {
        const Bytes bytes = from_base64(json, key.name);
        point(place, bytes.empty() ? nullptr : copy(bytes));
        return bytes.size();
    }
    const bool is_list = field.count > 1 || key.count_field >= 0 || (field.length != nullptr && json.is_array());
    const std::span<const value> elements = is_list ? list_of(json, key.name) : std::span{&json, 1};
    if (field.length == nullptr) {
        expect(elements.size() == field.count, key.name, "of the right length");
    } else if (!elements.empty()) {
        if (elements.size() * field.size > vulkan::max_description_bytes) {
            fail("\"{}\" has more than {} MiB", key.name, vulkan::max_description_bytes >> 20);
        }
        char* first = allocate(elements.size() * field.size);
        point(std::exchange(place, first), first);
    }
    for (const value& one : elements) {
        element(field, key, one, std::exchange(place, place + field.size), chained);
    }
    return field.length != nullptr ? elements.size() : 0;
}

void CreateInfos::element(const Field& field, const Key& key, const value& json, char* place, bool chained) {
    if (field.kind == Field::structure) {
        return fields(*field.schema, json, place, chained);
    }
    if (key.kind == Key::real) {
        expect(json.is_number(), key.name, "a number");
        const auto real = static_cast<float>(json.to_number<double>());
        std::memcpy(place, &real, sizeof real);
        return;
    }
    uint64_t bits = 0;
    if (field.kind == Field::handle) {
        const std::string_view text = text_of(json, key.name);
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), bits, 16);
        expect(error == std::errc{} && end == text.data() + text.size(), key.name, "a key in hexadecimal");
        bits = bits != 0 ? m_find(field.object_type, bits) : 0;
    } else {
        bits = integer_of(json, key.name, field.size);
    }
    std::memcpy(place, &bits, field.size);
}

const void* CreateInfos::read_module(const value& json, ByteView after_json) {
    const uint32_t size = number_at(json, "codeSize");
    Bytes code;
    if (const value* text = member(json, "code"); text != nullptr && member(json, "varintSize") == nullptr) {
        code = from_base64(*text, "code");
    } else {
        Unpacker all{after_json};
        all.raw(number_at(json, "varintOffset"));
        for (Unpacker words{all.raw(number_at(json, "varintSize"))}; !words.rest().empty() && code.size() <= size;) {
            const auto word = words.get<uint32_t>();
            code.append(reinterpret_cast<const char*>(&word), sizeof word);
        }
    }
    expect(code.size() == size, "codeSize", "the size of the code");
    const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                        .codeSize = code.size(),
                                        .pCode = reinterpret_cast<const uint32_t*>(copy(code))};
    return copy({reinterpret_cast<const char*>(&info), sizeof info});
}

vulkan::DeviceChoice read_application(const value& json) {
    vulkan::DeviceChoice choice{.api_version = VK_API_VERSION_1_3, .unmodified = true, .partial = true};
    const value* application = member(json, "applicationInfo");
    if (application != nullptr && member(*application, "apiVersion") != nullptr) {
        const auto name = [&](std::string_view key) {
            const value* text = member(*application, key);
            return text != nullptr ? text_of(*text, key) : "";
        };
        choice.application = name("applicationName");
        choice.engine = name("engineName");
        choice.application_version = number_at(*application, "applicationVersion");
        choice.engine_version = number_at(*application, "engineVersion");
        choice.api_version = number_at(*application, "apiVersion");
    }
    const auto add_features = [&](const value& features) {
        expect(features.is_object(), "physicalDeviceFeatures", "made of objects");
        for (const auto& feature : features.get_object()) {
            if (feature.value() == 1) {
                choice.enabled.emplace(feature.key());
            }
        }
    };
    if (const value* features = member(json, "physicalDeviceFeatures")) {
        add_features(*features);
        if (const value* more = member(*features, "pNext")) {
            std::ranges::for_each(list_of(*more, "pNext"), add_features);
        }
    }
    return choice;
}

} // namespace preheat::fossilize

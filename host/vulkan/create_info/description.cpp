#include "host/vulkan/create_info/description.hpp"

#include "host/core/base/error.hpp"
#include "host/core/base/packing.hpp"
#include "host/vulkan/create_info/registry.hpp"

#include <boost/container/small_vector.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace preheat::vulkan {
namespace {

using registry::Field;
using registry::Schema;

static_assert(std::endian::native == std::endian::little, "a number's low bytes are copied as its first");

// Real chains nest eight deep, in the sampler that a mapping embeds.
constexpr int max_depth = 16;
constexpr size_t words_in_a_block = 125;

const Schema& schema_of(uint64_t type) {
    const Schema* schema = registry::find_schema(type);
    if (schema == nullptr) {
        throw Indescribable{static_cast<VkStructureType>(type & VK_STRUCTURE_TYPE_MAX_ENUM)};
    }
    return *schema;
}

bool is_dropped(VkStructureType type) {
    return std::ranges::count(registry::dropped_structs, type) != 0;
}

// A selector's unknown value selects a union member that this build does not know either.
void require_known_selection(const Schema& schema, const Field& selector, const char* place) {
    uint32_t value = 0;
    std::memcpy(&value, place, sizeof value);
    if (selector.values == nullptr || selector.values->find(value) == nullptr) {
        throw Indescribable{
            {Unrecorded::Cause::unknown_struct, static_cast<uint32_t>(schema.type),
             format("this build of Preheat does not know the {} {} of a {}", selector.name, value, schema.name)}};
    }
}

void require_fits(size_t bytes) {
    if (bytes > max_description_bytes) {
        refuse("its description would take more than {} MiB", max_description_bytes >> 20);
    }
}

template <class T> const T* pointer_at(const char* place) {
    const T* value = nullptr;
    std::memcpy(&value, place, sizeof(void*));
    return value;
}

class Writer {
public:
    Writer(const NameHandle& name_handle, const Normalizer* normalizer)
        : m_name_handle(name_handle), m_normalizer(normalizer) {}

    void tagged(const VkBaseInStructure& info, bool chained) {
        m_out.number(info.sType);
        fields(schema_of(info.sType), reinterpret_cast<const char*>(&info), chained);
    }

    Bytes take() { return m_out.take(); }

private:
    void fields(const Schema& schema, const char* owner, bool chained) {
        boost::container::small_vector<uint64_t, 32> copy;
        if (m_normalizer != nullptr && schema.type != VK_STRUCTURE_TYPE_MAX_ENUM) {
            copy.resize(schema.size / sizeof(uint64_t) + 1, boost::container::default_init);
            std::memcpy(copy.data(), owner, schema.size);
            // A struct within another may lack its sType.
            std::memcpy(copy.data(), &schema.type, sizeof schema.type);
            m_normalizer->edit(*reinterpret_cast<VkBaseInStructure*>(copy.data()));
            owner = reinterpret_cast<const char*>(copy.data());
        }
        for (const Field& field : schema.fields) {
            const char* place = owner + field.offset;
            if (!field.is_in_use(owner)) {
                continue;
            }
            if (field.is_selector) {
                require_known_selection(schema, field, place);
            }
            if (field.kind == Field::chain) {
                if (!chained) {
                    chain(pointer_at<VkBaseInStructure>(place));
                }
            } else if (field.kind == Field::text) {
                const char* text = pointer_at<char>(place);
                m_out.add(text != nullptr ? std::optional<ByteView>{text} : std::nullopt);
            } else if (field.length != nullptr) {
                const char* first = pointer_at<char>(place);
                const uint64_t count = first != nullptr ? field.length(owner) : 0;
                m_out.number(count);
                elements(field, first, count);
            } else {
                elements(field, place, field.count);
            }
        }
    }

    void chain(const VkBaseInStructure* link) {
        std::vector<const VkBaseInStructure*> links;
        for (; link != nullptr; link = link->pNext) {
            if (!is_dropped(link->sType) && (m_normalizer == nullptr || m_normalizer->keeps(*link))) {
                links.insert(std::ranges::upper_bound(links, link->sType, {}, &VkBaseInStructure::sType), link);
            }
        }
        m_out.number(links.size());
        for (const VkBaseInStructure* info : links) {
            tagged(*info, true);
        }
    }

    void elements(const Field& field, const char* place, uint64_t count) {
        for (; count != 0; --count, place += field.size) {
            if (field.kind == Field::structure) {
                fields(*field.schema, place, false);
                continue;
            }
            uint64_t bits = 0;
            std::memcpy(&bits, place, field.size);
            if (field.kind == Field::handle) {
                const Bytes name = bits != 0 ? m_name_handle(field.object_type, bits) : Bytes{};
                require_fits(m_named_bytes += name.size());
                m_out.add(name);
            } else {
                m_out.number(bits);
            }
        }
    }

    const NameHandle& m_name_handle;
    const Normalizer* m_normalizer;
    Packer m_out;
    size_t m_named_bytes = 0;
};

class Reader {
public:
    Reader(ByteView description, const FindHandle& find_handle, std::vector<std::vector<uint64_t>>& memory)
        : m_in(description), m_find_handle(find_handle), m_memory(memory) {}

    char* whole() {
        char* root = tagged(false);
        m_in.expect(m_in.rest().empty());
        return root;
    }

private:
    // Returns zeroed memory. One block is enough for most descriptions.
    char* allocate(size_t bytes) {
        const size_t words = bytes / sizeof(uint64_t) + 1;
        if (words > m_unused.size()) {
            m_unused = m_memory.emplace_back(std::max(words, words_in_a_block));
        }
        return reinterpret_cast<char*>(std::exchange(m_unused, m_unused.subspan(words)).data());
    }
    static void point(char* place, const char* target) { std::memcpy(place, &target, sizeof target); }

    char* tagged(bool chained) {
        const Schema& schema = schema_of(m_in.number());
        char* info = allocate(schema.size);
        fields(schema, info, chained);
        return info;
    }

    void fields(const Schema& schema, char* owner, bool chained) {
        m_in.expect(++m_depth <= max_depth);
        if (schema.type != VK_STRUCTURE_TYPE_MAX_ENUM) {
            std::memcpy(owner, &schema.type, sizeof schema.type);
        }
        for (const Field& field : schema.fields) {
            char* place = owner + field.offset;
            if (!field.is_in_use(owner)) {
                continue;
            }
            if (field.kind == Field::chain) {
                size_t left = chained ? 0 : m_in.count();
                // The length is bounded, since some code follows a chain by recursion.
                for (m_in.expect(left <= registry::schemas.size()); left != 0; --left) {
                    char* link = tagged(true);
                    point(place, link);
                    place = link + offsetof(VkBaseInStructure, pNext);
                }
            } else if (field.kind == Field::text) {
                if (const auto text = m_in.get<std::optional<ByteView>>()) {
                    char* copy = allocate(text->size() + 1);
                    text->copy(copy, text->size());
                    point(place, copy);
                }
            } else if (field.length == nullptr) {
                elements(field, place, field.count);
            } else if (const size_t count = m_in.count(); count != 0) {
                m_in.expect(count == field.length(owner));
                char* first = allocate(count * field.size);
                point(place, first);
                elements(field, first, count);
            }
            if (field.is_selector) {
                require_known_selection(schema, field, place);
            }
        }
        --m_depth;
    }

    void elements(const Field& field, char* place, size_t count) {
        for (; count != 0; --count, place += field.size) {
            if (field.kind == Field::structure) {
                fields(*field.schema, place, false);
                continue;
            }
            const uint64_t bits = field.kind == Field::handle ? handle(field.object_type) : m_in.number();
            std::memcpy(place, &bits, field.size);
        }
    }

    uint64_t handle(VkObjectType type) {
        const auto name = m_in.get<ByteView>();
        return name.empty() ? 0 : m_find_handle(type, name);
    }

    Unpacker m_in;
    const FindHandle& m_find_handle;
    std::vector<std::vector<uint64_t>>& m_memory;
    std::span<uint64_t> m_unused;
    int m_depth = 0;
};

} // namespace

Indescribable::Indescribable(VkStructureType unknown)
    : Indescribable({Unrecorded::Cause::unknown_struct, static_cast<uint32_t>(unknown),
                     format("this build of Preheat cannot describe the Vulkan struct with sType {}",
                            static_cast<uint32_t>(unknown))}) {}

void require_describable(const void* chain) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link != nullptr; link = link->pNext) {
        if (!is_dropped(link->sType)) {
            schema_of(link->sType);
        }
    }
}

Bytes describe(const void* info, const NameHandle& name_handle, const Normalizer* normalizer) {
    Writer writer{name_handle, normalizer};
    writer.tagged(*static_cast<const VkBaseInStructure*>(info), false);
    Bytes description = writer.take();
    require_fits(description.size());
    return description;
}

CreateInfo::CreateInfo(ByteView description, const FindHandle& find_handle)
    : m_root(Reader{description, find_handle, m_memory}.whole()) {}

CreateInfo PlaceholderHandles::read(ByteView description) {
    return {description, [this](VkObjectType, ByteView name) { return to_number(add<VkShaderModule>(name)); }};
}

Bytes PlaceholderHandles::describe(const void* info) {
    return vulkan::describe(info, [](VkObjectType, uint64_t handle) { return name_of(handle); });
}

VkStructureType type_of_description(ByteView description) {
    return static_cast<VkStructureType>(Unpacker{description}.number() & VK_STRUCTURE_TYPE_MAX_ENUM);
}

} // namespace preheat::vulkan

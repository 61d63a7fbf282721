#include "host/vulkan/reflection/spirv_resources.hpp"

#include "host/core/base/error.hpp"

#include <spirv_cross.hpp>
#include <vulkan/vulkan_core.h>

#include <algorithm>

namespace preheat::vulkan::spirv {
namespace {

using spirv_cross::SPIRType;
using spirv_cross::SPIRVariable;
using ResourceList = spirv_cross::SmallVector<spirv_cross::Resource>;

// Sizes are only compared with limits, so a huge one need not be exact, but must not wrap round.
uint32_t saturated(uint64_t value) {
    return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
}

uint32_t scalar_bytes(const SPIRType& type) {
    return type.basetype == SPIRType::Boolean ? 4 : type.width / 8;
}

} // namespace

class Resources::Compiler : public spirv_cross::Compiler {
public:
    using spirv_cross::Compiler::Compiler;

    [[nodiscard]] spirv_cross::ShaderResources among(const Variables& variables) const {
        return get_shader_resources({variables.begin(), variables.end()});
    }

    void add_bindings(EntryPoint& entry, const ResourceList& resources, VkDescriptorType kind,
                      const Variables& used) const {
        for (const auto& resource : resources) {
            const SPIRType& type = get_type(resource.type_id);
            VkDescriptorType exact = kind;
            if ((type.basetype == SPIRType::Image || type.basetype == SPIRType::SampledImage) &&
                type.image.dim == spv::DimBuffer) {
                exact = kind == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                                                                 : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
            }
            const bool specialised = std::ranges::count(type.array_size_literal, false) != 0;
            entry.bindings.push_back({get_decoration(resource.id, spv::DecorationDescriptorSet),
                                      get_decoration(resource.id, spv::DecorationBinding), static_cast<uint32_t>(exact),
                                      specialised ? 0 : element_count(type), used.contains(resource.id)});
        }
    }

    // SPIRV-Cross reads past the end of its table for a member that has no decoration.
    void require_offsets(const SPIRType& type) {
        if (type.member_types.empty() || !m_with_offsets.insert(type.self).second) {
            return;
        }
        for (uint32_t member = 0; member != type.member_types.size(); ++member) {
            if (!has_member_decoration(type.self, member, spv::DecorationOffset)) {
                fail("a member of its push constants has no offset");
            }
            require_offsets(get_type(type.member_types[member]));
        }
    }

    [[nodiscard]] uint32_t first_offset(const SPIRType& block) const {
        uint32_t first = UINT32_MAX;
        for (uint32_t member = 0; member != block.member_types.size(); ++member) {
            first = std::min(first, type_struct_member_offset(block, member));
        }
        return first;
    }

    uint32_t locations_end(const ResourceList& variables) {
        uint64_t end = 0;
        for (const auto& variable : variables) {
            end = std::max(end, uint64_t{get_decoration(variable.id, spv::DecorationLocation)} +
                                    size_of(get_type(variable.type_id)).locations);
        }
        return saturated(end);
    }

    uint64_t shared_bytes(const Variables& used) {
        uint64_t sum = 0;
        uint64_t largest_block = 0; // Blocks all start at the same address.
        ir.for_each_typed_id<SPIRVariable>([&](uint32_t id, const SPIRVariable& variable) {
            // The validation layer also counts what only dead code uses. That may be another entry point's.
            if (variable.storage == spv::StorageClassWorkgroup && (used.contains(id) || ir.entry_points.size() == 1)) {
                const SPIRType& type = get_variable_data_type(variable);
                if (has_decoration(type.self, spv::DecorationBlock)) {
                    largest_block = std::max<uint64_t>(largest_block, size_of(type).bytes);
                } else {
                    sum += size_of(type).bytes;
                }
            }
        });
        return sum + largest_block;
    }

private:
    // The bytes do not include padding.
    struct Size {
        uint32_t bytes = 0;
        uint32_t locations = 0;
    };

    // Returns 0 for a runtime array. A specialisation constant counts with its default value.
    [[nodiscard]] uint32_t element_count(const SPIRType& type) const {
        uint32_t count = 1;
        for (size_t i = 0; i != type.array.size(); ++i) {
            const uint64_t length = type.array_size_literal[i] ? type.array[i] : get_constant(type.array[i]).scalar();
            count = saturated(count * length);
        }
        return count;
    }

    // Declarations bounds the depth of this recursion.
    Size size_of(const SPIRType& type) {
        const Size one = type.basetype == SPIRType::Struct ? size_of_struct(type) : size_of_vectors(type);
        const uint64_t count = element_count(type);
        return {saturated(one.bytes * count), saturated(one.locations * count)};
    }

    static Size size_of_vectors(const SPIRType& type) {
        const uint64_t bytes = saturated(uint64_t{scalar_bytes(type)} * type.vecsize);
        return {saturated(bytes * type.columns), saturated(uint64_t{type.columns} * (bytes > 16 ? 2 : 1))};
    }

    // Each struct is measured once, or structs that each hold the last one twice would take for ever.
    Size size_of_struct(const SPIRType& type) {
        if (const auto known = m_struct_sizes.find(type.self); known != m_struct_sizes.end()) {
            return known->second;
        }
        Size sum;
        for (const auto member : type.member_types) {
            const Size size = size_of(get_type(member));
            sum = {saturated(uint64_t{sum.bytes} + size.bytes), saturated(uint64_t{sum.locations} + size.locations)};
        }
        return m_struct_sizes[type.self] = sum;
    }

    std::unordered_map<uint32_t, Size> m_struct_sizes;
    std::unordered_set<uint32_t> m_with_offsets;
};

Resources::Resources(std::vector<uint32_t> declarations)
    : m_compiler(std::make_unique<Compiler>(std::move(declarations))) {}

Resources::~Resources() = default;

void Resources::add_resources(EntryPoint& entry, const Variables& declared, const Variables& used) {
    Compiler& compiler = *m_compiler;
    const spirv_cross::ShaderResources all = compiler.among(declared);
    const auto add = [&](const ResourceList& resources, VkDescriptorType kind) {
        compiler.add_bindings(entry, resources, kind, used);
    };
    add(all.uniform_buffers, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
    add(all.storage_buffers, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
    add(all.sampled_images, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    add(all.separate_images, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
    add(all.separate_samplers, VK_DESCRIPTOR_TYPE_SAMPLER);
    add(all.storage_images, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
    add(all.subpass_inputs, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
    add(all.acceleration_structures, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR);
    for (const auto& variable : all.push_constant_buffers) {
        const SPIRType& block = compiler.get_type(variable.base_type_id);
        if (block.member_types.empty()) {
            continue;
        }
        compiler.require_offsets(block);
        entry.push_constant_bytes =
            std::max(entry.push_constant_bytes, saturated(compiler.get_declared_struct_size(block)));
        if (used.contains(variable.id)) {
            entry.uses_push_constants = true;
            entry.push_constants_start = compiler.first_offset(block);
        }
    }
    const auto may_write_buffer = [&](const spirv_cross::Resource& buffer) {
        return used.contains(buffer.id) && !compiler.get_buffer_block_flags(buffer.id).get(spv::DecorationNonWritable);
    };
    const auto may_write_image = [&](const spirv_cross::Resource& image) {
        return used.contains(image.id) && !compiler.has_decoration(image.id, spv::DecorationNonWritable);
    };
    entry.writes_memory = std::ranges::any_of(all.storage_buffers, may_write_buffer) ||
                          std::ranges::any_of(all.storage_images, may_write_image);
    entry.shared_bytes = compiler.shared_bytes(used);
}

void Resources::add_locations(EntryPoint& entry, const Variables& variables) {
    const spirv_cross::ShaderResources all = m_compiler->among(variables);
    entry.input_locations = m_compiler->locations_end(all.stage_inputs);
    entry.output_locations = m_compiler->locations_end(all.stage_outputs);
}

std::map<uint32_t, uint32_t> Resources::constant_bytes() const {
    std::map<uint32_t, uint32_t> sizes;
    for (const auto& constant : m_compiler->get_specialization_constants()) {
        sizes[constant.constant_id] =
            scalar_bytes(m_compiler->get_type(m_compiler->get_constant(constant.id).constant_type));
    }
    return sizes;
}

} // namespace preheat::vulkan::spirv

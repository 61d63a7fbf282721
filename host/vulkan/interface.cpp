#include "host/vulkan/interface.hpp"

#include "host/base/error.hpp"

#include <spirv_cross.hpp>
#include <vulkan/vulkan_core.h>

#include <algorithm>

namespace preheat::vulkan {
namespace {

using spirv_cross::SPIRType;
using spirv_cross::SPIRVariable;
using Resources = spirv_cross::SmallVector<spirv_cross::Resource>;

// Raise it when reflect() could give another result for the same module.
constexpr ByteView reflection_version = "2";

preheat_stage_kind stage_of(spv::ExecutionModel model) {
    constexpr std::pair<spv::ExecutionModel, preheat_stage_kind> stages[] = {
        {spv::ExecutionModelVertex, PREHEAT_STAGE_VERTEX},
        {spv::ExecutionModelTessellationControl, PREHEAT_STAGE_TESS_CONTROL},
        {spv::ExecutionModelTessellationEvaluation, PREHEAT_STAGE_TESS_EVALUATION},
        {spv::ExecutionModelGeometry, PREHEAT_STAGE_GEOMETRY},
        {spv::ExecutionModelFragment, PREHEAT_STAGE_FRAGMENT},
        {spv::ExecutionModelGLCompute, PREHEAT_STAGE_COMPUTE},
        {spv::ExecutionModelTaskEXT, PREHEAT_STAGE_TASK},
        {spv::ExecutionModelTaskNV, PREHEAT_STAGE_TASK},
        {spv::ExecutionModelMeshEXT, PREHEAT_STAGE_MESH},
        {spv::ExecutionModelMeshNV, PREHEAT_STAGE_MESH},
        {spv::ExecutionModelRayGenerationKHR, PREHEAT_STAGE_RAY_GENERATION},
        {spv::ExecutionModelIntersectionKHR, PREHEAT_STAGE_INTERSECTION},
        {spv::ExecutionModelAnyHitKHR, PREHEAT_STAGE_ANY_HIT},
        {spv::ExecutionModelClosestHitKHR, PREHEAT_STAGE_CLOSEST_HIT},
        {spv::ExecutionModelMissKHR, PREHEAT_STAGE_MISS},
        {spv::ExecutionModelCallableKHR, PREHEAT_STAGE_CALLABLE},
    };
    const auto* found = std::ranges::find_if(stages, [&](const auto& pair) { return pair.first == model; });
    return found != std::end(stages) ? found->second : preheat_stage_kind{PREHEAT_STAGE_UNKNOWN};
}

// Sizes only meet limits, so a huge one need not be exact, but must not wrap round.
uint32_t saturated(uint64_t value) {
    return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
}

class Reflector : public spirv_cross::Compiler {
public:
    using Compiler::Compiler;

    EntryPoint reflect_entry(const spirv_cross::EntryPoint& which, bool alone_in_module) {
        set_entry_point(which.name, which.execution_model);
        EntryPoint entry{.name = which.name, .stage = stage_of(which.execution_model)};
        m_active = get_active_interface_variables();
        const auto used = get_shader_resources(m_active);
        // Unused resources count, so that stages which include the same declarations get the same set layout.
        const auto declared = alone_in_module ? get_shader_resources() : used;

        add_bindings(entry, declared.uniform_buffers, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
        add_bindings(entry, declared.storage_buffers, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
        add_bindings(entry, declared.sampled_images, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
        add_bindings(entry, declared.separate_images, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
        add_bindings(entry, declared.separate_samplers, VK_DESCRIPTOR_TYPE_SAMPLER);
        add_bindings(entry, declared.storage_images, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE);
        add_bindings(entry, declared.subpass_inputs, VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT);
        add_bindings(entry, declared.acceleration_structures, VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR);
        for (const auto& block : declared.push_constant_buffers) {
            entry.push_constant_bytes =
                std::max(entry.push_constant_bytes, saturated(get_declared_struct_size(get_type(block.base_type_id))));
        }
        for (const auto& block : used.push_constant_buffers) {
            entry.uses_push_constants = true;
            entry.push_constants_start = first_offset(get_type(block.base_type_id));
        }
        // The other stages' inputs and outputs are arrays over vertices, and are only built in a whole pipeline.
        if (entry.stage == PREHEAT_STAGE_VERTEX || entry.stage == PREHEAT_STAGE_FRAGMENT) {
            entry.input_locations = locations_end(declared.stage_inputs);
            entry.output_locations = locations_end(declared.stage_outputs);
        }
        entry.writes_memory =
            std::ranges::any_of(used.storage_buffers,
                                [&](const auto& buffer) {
                                    return !get_buffer_block_flags(buffer.id).get(spv::DecorationNonWritable);
                                }) ||
            std::ranges::any_of(used.storage_images, [&](const auto& image) {
                return !has_decoration(image.id, spv::DecorationNonWritable);
            });
        add_work_group(entry);
        return entry;
    }

    std::map<uint32_t, uint32_t> constant_bytes() const {
        std::map<uint32_t, uint32_t> sizes;
        for (const auto& constant : get_specialization_constants()) {
            sizes[constant.constant_id] = scalar_bytes(get_type(get_constant(constant.id).constant_type));
        }
        return sizes;
    }

private:
    static uint32_t scalar_bytes(const SPIRType& type) {
        return type.basetype == SPIRType::Boolean ? 4 : type.width / 8;
    }

    uint32_t first_offset(const SPIRType& block) const {
        uint32_t first = UINT32_MAX;
        for (uint32_t member = 0; member != block.member_types.size(); ++member) {
            first = std::min(first, type_struct_member_offset(block, member));
        }
        return first;
    }

    // 0 for a runtime array. A specialisation constant has its default.
    uint64_t element_count(const SPIRType& type) const {
        uint64_t count = 1;
        for (size_t i = 0; i != type.array.size(); ++i) {
            count =
                saturated(count * (type.array_size_literal[i] ? type.array[i] : evaluate_constant_u32(type.array[i])));
        }
        return count;
    }

    // The sum of `measure` over the vectors that make up `type`.
    template <class Measure> uint64_t total(const SPIRType& type, Measure measure) const {
        uint64_t one = type.basetype == SPIRType::Struct ? 0 : measure(type) * type.columns;
        for (const auto member : type.member_types) {
            // A physical pointer may lead back to its own struct.
            one += get_type(member).pointer ? measure(get_type(member)) : total(get_type(member), measure);
        }
        return saturated(uint64_t{saturated(one)} * element_count(type));
    }

    void add_bindings(EntryPoint& entry, const Resources& resources, VkDescriptorType kind) const {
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
                                      specialised ? 0 : saturated(element_count(type)),
                                      m_active.contains(resource.id)});
        }
    }

    uint32_t locations_end(const Resources& variables) const {
        const auto locations = [](const SPIRType& type) -> uint64_t { return type.width * type.vecsize > 128 ? 2 : 1; };
        uint64_t end = 0;
        for (const auto& variable : variables) {
            end = std::max(end, get_decoration(variable.id, spv::DecorationLocation) +
                                    total(get_type(variable.type_id), locations));
        }
        return saturated(end);
    }

    void add_work_group(EntryPoint& entry) const {
        spirv_cross::SpecializationConstant x{};
        spirv_cross::SpecializationConstant y{};
        spirv_cross::SpecializationConstant z{};
        const uint32_t built_in = get_work_group_size_specialization_constants(x, y, z);
        const auto& point = get_entry_point();
        const std::array constants{x.id, y.id, z.id};
        const std::array by_id{point.workgroup_size.id_x, point.workgroup_size.id_y, point.workgroup_size.id_z};
        const std::array literal{point.workgroup_size.x, point.workgroup_size.y, point.workgroup_size.z};
        for (uint32_t axis = 0; axis != 3; ++axis) {
            if (const uint32_t id = constants[axis] != 0 ? uint32_t{constants[axis]} : by_id[axis]; id != 0) {
                entry.group_size[axis] = evaluate_constant_u32(id);
            } else {
                entry.group_size[axis] = built_in != 0 ? get_constant(built_in).scalar(0, axis) : literal[axis];
            }
        }
        entry.output_vertices = point.output_vertices;
        entry.output_primitives = point.output_primitives;

        const auto bytes = [](const SPIRType& type) -> uint64_t { return scalar_bytes(type) * uint64_t{type.vecsize}; };
        ir.for_each_typed_id<SPIRVariable>([&](uint32_t, const SPIRVariable& variable) {
            if (variable.storage == spv::StorageClassWorkgroup) {
                entry.shared_bytes += total(get_variable_data_type(variable), bytes);
            }
            entry.reads_task_payload |=
                entry.stage == PREHEAT_STAGE_MESH && variable.storage == spv::StorageClassTaskPayloadWorkgroupEXT;
        });
    }

    std::unordered_set<spirv_cross::VariableID> m_active; // In the entry point at hand.
};

} // namespace

Stores stores_of(const Interface& interface, const EntryPoint& entry) {
    const auto has = [&](uint32_t capability) { return std::ranges::count(interface.capabilities, capability) != 0; };
    if (entry.writes_memory || has(spv::CapabilityTransformFeedback)) {
        return Stores::some;
    }
    return has(spv::CapabilityPhysicalStorageBufferAddresses) ? Stores::maybe : Stores::none;
}

Interface reflect(ByteView spirv) {
    std::vector<uint32_t> words(spirv.size() / sizeof(uint32_t));
    std::memcpy(words.data(), spirv.data(), words.size() * sizeof(uint32_t));
    try {
        Reflector reflector{words.data(), words.size()};
        Interface interface { .spirv_version = words[1] };
        for (const auto capability : reflector.get_declared_capabilities()) {
            interface.capabilities.push_back(capability);
        }
        for (const auto& extension : reflector.get_declared_extensions()) {
            interface.extensions.push_back(extension);
        }
        interface.constant_bytes = reflector.constant_bytes();
        auto entries = reflector.get_entry_points_and_stages();
        std::ranges::sort(entries, {}, [](const auto& entry) { return std::tie(entry.execution_model, entry.name); });
        for (const auto& entry : entries) {
            interface.entry_points.push_back(reflector.reflect_entry(entry, entries.size() == 1));
        }
        return interface;
    } catch (const std::runtime_error& error) {
        fail("its SPIR-V cannot be reflected: {}", error.what());
    }
}

Interface read_preamble(ByteView spirv) {
    constexpr size_t header_words = 5;
    const size_t word_count = spirv.size() / sizeof(uint32_t);
    const auto word = [&](size_t index) {
        uint32_t value = 0;
        std::memcpy(&value, spirv.data() + index * sizeof value, sizeof value);
        return value;
    };
    if (word_count < header_words || word(0) != spv::MagicNumber) {
        fail("its code is not SPIR-V");
    }
    Interface interface { .spirv_version = word(1) };
    for (size_t at = header_words, size = 0; at != word_count; at += size) {
        size = word(at) >> spv::WordCountShift;
        const uint32_t operation = word(at) & spv::OpCodeMask;
        if (size < 2 || size > word_count - at) {
            fail("its SPIR-V is cut short");
        }
        if (operation == spv::OpCapability) {
            interface.capabilities.push_back(word(at + 1));
        } else if (operation == spv::OpExtension) {
            const ByteView name = spirv.substr((at + 1) * sizeof(uint32_t), (size - 1) * sizeof(uint32_t));
            interface.extensions.emplace_back(name.substr(0, name.find('\0')));
        } else if (operation == spv::OpEntryPoint) {
            interface.entry_points.push_back(
                {.stage = stage_of(static_cast<spv::ExecutionModel>(word(at + 1) & spv::ExecutionModelMax))});
        } else if (operation != spv::OpExtInstImport && operation != spv::OpMemoryModel) {
            break;
        }
    }
    return interface;
}

Hash interface_key(const Hash& module) {
    return hash_after(module, reflection_version);
}

} // namespace preheat::vulkan

"""Writes the tables that registry.hpp declares, from the Vulkan registry and the SPIR-V grammar.

Usage: generate_registry.py vk.xml spirv.core.grammar.json OUTPUT.cpp
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element, parse

ROOTS = [
    "VkGraphicsPipelineCreateInfo",
    "VkComputePipelineCreateInfo",
    "VkPipelineLayoutCreateInfo",
    "VkDescriptorSetLayoutCreateInfo",
    "VkSamplerCreateInfo",
    "VkSamplerYcbcrConversionCreateInfo",
    "VkRenderPassCreateInfo",
    "VkRenderPassCreateInfo2",
]
# These take the driver's remarks or give a name, and change nothing in the object.
DROPPED = [
    "VkPipelineCreationFeedbackCreateInfo",
    "VkRenderPassCreationFeedbackCreateInfoEXT",
    "VkRenderPassSubpassFeedbackCreateInfoEXT",
    "VkDebugUtilsObjectNameInfoEXT",
    "VkShaderModuleValidationCacheCreateInfoEXT",
]
# These hold or name code, which a description never does.
WITH_CODE = [
    "VkShaderModuleCreateInfo",
    "VkPipelineShaderStageModuleIdentifierCreateInfoEXT",
    "VkGraphicsPipelineShaderGroupsCreateInfoNV",
]
HANDLES = [
    "VkShaderModule",
    "VkPipeline",
    "VkPipelineLayout",
    "VkDescriptorSetLayout",
    "VkSampler",
    "VkSamplerYcbcrConversion",
    "VkRenderPass",
]
EXPORTED_ENUMS = {"VkDynamicState": "dynamic_states", "VkFormat": "formats"}
# The feature that a value needs, by a part of its name. vk.xml leaves this to the specification's text.
FEATURES_OF_VALUES = {
    r"STAGE_(2_)?GEOMETRY|WITH_ADJACENCY": "geometryShader",
    r"STAGE_(2_)?TESSELLATION|PATCH_LIST": "tessellationShader",
    r"STAGE_(2_)?MESH": "meshShader",
    r"STAGE_(2_)?TASK": "taskShader",
    r"BLEND_FACTOR_.*SRC1": "dualSrcBlend",
    r"CREATE_(2_)?LIBRARY_BIT|INDEPENDENT_SETS": "graphicsPipelineLibrary",
    r"DESCRIPTOR_BUFFER_BIT": "descriptorBuffer",
    r"DESCRIPTOR_HEAP_BIT": "descriptorHeap",
    r"DESCRIPTOR_TYPE_MUTABLE": "mutableDescriptorType",
    r"DESCRIPTOR_TYPE_INLINE_UNIFORM": "inlineUniformBlock",
    r"BINDING_PARTIALLY_BOUND": "descriptorBindingPartiallyBound",
    r"BINDING_VARIABLE_DESCRIPTOR_COUNT": "descriptorBindingVariableDescriptorCount",
    r"BINDING_UPDATE_UNUSED": "descriptorBindingUpdateUnusedWhilePending",
    r"ALLOW_VARYING_SUBGROUP_SIZE": "subgroupSizeControl",
    r"REQUIRE_FULL_SUBGROUPS": "computeFullSubgroups",
    r"ROBUSTNESS_.*_BEHAVIOR_(?!DEVICE_DEFAULT)": "pipelineRobustness",
    r"PROTECTED_ACCESS": "pipelineProtectedAccess",
    r"IMAGE_LAYOUT_(DEPTH|STENCIL)_(ATTACHMENT|READ_ONLY)_OPTIMAL": "separateDepthStencilLayouts",
    r"IMAGE_LAYOUT_(ATTACHMENT|READ_ONLY)_OPTIMAL": "synchronization2",
    r"IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP": "attachmentFeedbackLoopLayout",
    r"BORDER_COLOR_.*_CUSTOM": "customBorderColors",
    r"PROVOKING_VERTEX_MODE_LAST": "provokingVertexLast",
    r"LINE_RASTERIZATION_MODE_BRESENHAM": "bresenhamLines",
    r"LINE_RASTERIZATION_MODE_RECTANGULAR_SMOOTH": "smoothLines",
    r"LINE_RASTERIZATION_MODE_RECTANGULAR": "rectangularLines",
    r"DYNAMIC_STATE_VERTEX_INPUT_EXT": "vertexInputDynamicState",
    r"DYNAMIC_STATE_COLOR_WRITE_ENABLE": "colorWriteEnable",
    r"DYNAMIC_STATE_LOGIC_OP_EXT": "extendedDynamicState2LogicOp",
    r"DYNAMIC_STATE_PATCH_CONTROL_POINTS": "extendedDynamicState2PatchControlPoints",
}
PROPERTY_STRUCTS = ["VkPhysicalDeviceVulkan11Properties", "VkPhysicalDeviceVulkan12Properties"]


class Indescribable(Exception):
    """The struct holds something that cannot be stored, so it counts as unknown."""


def for_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def name_of(element: Element) -> str:
    return element.get("name") or element.findtext("name") or ""


def members_of(struct: Element) -> list[Element]:
    return [member for member in struct.findall("member") if for_vulkan(member)]


def type_tag_of(struct: Element) -> str:
    return members_of(struct)[0].get("values", "VK_STRUCTURE_TYPE_MAX_ENUM")


class Registry:
    def __init__(self, file: Path) -> None:
        self.root = parse(file).getroot()
        self.types = {name_of(t): t for t in self.root.findall("types/type") if for_vulkan(t)}
        self.extensions = {
            name_of(e): e
            for e in self.root.findall("extensions/extension")
            if for_vulkan(e, "supported") and not e.get("platform") and e.get("provisional") != "true"
        }
        # Each enum's values by their own names, and those names by their aliases.
        self.enums: dict[str, dict[str, int]] = defaultdict(dict)
        self.aliases = {name_of(e): e.attrib["alias"] for e in self.root.iter("enum") if "alias" in e.attrib}
        for enum in self.root.findall("enums"):
            for value in filter(for_vulkan, enum.findall("enum") if enum.get("type") in ("enum", "bitmask") else []):
                self.add_value(name_of(enum), value, "0")
        self.base_values = {name for values in self.enums.values() for name in values}
        # The versions and extensions that bring each type and each later value of vulkan_core.h.
        self.sources: dict[str, list[str]] = defaultdict(list)
        for source in [*filter(for_vulkan, self.root.findall("feature")), *self.extensions.values()]:
            label = "VK_VERSION_" + source.attrib["number"].replace(".", "_") if source.tag == "feature" else ""
            for require in filter(for_vulkan, source.findall("require")):
                for required in require.findall("type"):
                    self.sources[self.resolve(name_of(required))].append(label or name_of(source))
                for value in filter(for_vulkan, require.findall("enum[@extends]")):
                    self.add_value(value.attrib["extends"], value, source.attrib["number"])
                    self.sources[self.resolve(name_of(value))].append(label or name_of(source))

    def add_value(self, enum: str, value: Element, extension_number: str) -> None:
        if "bitpos" in value.attrib:
            self.enums[enum][name_of(value)] = 1 << int(value.attrib["bitpos"])
        elif "offset" in value.attrib:
            block = int(value.get("extnumber", extension_number)) - 1
            self.enums[enum][name_of(value)] = 1_000_000_000 + 1000 * block + int(value.attrib["offset"])
        elif "value" in value.attrib:
            self.enums[enum][name_of(value)] = int(value.attrib["value"], 0)

    def resolve(self, name: str) -> str:
        alias = self.types[name].get("alias") if name in self.types else self.aliases.get(name)
        return self.resolve(alias) if alias else name

    def sources_of(self, name: str) -> str:
        sources = self.sources.get(name, [])
        # A value that came with its enum needs no more than the struct that holds it.
        return "" if "VK_VERSION_1_0" in sources or name in self.base_values else "|".join(dict.fromkeys(sources))

    def feature_of(self, value: str) -> str:
        # Each of these states has a feature that is named after it.
        for member in members_of(self.types["VkPhysicalDeviceExtendedDynamicState3FeaturesEXT"]):
            state = re.sub("(?=[A-Z])", "_", name_of(member).removeprefix("extendedDynamicState3")).upper()
            if value.rpartition("_")[0] == "VK_DYNAMIC_STATE" + state:
                return name_of(member)
        return next((feature for part, feature in FEATURES_OF_VALUES.items() if re.search(part, value)), "")

    def can_enable(self, name: str, minor_version: int) -> bool:
        """Whether a version or extension can be had with Vulkan 1.`minor_version`, given all that it depends on."""
        if name.startswith("VK_VERSION_"):
            return int(name.rpartition("_")[2]) <= minor_version
        extension = self.extensions.get(name)
        if extension is None or float(extension.get("requiresCore", "1.0")) > float(f"1.{minor_version}"):
            return False
        # In `depends`, a plus is "and" and a comma is "or", from left to right.
        needed = extension.get("depends") or extension.get("requires", "").replace(",", "+") or "1"
        needed = re.sub(r"VK_\w+", lambda other: str(int(self.can_enable(other[0], minor_version))), needed)
        results = {"0+0": "0", "0+1": "0", "1+0": "0", "0,0": "0", "(0)": "0"}
        while step := re.search(r"(?<![+,])\d[+,]\d|\(\d\)", needed):
            needed = needed[: step.start()] + results.get(step[0], "1") + needed[step.end() :]
        return needed == "1"

    def extending(self, base: str) -> list[str]:
        return [
            name
            for name, struct in self.types.items()
            if name in self.sources and base in struct.get("structextends", "").split(",")
        ]

    def needs_instance_extension(self, name: str, seen: frozenset[str] = frozenset()) -> bool:
        extension = self.extensions.get(name)
        if extension is None:
            return True
        if extension.get("type") == "instance":
            return extension.get("promotedto") != "VK_VERSION_1_1"
        needed = re.findall(r"VK_(?!VERSION)\w+", extension.get("depends") or extension.get("requires") or "")
        return any(self.needs_instance_extension(other, seen | {name}) for other in needed if other not in seen)


class Schemas:
    """The fields of each struct that a description can hold, children before parents."""

    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        self.fields: dict[str, list[str]] = {}
        self.enums: dict[str, str] = {}
        for root in ROOTS:
            self.add(root)
        extended: set[str] = set()
        while bases := sorted(self.fields.keys() - extended):
            extended.update(bases)
            for name in (name for base in bases for name in registry.extending(base) if name not in DROPPED):
                try:
                    self.add(name)
                except Indescribable:
                    continue

    def add(self, name: str) -> None:
        if name in WITH_CODE:
            raise Indescribable(name)
        if name not in self.fields:
            members = members_of(self.registry.types[name])
            self.fields[name] = [self.field(name, m) for m in members if name_of(m) != "sType"]

    def values(self, type_name: str) -> str:
        """Names the table of an enum's values, or of a mask's bits."""
        declared = self.registry.types[type_name]
        is_mask = declared.get("category") == "bitmask"
        enum = self.registry.resolve(declared.get("requires") or declared.get("bitvalues") or type_name)
        # A layout may name stages that the device lacks.
        if not self.registry.enums.get(enum) or type_name == "VkShaderStageFlags":
            return ""
        rows = []
        for name, value in sorted(self.registry.enums[enum].items(), key=lambda entry: entry[1]):
            sources = self.registry.sources_of(name)
            feature = self.registry.feature_of(name)
            rows.append(f'{{{value}U, "{name}", "{sources}", "{feature}"}}' if sources or feature else f"{{{value}U}}")
        variable = EXPORTED_ENUMS.get(type_name, f"enum_{type_name}")
        self.enums[type_name] = (
            array("Enumerant", f"values_{type_name}", rows)
            + f'\nconstexpr Enum {variable}{{"{type_name}", {str(is_mask).lower()}, values_{type_name}}};'
        )
        return f", .values = &{variable}"

    def field(self, struct: str, member: Element) -> str:
        name = name_of(member)
        code = (member.text or "") + "".join(part.tail or "" for part in member if part.tag != "comment")
        type_name = self.registry.resolve(member.findtext("type", ""))
        category = self.registry.types[type_name].get("category")
        length = member.get("altlen") or member.get("len")
        offset = f".offset = offsetof({struct}, {name})"
        if name == "pNext":
            return f"{{.kind = Field::chain, {offset}}}"
        if length == "null-terminated" and "*" in code:
            return f"{{.kind = Field::text, {offset}}}"
        if code.count("*") > 1 or ":" in code or ("*" in code and "const" not in code) or category == "funcpointer":
            raise Indescribable(struct)

        size = "1" if type_name == "void" else f"sizeof({type_name})"
        if category == "struct":
            self.add(type_name)
            element = f".kind = Field::structure, {offset}, .size = {size}, .schema = &schema_{type_name}"
        elif category == "handle" and type_name in HANDLES:
            object_type = self.registry.types[type_name].attrib["objtypeenum"]
            element = f".kind = Field::handle, {offset}, .size = {size}, .object_type = {object_type}"
        elif type_name == "VkClearColorValue":
            size = "sizeof(uint32_t)"
            element = f".kind = Field::number, {offset}, .size = {size}"
        elif category in ("handle", "union") or type_name == "VkDeviceAddress" or (type_name == "void" and not length):
            raise Indescribable(struct)
        else:
            element = f".kind = Field::number, {offset}, .size = {size}{self.values(type_name)}"

        if "*" not in code:
            return f"{{{element}, .count = sizeof({struct}::{name}) / ({size})}}"
        names = "|".join(name_of(other) for other in members_of(self.registry.types[struct]))
        count = re.sub(rf"\b({names})\b", rf"static_cast<const {struct}*>(owner)->\1", length or "1")
        return f"{{{element}, .length = []([[maybe_unused]] const void* owner) -> uint64_t {{ return {count}; }}}}"

    def code(self) -> list[str]:
        lines = list(self.enums.values())
        for name, fields in self.fields.items():
            lines.append(array("Field", f"fields_{name}", fields))
            tag = type_tag_of(self.registry.types[name])
            sources = self.registry.sources_of(name)
            lines.append(
                f'constexpr Schema schema_{name}{{{tag}, sizeof({name}), fields_{name}, "{name}", "{sources}"}};'
            )
            lines.append(f"static_assert(sizeof({name}) <= max_struct_bytes);")
        tagged = [name for name in self.fields if name_of(members_of(self.registry.types[name])[0]) == "sType"]
        numbers = self.registry.enums["VkStructureType"]
        tagged.sort(key=lambda name: numbers[self.registry.resolve(type_tag_of(self.registry.types[name]))])
        lines.append(table("const Schema*", "schemas", [f"&schema_{name}" for name in tagged]))
        dropped = [type_tag_of(self.registry.types[name]) for name in DROPPED]
        return [*lines, table("VkStructureType", "dropped_structs", dropped)]


def array(element_type: str, name: str, rows: list[str]) -> str:
    body = "".join(f"    {row},\n" for row in rows)
    return f"constexpr {element_type} {name}[] = {{\n{body}}};"


def table(element_type: str, name: str, rows: list[str]) -> str:
    return f"{array(element_type, f'all_{name}', rows)}\nconst std::span<{element_type} const> {name}{{all_{name}}};"


def feature_tables(registry: Registry) -> list[str]:
    lines, rows = [], []
    for name in ["VkPhysicalDeviceFeatures", *registry.extending("VkPhysicalDeviceFeatures2")]:
        struct = registry.types[name]
        flags = [name_of(member) for member in members_of(struct) if member.findtext("type") == "VkBool32"]
        lines.append(
            array("Feature", f"features_{name}", [f'{{"{flag}", offsetof({name}, {flag})}}' for flag in flags])
        )
        sources = "|".join(dict.fromkeys(registry.sources[name]))
        gathers = "true" if re.fullmatch(r"VkPhysicalDeviceVulkan\d+Features", name) else "false"
        rows.append(f'{{{type_tag_of(struct)}, sizeof({name}), "{sources}", {gathers}, features_{name}}}')
    lines.append(f"const FeatureStruct core_features{rows[0]};")
    return [*lines, table("FeatureStruct", "feature_structs", rows[1:])]


def ability_of(enable: Element) -> str:
    if "property" in enable.attrib:
        return f"{enable.attrib['member']}.{enable.attrib['value']}"
    return enable.get("feature") or enable.get("extension") or enable.attrib["version"].replace("API_", "")


def spirv_tables(registry: Registry, grammar: Path) -> list[str]:
    kinds = json.loads(grammar.read_text(encoding="utf-8"))["operand_kinds"]
    numbers = {
        name: entry["value"]
        for kind in kinds
        if kind["kind"] == "Capability"
        for entry in kind["enumerants"]
        for name in [entry["enumerant"], *entry.get("aliases", [])]
    }

    def row(element: Element) -> str:
        enablers = "|".join(dict.fromkeys(ability_of(enable) for enable in element.findall("enable")))
        return f'{{"{name_of(element)}", {numbers.get(name_of(element), 0)}, "{enablers}"}}'

    capabilities = [row(c) for c in registry.root.iter("spirvcapability") if name_of(c) in numbers]
    properties = [
        f'{{"{ability_of(enable)}", {type_tag_of(registry.types[enable.attrib["property"]])}, '
        f"offsetof({enable.attrib['property']}, {enable.attrib['member']}), {enable.attrib['value']}}}"
        for enable in registry.root.findall("spirvcapabilities/spirvcapability/enable")
        if enable.get("property") in PROPERTY_STRUCTS
    ]
    return [
        table("SpirvNeed", "spirv_capabilities", capabilities),
        table("SpirvNeed", "spirv_extensions", [row(e) for e in registry.root.iter("spirvextension")]),
        table("Property", "properties", properties),
    ]


def main(registry_file: str, grammar_file: str, output_file: str) -> None:
    registry = Registry(Path(registry_file))
    headless = [
        f'{{"{name}", "VK_VERSION_1_{next(minor for minor in range(10) if registry.can_enable(name, minor))}"}}'
        for name in registry.extensions
        if not registry.needs_instance_extension(name)
    ]
    lines = [
        "// Generated by generate_registry.py.",
        '#include "host/vulkan/registry.hpp"',
        "namespace preheat::vulkan::registry {",
        *Schemas(registry).code(),
        *feature_tables(registry),
        *spirv_tables(registry, Path(grammar_file)),
        table("Extension", "headless_extensions", headless),
        "}",
    ]
    Path(output_file).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

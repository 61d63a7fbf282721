"""Writes the tables that registry.hpp declares, from the Vulkan registry and the SPIR-V grammar.

Usage: generate_registry.py vk.xml spirv.core.grammar.json OUTPUT.cpp
"""

import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, parse

ROOTS = [
    "VkGraphicsPipelineCreateInfo",
    "VkComputePipelineCreateInfo",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkPipelineLayoutCreateInfo",
    "VkDescriptorSetLayoutCreateInfo",
    "VkSamplerCreateInfo",
    "VkSamplerYcbcrConversionCreateInfo",
    "VkRenderPassCreateInfo",
    "VkRenderPassCreateInfo2",
]
# These change nothing in the object, so a description leaves them out.
DROPPED = {
    "VkPipelineCreationFeedbackCreateInfo": "the driver writes its feedback there",
    "VkRenderPassCreationFeedbackCreateInfoEXT": "the driver writes its feedback there",
    "VkRenderPassSubpassFeedbackCreateInfoEXT": "the driver writes its feedback there",
    "VkDebugUtilsObjectNameInfoEXT": "it only names the object",
    "VkShaderModuleValidationCacheCreateInfoEXT": "only the validation layer reads it",
    "VkValidationFeaturesEXT": "only the validation layer reads it",
}
# A description holds none of these. `.ci/registry.py` fails on any other struct that it cannot hold.
NOT_DESCRIBED = {
    "VkShaderModuleCreateInfo": "its code is recorded as a module, which the description names by hash",
    "VkPipelineShaderStageModuleIdentifierCreateInfoEXT": "the module that it stands for is recorded",
    "VkGraphicsPipelineShaderGroupsCreateInfoNV": "its groups have stages of their own, and name whole pipelines",
    "VkPipelineBinaryInfoKHR": "the game already has the compiled code",
    "VkComputePipelineIndirectBufferInfoNV": "its device address is valid in one run only",
    "VkOpaqueCaptureDescriptorDataCreateInfoEXT": "its data has no stated size, and is for capture tools",
}
# A description leaves these members out, and they are null in a create info that is made from one.
DROPPED_MEMBERS = {
    "pShaderGroupCaptureReplayHandle": "it is read only with a create flag that keeps a pipeline from being recorded",
}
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
    r"INDEPENDENT_SETS": "graphicsPipelineLibrary",
    r"RAY_TRACING_SKIP_": "rayTraversalPrimitiveCulling",
    r"GROUP_HANDLE_CAPTURE_REPLAY": "rayTracingPipelineShaderGroupHandleCaptureReplay",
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
NUMBERS = re.compile(r"u?int(8|16|32|64)_t|int|size_t|float|double|char|VkBool32|VkDeviceSize|VkSampleMask")
PROPERTY_STRUCTS = ["VkPhysicalDeviceVulkan11Properties", "VkPhysicalDeviceVulkan12Properties"]


class Indescribable(Exception):
    """The struct holds something that cannot be stored, so it counts as unknown."""


def for_vulkan(element: Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def name_of(element: Element) -> str:
    return element.get("name") or element.findtext("name") or element.findtext("proto/name") or ""


def label_of(source: Element) -> str:
    """Of an extension, or of a version, which the registry has in several parts."""
    return "VK_VERSION_" + source.attrib["number"].replace(".", "_") if source.tag == "feature" else name_of(source)


def members_of(struct: Element) -> list[Element]:
    return [member for member in struct.findall("member") if for_vulkan(member)]


def code_of(member: Element) -> str:
    """Its declaration in C."""
    return (member.text or "") + "".join(
        (part.text or "" if part.tag != "comment" else "") + (part.tail or "") for part in member
    )


def type_tag_of(struct: Element) -> str:
    return members_of(struct)[0].get("values", "VK_STRUCTURE_TYPE_MAX_ENUM")


class Registry:
    def __init__(self, file: Path) -> None:
        self.root = parse(file).getroot()
        self.types = {name_of(t): t for t in self.root.findall("types/type") if for_vulkan(t)}
        self.chained: dict[str, list[str]] = defaultdict(list)
        for name, struct in self.types.items():
            for base in struct.get("structextends", "").split(","):
                self.chained[base].append(name)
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
            for require in filter(for_vulkan, source.findall("require")):
                for required in require.findall("type"):
                    self.sources[self.resolve(name_of(required))].append(label_of(source))
                for value in filter(for_vulkan, require.findall("enum[@extends]")):
                    self.add_value(value.attrib["extends"], value, source.attrib["number"])
                    self.sources[self.resolve(name_of(value))].append(label_of(source))
                    # What a promoted extension adds for another one is listed there alone, and not in the version.
                    if "depends" in require.attrib and "promotedto" in source.attrib:
                        self.sources[self.resolve(name_of(value))].append(source.attrib["promotedto"])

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
        return [name for name in self.chained.get(base, []) if name in self.sources]

    def by_type_tag(self, names: Iterable[str]) -> list[str]:
        """The structs among these that have an sType, in its order."""
        numbers = self.enums["VkStructureType"]
        structs = [name for name in names if name in self.types and members_of(self.types[name])]
        tags = {name: self.resolve(type_tag_of(self.types[name])) for name in structs}
        return sorted((name for name in structs if tags[name] in numbers), key=lambda name: numbers[tags[name]])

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
        # The member that each field stands for. A union gives one field for each of its own members.
        self.members: dict[str, list[Element]] = {}
        self.begun: set[str] = set()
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
        if name in self.fields:
            return
        # One that is begun and has no fields holds itself, or has failed before.
        if name in NOT_DESCRIBED or name in self.begun or name not in self.registry.sources:
            raise Indescribable(name)
        self.begun.add(name)
        left_out = {"sType", *DROPPED_MEMBERS}
        members = [member for member in members_of(self.registry.types[name]) if name_of(member) not in left_out]
        fields = [field for member in members for field in self.fields_of(name, member)]
        self.members[name] = [member for member, _ in fields]
        self.fields[name] = [code for _, code in fields]

    def fields_of(self, struct: str, member: Element) -> list[tuple[Element, str]]:
        siblings = members_of(self.registry.types[struct])
        selector = member.get("selector")
        if selector is None:
            selects = any(other.get("selector") == name_of(member) for other in siblings)
            return [(member, self.field(struct, member, name_of(member), ", .is_selector = true" if selects else ""))]
        if "*" in code_of(member) or selector not in map(name_of, siblings[: siblings.index(member)]):
            raise Indescribable(struct)
        fields = []
        for choice in members_of(self.registry.types[self.registry.resolve(member.findtext("type", ""))]):
            if "selection" not in choice.attrib:
                raise Indescribable(struct)
            selected = f"static_cast<const {struct}*>(owner)->{selector}"
            test = " || ".join(f"{selected} == {value}" for value in choice.attrib["selection"].split(","))
            condition = f", .is_selected = [](const void* owner) {{ return {test}; }}"
            fields.append((choice, self.field(struct, choice, f"{name_of(member)}.{name_of(choice)}", condition)))
        return fields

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

    def field(self, struct: str, member: Element, path: str, of_union: str) -> str:
        """`path` leads from the struct to the member. `of_union` has the initialisers that a union's fields add."""
        code = code_of(member)
        type_name = self.registry.resolve(member.findtext("type", ""))
        category = self.registry.types.get(type_name, Element("type")).get("category")
        length = member.get("altlen") or member.get("len")
        place = f'.name = "{name_of(member)}", .offset = offsetof({struct}, {path})'
        if path == "pNext":
            return f"{{.kind = Field::chain, {place}}}"
        if length == "null-terminated" and "*" in code:
            return f"{{.kind = Field::text, {place}{of_union}}}"
        if code.count("*") > 1 or ":" in code or ("*" in code and "const" not in code):
            raise Indescribable(struct)

        size = "1" if type_name == "void" else f"sizeof({type_name})"
        if category == "struct":
            self.add(type_name)
            element = f".kind = Field::structure, {place}, .size = {size}, .schema = &schema_{type_name}"
        elif category == "handle" and type_name in HANDLES:
            object_type = self.registry.types[type_name].attrib["objtypeenum"]
            element = f".kind = Field::handle, {place}, .size = {size}, .object_type = {object_type}"
        elif type_name == "VkClearColorValue":
            size = "sizeof(uint32_t)"
            element = f".kind = Field::number, {place}, .size = {size}"
        elif category in ("enum", "bitmask") or NUMBERS.fullmatch(type_name) or (type_name == "void" and length):
            element = f".kind = Field::number, {place}, .size = {size}{self.values(type_name)}"
        else:
            raise Indescribable(struct)

        if "*" not in code:
            return f"{{{element}, .count = sizeof({struct}::{path}) / ({size}){of_union}}}"
        function = (
            f"[]([[maybe_unused]] const void* owner) -> uint64_t {{ return {self.count(struct, path, length)}; }}"
        )
        return f"{{{element}, .length = {function}{of_union}}}"

    def count(self, struct: str, path: str, length: str | None) -> str:
        """The expression for the length of an array. A reader knows only the numbers that come before the array."""
        siblings = members_of(self.registry.types[struct])
        before = siblings[: list(map(name_of, siblings)).index(path.partition(".")[0])]
        numbers = {name_of(other) for other in before if "*" not in code_of(other)}

        def qualified(word: re.Match[str]) -> str:
            if word[0] in numbers:
                return f"static_cast<const {struct}*>(owner)->{word[0]}"
            if word[0].isdigit() or word[0].startswith("VK_"):
                return word[0]
            raise Indescribable(struct)

        if not re.fullmatch(r"[\w ()+*/]+", length or "1"):
            raise Indescribable(struct)
        return re.sub(r"\w+", qualified, length or "1")

    def code(self) -> list[str]:
        lines = list(self.enums.values())
        for name, fields in self.fields.items():
            lines.append(array("Field", f"fields_{name}", fields))
            tag = type_tag_of(self.registry.types[name])
            sources = self.registry.sources_of(name)
            lines.append(
                f'constexpr Schema schema_{name}{{{tag}, sizeof({name}), fields_{name}, "{name}", "{sources}"}};'
            )
        tagged = self.registry.by_type_tag(self.fields)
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
        is_per_version = "true" if re.fullmatch(r"VkPhysicalDeviceVulkan\d+Features", name) else "false"
        rows.append(f'{{{type_tag_of(struct)}, sizeof({name}), "{sources}", {is_per_version}, features_{name}}}')
    lines.append(f"const FeatureStruct core_features{rows[0]};")
    return [*lines, table("FeatureStruct", "feature_structs", rows[1:])]


def enabler_name(enable: Element) -> str:
    if "property" in enable.attrib:
        return f"{enable.attrib['member']}.{enable.attrib['value']}"
    return enable.get("feature") or enable.get("extension") or enable.get("version", "unknown").replace("API_", "")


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
        enablers = "|".join(dict.fromkeys(enabler_name(enable) for enable in element.findall("enable")))
        return f'{{"{name_of(element)}", {numbers.get(name_of(element), 0)}, "{enablers}"}}'

    capabilities = [row(c) for c in registry.root.iter("spirvcapability") if name_of(c) in numbers]
    properties = [
        f'{{"{enabler_name(enable)}", {type_tag_of(registry.types[enable.attrib["property"]])}, '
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
        f'{{"{name}", "VK_VERSION_1_{minors[0]}"}}'
        for name in registry.extensions
        if not registry.needs_instance_extension(name)
        and (minors := [minor for minor in range(10) if registry.can_enable(name, minor)])
    ]
    sizes = [
        f"{{{type_tag_of(registry.types[name])}, sizeof({name})}}"
        for name in registry.by_type_tag(registry.sources)
        if "structextends" in registry.types[name].attrib
    ]
    lines = [
        "// Generated by generate_registry.py.",
        '#include "host/vulkan/create_info/registry.hpp"',
        "namespace preheat::vulkan::registry {",
        *Schemas(registry).code(),
        *feature_tables(registry),
        *spirv_tables(registry, Path(grammar_file)),
        table("Extension", "headless_extensions", headless),
        table("StructSize", "chained_struct_sizes", sizes),
        "}",
    ]
    Path(output_file).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

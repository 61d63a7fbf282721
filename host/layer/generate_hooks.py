"""Writes what generated.hpp declares: the hooks that keep a handle of ours from every lower layer.

Usage: generate_hooks.py vk.xml OUTPUT.cpp, with host/vulkan in PYTHONPATH
"""

import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element

from generate_registry import Registry, for_vulkan, members_of, name_of, table

WRITTEN_BY_HAND = [
    "vkCreateGraphicsPipelines",
    "vkCreateComputePipelines",
    "vkDestroyPipeline",
    "vkCmdBindPipeline",
    "vkSetDebugUtilsObjectNameEXT",
]
# Only a whole graphics pipeline gets a handle of ours, and these name libraries or pipelines of other kinds.
NEVER_OURS = [
    "VkPipelineLibraryCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoNV",
]
# In a chain it gives a name to what is being created, and has no handle.
EMPTY_WHEN_CHAINED = ["VkDebugUtilsObjectNameInfoEXT"]
# A delayed bind would undo a bind of shader objects, and would not be inherited by a secondary command buffer.
AGAINST_DELAYED_BINDS = ["VK_EXT_shader_object", "VK_NV_command_buffer_inheritance"]


def type_of(field: Element) -> str:
    return field.findtext("type", "")


def code_of(field: Element) -> str:
    return (field.text or "") + "".join(
        (part.text or "" if part.tag != "comment" else "") + (part.tail or "") for part in field
    )


def is_input(field: Element) -> bool:
    return "*" not in code_of(field) or "const" in code_of(field)


def is_place(field: Element) -> bool:
    return is_input(field) and (type_of(field) == "VkPipeline" or "objecttype" in field.attrib)


class Unfollowed(Exception):
    """A pipeline lies where no hook is written for it."""


class Places:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        commands = {name_of(c) or c.findtext("proto/name", ""): c for c in registry.root.findall("commands/command")}
        self.commands = {name: commands[c.get("alias", name)] for name, c in commands.items() if for_vulkan(c)}

    def parameters(self, command: str) -> list[Element]:
        return [one for one in self.commands[command].findall("param") if for_vulkan(one)]

    def members(self, field: Element) -> list[Element]:
        name = self.registry.resolve(type_of(field))
        known = name in self.registry.types and name not in NEVER_OURS and is_input(field)
        return members_of(self.registry.types[name]) if known else []

    def holds_place(self, field: Element, outer: tuple[str, ...] = ()) -> bool:
        inner = self.members(field) if type_of(field) not in outer else []
        return is_place(field) or any(self.holds_place(member, (*outer, type_of(field))) for member in inner)

    def unwrapping(self, fields: list[Element], owner: str, failure: str) -> list[str]:
        """The lines that replace the handles in these parameters, or in the members of one."""
        lines = []
        for field in filter(self.holds_place, fields):
            name = owner + name_of(field)
            is_pointer = "*" in code_of(field)
            if is_place(field) and not is_pointer:
                kind = f"{owner}{field.attrib['objecttype']}, " if "objecttype" in field.attrib else ""
                lines.append(f"if (!ours.unwrap({kind}{name})) {{ return {failure}; }}")
            elif is_pointer and not is_place(field) and not owner and "len" not in field.attrib:
                lines.append(f"auto copy_of_{name} = *{name};")
                lines += self.unwrapping(self.members(field), f"copy_of_{name}.", failure)
                lines.append(f"{name} = &copy_of_{name};")
            else:
                raise Unfollowed(name)
        return lines

    def steps(self, command: str) -> list[str]:
        """What its hook does before it calls the next layer. Empty if it needs none."""
        parameters = self.parameters(command)
        # An instance's commands only pass a number on into a message.
        if command in WRITTEN_BY_HAND or type_of(parameters[0]) not in ("VkDevice", "VkQueue", "VkCommandBuffer"):
            return []
        if command.startswith("vkCmdDraw"):
            return [f"if (!ours.draws->lets_draw({name_of(parameters[0])})) {{ return; }}"]
        result = self.commands[command].findtext("proto/type", "")
        return self.unwrapping(parameters, "", {"void": "", "VkResult": "VK_ERROR_UNKNOWN"}.get(result, "{}"))

    def hook(self, command: str, index: int) -> str:
        parameters = self.parameters(command)
        names = [name_of(one) for one in parameters]
        result = self.commands[command].findtext("proto/type", "")
        arguments = ", ".join(names)
        onwards = f"return reinterpret_cast<PFN_{command}>(ours.next.generated[{index}])({arguments});"

        def function(name: str, steps: list[str]) -> str:
            body = "".join(
                f"    {line}\n" for line in [f"const Device& ours = device_of({names[0]});", *steps, onwards]
            )
            return f"static {result} {name}({', '.join(map(code_of, parameters))}) {{\n{body}}}"

        if not command.startswith("vkCmdDraw"):
            return function(f"hook_{command}", self.steps(command))
        # Apart, so that the usual draw calls nothing and saves no register.
        is_minded = "ours.draws != nullptr && ours.draws->minds_draws()"
        minded = f"if ({is_minded}) {{ return minded_{command}({arguments}); }}"
        slow = function(f"minded_{command}", self.steps(command))
        return f"[[gnu::noinline]] {slow}\n{function(f'hook_{command}', [minded])}"

    def hooked_commands(self, source: Element) -> list[str]:
        """Of a version or an extension. Raises Unfollowed unless those cover all of its places."""
        if name_of(source) in AGAINST_DELAYED_BINDS:
            raise Unfollowed(name_of(source))
        for required in source.findall("require/type"):
            name = self.registry.resolve(name_of(required))
            struct = self.registry.types.get(name, required)
            is_chained = "structextends" in struct.attrib and "returnedonly" not in struct.attrib
            is_harmless = name in NEVER_OURS + EMPTY_WHEN_CHAINED
            if is_chained and not is_harmless and any(map(self.holds_place, members_of(struct))):
                raise Unfollowed(name)
        commands = [name_of(c) for c in source.findall("require/command") if name_of(c) in self.commands]
        return [command for command in commands if self.steps(command)]


def main(registry_file: str, output_file: str) -> None:
    registry = Registry(Path(registry_file))
    places = Places(registry)
    versions = filter(for_vulkan, registry.root.findall("feature"))
    commands = {command for version in versions for command in places.hooked_commands(version)}
    followed = []
    for extension in registry.root.findall("extensions/extension"):
        try:
            needed = places.hooked_commands(extension) if for_vulkan(extension, "supported") else None
        except Unfollowed:
            continue
        # The commands of a platform's or a provisional extension are not in vulkan_core.h.
        if needed is not None and (not needed or name_of(extension) in registry.extensions):
            commands.update(needed)
            followed.append(f'"{name_of(extension)}"')
    hooks = [f'{{"{command}", reinterpret_cast<PFN_vkVoidFunction>(hook_{command})}}' for command in sorted(commands)]
    lines = [
        "// Generated by generate_hooks.py.",
        '#include "host/layer/generated.hpp"',
        '#include "host/layer/devices.hpp"',
        "namespace preheat::layer::generated {",
        *(places.hook(command, index) for index, command in enumerate(sorted(commands))),
        re.sub("^constexpr", "const", table("Hook", "hooks", hooks)),
        table("std::string_view", "followed_extensions", sorted(followed)),
        "}",
    ]
    Path(output_file).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

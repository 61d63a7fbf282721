"""Writes what generated.hpp declares: the hooks that keep a handle of ours from every lower layer.

Usage: generate_hooks.py vk.xml OUTPUT.cpp, with host/vulkan/create_info in PYTHONPATH
"""

import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element

from generate_registry import Registry, code_of, for_vulkan, label_of, members_of, name_of, table, type_tag_of

WRITTEN_BY_HAND = [
    "vkCreateGraphicsPipelines",
    "vkCreateComputePipelines",
    "vkDestroyPipeline",
    "vkCmdBindPipeline",
    "vkSetDebugUtilsObjectNameEXT",
]
# Only a whole graphics or compute pipeline that is not indirect bindable gets a handle of ours. These name others.
NEVER_OURS = [
    "VkPipelineLibraryCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoKHR",
    "VkRayTracingPipelineCreateInfoNV",
    "VkGraphicsPipelineShaderGroupsCreateInfoNV",
    "VkIndirectExecutionSetPipelineInfoEXT",
    "VkWriteIndirectExecutionSetPipelineEXT",
]
# In a chain it gives a name to what is being created, and has no handle.
EMPTY_WHEN_CHAINED = ["VkDebugUtilsObjectNameInfoEXT"]
# These read the graphics pipeline that is bound in the command buffer of that name, and are never left out.
NEED_BOUND_PIPELINE = {
    "vkCmdExecuteGeneratedCommandsNV": "commandBuffer",
    "vkCmdExecuteGeneratedCommandsEXT": "commandBuffer",
    "vkCmdPreprocessGeneratedCommandsEXT": "stateCommandBuffer",
}


def type_of(field: Element) -> str:
    return field.findtext("type", "")


def is_input(field: Element) -> bool:
    return "*" not in code_of(field) or "const" in code_of(field)


def is_place(field: Element) -> bool:
    return is_input(field) and (type_of(field) == "VkPipeline" or "objecttype" in field.attrib)


class Unfollowed(Exception):
    """A pipeline lies where no hook is written for it."""


class Places:
    def __init__(self, registry: Registry) -> None:
        self.registry = registry
        commands = {name_of(c): c for c in registry.root.findall("commands/command")}
        self.commands = {name: commands[c.get("alias", name)] for name, c in commands.items() if for_vulkan(c)}

    def parameters(self, command: str) -> list[Element]:
        return [one for one in self.commands[command].findall("param") if for_vulkan(one)]

    def members(self, struct: str) -> list[Element]:
        known = struct in self.registry.types and struct not in NEVER_OURS
        return members_of(self.registry.types[struct]) if known else []

    def inputs_of(self, field: Element) -> list[Element]:
        return self.members(self.registry.resolve(type_of(field))) if is_input(field) else []

    def chained_places(self, field: Element) -> list[str]:
        """The structs that have a pipeline as a member, and can be chained to this one."""
        extending = self.registry.extending(self.registry.resolve(type_of(field))) if self.inputs_of(field) else []
        return [name for name in extending if name not in EMPTY_WHEN_CHAINED and any(map(is_place, self.members(name)))]

    def holds_place(self, field: Element, outer: tuple[str, ...] = ()) -> bool:
        inner = self.inputs_of(field) if type_of(field) not in outer else []
        return (
            is_place(field)
            or bool(self.chained_places(field))
            or any(self.holds_place(member, (*outer, type_of(field))) for member in inner)
        )

    def unwrapping(self, fields: list[Element], owner: str, failure: str) -> list[str]:
        """The lines that replace the handles in these parameters, or in the members of one."""
        lines = []
        for field in filter(self.holds_place, fields):
            name = owner + name_of(field)
            is_pointer = "*" in code_of(field) or "[" in code_of(field)
            if is_place(field) and not is_pointer:
                kind = f"{owner}{field.attrib['objecttype']}, " if "objecttype" in field.attrib else ""
                lines.append(f"if (!ours.unwrap({kind}{name})) {{ return {failure}; }}")
            elif is_pointer and not is_place(field) and not owner and not {"len", "optional"} & field.attrib.keys():
                copy = f"copy_of_{name}"
                lines.append(f"auto {copy} = *{name};")
                lines += self.unwrapping(self.inputs_of(field), f"{copy}.", failure)
                for struct in self.chained_places(field):
                    tag = type_tag_of(self.registry.types[struct])
                    lines.append(f"vulkan::ChainCopy chain_of_{struct};")
                    lines.append(f"if (auto* chained = chain_of_{struct}.writable<{struct}>({copy}.pNext, {tag})) {{")
                    lines += [*self.unwrapping(self.members(struct), "chained->", failure), "}"]
                lines.append(f"{name} = &{copy};")
            else:
                raise Unfollowed(name)
        return lines

    def failure_of(self, command: str) -> str:
        result = self.commands[command].findtext("proto/type", "")
        return {"void": "", "VkResult": "VK_ERROR_UNKNOWN"}.get(result, "{}")

    def steps(self, command: str) -> list[str]:
        """What its hook does before it calls the next layer. Empty if it needs none."""
        parameters = self.parameters(command)
        # An instance's commands only pass a number on into a message.
        if command in WRITTEN_BY_HAND or type_of(parameters[0]) not in ("VkDevice", "VkQueue", "VkCommandBuffer"):
            return []
        failure = self.failure_of(command)
        lines = self.unwrapping(parameters, "", failure)
        if command.startswith("vkCmdDraw"):
            # A draw that takes a pipeline would need its handle replaced even when no bind is delayed.
            if lines:
                raise Unfollowed(command)
            lines.append(f"if (!ours.draws->lets_draw({name_of(parameters[0])})) {{ return {failure}; }}")
        if command.startswith("vkCmdDispatch"):
            has_failed = f"ours.draws != nullptr && ours.draws->has_failed({name_of(parameters[0])})"
            lines.append(f"if ({has_failed}) {{ return {failure}; }}")
        if buffer := NEED_BOUND_PIPELINE.get(command):
            lines.append(f"if (ours.draws != nullptr && !ours.draws->bind_delayed({buffer})) {{ return {failure}; }}")
        return lines

    def hook(self, command: str, index: int) -> str:
        parameters = self.parameters(command)
        names = [name_of(one) for one in parameters]
        result = self.commands[command].findtext("proto/type", "")
        arguments = ", ".join(names)
        onwards = f"return reinterpret_cast<PFN_{command}>(ours.next_of_generated[{index}])({arguments});"

        def function(name: str, steps: list[str]) -> str:
            body = "".join(
                f"    {line}\n" for line in [f"const Device& ours = device_of({names[0]});", *steps, onwards]
            )
            head = f"static VKAPI_ATTR {result} VKAPI_CALL {name}({', '.join(map(code_of, parameters))})"
            if "ChainCopy" not in body:
                return f"{head} {{\n{body}}}"
            return f"{head} try {{\n{body}}} catch (const std::bad_alloc&) {{ return {self.failure_of(command)}; }}"

        if not command.startswith("vkCmdDraw"):
            return function(f"hook_{command}", self.steps(command))
        # The slow path is a function of its own, so that the usual draw calls nothing and saves no register.
        intercepts = "ours.draws != nullptr && ours.draws->intercepts_draws()"
        branch = f"if ({intercepts}) {{ return intercept_{command}({arguments}); }}"
        slow = function(f"intercept_{command}", self.steps(command))
        return f"[[gnu::noinline]] {slow}\n{function(f'hook_{command}', [branch])}"

    def hooked_commands(self, source: Element) -> list[str]:
        """Of a version or an extension. Raises Unfollowed unless those cover all of its places."""
        for required in source.findall("require/type"):
            name = self.registry.resolve(name_of(required))
            struct = self.registry.types.get(name, required)
            is_chained = "structextends" in struct.attrib and "returnedonly" not in struct.attrib
            places = list(filter(self.holds_place, self.members(name))) if is_chained else []
            # The hooks that are written by hand know no chained struct that has a pipeline.
            is_reached = all(map(is_place, places)) and "PipelineCreateInfo" not in struct.get("structextends", "")
            if places and not is_reached and name not in EMPTY_WHEN_CHAINED:
                raise Unfollowed(name)
            self.unwrapping(places, "chained->", "")
        commands = [name_of(c) for c in source.findall("require/command") if name_of(c) in self.commands]
        return [command for command in commands if self.steps(command)]


def main(registry_file: str, output_file: str) -> None:
    registry = Registry(Path(registry_file))
    places = Places(registry)
    commands: set[str] = set()
    followed: set[str] = set()
    unfollowed: set[str] = set()
    versions = filter(for_vulkan, registry.root.findall("feature"))
    extensions = (one for one in registry.root.findall("extensions/extension") if for_vulkan(one, "supported"))
    for source in [*versions, *extensions]:
        label = label_of(source)
        try:
            needed = places.hooked_commands(source)
            # The commands of a platform's or a provisional extension are not in vulkan_core.h.
            if needed and source.tag == "extension" and label not in registry.extensions:
                raise Unfollowed(label)
            commands.update(needed)
            followed.add(label)
        except Unfollowed:
            unfollowed.add(label)
    hooks = [f'{{"{command}", reinterpret_cast<PFN_vkVoidFunction>(hook_{command})}}' for command in sorted(commands)]
    lines = [
        "// Generated by generate_hooks.py.",
        '#include "host/frontends/layer/hooks/generated.hpp"',
        '#include "host/frontends/layer/hooks/create_device.hpp"',
        '#include "host/vulkan/create_info/chain_copy.hpp"',
        "namespace preheat::layer::generated {",
        *(places.hook(command, index) for index, command in enumerate(sorted(commands))),
        re.sub("^constexpr", "const", table("Hook", "hooks", hooks)),
        table("std::string_view", "followed_extensions", [f'"{name}"' for name in sorted(followed - unfollowed)]),
        "}",
    ]
    Path(output_file).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

#!/usr/bin/env python3
"""Fails if a struct that can be part of a pipeline is neither recorded nor listed with a reason.

It walks the registry by itself, and compares what it finds with the tables that the build has generated.

Usage: registry.py vk.xml registry.cpp, with host/vulkan/create_info in PYTHONPATH
"""

import re
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, parse

from generate_registry import DROPPED, NOT_DESCRIBED

PIPELINES = ["VkGraphicsPipelineCreateInfo", "VkComputePipelineCreateInfo", "VkRayTracingPipelineCreateInfoKHR"]


def is_for_vulkan(element: Element) -> bool:
    return "vulkan" in element.get("api", element.get("supported", "vulkan")).split(",")


class Walk:
    def __init__(self, file: Path) -> None:
        root = parse(file).getroot()
        types = filter(is_for_vulkan, root.findall("types/type"))
        self.types = {one.get("name") or one.findtext(".//name", ""): one for one in types}
        # The others are for one window system, for Vulkan SC or provisional, and vulkan_core.h does not declare them.
        sources = [*root.findall("feature"), *root.findall("extensions/extension")]
        self.declared = {
            self.resolve(required.attrib["name"])
            for source in sources
            if is_for_vulkan(source) and not source.get("platform")
            for require in filter(is_for_vulkan, source.findall("require"))
            for required in require.findall("type")
        }
        # A handle in a create info leads to the create infos of that object.
        self.create_infos: dict[str, list[str]] = {}
        for command in root.findall("commands/command"):
            parameters = [parameter.findtext("type", "") for parameter in command.findall("param")]
            if command.findtext("proto/name", "").startswith("vkCreate") and parameters[-1] != "VkPipeline":
                self.create_infos.setdefault(parameters[-1], []).extend(p for p in parameters if "CreateInfo" in p)

    def resolve(self, name: str) -> str:
        alias = self.types[name].get("alias") if name in self.types else None
        return self.resolve(alias) if alias else name

    def parts_of(self, name: str) -> list[str]:
        members = [
            member.findtext("type", "") for member in self.types[name].findall("member") if is_for_vulkan(member)
        ]
        chained = [other for other, one in self.types.items() if name in one.get("structextends", "").split(",")]
        return [self.resolve(part) for part in [*members, *chained, *self.create_infos.get(name, [])]]

    def structs(self) -> set[str]:
        """Those that a pipeline can reach without passing through one that is listed."""
        reached = set(PIPELINES)
        pending = list(PIPELINES)
        while pending:
            name = pending.pop()
            # A module is recorded, though not as part of the description.
            if name == "VkShaderModuleCreateInfo" or name not in DROPPED | NOT_DESCRIBED:
                new = set(self.parts_of(name)) - reached
                reached |= new
                pending += new
        return {name for name in reached & self.declared if self.types[name].get("category") == "struct"}


def main(registry: Path, generated: Path) -> int:
    recorded = set(re.findall(r"constexpr Schema schema_(\w+)", generated.read_text(encoding="utf-8")))
    structs = Walk(registry).structs()
    gaps = sorted(structs - recorded - DROPPED.keys() - NOT_DESCRIBED.keys())
    for name in gaps:
        print(f"{name} can be part of a pipeline, and is not recorded. Teach generate_registry.py to describe it,")
        print("or list it there with the reason.")
    print(f"Of {len(structs)} structs that a pipeline can have, {len(structs & recorded)} are recorded.")
    return 1 if gaps else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))

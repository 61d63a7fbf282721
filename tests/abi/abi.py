#!/usr/bin/env python3
"""Compares the SDK's C headers and libpreheat with the stored baseline, or renews that.

Usage: abi.py compare|renew INCLUDE_FOLDER LIBPREHEAT [BASELINE]

abidiff sees only what debug information leads to from an exported symbol. That would miss a plugin's tables, which lie
behind a void pointer, and every constant. So it is shown a stand-in for libpreheat, with one variable for each type and
constant of the headers, and for each function that libpreheat really exports.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

BASELINE = Path(__file__).with_name("baseline.abi")
CC = os.environ.get("CC", "cc")
# abidiff's exit status is a set of bits. The lower two are for its own failures.
ABIDIFF_FAILED = 3


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_vulkan(folder: Path, headers: list[Path]) -> None:
    """Vulkan keeps its own ABI, and its headers differ between systems. Only the names of its types count here."""
    names = {name for header in headers for name in re.findall(r"\b(?:Vk|PFN_vk)[A-Z]\w+", header.read_text())}
    (folder / "vulkan").mkdir()
    (folder / "vulkan/vulkan_core.h").write_text("".join(f"typedef struct {n}_T* {n};\n" for n in sorted(names)))


def variables(code: str, macros: str, exported: set[str]) -> list[str]:
    functions = set(re.findall(r"\b(preheat_\w+)\(", code))
    types = set(re.findall(r"\bpreheat_\w+", code)) - functions
    numbers = set(re.findall(r"\bPREHEAT_\w+", code))
    numbers |= set(re.findall(r"#define (PREHEAT_\w+) [-(\dUI]", macros)) - {"PREHEAT_ABI_MINOR"}
    texts = re.findall(r'#define (PREHEAT_\w+) "(.*)"', macros)
    return sorted(
        [f"__typeof__({name})* function_{name};" for name in functions & (exported | {"preheat_entry"})]
        + [f"{name}* type_{name};" for name in types]
        + [f"enum constant_{name} {{ value_of_{name} = {name} }} constant_{name};" for name in numbers]
        + [f"char text_{name}_is_{text.encode().hex()};" for name, text in texts]
    )


def describe(include: Path, library: Path, folder: Path) -> Path:
    """Writes abidw's description of the stand-in into `folder`."""
    headers = sorted((include / "preheat").glob("*.h"))
    write_vulkan(folder, headers)
    source = folder / "preheat.c"
    includes = "".join(f"#include <preheat/{header.name}>\n" for header in headers)
    source.write_text(includes)
    compiler: list[str | Path] = [CC, "-std=gnu99", "-I", include, "-I", folder, source]
    exported = set(output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", library).split())
    lines = variables(output_of(*compiler, "-E", "-P"), output_of(*compiler, "-E", "-dM"), exported)
    source.write_text(includes + "\n".join(lines) + "\n")

    soname = re.findall(r"SONAME +(\S+)", output_of("objdump", "--private-headers", library))[0]
    stand_in = folder / "stand_in.so"
    output_of(*compiler, "-g", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{soname}", "-o", stand_in)
    description = folder / "now.abi"
    output_of(
        *("abidw", "--no-architecture", "--no-corpus-path", "--no-comp-dir-path", "--no-elf-needed"),
        *("--no-show-locs", "--short-locs", "--no-write-default-sizes", "--type-id-style", "hash"),
        *("--out-file", description, stand_in),
    )
    return description


def leave_out_growth(description: Path, baseline: Path) -> None:
    """Cuts each struct that starts with `struct_size` back to the size that it has in the baseline.

    abidiff's own rule for members at the end would pass over a struct's other changes too. A member that lies in the
    old struct's padding stays, and is a break: `struct_size` could not tell whether it is there.
    """
    old_bits = {
        struct.get("name"): int(struct.attrib["size-in-bits"])
        for struct in ElementTree.parse(baseline).iter("class-decl")
        if struct.find("data-member[@layout-offset-in-bits='0']/var-decl[@name='struct_size']") is not None
    }
    tree = ElementTree.parse(description)
    for struct in tree.iter("class-decl"):
        if bits := old_bits.get(struct.get("name")):
            for member in struct.findall("data-member"):
                if int(member.attrib["layout-offset-in-bits"]) >= bits:
                    struct.remove(member)
                    struct.set("size-in-bits", str(bits))
    tree.write(description)


def breaks(include: Path, library: Path, baseline: Path = BASELINE) -> str:
    """abidiff's report, or nothing if all that the baseline has is still there as it was."""
    with tempfile.TemporaryDirectory() as folder:
        description = describe(include, library, Path(folder))
        leave_out_growth(description, baseline)
        # What it calls harmless, such as a field's new name, breaks a plugin's source.
        command = ["abidiff", "--no-default-suppression", "--no-added-syms", "--harmless", baseline, description]
        result = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, text=True)
    if result.returncode < 0 or result.returncode & ABIDIFF_FAILED:
        raise RuntimeError(f"abidiff failed with status {result.returncode}: {result.stdout}")
    return result.stdout if result.returncode != 0 else ""


def renew(include: Path, library: Path, baseline: Path = BASELINE) -> None:
    with tempfile.TemporaryDirectory() as folder:
        baseline.write_text(describe(include, library, Path(folder)).read_text())


def main(verb: str, include: Path, library: Path, baseline: Path = BASELINE) -> int:
    report = breaks(include, library, baseline) if verb == "compare" or baseline.exists() else ""
    if report:
        print(f"{report}This breaks the ABI. docs/plugins.md says what may change.")
        return 1
    if verb == "renew":
        renew(include, library, baseline)
        print(f"{baseline} is renewed.")
    return 0


if __name__ == "__main__":
    if len(sys.argv) not in (4, 5) or sys.argv[1] not in ("compare", "renew"):
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1], *map(Path, sys.argv[2:])))

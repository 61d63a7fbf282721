"""What a built container makes of a pack, by way of the program list_pack."""

import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

BUILD = Path(os.environ["BUILD_FOLDER"])
NO_PACK, IN_ORDER, ANY_ORDER = 0, 1, 3


@dataclass
class Hint:
    paths: list[str]
    layout: tuple[int, ...] | None = None  # The count of sets, and the size and stages of the push constants.
    bindings: list[tuple[int, ...]] = field(default_factory=list)  # Set, binding, type, count, stages.


@dataclass
class Listing:
    access: int = NO_PACK
    start: int = 0
    files: dict[str, bytes] = field(default_factory=dict)  # Without the empty ones.
    hints: list[Hint] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    read_bytes: int = field(default=0, compare=False)


def list_once(container: str, pack: bytes, name: str, order: str, wanted: str, max_entries: int) -> Listing:
    plugin = BUILD / f"lib/preheat/container_{container}.so"
    command = [str(BUILD / "tests/bin/list_pack"), str(plugin), name, order, wanted, str(max_entries)]
    output = subprocess.run(command, input=pack, stdout=subprocess.PIPE, check=True).stdout
    listing = Listing()
    for line in output.decode(errors="replace").split("\n"):
        match line.split("\t"):
            case ["pack", access, start, read_bytes]:
                listing.access, listing.start, listing.read_bytes = int(access), int(start), int(read_bytes)
            case ["file", path, content] if content:
                listing.files[path] = bytes.fromhex(content)
            case ["problem", text]:
                listing.problems.append(text)
            case ["hint", *paths]:
                listing.hints.append(Hint(paths))
            case ["layout", *numbers]:
                listing.hints[-1].layout = tuple(map(int, numbers))
            case ["binding", *numbers]:
                listing.hints[-1].bindings.append(tuple(map(int, numbers)))
    return listing


def list_pack(container: str, pack: bytes, name: str = "pack", wanted: str = "", max_entries: int = 10**6) -> Listing:
    """Also checks that a source which can only be read in order, as inside a zip, gives the same."""
    listing = list_once(container, pack, name, "any-order", wanted, max_entries)
    in_order = list_once(container, pack, name, "in-order", wanted, max_entries)
    assert listing == in_order, (listing.problems, in_order.problems)
    return listing

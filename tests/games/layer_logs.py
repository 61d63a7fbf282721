"""Reads what the layers of layers/ logged during one step. Each layer's source gives its format."""

import re
import struct
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

LAYERS = ("stopwatch", "compile_counter", "offscreen")
GROUPS = ("create", "query", "bind", "draw", "end", "submit", "cache", "destroy", "present")
TOTALS = struct.Struct(f"{2 + 4 * len(GROUPS)}Q")
# A fast link and a library without shaders compile nothing, and no driver keeps them in a cache.
KINDS_WITHOUT_COMPILE = ("fast-link", "interface")


class Pipeline(NamedTuple):
    kind: str
    hash: str

    @property
    def has_code_to_compile(self) -> bool:
        return self.kind not in KINDS_WITHOUT_COMPILE


class Call(NamedTuple):
    thread: int
    start_ns: int
    duration_ns: int
    kind: str = ""  # Of the pipeline that it made.

    @property
    def only_links(self) -> bool:
        """Whether it made a fast link, or a library without shaders."""
        return self.kind in KINDS_WITHOUT_COMPILE


class LongCall(NamedTuple):
    thread: int
    group: str
    duration_ns: int
    submissions_before: int
    presents_before: int


class DriverCreation(NamedTuple):
    pipeline: Pipeline
    thread: int
    start_ns: int
    outcome: str
    lost_ns: int


class Sum(NamedTuple):
    calls: int
    total_ns: int
    longest_ns: int
    last_end_ns: int


@dataclass
class Totals:
    creations_begun: int
    creations_ended: int
    by_group: dict[str, Sum]

    @property
    def frame_ends(self) -> Sum:
        """The presents, or the submissions of a program that does not present."""
        return self.by_group["present" if self.by_group["present"].calls else "submit"]


@dataclass
class Process:
    """One that created a device."""

    pid: int
    executable: Path = Path()
    device: str = ""
    next_library: dict[str, str] = field(default_factory=dict)  # By layer.
    module_calls: list[Call] = field(default_factory=list)
    pipeline_calls: list[Call] = field(default_factory=list)
    long_calls: list[LongCall] = field(default_factory=list)
    render_threads: set[int] = field(default_factory=set)  # Those that bind or submit.
    created: list[Pipeline] = field(default_factory=list)  # As the stopwatch saw them.
    driver_creations: list[DriverCreation] = field(default_factory=list)
    modules: dict[Pipeline, frozenset[str]] = field(default_factory=dict)  # Of the pipelines of both lists.
    picture: tuple[str, int] | None = None
    totals: Totals | None = None

    @property
    def is_worker(self) -> bool:
        return self.executable.name == "preheat"

    def is_inside_a_call(self, creation: DriverCreation) -> bool:
        return any(
            call.thread == creation.thread and 0 <= creation.start_ns - call.start_ns <= call.duration_ns
            for call in self.pipeline_calls
        )


def read_totals(file: Path) -> Totals | None:
    data = file.read_bytes() if file.exists() else b""
    if not data:
        return None
    begun, ended, *sums = TOTALS.unpack(data)
    return Totals(begun, ended, {group: Sum(*sums[4 * index : 4 * index + 4]) for index, group in enumerate(GROUPS)})


def read_line(process: Process, layer: str, line: str) -> None:
    match line.split("\t"):
        case ["device", executable, next_library, device]:
            process.executable, process.device = Path(executable), device
            process.next_library[layer] = Path(next_library).name
        case ["module", thread, start_ns, duration_ns]:
            process.module_calls.append(Call(int(thread), int(start_ns), int(duration_ns)))
        case ["call", thread, start_ns, duration_ns, kind]:
            process.pipeline_calls.append(Call(int(thread), int(start_ns), int(duration_ns), kind))
        case ["long", thread, group, *numbers]:
            process.long_calls.append(LongCall(int(thread), GROUPS[int(group)], *map(int, numbers)))
        case ["renders", thread]:
            process.render_threads.add(int(thread))
        case ["pipeline", kind, digest, modules]:
            process.modules[Pipeline(kind, digest)] = frozenset(modules.split())
            process.created.append(Pipeline(kind, digest))
        case ["pipeline", kind, digest, modules, thread, start_ns, outcome, lost_ns]:
            process.modules[Pipeline(kind, digest)] = frozenset(modules.split())
            creation = DriverCreation(Pipeline(kind, digest), int(thread), int(start_ns), outcome, int(lost_ns))
            process.driver_creations.append(creation)
        case ["picture", digest, colours]:
            process.picture = digest, int(colours)
        case _:
            raise ValueError(f"the layer {layer} logged {line!r}")


def read_processes(folder: Path, layers: Iterable[str] = LAYERS) -> list[Process]:
    processes: dict[int, Process] = {}
    for layer in layers:
        for file in folder.glob(f"*.{layer}"):
            process = processes.setdefault(int(file.stem), Process(int(file.stem)))
            process.totals = read_totals(file.with_suffix(".totals"))
            # A line that is being written has no end yet.
            for line in file.read_text().split("\n")[:-1]:
                read_line(process, layer, line)
    return list(processes.values())


def validation_messages(text: str) -> Counter[str]:
    """Errors and warnings, by their identifiers."""
    return Counter(re.findall(r"Validation (?:Error|Warning): \[ (\S+) \]", text))

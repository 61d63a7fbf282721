#!/usr/bin/env python3
"""Measures a real program's frame time with the overlay's counter, and without the layer, on the system's lavapipe.

Both copies of the program run for the whole measurement, and take turns of a second, so they meet the same machine.
The status is 1 if a ratio of frame times misses its goal.
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import layer_logs
from debian_root import SOURCE, Words
from plays import Failed, write_manifest
from xvfb import xvfb

GOAL = 1.02
TURN_S = 1.0
WARM_UP_FRAMES = 60
# The panel's background, as the X server stores it.
PANEL_COLOUR = bytes([24, 20, 20])
PROGRAMS: dict[str, Words] = {
    "vkcube": ["vkcube", "--present_mode", "0", "--width", "1024", "--height", "768"],
    # Its main menu. It would look for updates if it had a network.
    "warzone2100": [
        *("unshare", "--user", "--map-root-user", "--net", "/usr/games/warzone2100", "--gfxbackend=vulkan"),
        *("--window", "--resolution=1024x768", "--nosound"),
    ],
}


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 300
    while not holds():
        if time.monotonic() > deadline:
            raise Failed(f"{what} never came")
        time.sleep(0.25)


def leave_work(build: Path, home: Path, environment: dict[str, str]) -> None:
    """Records a pipeline whose compile the test layer then holds up, so that work remains and uses no processor."""
    (home / "held.comp").write_text("#version 450\nint test_layer_gate_held; void main() {}\n")
    subprocess.run(["glslangValidator", "--quiet", "-V", "-o", home / "held.spv", home / "held.comp"], check=True)
    record: Words = [build / "tests/bin/scripted_game", "device", home / "held.spv", "end"]
    layer = {"PREHEAT": "1", "XDG_DATA_DIRS": str(build / "share"), "TEST_LAYER_GPU": "2"}
    subprocess.run(record, env=environment | layer, stdout=subprocess.DEVNULL, check=True)
    (home / "held").touch()


class Side:
    """A copy of the program with a home folder and a display of its own. It is stopped between its turns."""

    def __init__(self, stack: ExitStack, build: Path, program: Words, has_counter: bool) -> None:
        self.home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="preheat-overlay-")))
        self.has_counter = has_counter
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.home),
            "DISPLAY": stack.enter_context(xvfb("1280x1024", "-fbdir", self.home)).display,
            "VK_DRIVER_FILES": ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*"))),
        }
        write_manifest(self.home / "above/vulkan/implicit_layer.d", "stopwatch", build)
        command: Words = ["env", "-u", "VK_INSTANCE_LAYERS", f"XDG_CONFIG_DIRS={self.home}/above"]
        command += [f"GAMES_LOG_FOLDER={self.home}", *program]
        if has_counter:
            environment |= {
                "PREHEAT_GAME": "measured",
                "VK_LAYER_PATH": str(build / "tests/lib/layers"),
                "VK_INSTANCE_LAYERS": "VK_LAYER_PREHEAT_test",
                "TEST_LAYER_GATES": str(self.home),
            }
            leave_work(build, self.home, environment)
            settings = ["--set", "overlay.show=counter", "--set", "shaders.compile=later"]
            command = [build / "bin/preheat", "run", *settings, "--", *command]
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(command, env=environment, stdin=quiet, stdout=quiet, stderr=quiet, process_group=0)
        stack.enter_context(process)
        stack.callback(os.killpg, process.pid, signal.SIGKILL)
        wait_until(lambda: self.games() and self.frames() > WARM_UP_FRAMES, "the program's frames")
        wait_until(lambda: self.shows_counter() == has_counter, "the counter")
        self.pid = self.games()[0].pid
        os.kill(self.pid, signal.SIGSTOP)

    def games(self) -> list[layer_logs.Process]:
        return [process for process in layer_logs.read_processes(self.home, ["stopwatch"]) if process.created]

    def frames(self) -> int:
        totals = (layer_logs.read_totals(file) for file in self.home.glob("*.totals"))
        return sum(each.by_group["present"].calls for each in totals if each)

    def shows_counter(self) -> bool:
        return (self.home / "Xvfb_screen0").read_bytes().count(PANEL_COLOUR) > 2000

    def take_turn(self) -> tuple[float, float]:
        """Returns a frame's time and its processor time on all of the program's threads, in milliseconds."""
        # This is how Linux names the clock that clock_getcpuclockid() gives.
        processor_clock = ~self.pid << 3 | 2

        def at_next_frame() -> tuple[int, float, float]:
            before = self.frames()
            while (frames := self.frames()) == before:
                time.sleep(0.001)
            return frames, time.monotonic(), time.clock_gettime(processor_clock)

        os.kill(self.pid, signal.SIGCONT)
        start = at_next_frame()
        time.sleep(TURN_S)
        frames, wall_s, processor_s = (after - before for before, after in zip(start, at_next_frame(), strict=True))
        os.kill(self.pid, signal.SIGSTOP)
        if self.shows_counter() != self.has_counter:
            raise Failed("the counter was not on the one side only")
        return wall_s * 1000 / frames, processor_s * 1000 / frames


def measure(name: str, build: Path, turns: int) -> bool:
    with ExitStack() as stack:
        sides = [Side(stack, build, PROGRAMS[name], has_counter) for has_counter in (True, False)]
        times: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
        for turn in range(turns):
            for side in sides[:: (-1) ** turn]:
                times[side.has_counter].append(side.take_turn())
    ratios = []
    for index, kind in enumerate((f"frame time (at most {GOAL})", "processor time of a frame")):
        ours, theirs = ([each[index] for each in times[has_counter]] for has_counter in (True, False))
        low, ratio, high = statistics.quantiles(one / other for one, other in zip(ours, theirs, strict=True))
        ratios.append(ratio)
        print(
            f"{name}, {kind} with the counter / without the layer: {ratio:.3f}; quartiles {low:.3f} and {high:.3f}; "
            f"{statistics.median(ours):.2f} ms against {statistics.median(theirs):.2f} ms",
            flush=True,
        )
    return ratios[0] <= GOAL


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(PROGRAMS)}; by default all")
    parser.add_argument("--build", type=Path, default=SOURCE / "build", help="with the tests and the target games")
    parser.add_argument("--turns", type=int, default=40, help="a ratio is the median of this many pairs of turns")
    options = parser.parse_args()
    if unknown := set(options.names) - PROGRAMS.keys():
        parser.error(f"there is no program named {unknown.pop()}")
    if options.turns < 2:
        parser.error("--turns must be at least 2")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = [measure(name, options.build.resolve(), options.turns) for name in options.names or PROGRAMS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

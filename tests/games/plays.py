"""Plays one program, or runs `preheat precompile` for it, under the measuring layers."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import debian_root
import layer_logs
from debian_root import Words
from drivers import VALIDATION_LIBRARY
from layer_logs import Process, Totals
from real_programs import Launch, Setting
from xvfb import xvfb

QUIET_S = 3.0
TIME_LIMIT_S = 3600


class Failed(Exception):
    """A step did not run as it must for its figures to count."""


@dataclass
class Step:
    game: list[Process]
    workers: list[Process]
    messages: Counter[str]
    picture: tuple[str, int] | None
    load_average: float  # Of the minute before its end.
    last_frame_s: float | None = None  # From the command's start. None if this script chose the last frame.


@contextmanager
def collected(pipe: Path, file: Path) -> Iterator[None]:
    """Copies a named pipe to `file`. Given a file, the validation layer of each new process would truncate it."""
    os.mkfifo(pipe)
    end = b"end of the step\n"
    with pipe.open("r+b", buffering=0) as both_ends, pipe.open("rb") as source, file.open("wb") as copy:
        reader = threading.Thread(target=lambda: copy.writelines(iter(source.readline, end)))
        reader.start()
        try:
            yield
        finally:
            both_ends.write(b"\n" + end)
            reader.join()
            pipe.unlink()


def write_manifest(folder: Path, name: str, build: Path, **changes: object) -> None:
    layer = {
        "name": f"VK_LAYER_GAMES_{name}",
        "type": "GLOBAL",
        "library_path": str(build / f"tests/lib/libgames_{name}.so"),
        "api_version": "1.4.0",
        "implementation_version": "1",
        "description": name,
        "functions": {"vkNegotiateLoaderLayerInterfaceVersion": "games_layer_negotiate"},
        "disable_environment": {f"GAMES_NO_{name.upper()}": "1"},
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps({"file_format_version": "1.1.2", "layer": layer | changes}))


class Player:
    """Each step leaves its logs and output in a folder of its name, beside the caches."""

    def __init__(self, name: str, launch: Launch, setting: Setting, folder: Path, preheat_settings: list[str]) -> None:
        self.launch = launch
        self.driver = setting.driver
        self.build = setting.build
        self.preheat = setting.preheat
        self.folder = folder
        self.home = folder / "home"
        self.kept_home: Path | None = None
        self.driver_cache = folder / "driver-cache"
        self.preheat_cache = folder / "preheat-cache"
        self.preheat_flags: Words = ["--game", name, "--cache-dir", self.preheat_cache]
        self.preheat_flags += [word for each in preheat_settings for word in ("--set", each)]
        for layer in "compile_counter", "offscreen":
            write_manifest(folder / "layers", layer, self.build)
        shutil.copy(self.driver.validation_manifest, folder / "layers")

    def delete_driver_cache(self) -> None:
        shutil.rmtree(self.driver_cache, ignore_errors=True)

    def keep_home(self) -> None:
        """Each later step starts with the home folder as it is now, and not with an empty one."""
        self.kept_home = self.folder / "kept-home"
        shutil.rmtree(self.kept_home, ignore_errors=True)
        self.home.rename(self.kept_home)

    def play(
        self,
        name: str,
        *,
        under_preheat: bool,
        validate: bool,
        count_compiles: bool = True,
        settings: Iterable[str] = (),
    ) -> Step:
        """Counting compiles makes the driver's calls slower. `settings` are Preheat's, for this play only."""
        logs = self._begin(name)
        # The loader looks in this folder before any other, so the stopwatch is the highest layer.
        write_manifest(self.home / ".config/vulkan/implicit_layer.d", "stopwatch", self.build)
        environment = self._environment(logs, validate, count_compiles) | self.launch.environment
        if self.launch.picture_frame:
            environment["GAMES_PICTURE_FRAME"] = str(self.launch.picture_frame)
        command = self.launch.command
        if not self.driver.in_container:
            command = debian_root.through_loader(command, environment)
        if under_preheat:
            flags = [word for each in settings for word in ("--set", each)]
            command = [self.preheat, "run", *self.preheat_flags, *flags, "--", *command]
        with ExitStack() as stack:
            if self.launch.needs_display:
                environment["DISPLAY"] = stack.enter_context(xvfb()).display
            step = self._run(command, environment, logs, validate, is_play=True)
        if not any(process.created for process in step.game):
            raise Failed(f"the program created no pipeline; see {logs}/output")
        for process in step.game:
            if ("preheat" in process.next_library["stopwatch"].lower()) != under_preheat:
                raise Failed(f"the layer below the stopwatch is {process.next_library['stopwatch']}; see {logs}")
        return step

    def precompile(self, name: str, *, validate: bool, files: Iterable[str] = (), has_network: bool = False) -> Step:
        return self.command(name, ["precompile", *files], validate=validate, has_network=has_network)

    def command(
        self, name: str, words: Words, *, validate: bool = False, has_network: bool = False, has_display: bool = False
    ) -> Step:
        """Runs one of Preheat's commands for this program."""
        logs = self._begin(name)
        environment = self._environment(logs, validate, count_compiles=True)
        command: Words = [self.preheat, *words, *self.preheat_flags]
        with ExitStack() as stack:
            if has_display:
                environment["DISPLAY"] = stack.enter_context(xvfb()).display
            step = self._run(command, environment, logs, validate, is_play=False, has_network=has_network)
        return step

    def _begin(self, name: str) -> Path:
        shutil.rmtree(self.home, ignore_errors=True)
        if self.kept_home:
            shutil.copytree(self.kept_home, self.home)
        logs = self.folder / name
        shutil.rmtree(logs, ignore_errors=True)
        for folder in logs, self.driver_cache, self.home / ".cache":
            folder.mkdir(parents=True, exist_ok=True)
        for folder in self.driver_cache.glob(self.launch.own_cache) if self.launch.own_cache else ():
            shutil.rmtree(folder)
        for file, text in self.launch.home_files.items():
            (self.home / file).parent.mkdir(parents=True, exist_ok=True)
            (self.home / file).write_text(text)
        return logs

    def _environment(self, logs: Path, validate: bool, count_compiles: bool) -> dict[str, str]:
        layers = ["VK_LAYER_KHRONOS_validation"] if validate else []
        layers += ["VK_LAYER_GAMES_compile_counter"] if count_compiles else []
        environment = self.driver.environment | {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.home),
            "MESA_SHADER_CACHE_DIR": str(self.driver_cache),
            "__GL_SHADER_DISK_CACHE_PATH": str(self.driver_cache),
            "__GL_SHADER_DISK_CACHE_SKIP_CLEANUP": "1",
            "NODEVICE_SELECT": "1",
            "no_proxy": "127.0.0.1",
            "GAMES_LOG_FOLDER": str(logs),
            "VK_LAYER_PATH": str(self.folder / "layers"),
            "VK_INSTANCE_LAYERS": ":".join([*layers, "VK_LAYER_GAMES_offscreen"]),
            "VK_KHRONOS_VALIDATION_DEBUG_ACTION": "VK_DBG_LAYER_ACTION_LOG_MSG",
            "VK_KHRONOS_VALIDATION_REPORT_FLAGS": "error,warn,info",
            "VK_KHRONOS_VALIDATION_LOG_FILENAME": str(logs / "validation.pipe"),
        }
        if "LD_LIBRARY_PATH" in environment and (inherited := os.environ.get("LD_LIBRARY_PATH")):
            environment["LD_LIBRARY_PATH"] += f":{inherited}"
        return environment

    def _run(
        self,
        command: Words,
        environment: dict[str, str],
        logs: Path,
        validate: bool,
        is_play: bool,
        has_network: bool = False,
    ) -> Step:
        outside = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "WAYLAND_"))}
        if self.driver.in_container:
            command = debian_root.in_container(command, environment, has_network)
        else:
            outside |= environment
        (logs / "command").write_text(shlex.join(map(str, command)) + "\n")
        start = time.monotonic()
        with (
            collected(logs / "validation.pipe", logs / "validation"),
            (logs / "output").open("wb") as output,
            subprocess.Popen(
                command,
                env=outside,
                cwd=self.launch.working_folder or self.home,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                process_group=0,
            ) as process,
        ):
            try:
                when_ended = self._end_when_done(process, logs, start + TIME_LIMIT_S) if is_play else None
                status = process.wait(max(start + TIME_LIMIT_S - time.monotonic(), 0))
            except subprocess.TimeoutExpired:
                raise Failed(f"it did not end within {TIME_LIMIT_S} s; see {logs}/output") from None
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
        print(f"  {logs.name}: {time.monotonic() - start:.0f} s", file=sys.stderr, flush=True)

        statuses = {0}
        if when_ended and self.launch.end_after_frames:
            statuses |= {-signal.SIGTERM, 128 + signal.SIGTERM}
        if is_play and self.launch.checks_its_results and not self.driver.draws:
            statuses.add(1)
        if status not in statuses:
            raise Failed(f"it ended with status {status}; see {logs}/output")
        step = self._read(logs, validate, "compile_counter" in environment["VK_INSTANCE_LAYERS"])
        # A frame that a program draws after its input was closed has waited for this script.
        totals = [when_ended] if when_ended else [process.totals for process in step.game if process.totals]
        if totals and not self.launch.end_after_frames:
            step.last_frame_s = max(each.frame_ends.last_end_ns for each in totals) / 1e9 - start
        return step

    def _end_when_done(self, process: "subprocess.Popen[bytes]", logs: Path, deadline: float) -> Totals | None:
        """Returns the program's totals at that moment, or None if it ended by itself."""
        frames, text = self.launch.end_after_frames, self.launch.end_after_text
        changes: dict[int, tuple[int, int, float]] = {}  # By process, since DXVK may run in Preheat's helper too.
        while (frames or text) and process.poll() is None and time.monotonic() < deadline:
            time.sleep(0.25)
            for game in layer_logs.read_processes(logs, layers=["stopwatch"]):
                if game.is_worker or not game.created or not (totals := game.totals):
                    continue
                presents = totals.by_group["present"].calls
                creations, presents_at_change, last_change = changes.get(game.pid, (0, 0, time.monotonic()))
                has_printed = text in (logs / "output").read_text(errors="replace")
                if not has_printed or not creations == totals.creations_begun == totals.creations_ended:
                    creations, presents_at_change, last_change = totals.creations_begun, presents, time.monotonic()
                changes[game.pid] = creations, presents_at_change, last_change
                if time.monotonic() - last_change < QUIET_S or presents < presents_at_change + frames:
                    continue
                if frames:
                    os.kill(game.pid, signal.SIGTERM)
                else:
                    assert process.stdin
                    process.stdin.close()
                return totals
        return None

    def _read(self, logs: Path, validate: bool, count_compiles: bool) -> Step:
        processes = layer_logs.read_processes(logs)
        for process in processes:
            below = process.next_library
            below_counter = "libgames_offscreen.so" if count_compiles else None
            if below.get("compile_counter") != below_counter or below["offscreen"] == VALIDATION_LIBRARY:
                raise Failed(f"the loader put the layers in another order: {below}")
        validation = (logs / "validation").read_text(errors="replace")
        # The layer announces itself once for each instance, in words that depend on its version.
        announcements = re.findall("CURRENT-VALIDATION-ENABLED|Khronos Validation Layer Active", validation)
        if validate and len(announcements) < len(processes):
            raise Failed(f"the validation layer did not load in every process; see {logs}")
        game = [process for process in processes if not process.is_worker]
        picture = next((process.picture for process in game if process.picture), None)
        if printed := re.search(r"^picture (\S+) (\d+)", (logs / "output").read_text(errors="replace"), re.MULTILINE):
            picture = printed[1], int(printed[2])
        workers = [process for process in processes if process.is_worker]
        return Step(game, workers, layer_logs.validation_messages(validation), picture, os.getloadavg()[0])

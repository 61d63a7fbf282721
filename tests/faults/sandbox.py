"""A user with an empty home, lavapipe under the test layer, and the built programs."""

import contextlib
import json
import os
import pty
import shutil
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["BUILD_FOLDER"])
PREHEAT = BUILD / "bin/preheat"
DEMO = BUILD / "bin/preheat-demo"

Word = str | Path

RECIPE = """[recipe]
format = 1
name = fx
sources = text
products = made
game_ini = game.ini
[tool.cat]
program = cat
[step.copy]
for_each = a, b, c
run = cat, text
reads = text
stdout = made/${item}
[enable.Video]
Folder = ${folder}/made
"""


def write(file: Path, content: str | bytes) -> Path:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def files_in(folder: Path) -> dict[str, bytes]:
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def wait_until_unused(terminal: int) -> None:
    """Linux fails a read with EIO once no process has the terminal's other end open."""
    with contextlib.suppress(OSError):
        while os.read(terminal, 4096):
            pass


class Sandbox(unittest.TestCase):
    def setUp(self) -> None:
        self.root = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="preheat-faults-")))
        self.home = self.root / "my höme; 字"
        self.game = self.home / "game"
        self.game.mkdir(parents=True)
        self.cache = self.home / ".cache/preheat/default"
        self.recordings = self.home / ".local/share/preheat/recordings/default"
        self.output = self.home / "output"
        self.installed = self.home / ".local/share/preheat/sets/mine"
        self.variables = {
            "HOME": str(self.home),
            "PATH": os.environ["PATH"],
            "PREHEAT_GAME": "default",
            "PREHEAT_RUN_IDLE_ONLY": "off",  # Or a busy machine would starve the workers.
            "XDG_RUNTIME_DIR": str(self.root),
            "XDG_DATA_DIRS": str(BUILD / "share"),
            "MESA_SHADER_CACHE_DISABLE": "true",
            "VK_DRIVER_FILES": ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*"))),
            "VK_LAYER_PATH": str(BUILD / "tests/lib/layers"),
            "VK_INSTANCE_LAYERS": "VK_LAYER_PREHEAT_test",
        }

    def start(self, *command: Word) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, env=self.variables, stdout=pipe, stderr=pipe, text=True, errors="replace")
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def open_terminal(self) -> tuple[int, int]:
        terminal, its_end = pty.openpty()
        self.addCleanup(os.close, terminal)
        # The helpers of a command that was killed end a moment after it, and may write to the sandbox until then.
        self.addCleanup(wait_until_unused, terminal)
        self.addCleanup(os.close, its_end)
        return terminal, its_end

    def attempt(self, *command: Word) -> subprocess.CompletedProcess[str]:
        return subprocess.run(command, env=self.variables, capture_output=True, text=True, errors="replace")

    def answer(self, *command: Word, status: int = 0) -> dict[str, Any]:
        result = self.attempt(*command, "--json")
        self.assertEqual(result.returncode, status, f"{command}:\n{result.stdout}{result.stderr}")
        return dict(json.loads(result.stdout))

    def preheat(self, *words: Word, status: int = 0) -> dict[str, Any]:
        return self.answer(PREHEAT, *words, status=status)

    def expect(self, answer: dict[str, Any], **values: object) -> None:
        self.assertEqual({key: answer[key] for key in values}, values, answer)

    def wait_until(self, holds: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline, "it never came")
            time.sleep(0.01)

    def snapshot(self) -> Callable[[], None]:
        """Returns what makes the home again as it is now."""
        copy = shutil.copytree(self.home, Path(tempfile.mkdtemp(dir=self.root)) / "home", symlinks=True)

        def restore() -> None:
            shutil.rmtree(self.home)
            shutil.copytree(copy, self.home, symlinks=True)

        return restore

    def shader(self, name: str) -> Path:
        """Its one variable is named after it, which is how the test layer knows it."""
        return write(self.game / f"{name}.comp", f"#version 450\nvoid main() {{ int {Path(name).name} = 1; }}\n")

    def spirv(self, name: str) -> Path:
        file = self.root / f"{name}.spv"
        self.assertEqual(self.attempt("glslangValidator", "-V", "-o", file, self.shader(name)).returncode, 0)
        return file

    def scripted(self, *script: Word) -> list[Word]:
        return [BUILD / "tests/bin/scripted_game", *script]

    @contextlib.contextmanager
    def in_one_folder(self) -> Iterator[None]:
        """What starts meanwhile keeps its recordings in the cache's folder, as Preheat 1.0 does."""
        self.variables["PREHEAT_CACHE_DIR"] = str(self.cache.parent)
        yield
        del self.variables["PREHEAT_CACHE_DIR"]

    def play(self, frames: int, *flags: str) -> list[Word]:
        if not (self.game / "shaders").exists():
            self.answer(DEMO, "write", self.game, "--materials", "6")
        return [DEMO, "play", self.game, "--size", "32x18", "--frames", str(frames), *flags]

    def building(self, text: str) -> list[Word]:
        write(self.home / "recipe/text", text * 20_000)
        return ["build", write(self.home / "recipe/recipe.ini", RECIPE), "--output", self.output]

    def deploying(self, text: str) -> list[Word]:
        self.preheat(*self.building(text))
        if not (self.game / "game.ini").exists():
            write(self.game / "game.ini", "; mine\n[Video]\nFolder=none\n")
        return ["deploy", self.output, "--runtime", self.game, "--enable"]

    def installing(self, scheduler: str) -> list[Word]:
        write(self.home / "set/mine.ini", f"[shaders]\ncompile = {scheduler}\n")
        text = f"[set]\nformat = 1\nname = mine\nversion = 1\nini = mine.ini\npreheat_plugins = scheduler_{scheduler}\n"
        bundle = self.home / "mine.tar.zst"
        self.preheat("bundle", "create", write(self.home / "set/set.ini", text), "--output", bundle)
        return ["bundle", "install", bundle]

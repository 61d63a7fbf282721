"""Debian's 32-bit vkcube under the packaged Preheat, on RADV with its own cache off. packaging/i386/check runs this.

A layer below Preheat's asks the driver whether it has to compile.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import layer_logs
from drivers import FETCHED, fetched_environment
from plays import write_manifest

SOURCE = Path(__file__).resolve().parents[2]
PACKAGES = SOURCE / "build/packages"
DRIVER = FETCHED / "radv_i386"
VKCUBE = {32: DRIVER / "usr/bin/vkcube", 64: Path("/usr/bin/vkcube")}
TEST_LAYERS = ("compile_counter", "offscreen")
ROOT = Path()

Word = str | Path


def package(pattern: str) -> Path:
    (file,) = PACKAGES.glob(pattern)
    return file


def output_of(*command: Word) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_in(folder: Path) -> set[Path]:
    return {file.relative_to(folder) for file in folder.rglob("*") if not file.is_dir()}


def setUpModule() -> None:
    global ROOT
    ROOT = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="preheat-i386-")))
    (ROOT / "archive").mkdir()
    output_of("tar", "-xf", package("*.tar.zst"), "-C", ROOT / "archive", "--strip-components=1")
    for name, pattern in ("amd64", "preheat_*.deb"), ("i386", "preheat-i386_*.deb"):
        output_of("dpkg-deb", "--extract", package(pattern), ROOT / name)
    (ROOT / "layers").mkdir()
    shutil.copy(DRIVER / "usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json", ROOT / "layers")
    for name in TEST_LAYERS:
        # With no folder in the path, ld.so takes the build that fits the program.
        write_manifest(ROOT / "layers", name, SOURCE / "build", library_path=f"libgames_{name}.so")


@dataclass
class Step:
    result: subprocess.CompletedProcess[str]
    processes: list[layer_logs.Process]

    def outcomes(self, program: Path) -> Counter[str]:
        """How often the driver compiled, and how often it had a hit, for one program."""
        ours = [process for process in self.processes if process.executable == program.resolve()]
        creations = [creation for process in ours for creation in process.driver_creations]
        return Counter(creation.outcome for creation in creations if creation.pipeline.has_code_to_compile)


class Player(unittest.TestCase):
    """Has an empty home, and a copy of the unpacked archive."""

    def setUp(self) -> None:
        self.home = Path(tempfile.mkdtemp(dir=ROOT, prefix="höme "))
        self.install = shutil.copytree(ROOT / "archive", self.home / "preheat", symlinks=True, copy_function=os.link)
        self.worker = self.install / "lib32/preheat/worker"
        self.variables = fetched_environment(DRIVER.name)
        self.variables["LD_LIBRARY_PATH"] += f":{SOURCE}/build/tests/lib:{SOURCE}/build-i386/tests/lib"
        self.variables |= {name: os.environ[name] for name in ("PATH", "DISPLAY", "XAUTHORITY")} | {
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.home),
            "XDG_DATA_DIRS": str(self.home / "none"),
            "MESA_SHADER_CACHE_DISABLE": "true",
            "MESA_VK_WSI_DEBUG": "sw",
            "GAMES_ON_DRM_SHIM": "1",
            "VK_LAYER_PATH": str(ROOT / "layers"),
            "VK_INSTANCE_LAYERS": ":".join(f"VK_LAYER_GAMES_{name}" for name in TEST_LAYERS),
            "PREHEAT_RUN_IDLE_ONLY": "off",  # Or a busy machine would starve the workers.
        }

    def step(self, *command: Word, status: int = 0) -> Step:
        logs = Path(tempfile.mkdtemp(dir=self.home))
        variables = self.variables | {"GAMES_LOG_FOLDER": str(logs)}
        result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, status, result)
        return Step(result, layer_logs.read_processes(logs))

    def preheat(self, *words: Word, status: int = 0) -> Step:
        return self.step(self.install / "bin/preheat", *words, status=status)

    def answer(self, *words: Word, status: int = 0) -> dict[str, Any]:
        return dict(json.loads(self.preheat(*words, "--json", status=status).result.stdout))

    def play(self, bits: int = 32) -> Step:
        """The layer is on, and no command runs beside it."""
        layer = ["PREHEAT=1", f"XDG_DATA_DIRS={self.install}/share"]
        return self.step("env", *layer, VKCUBE[bits], "--c", "60")

    def run_game(self, bits: int = 32) -> Step:
        return self.preheat("run", "--", VKCUBE[bits], "--c", "60")

    def precompile(self) -> Step:
        return self.preheat("precompile", "--game", "vkcube", "--strict")

    def delete_compiled_data(self) -> None:
        shutil.rmtree(self.home / ".cache/preheat")

    def expect_compiles(self, step: Step, program: Path = VKCUBE[32]) -> None:
        self.assertIn("compiled", step.outcomes(program), step.result)

    def expect_only_hits(self, step: Step, program: Path = VKCUBE[32]) -> None:
        self.assertEqual(set(step.outcomes(program)), {"hit"}, step.result)

    def findings(self, severity: str, *words: Word, status: int = 0) -> str:
        findings = self.answer("doctor", *words, status=status)["findings"]
        return "\n".join(f"{one['text']} {one['remedy']}" for one in findings if one["status"] == severity)


class Playing(Player):
    def test_without_preheat_each_play_compiles(self) -> None:
        for _ in range(2):
            self.expect_compiles(self.step(VKCUBE[32], "--c", "5"))

    def test_the_second_play_compiles_nothing(self) -> None:
        self.expect_compiles(self.run_game())
        self.expect_only_hits(self.run_game())

    def test_the_32_bit_worker_makes_the_compiled_data_again(self) -> None:
        self.play()
        self.delete_compiled_data()
        self.expect_compiles(self.play())
        self.delete_compiled_data()
        self.expect_compiles(self.precompile(), self.worker)
        self.expect_only_hits(self.play())

    def test_run_precompiles_before_play(self) -> None:
        self.run_game()
        self.delete_compiled_data()
        step = self.run_game()
        self.expect_compiles(step, self.worker)
        self.expect_only_hits(step)

    def test_the_64_bit_program_has_the_same_recordings(self) -> None:
        self.play(32)
        recorded = self.answer("status", "--game", "vkcube")["pipelines"]
        self.assertGreater(recorded, 0)
        self.play(64)
        self.assertEqual(self.answer("status", "--game", "vkcube")["pipelines"], recorded)
        self.delete_compiled_data()
        self.precompile()
        for bits, program in VKCUBE.items():
            self.expect_only_hits(self.play(bits), program)

    def test_a_list_makes_the_first_play_compile_nothing(self) -> None:
        self.play()
        self.preheat("cache", "export", "--game", "vkcube", "--with-code", self.home / "list")
        self.preheat("cache", "remove", "--game", "vkcube")
        self.preheat("cache", "import", "--game", "vkcube", self.home / "list")
        self.expect_compiles(self.precompile(), self.worker)
        self.expect_only_hits(self.play())

    def test_there_is_no_new_validation_message(self) -> None:
        def messages(step: Step) -> set[str]:
            text = step.result.stdout + step.result.stderr
            self.assertGreaterEqual(text.count("Khronos Validation Layer Active"), max(len(step.processes), 1), text)
            return set(layer_logs.validation_messages(text))

        self.variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation:VK_LAYER_GAMES_offscreen"
        settings = self.home / "vk_layer_settings.txt"
        settings.write_text(
            "khronos_validation.report_flags = error,warn,info\n"
            "khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG\n"
            "khronos_validation.log_filename = /dev/stderr\n"
        )
        self.variables["VK_LAYER_SETTINGS_PATH"] = str(settings)
        own = messages(self.step(VKCUBE[32], "--c", "60"))
        self.assertEqual(messages(self.play()) - own, set())
        self.delete_compiled_data()
        self.assertEqual(messages(self.precompile()) - own, set())
        self.assertEqual(messages(self.play()) - own, set())

    def test_each_program_is_given_only_its_own_layer(self) -> None:
        self.variables["VK_LOADER_DEBUG"] = "all"
        for bits, folder in (32, "lib32"), (64, "lib"):
            text = self.run_game(bits).result.stderr
            self.assertEqual(set(re.findall(r"Loading layer library .*/(\w+)/libVkLayer_preheat", text)), {folder})
            self.assertNotRegex(text, "ELF ?CLASS|ELF class")


class Plugins(Player):
    def test_a_plugin_needs_a_32_bit_build_in_a_subfolder(self) -> None:
        folder, name, log = self.home / "plugins", "draw_policy_skip.so", self.home / "log"
        (folder / "lib32").mkdir(parents=True)
        (self.install / "lib/preheat" / name).rename(folder / name)
        kept = (self.install / "lib32/preheat" / name).rename(self.home / name)
        for key, value in ("plugins.folders", folder), ("shaders.when_not_ready", "skip"), ("log.file", log):
            self.preheat("config", "set", key, str(value))
        self.preheat("config", "set", "log.level", "info")

        self.assertIn(f"save it as {folder}/lib32/{name}", self.findings("note"))
        self.play()
        self.assertIn('the draw policy is "wait"', log.read_text())
        self.assertNotIn("not loaded", log.read_text())

        kept.rename(folder / "lib32" / name)
        self.assertNotIn("32-bit", self.findings("note"))
        self.play()
        self.assertIn('the draw policy is "skip"', log.read_text())


class MissingParts(Player):
    def expect_advice(self, advice: str) -> None:
        self.delete_compiled_data()
        self.assertIn(advice, self.preheat("precompile", "--game", "vkcube").result.stderr)
        self.assertRegex(self.findings("problem", status=1), f"vkcube: .* 32-bit game.*{advice}")

    def test_all_is_there(self) -> None:
        self.play()
        self.assertIn("for 32-bit games: AMD Radeon", self.findings("ok"))

    def test_without_the_32_bit_part(self) -> None:
        self.play()
        shutil.rmtree(self.install / "lib32")
        self.expect_advice("Install the package preheat-i386")

    def test_without_a_32_bit_driver(self) -> None:
        self.play()
        manifest = json.loads(Path(self.variables["VK_DRIVER_FILES"]).read_text())
        manifest["ICD"]["library_path"] = f"{DRIVER.parent}/radv/usr/lib/x86_64-linux-gnu/libvulkan_radeon.so"
        (self.home / "driver.json").write_text(json.dumps(manifest))
        self.variables["VK_DRIVER_FILES"] = str(self.home / "driver.json")
        self.expect_advice("mesa-vulkan-drivers:i386")

    def test_without_the_32_bit_c_library(self) -> None:
        self.play()
        program = self.worker.read_bytes()
        self.worker.unlink()
        self.worker.write_bytes(program.replace(b"/lib/ld-linux.so.2", b"/lib/ld-gone!.so.2"))
        self.worker.chmod(0o755)
        self.expect_advice("libvulkan1:i386")

    def test_with_the_worker_of_another_version(self) -> None:
        self.play()
        program = self.worker.read_bytes()
        version = package("preheat_*.deb").name.split("_")[1].encode()
        self.worker.unlink()
        self.worker.write_bytes(program.replace(version + b"\0", b"0" + version[1:] + b"\0"))
        self.worker.chmod(0o755)
        self.expect_advice("is of another version of Preheat")

    def test_a_player_of_64_bit_games_has_no_problem(self) -> None:
        self.play(64)
        shutil.rmtree(self.install / "lib32")
        self.assertIn("Install the package preheat-i386", self.findings("note"))


class Packages(unittest.TestCase):
    def test_the_i386_package_shares_no_file_with_the_amd64_one(self) -> None:
        part = files_in(ROOT / "i386/usr")
        self.assertIn(Path("lib32/libVkLayer_preheat.so"), part)
        self.assertEqual(part & files_in(ROOT / "amd64/usr"), set())
        self.assertEqual(part - files_in(ROOT / "archive"), set())

    def test_no_file_uses_a_function_that_is_limited_to_32_bits(self) -> None:
        limited = {
            "open",
            "fopen",
            "stat",
            "fstat",
            "lstat",
            "pread",
            "pwrite",
            "lseek",
            "mmap",
            "ftruncate",
            "readdir",
        }
        files = [file for file in (ROOT / "i386/usr/lib32").rglob("*") if file.is_file()]
        imported = {file.name: set(re.findall(r" U (\w+)", output_of("nm", "--dynamic", file))) for file in files}
        self.assertIn("pread64", imported["cache_sqlite.so"])
        self.assertEqual({name: found & limited for name, found in imported.items() if found & limited}, {})


if __name__ == "__main__":
    unittest.main()

"""A Direct3D 11 program on a real DXVK and RADV. The driver says which pipeline libraries it had to compile."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import debian_root
import drivers
import plays
from first_draws import Game, libraries_compiled
from plays import Failed, Step
from real_programs import Setting

BUILD = Path(os.environ["BUILD_FOLDER"])
PIXEL_SHADERS = 4
SHADERS = PIXEL_SHADERS + 1  # With the vertex shader.
plays.QUIET_S = 0.2
plays.TIME_LIMIT_S = 240


@cache
def dxbc(profile: str, source: str) -> bytes:
    command: list[str | Path] = [BUILD / "tests/bin/hlsl_to_dxbc", profile]
    return subprocess.run(command, input=source.encode(), stdout=subprocess.PIPE, check=True).stdout


def pixel_shader(number: int, semantic: str = "COLOR") -> bytes:
    inputs = f"float4 place : SV_Position, float4 tint : {semantic}"
    return dxbc("ps_5_0", f"float4 main({inputs}) : SV_Target {{ return tint * {number}.5; }}")


VERTEX_SHADER = """void main(float4 place : POSITION, out float4 clip : SV_Position, out float4 tint : COLOR) {
    clip = place;
    tint = place * 2;
}"""
COMPUTE_SHADER = """RWTexture2D<float4> image;
[numthreads(8, 8, 1)] void main(uint3 id : SV_DispatchThreadID) { image[id.xy] = 0.25; }"""


def contents(folder: Path) -> dict[Path, tuple[int, int]]:
    return {file: (file.lstat().st_mtime_ns, file.lstat().st_size) for file in folder.rglob("*")}


class Packages(unittest.TestCase):
    def test_they_can_be_fetched(self) -> None:
        debian_root.fetch(["libdxvk-d3d11-0", "libdxvk-dxgi0", "libsdl3-0", "wine64", "dxvk-wine64"])
        self.assertTrue(debian_root.unpacked(drivers.radv().environment["VK_DRIVER_FILES"]).exists())


class WithGame(unittest.TestCase):
    program = "dxvk"

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shaders = self.folder / "inputs/dxbc"
        shaders.mkdir(parents=True)
        (shaders / "vertex").write_bytes(dxbc("vs_5_0", VERTEX_SHADER))
        for number in range(PIXEL_SHADERS):
            (shaders / f"pixel{number}").write_bytes(pixel_shader(number))
        setting = Setting(BUILD, BUILD / "bin/preheat", shaders.parent, drivers.radv())
        self.game = Game(self.program, setting, self.folder, [])
        self.player = self.game.player
        self.player.launch.environment["DXVK_LOG_PATH"] = "none"
        self.variables = self.player.driver.environment
        self.variables |= {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
        self.variables["MESA_SHADER_CACHE_DISABLE"] = "true"

    def output(self) -> str:
        return (self.folder / "step/output").read_text()

    def preheat(self, *words: str | Path, status: int = 0) -> dict[str, Any]:
        try:
            self.player.command("step", [*words, "--json"])
            self.assertEqual(status, 0, self.output())
        except Failed as failure:
            self.assertIn(f"with status {status};", str(failure), self.output())
        return dict(json.loads(next(line for line in self.output().splitlines() if line.startswith("{"))))

    def precompile(self, *flags: str, status: int = 0) -> dict[str, Any]:
        return self.preheat("precompile", self.game.files, "--dxvk", self.game.dxvk, *flags, status=status)

    def play(self, *settings: str, under_preheat: bool = True, validate: bool = False) -> Step:
        try:
            return self.player.play("step", under_preheat=under_preheat, validate=validate, settings=settings)
        except Failed as failure:
            self.fail(f"{failure}\n{self.output()}")

    def compiled_in_play(self) -> int:
        # Nothing may be compiled behind this play, so that it shows what was there before.
        step = self.play("run.find_files=false", "predict.limit=0")
        return libraries_compiled(step)

    def play_until_dxvk_is_done(self) -> Step:
        launch = self.player.launch
        self.player.launch = replace(launch, end_after_text="game's DXVK ")
        step = self.play("log.level=info", "run.idle_only=false")
        self.player.launch = launch
        self.assertIn("the game's DXVK has compiled", self.output())
        return step

    def enable_faults(self) -> None:
        layer = json.loads((BUILD / "tests/lib/layers/preheat_test.json").read_text())
        layer["layer"]["library_path"] = str(BUILD / "tests/lib/libtest_layer.so")
        (self.folder / "layers/test.json").write_text(json.dumps(layer))
        self.variables |= {"TEST_LAYER_FAULTS": "1", "VK_LOADER_LAYERS_ENABLE": "VK_LAYER_PREHEAT_test"}

    def add_unused_shaders(self, numbers: range) -> None:
        with zipfile.ZipFile(self.game.files / "later.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for number in numbers:
                archive.writestr(f"pixel{number}", pixel_shader(number))

    def use_shaders(self, numbers: range) -> None:
        for number in numbers:
            (self.game.files / f"shaders/pixel{number}").write_bytes(pixel_shader(number))

    def expect_learning_from_a_first_play(self) -> None:
        self.add_unused_shaders(range(10, 13))
        before = contents(self.game.files)
        self.play_until_dxvk_is_done()
        self.assertEqual(contents(self.game.files), before)
        status = self.preheat("status")
        self.assertEqual((status["dxvk"]["tried"], status["predictions"]), (SHADERS + 3, 3))
        self.use_shaders(range(10, 13))
        self.assertEqual(self.compiled_in_play(), 0)
        self.assertEqual(self.preheat("status")["predictions_used"], 3)
        self.assertEqual([file.name for file in self.player.preheat_cache.iterdir()], [self.program])


class Native(WithGame):
    def test_after_precompile_the_first_play_compiles_no_library(self) -> None:
        plain = self.play(under_preheat=False, validate=True)
        self.assertGreaterEqual(libraries_compiled(plain), SHADERS)
        (self.game.files / "compute").write_bytes(dxbc("cs_5_0", COMPUTE_SHADER))
        before = contents(self.game.files)
        precompiled = self.game.precompile("step", validate=True)
        self.assertEqual(contents(self.game.files), before)
        status = self.preheat("status")
        self.assertEqual((status["dxvk"]["shaders"], status["dxvk"]["tried"]), (SHADERS + 1, SHADERS + 1))
        self.assertEqual((status["pipelines"], status["records"], status["predictions_used"]), (0, 0, 0))
        self.assertGreaterEqual(status["predictions"], SHADERS + 1)

        self.preheat("cache", "prune")
        played = self.play(validate=True)
        self.assertEqual(libraries_compiled(played), 0)
        self.assertEqual((precompiled.messages + played.messages).keys() - plain.messages.keys(), set())
        self.assertGreaterEqual(self.preheat("status")["predictions_used"], SHADERS)
        self.assertEqual(len(self.play_until_dxvk_is_done().game), 1, "the helper has run again")

    def test_pruning_keeps_the_code_of_guesses(self) -> None:
        self.precompile()
        entries = self.preheat("cache", "verify")["entries"]
        self.preheat("cache", "prune")
        self.assertGreater(self.preheat("cache", "verify")["entries"], entries - SHADERS)

    def test_run_learns_the_dxvk_and_compiles_behind_play(self) -> None:
        self.expect_learning_from_a_first_play()

    def test_the_games_options_apply_and_a_change_of_them_or_the_driver_starts_over(self) -> None:
        built = self.precompile()["predicted"]
        self.assertEqual(self.preheat("precompile")["predicted"], 0)
        # DXVK takes the section only under the game's name.
        (self.game.files / "dxvk.conf").write_text("[garden]\r\nd3d11.forceSampleRateShading = True")
        self.assertEqual(self.compiled_in_play(), PIXEL_SHADERS)
        self.use_shaders(range(10, 12))
        self.assertEqual(self.preheat("precompile")["predicted"], 2)
        self.assertEqual(self.compiled_in_play(), 0)

        self.preheat("cache", "remove")
        self.assertEqual(list(self.folder.glob("state/preheat/dxvk/*")), [])
        self.precompile()
        self.variables["AMDGPU_GPU_ID"] = "vangogh"
        self.assertEqual(self.preheat("precompile")["predicted"], built + 2)
        self.assertEqual(self.compiled_in_play(), 0)

    def test_precompile_all_follows_an_update_of_dxvk_the_game_or_the_driver(self) -> None:
        self.game.dxvk = self.folder / "dxvk"
        self.game.dxvk.mkdir()
        for library in debian_root.unpacked(debian_root.LIBRARIES).glob("libdxvk_*.so.0"):
            shutil.copy(library, self.game.dxvk)
        self.precompile()
        self.player.preheat_flags = ["--cache-dir", self.player.preheat_cache]
        self.assertIsNone(self.preheat("precompile", "--all")["games"][0]["why"])
        with (self.game.dxvk / "libdxvk_d3d11.so.0").open("ab") as file:
            file.write(b"another build")
        self.assertIn("DXVK has changed", self.preheat("precompile", "--all")["games"][0]["why"])
        self.assertIsNone(self.preheat("precompile", "--all")["games"][0]["why"])
        self.add_unused_shaders(range(10, 12))
        self.assertEqual(self.preheat("precompile", "--all")["games"][0]["dxvk"]["tried"], SHADERS + 2)
        self.assertIsNone(self.preheat("precompile", "--all")["games"][0]["why"])
        self.variables["AMDGPU_GPU_ID"] = "vangogh"
        self.assertGreaterEqual(self.preheat("precompile", "--all")["games"][0]["predicted"], SHADERS + 2)
        self.assertIsNone(self.preheat("precompile", "--all")["games"][0]["why"])

    def test_a_game_whose_name_starts_like_wines_is_not_taken_for_it(self) -> None:
        files = self.game.files = self.game.files.rename(self.folder / "Winery")
        command: list[str | Path] = [(files / "garden").rename(files / "winery"), files / "shaders", "--at-first-draw"]
        self.player.launch = replace(self.player.launch, command=command, working_folder=files)
        self.expect_learning_from_a_first_play()

    def test_predict_limit_bounds_the_guesses(self) -> None:
        self.add_unused_shaders(range(10, 20))
        # DXVK makes one library of its own with the first batch.
        self.assertIn(self.precompile("--set", "predict.limit=6")["predicted"], (6, 7))
        again = self.preheat("precompile", "--set", "predict.limit=6")
        self.assertEqual((again["predicted"], again["dxvk"]["tried"]), (0, 6))
        self.assertEqual(self.preheat("precompile")["dxvk"]["tried"], SHADERS + 10)

    def test_it_stops_once_play_has_shown_that_the_guesses_are_not_used(self) -> None:
        used = self.folder / "made-at-run-time"
        (self.game.files / "shaders").rename(used)
        self.player.launch.command[-2] = used
        self.add_unused_shaders(range(1000, 1110))
        self.play("predict.limit=0")
        self.assertGreaterEqual(self.precompile()["predicted"], 110)
        self.preheat("status")
        for play in range(3):
            for number in range(8):
                (used / f"pixel{play}{number}").write_bytes(pixel_shader(100 + 10 * play + number))
            self.play("predict.limit=0")
        self.add_unused_shaders(range(1000, 1115))
        result = self.preheat("precompile")
        self.assertEqual(result["dxvk"]["tried"], 110)
        self.assertIn("No more guesses", " ".join(result["skipped_work"]))

    def test_a_shader_that_crashes_or_hangs_the_driver_costs_only_itself(self) -> None:
        (self.game.files / "crash").write_bytes(pixel_shader(1, "test_layer_crash"))
        (self.game.files / "hang").write_bytes(pixel_shader(1, "test_layer_hang"))
        (self.game.files / "wrong checksum").write_bytes(b"DXBC" + bytes(16) + pixel_shader(50)[20:])
        self.enable_faults()
        result = self.precompile("--set", "precompile.time_limit_s=5")
        self.assertEqual((result["dxvk"]["tried"], result["dxvk"]["failed"]), (SHADERS + 3, 2))
        self.assertGreaterEqual(result["predicted"], SHADERS)
        self.assertRegex(self.output(), "Garden/crash: .* signal 6")
        self.assertRegex(self.output(), "Garden/hang: .* no pipeline for 5 s")
        self.preheat("precompile")
        self.assertNotIn("Garden/crash", self.output())

    def test_the_helper_ends_with_the_play_and_leaves_nothing_behind(self) -> None:
        (self.game.files / "hang").write_bytes(pixel_shader(1, "test_layer_hang"))
        self.enable_faults()
        self.variables["TEST_LAYER_LOG"] = str(self.folder / "step/output")
        self.player.launch.end_after_text = "hang "
        helpers = [each for each in self.play("run.idle_only=false").game if each.executable != self.game.executable]
        self.assertEqual([each.executable.parts[-2:] for each in helpers], [("Garden", "garden")] * 2)
        self.assertFalse(any(Path(f"/proc/{each.pid}").exists() for each in helpers))
        self.assertEqual([file.name for file in self.player.preheat_cache.iterdir()], [self.program])
        self.assertEqual(self.preheat("status")["dxvk"]["failed"], 0)

    def test_a_folder_without_a_usable_dxvk_is_refused_with_the_cause(self) -> None:
        self.game.dxvk = self.folder / "dxvk"
        self.assertIn("No such file", self.precompile(status=2)["error"])
        self.game.dxvk.mkdir()
        self.assertIn("there is no d3d11.dll or libdxvk_d3d11.so", self.precompile(status=2)["error"])
        dll = self.game.dxvk / "D3D11.DLL"
        dll.write_bytes(b"MZ" + bytes(100))
        self.assertIn("D3D11.DLL is not DXVK's", self.precompile(status=2)["error"])
        dll.write_bytes(b"MZ".ljust(60, b"\0") + b"\x40\0\0\0PE\0\0\x4c\x01DXVK_CONFIG_FILE")
        self.assertIn("32-bit", self.precompile(status=2)["error"])
        dll.unlink()
        for name in "d3d11", "dxgi":
            (self.game.dxvk / f"libdxvk_{name}.so").write_text("DXVK_CONFIG_FILE")
        self.assertRegex(self.precompile(status=1)["problems"][0], "libdxvk_dxgi.so.*may need a display")
        self.assertIsNone(self.preheat("status")["dxvk"])
        self.assertRaises(Failed, self.player.command, "step", ["precompile", "--strict"], has_display=True)
        self.assertIn("libdxvk_dxgi.so", self.preheat("status")["dxvk"]["problem"])

    def test_a_driver_that_keeps_nothing_is_named(self) -> None:
        del self.variables["LD_PRELOAD"]
        self.variables |= drivers.lavapipe().environment
        self.assertIn("keeps no compiled data", self.precompile(status=1)["dxvk"]["problem"])


class Wine(WithGame):
    program = "dxvk-wine"

    def test_precompile_runs_the_dlls_in_a_prefix_of_its_own(self) -> None:
        self.variables["WINEPREFIX"] = str(self.folder / "games-prefix")
        before = contents(self.game.files)
        self.assertIn("Wine needs a display", self.precompile(status=1)["problems"][0])
        self.game.precompile("step")
        self.assertEqual(contents(self.game.files), before)
        self.assertFalse((self.folder / "games-prefix").exists())
        played = self.play_until_dxvk_is_done()
        self.assertEqual((libraries_compiled(played), len(played.game)), (0, 1))

    def test_run_learns_wine_and_the_dlls_and_compiles_behind_play(self) -> None:
        del self.variables["WINELOADER"]
        self.expect_learning_from_a_first_play()


if __name__ == "__main__":
    unittest.main()

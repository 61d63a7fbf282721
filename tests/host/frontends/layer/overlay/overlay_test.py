"""The overlay, as it is in the images that a game has presented under Xvfb. The validation layer sees its commands."""

import shutil
import struct
import subprocess
import unittest
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from drivers import fetched_environment
from plays import write_manifest
from sandbox import BUILD, PREHEAT, Sandbox, Word, write
from xvfb import xvfb

BGRA8, BGRA8_SRGB, RGBA8, RG16, A2RGB10, A2BGR10, RGBA16F = 44, 50, 37, 77, 58, 64, 97
SRGB, SCRGB, PQ, HLG = 0, 1000104002, 1000104008, 1000104010
# The game reads its images back, so each is a transfer source too.
COPIED, STORAGE, ATTACHMENT = 1 | 2, 1 | 8, 1 | 16
GREEN, WHITE, DARK, ORANGE = 0xFF00FF00, 0xFFFFFFFF, 0xFF141418, 0xFFFF9628
# In the font's pixels, from the panel's corner.
PADDING, LINE_HEIGHT = 4, 11

Rows = list[list[int]]


@dataclass
class Window:
    width: int = 400
    height: int = 240
    format: int = BGRA8
    space: int = SRGB
    usage: int = ATTACHMENT
    transform: int = 1


def inner_part(rows: Rows) -> tuple[int, int, Rows]:
    """Returns the left, the top and the rows of the smallest rectangle that holds all that is not green."""
    ys = [y for y, row in enumerate(rows) if set(row) != {GREEN}]
    xs = [x for x, column in enumerate(zip(*rows, strict=True)) if set(column) != {GREEN}]
    return (xs[0], ys[0], [row[xs[0] : xs[-1] + 1] for row in rows[ys[0] : ys[-1] + 1]]) if ys else (0, 0, [])


class Game:
    def __init__(self, command: list[Word], variables: dict[str, str], folder: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, env=variables, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True, errors="replace"
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.file = folder / "texels"
        self.windows: dict[int, Window] = {}
        self.events: list[str] = []  # Those of the display layer.
        self.other_output: list[str] = []

    def note(self, line: str) -> None:
        if line.startswith("layer: "):
            self.events.append(line.removeprefix("layer: ").strip())
        elif not line.startswith(("Preheat", "WARNING: lavapipe")):
            self.other_output.append(line)

    def ask(self, *words: object) -> list[str]:
        print(*words, file=self.input, flush=True)
        for line in self.output:
            if line.startswith("done "):
                return line.split()[1:]
            self.note(line)
        raise AssertionError(f"the game has ended: {''.join(self.other_output)}")

    def open(self, number: int = 0, **options: int) -> None:
        self.windows[number] = Window(**options)
        self.ask("window", number, *vars(self.windows[number]).values())

    def picture(self, number: int = 0) -> Rows:
        """Presents often enough for an image to come back, and returns its rows."""
        self.ask("present", 5)
        self.ask("read", number, self.file)
        window = self.windows[number]
        texels = memoryview(self.file.read_bytes()).cast("Q" if window.format == RGBA16F else "I")
        return [texels[y * window.width : (y + 1) * window.width].tolist() for y in range(window.height)]

    def shows(self, text: str, line: int = 0, number: int = 0, scale: int = 2) -> bool:
        """Whether that line of the panel has exactly the pixels of `text`."""
        panel = inner_part(self.picture(number))[2]
        rows = [row[PADDING * scale :: scale] for row in panel[(PADDING + line * LINE_HEIGHT) * scale :: scale]]
        lit = {(x, y) for y, row in enumerate(rows[:LINE_HEIGHT]) for x, texel in enumerate(row) if texel == WHITE}
        strokes = [map(int, stroke.split(",")) for stroke in self.ask("letters", text)]
        return lit == {(x + i, y + j) for x, y, width, height in strokes for i in range(width) for j in range(height)}

    def shows_nothing(self) -> bool:
        return all(set(row) == {GREEN} for row in self.picture())

    def end(self) -> tuple[int, str]:
        self.input.close()
        for line in self.output:
            self.note(line)
        return self.process.wait(), "".join(self.other_output)


class OnADisplay(Sandbox):
    display: str

    @classmethod
    def setUpClass(cls) -> None:
        cls.display = cls.enterClassContext(xvfb("1280x1200", "-extension", "GLX")).display

    def setUp(self) -> None:
        super().setUp()
        write_manifest(
            self.root / "layers",
            "display",
            BUILD,
            library_path=str(BUILD / "tests/lib/libdisplay_layer.so"),
            instance_extensions=[{"name": "VK_EXT_swapchain_colorspace", "spec_version": "4"}],
        )
        self.log = self.root / "log"
        self.gates = self.root / "gates"
        self.variables |= {
            "DISPLAY": self.display,
            "PREHEAT_LOG_FILE": str(self.log),
            "TEST_LAYER_GATES": str(self.gates),
            "VK_LAYER_PATH": f"/usr/share/vulkan/explicit_layer.d:{BUILD}/tests/lib/layers:{self.root}/layers",
            "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation:VK_LAYER_PREHEAT_test:VK_LAYER_GAMES_display",
            "VK_LAYER_ENABLES": "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
        }
        self.show("graph")

    def show(self, what: str) -> None:
        self.preheat("config", "set", "overlay.show", what)

    def launch(self, *manner: str, before: Sequence[Word] = ("env", "PREHEAT=1"), **variables: str) -> Game:
        """The game must end well, and neither it nor a layer may have anything to say."""
        game = Game([*before, BUILD / "tests/bin/presenting_game", *manner], self.variables | variables, self.root)
        self.enterContext(game.process)
        self.addCleanup(game.process.kill)
        self.addCleanup(lambda: self.assertEqual(game.end(), (0, "")))
        self.addCleanup(shutil.rmtree, self.gates, ignore_errors=True)
        return game

    def hold_compile_of(self, name: str) -> tuple[Path, Path]:
        """Returns the shader, and the file that holds up its compile."""
        return self.spirv(f"test_layer_gate_{name}"), write(self.gates / name, "")


class Drawing(OnADisplay):
    def test_it_follows_the_ini_and_touches_no_frame_while_it_is_off(self) -> None:
        (self.home / ".config/preheat/preheat.ini").unlink()
        game = self.launch("regions")
        game.open()
        self.assertTrue(game.shows_nothing())
        self.assertEqual(game.events, [f"usage {ATTACHMENT}", *["regions"] * 5])

        self.show("graph")
        self.wait_until(lambda: game.shows("Shaders: idle"))
        self.assertEqual(game.events[-5:], ["wait"] * 5)
        self.assertTrue(game.shows("Compile: most", line=1) and game.shows("When not ready: wait", line=2))
        left, top, panel = inner_part(game.picture())
        self.assertEqual((left + len(panel[0]), top), (400 - 8, 8))
        self.assertNotIn(GREEN, sum(panel, []))
        self.preheat("config", "set", "shaders.when_not_ready", "wait_briefly")
        self.wait_until(lambda: game.shows("When not ready: wait_briefly", line=2))

        for nothing_to_draw in "counter", "off":
            self.show(nothing_to_draw)
            self.wait_until(game.shows_nothing)
            self.assertEqual(game.events[-1], "regions")
            self.show("graph")
            self.wait_until(lambda: game.shows("Shaders: idle"))

    def test_it_fits_each_new_swapchain(self) -> None:
        game = self.launch()
        for width, height, scale in (400, 240, 2), (200, 100, 1), (500, 1080, 3):
            game.open(width=width, height=height)
            self.assertTrue(game.shows("Shaders: idle", scale=scale), (width, height))
        game.open(width=60, height=40)
        self.assertTrue(game.shows_nothing())
        # These are more than it keeps the semaphores of.
        for step in range(60):
            game.open(width=200 + step, height=100)
            game.ask("present", 1)
        self.assertTrue(game.shows("Shaders: idle", scale=1))

    def test_it_is_in_every_swapchain_of_a_present(self) -> None:
        for manner in "with semaphores", "bare":
            game = self.launch(manner)
            game.open(0, width=60, height=40)
            game.open(1)
            game.open(2, usage=COPIED)
            self.assertTrue(game.shows("Shaders: idle", number=1) and game.shows("Shaders: idle", number=2))

    def test_each_format_gets_the_same_colours_from_clears_and_from_copies(self) -> None:
        def ten_bits(texel: int) -> list[float]:
            return [texel >> shift & 1023 for shift in (0, 10, 20)]

        def eight_bits(texel: int) -> list[float]:
            return list(texel.to_bytes(4, "little")[:3])

        def halves(texel: int) -> list[float]:
            return list(struct.unpack("4e", texel.to_bytes(8, "little"))[:3])

        # White is 203 nits in HDR: 58% in PQ, 75% in HLG, and 203 / 80 in scRGB.
        cases: list[tuple[int, int, Callable[[Any], list[Any]], float, list[float], float]] = [
            (BGRA8, SRGB, eight_bits, 255, [100, 90, 90], 0),
            (BGRA8_SRGB, SRGB, eight_bits, 255, [100, 90, 90], 1),
            (RGBA8, SRGB, eight_bits, 255, [90, 90, 100], 0),
            (A2RGB10, SRGB, ten_bits, 1023, [401, 361, 361], 1),
            (A2BGR10, PQ, ten_bits, 594, [370, 369, 387], 2),
            (A2BGR10, HLG, ten_bits, 767, [293, 292, 321], 2),
            (RGBA16F, SCRGB, halves, 2.5375, [0.2594, 0.2594, 0.3234], 0.003),
        ]
        game = self.launch()
        for texel_format, space, channels, white, grid, tolerance in cases:
            for usage in ATTACHMENT, COPIED:
                game.open(width=200, height=100, format=texel_format, space=space, usage=usage)
                rows = game.picture()
                # Without green: the background, the grid and the text, from dark to bright.
                colours = sorted(map(channels, set(sum(rows, [])) - {rows[-1][0]}), key=sum)
                self.assertEqual(len(colours), 3, (texel_format, space, usage))
                for found, expected in zip(colours[1] + colours[2], [*grid, white, white, white], strict=True):
                    self.assertAlmostEqual(found, expected, delta=tolerance, msg=(texel_format, space, usage))

    def test_it_is_turned_and_mirrored_like_the_games_picture(self) -> None:
        game = self.launch()
        game.open(width=200, height=100)
        upright = game.picture()
        self.assertTrue(game.shows("Shaders: idle", scale=1))
        for bit in range(1, 8):
            expected = [row[::-1] for row in upright] if bit >= 4 else upright
            for _ in range(bit % 4):
                expected = [list(column) for column in zip(*expected[::-1], strict=True)]
            usage = COPIED if bit % 3 == 0 else ATTACHMENT
            game.open(width=len(expected[0]), height=len(expected), transform=1 << bit, usage=usage)
            self.assertTrue(game.picture() == expected, bit)

    def test_a_queue_without_graphics_can_present_it(self) -> None:
        game = self.launch(DISPLAY_LAYER_COMPUTE_QUEUE="1")
        game.open(usage=COPIED | ATTACHMENT)
        self.assertTrue(game.shows("Shaders: idle"))

    def test_only_a_swapchain_that_it_could_not_write_gets_another_usage(self) -> None:
        self.show("off")
        game = self.launch()
        game.open(format=RGBA8, usage=STORAGE)
        self.show("graph")
        self.wait_until(lambda: bool(game.picture()) and "the overlay is not drawn" in self.log.read_text())
        self.assertEqual(game.events, [f"usage {STORAGE}"])
        game.open(format=RGBA8, usage=STORAGE)
        self.assertEqual(game.picture()[9][-10], 0xFF181414)
        self.assertEqual(game.events[1], f"usage {STORAGE | COPIED}")

        game = self.launch(DISPLAY_LAYER_FAULT="usage")
        game.open(format=RGBA8, usage=STORAGE)
        game.picture()
        self.assertEqual(game.events, [f"usage {STORAGE}"])

    def test_after_a_failure_the_game_presents_as_without_it(self) -> None:
        # The validation layer does not take back what a failed submission would have done.
        unvalidated = {"VK_INSTANCE_LAYERS": "VK_LAYER_GAMES_display"}
        cases: dict[str, dict[str, str]] = {"framebuffer": {}, "submit": unvalidated}
        for fault, layers in cases.items():
            game = self.launch(DISPLAY_LAYER_FAULT=fault, **layers)
            game.open()
            self.assertTrue(game.shows_nothing())
            self.assertNotIn("wait", game.events)
        game = self.launch()
        game.open(format=RG16)
        self.assertEqual(len(set(sum(game.picture(), []))), 1)
        self.assertEqual(self.log.read_text().count("the overlay is not drawn"), 3)

    def test_a_present_that_fails_tells_the_game_and_leaves_its_semaphores_right(self) -> None:
        for fault in "out_of_date", "memory":
            game = self.launch(DISPLAY_LAYER_FAULT=fault)
            game.open()
            self.assertEqual(game.ask("present", 20), ["4"])
            self.assertTrue(game.shows("Shaders: idle"), fault)


class UnderWine(OnADisplay):
    def test_a_thread_that_is_ended_while_it_draws_lets_the_game_destroy_its_swapchain(self) -> None:
        game = self.launch(DISPLAY_LAYER_FAULT="quit", VK_INSTANCE_LAYERS="VK_LAYER_GAMES_display")
        game.open()
        game.ask("wine_present")
        game.input.close()
        self.addCleanup(game.process.kill)
        self.assertEqual(game.process.wait(60), 0)
        game.end()
        self.assertEqual(game.events[-1], "wait")


class Progress(OnADisplay):
    def test_the_counter_stays_until_the_layers_own_compiles_have_ended(self) -> None:
        self.show("counter")
        game = self.launch()
        game.open()
        self.assertTrue(game.shows_nothing())
        gates = []
        for name in "first", "second":
            shader, gate = self.hold_compile_of(name)
            game.ask("pipeline", shader)
            gates.append(gate)
        self.assertTrue(game.shows("Shaders: 0%"))
        gates[0].unlink()
        self.wait_until(lambda: game.shows("Shaders: 50%"))
        gates[1].unlink()
        self.wait_until(game.shows_nothing)
        self.assertEqual(game.end(), (0, ""))
        self.expect(self.preheat("status"), pipelines=2)

    def test_the_counter_shows_what_run_has_left(self) -> None:
        self.show("off")
        shaders = [self.spirv(f"test_layer_gate_{name}") for name in ("a", "b", "c", "d")]
        self.assertEqual(self.attempt("env", "PREHEAT=1", *self.scripted("device", *shaders, "end")).returncode, 0)
        gate = write(self.gates / "d", "")
        run: list[Word] = [PREHEAT, "run", "--set", "shaders.compile=later", "--"]
        game = self.launch(before=run, TEST_LAYER_GPU="2")
        game.open()
        self.assertTrue(game.shows_nothing())
        self.show("counter")
        self.wait_until(lambda: any(game.shows(f"Shaders: {percent}%") for percent in (25, 50, 75)))
        gate.unlink()
        self.wait_until(game.shows_nothing)

        # `run` has yet to see a new pipeline, so the counter is back until it has.
        game.ask("pipeline", self.spirv("new"))
        self.wait_until(lambda: not game.shows_nothing())
        self.wait_until(game.shows_nothing)

    def test_the_graph_has_a_bar_for_a_frame_that_waited(self) -> None:
        game = self.launch(PREHEAT_VULKAN_PARALLEL_COMPILE="off")
        game.open()
        self.assertTrue(game.shows("Longest wait: 0.0 ms", line=3))
        game.ask("pipeline", self.spirv("slow"))
        columns = [x for x, column in enumerate(zip(*game.picture(), strict=True)) if ORANGE in column]
        self.assertEqual(len(columns), 2)
        self.assertFalse(game.shows("Longest wait: 0.0 ms", line=3))
        game.ask("present", 128)
        self.assertNotIn(ORANGE, sum(game.picture(), []))


class NewLavapipe(Drawing):
    """Its validation layer also follows a present's semaphores, and hazards between submissions."""

    def setUp(self) -> None:
        super().setUp()
        self.variables |= fetched_environment("lavapipe")
        self.variables["VK_LAYER_PATH"] += f":{self.root}/layers"
        self.variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation:VK_LAYER_GAMES_display"
        del self.variables["VK_LAYER_ENABLES"]
        self.variables["VK_KHRONOS_VALIDATION_VALIDATE_SYNC"] = "true"

    def test_present_fences_and_deferred_allocation(self) -> None:
        game = self.launch("maintenance", "regions")
        for usage in ATTACHMENT, COPIED, ATTACHMENT:
            game.open(usage=usage)
            self.assertTrue(game.shows("Shaders: idle"))
        self.assertNotIn("regions", game.events)


class MangoHud(OnADisplay):
    def test_both_are_drawn_whichever_layer_is_the_lower(self) -> None:
        manifest = Path("/usr/share/vulkan/implicit_layer.d").glob("MangoHud*.json")
        shutil.copy(next(manifest), write(self.root / "hud/vulkan/implicit_layer.d/hud.json", ""))
        ours, theirs = BUILD / "share", self.root / "hud"
        for folders, is_ours_drawn_last in (f"{ours}:{theirs}", False), (f"{theirs}:{ours}", True):
            # MangoHud has validation messages of its own, and prints its log.
            variables = {"XDG_DATA_DIRS": folders, "VK_INSTANCE_LAYERS": "VK_LAYER_GAMES_display", "MANGOHUD": "1"}
            game = self.launch(**variables, MANGOHUD_CONFIG="position=top-left,width=500,background_alpha=1")
            for width in 640, 600:
                game.open(width=width, height=300)
                game.picture()
                row = game.picture()[26]
                self.assertNotIn(row[30], (GREEN, DARK))
                self.assertEqual(row[width - 10], DARK)
                self.assertEqual(DARK in row[:500], is_ours_drawn_last)
            game.other_output.clear()


if __name__ == "__main__":
    unittest.main()

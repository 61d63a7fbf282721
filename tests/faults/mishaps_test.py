"""What happens around Preheat while it works: to the disk, the cache's folder, the device and the clock."""

import json
import os
import shutil
import unittest
from collections.abc import Callable
from pathlib import Path

from sandbox import BUILD, PREHEAT, Sandbox, Word, files_in, write

# No file grows, and no signal says so.
FULL_DISK = ["bash", "-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "bash"]
# File modes bind root too, once it lacks this right.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []


class Mishaps(Sandbox):
    def gate(self, name: str) -> tuple[Path, Callable[[], bool]]:
        """The driver compiles test_layer_gate_NAME while the file exists. The function says whether it has begun."""
        log = write(self.root / "layer.log", "")
        self.variables |= {"TEST_LAYER_GATES": str(self.root), "TEST_LAYER_LOG": str(log)}
        return write(self.root / name, ""), lambda: f"gate {name}" in log.read_text()

    def commands_that_write(self) -> list[list[Word]]:
        """Each has been run before, and has something new to write."""
        played = self.root / "played.list"
        self.answer(*self.play(1))
        self.preheat("cache", "export", played)
        self.preheat("cache", "remove")
        self.preheat("precompile", self.shader("old"))
        self.preheat("config", "set", "log.level", "error")
        self.preheat(*self.installing("all"))
        self.preheat(*self.deploying("old"))
        return [
            self.deploying("new"),
            ["cache", "import", played],
            ["cache", "export", write(self.home / "kept.list", "an earlier list")],
            ["precompile", self.shader("new")],
            ["config", "set", "log.level", "warning"],
            self.installing("later"),
            self.building("newest"),
        ]

    def each_fails_and_then_works(
        self, hindered: Callable[[list[Word]], list[Word]], freed: Callable[[], None]
    ) -> None:
        def kept() -> dict[str, bytes]:
            return {
                name: data
                for name, data in files_in(self.home).items()
                if data and "/cache.sqlite" not in name and "/.cache/" not in f"/{name}"
            }

        for words in self.commands_that_write():
            with self.subTest(words):
                before = kept()
                outcome = self.attempt(*hindered([PREHEAT, *words]))
                freed()
                self.assertEqual(outcome.returncode, 1, outcome.stderr)
                self.assertRegex(outcome.stderr, "File too large|Permission denied|read-only or full")
                self.assertIn(str(self.home), outcome.stderr)
                self.assertEqual([name for name, _ in before.items() ^ kept().items()], [])
                self.preheat(*words)
        self.expect(self.preheat("precompile", self.game / "old.comp"), reused=1, built=0)

    def test_on_a_full_disk_each_command_says_so_and_changes_nothing(self) -> None:
        self.each_fails_and_then_works(lambda command: [*FULL_DISK, *command], lambda: None)

    def test_in_read_only_folders_each_command_says_so_and_changes_nothing(self) -> None:
        def set_folders(mode: int) -> None:
            for folder, _, _ in os.walk(self.home):
                os.chmod(folder, mode)

        def hindered(command: list[Word]) -> list[Word]:
            set_folders(0o500)
            return [*UNPRIVILEGED, *command]

        self.each_fails_and_then_works(hindered, lambda: set_folders(0o700))

    def test_a_game_plays_the_same_with_a_read_only_cache(self) -> None:
        for layer, flag in (("1", "--plain"), ("0", "--own-layouts")):
            self.variables["PREHEAT"] = layer
            picture = self.answer(*self.play(2, flag))["image_sha256"]
            self.cache.chmod(0o500)
            self.expect(self.answer(*UNPRIVILEGED, *self.play(2, flag)), image_sha256=picture)
            self.cache.chmod(0o700)

    def test_a_game_whose_cache_is_deleted_plays_on_and_records_into_a_new_one(self) -> None:
        first, second = self.root / "first", self.root / "second"
        a, b, c = map(self.spirv, "abc")
        self.variables["PREHEAT"] = "1"
        script: list[Word] = ["device", a, f"await={first}", b, f"await={second}", c, "end"]
        game = self.start(*self.scripted(*script))
        self.wait_until(lambda: int(self.preheat("status")["pipelines"]) == 1)
        self.preheat("cache", "remove")
        first.touch()
        self.wait_until((self.recordings / "cache.sqlite").exists)
        second.touch()
        self.assertEqual(game.communicate(), ("0:y 0:y 0:y ", "waiting\nwaiting\n"))
        replayed = self.preheat("precompile", "--strict")
        self.expect(replayed, remarks=[], percent=100)
        self.assertEqual(replayed["pipelines"], 2)

    def test_a_precompile_whose_cache_is_deleted_does_not_claim_to_be_done(self) -> None:
        self.preheat("precompile", self.shader("a"))
        gate, has_begun = self.gate("b")
        self.shader("test_layer_gate_b")
        process = self.start(PREHEAT, "precompile", self.game)
        self.wait_until(has_begun)
        shutil.rmtree(self.cache)
        gate.unlink()
        self.assertIn("cache.sqlite: was deleted", process.communicate()[1])
        self.assertEqual(process.returncode, 1)
        self.expect(self.preheat("status"), prepared=False)
        self.expect(self.preheat("precompile", self.game), programs=2, percent=100)

    def test_eight_processes_begin_one_cache_and_none_loses_anything(self) -> None:
        modules = [self.spirv(f"a{number}") for number in range(4)]
        processes = [self.start(PREHEAT, "precompile", module, modules[0], "--json") for module in modules]
        self.variables["PREHEAT"] = "1"
        processes += [self.start(*self.scripted("device", module, modules[0], "end")) for module in modules]
        for process in processes:
            self.assertEqual((process.communicate()[1], process.returncode), ("", 0))
        self.expect(self.preheat("precompile"), reused=4, pipelines=4, failed=0, skipped=0)
        self.expect(self.preheat("cache", "verify"), damaged=0)

    def test_a_lost_device_is_named_and_no_shader_is_blamed_for_it(self) -> None:
        for name in ("a", "test_layer_fail", "z"):
            self.shader(name)
        self.variables |= {"TEST_LAYER_FAULTS": "1", "TEST_LAYER_LOST": "1"}
        outcome = self.attempt(PREHEAT, "precompile", self.game, "--json")
        self.assertIn("the device was lost", outcome.stderr)
        self.expect(json.loads(outcome.stdout), percent=66, prepared=False)
        del self.variables["TEST_LAYER_FAULTS"]
        self.expect(self.preheat("precompile", self.game), failed=0, built=1, percent=100)

    def test_a_clock_that_jumps_by_years_ends_no_wait_and_hides_no_edit(self) -> None:
        picture = self.answer(*self.play(3))["image_sha256"]
        self.variables["LD_PRELOAD"] = str(BUILD / "tests/lib/libjumping_clock.so")
        self.assertNotEqual(self.attempt("date", "+%Y").stdout, self.attempt("env", "-i", "date", "+%Y").stdout)
        self.expect(self.answer(*self.play(3)), image_sha256=picture)

        # Large enough for its listing to be remembered.
        source = self.game / "large.comp"
        for number, time_s in enumerate((2**32, 2**32, 0)):
            write(source, f"#version 450\nvoid main() {{ int a{number} = 1; }}{' ' * 70_000}")
            os.utime(source, (time_s, time_s))
            self.expect(self.preheat("precompile", source), translated=1, failed=0, percent=100)
        for text in ("old", "new"):
            words = self.building(text)
            os.utime(self.home / "recipe/text", (0, 0))
            self.expect(self.preheat(*words, "--update"), steps_run=3)


if __name__ == "__main__":
    unittest.main()

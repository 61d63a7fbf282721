"""`preheat games` lists every game, and never says that one is ready unless `status` would."""

import contextlib
import os
import shutil
import sqlite3
import time
import unicodedata
import unittest
from pathlib import Path
from typing import Any

from sandbox import PREHEAT, Sandbox, write

# With this many, the answers of the caches are kept in an index.
MANY = 12

Game = dict[str, Any]


def columns(text: str) -> int:
    return sum(0 if unicodedata.combining(one) else 1 + (unicodedata.east_asian_width(one) == "W") for one in text)


class Games(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        del self.variables["PREHEAT_GAME"]
        self.variables["PREHEAT_PREDICT_LIMIT"] = "0"
        self.caches = self.cache.parent
        self.ini = self.home / ".config/preheat/preheat.ini"

    def record(self, name: str, *shaders: str, features: tuple[str, ...] = ()) -> None:
        script = self.scripted(*features, "device", *map(self.spirv, shaders), "end")
        self.assertEqual(self.attempt(PREHEAT, "run", "--game", name, "--", *script).returncode, 0)

    def prepare(self, name: str = "hill") -> None:
        self.record(name, "a", "b")
        self.expect(self.preheat("precompile", "--game", name), percent=100)

    def copy(self, *names: str) -> None:
        for name in names:
            for root in self.caches, self.recordings.parent:
                shutil.copytree(root / "hill", root / name)

    def prepare_many(self) -> None:
        self.prepare()
        self.copy(*(f"copy{number}" for number in range(MANY - 1)))
        self.assertEqual(self.percents(), [100] * MANY)

    def listed(self) -> dict[str, Game]:
        return {game["name"]: game for game in self.preheat("games")["games"]}

    def settled(self, *unknown: str) -> dict[str, Game]:
        """Each call checks only as many games as it has time for."""
        games: dict[str, Game] = {}

        def all_are_known() -> bool:
            games.update(self.listed())
            return all(game["percent"] is not None or name in unknown for name, game in games.items())

        self.wait_until(all_are_known)
        return games

    def percents(self) -> list[int]:
        return [game["percent"] for game in self.settled().values()]

    def expect_less_ready(self, name: str = "hill") -> None:
        self.assertNotEqual(self.listed()[name]["percent"], 100)
        game = self.settled()[name]
        status = self.preheat("status", "--game", name)
        self.assertLess(status["percent"], 100)
        self.expect(game, percent=status["percent"], next_step=f"preheat precompile --game {name}")

    def text(self, *words: str) -> str:
        result = self.attempt(PREHEAT, *words)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return result.stdout

    def test_a_new_player_has_no_games_and_gets_no_cache(self) -> None:
        self.assertEqual(self.preheat("games"), {"games": []})
        for command in "games", "status":
            self.assertIn("No game is known yet", self.text(command))
        self.assertFalse(self.caches.exists())

    def test_it_says_when_each_was_played_and_how_large_it_is(self) -> None:
        before = int(time.time())
        self.prepare()
        self.preheat("precompile", self.game, "--game", "aaa")
        sizes = {game["name"]: game["bytes"] for game in self.preheat("status")["games"]}
        self.assertEqual({name: game["bytes"] for name, game in self.listed().items()}, sizes)
        games = self.settled()
        self.assertEqual(list(games), ["hill", "aaa"])
        self.expect(games["aaa"], last_played=None, pipelines=0, percent=100, next_step=None)
        self.expect(games["hill"], pipelines=2, percent=100, next_step=None)
        self.assertTrue(before <= games["hill"]["last_played"] <= time.time())
        self.assertRegex(self.text("games"), r"\AGame +Last played.*\nhill +(just now|1 minute ago) +2 .*\naaa +never ")

    def test_a_bare_status_lists_the_games_unless_default_has_something(self) -> None:
        self.prepare()
        for _ in "without a cache", "with an empty one":
            self.assertRegex(self.text("status"), r"\AGame +Last played.*\nhill .*\n\Z")
            self.expect(self.preheat("status"), game="default", pipelines=0, percent=0)
            self.preheat("precompile")
        self.assertTrue(self.cache.exists())
        self.preheat("precompile", self.game)
        self.assertIn("Game       default\n", self.text("status"))
        self.assertIn("default", self.listed())

    def test_a_driver_update_makes_no_game_ready(self) -> None:
        self.prepare_many()
        self.variables["TEST_LAYER_DRIVER"] = "newer"
        self.assertNotIn(100, [game["percent"] for game in self.listed().values()])
        self.preheat("precompile", "--game", "copy3")
        self.assertEqual({name for name, game in self.listed().items() if game["percent"] == 100} - {"copy3"}, set())
        self.expect_less_ready()
        self.expect(self.settled()["copy3"], percent=100)
        self.preheat("precompile", "--all")
        self.assertEqual(self.percents(), [100] * MANY)

    def test_new_recordings_count_at_once(self) -> None:
        self.record("other", "c")
        self.preheat("cache", "export", self.home / "list", "--with-code", "--game", "other")
        self.preheat("cache", "remove", "--game", "other")
        self.prepare_many()
        self.preheat("cache", "import", self.home / "list", "--game", "hill")
        self.expect_less_ready()
        # The game's own cache has the pipeline, so play stores no data for it.
        own_cache = f"cache={self.home / 'own'}"
        self.attempt(*self.scripted("device", own_cache, self.spirv("d"), "end"))
        script = self.scripted("device", own_cache, self.spirv("d"), "end")
        self.attempt("env", "PREHEAT=1", "PREHEAT_GAME=copy1", *script)
        self.expect_less_ready("copy1")
        self.expect(self.settled()["copy1"], pipelines=3)

    def test_a_deleted_cache_folder_leaves_the_recordings_and_nothing_ready(self) -> None:
        self.prepare_many()
        played = self.listed()["hill"]["last_played"]
        shutil.rmtree(self.caches / "hill")
        self.expect(self.listed()["hill"], percent=0, pipelines=2, last_played=played)
        shutil.rmtree(self.home / ".cache")
        self.assertEqual([game["percent"] for game in self.listed().values()], [0] * MANY)
        self.expect_less_ready()

    def test_changed_files_and_settings_count_at_once(self) -> None:
        self.shader("a")
        self.preheat("precompile", self.game, "--game", "hill")
        self.assertEqual(self.percents(), [100])
        self.shader("b")
        self.expect_less_ready()
        # One of two paths says nothing of the whole game.
        self.preheat("precompile", self.game / "a.comp", "--game", "hill")
        self.expect_less_ready()
        self.preheat("precompile", "--game", "hill")
        self.assertEqual(self.percents(), [100])
        write(self.ini, "[game.hill]\ntranslator.glslang.relaxed = on\n")
        self.expect_less_ready()
        write(self.ini, "[game.hill]\npreheat.enabled = off\n")
        self.expect(self.listed()["hill"], percent=None, reason="switched off")

    def test_a_game_that_has_moved_is_ready_once_its_new_place_is_named(self) -> None:
        self.shader("a")
        self.preheat("precompile", self.game, "--game", "hill")
        moved = self.game.rename(self.home / "moved")
        # Neither of these knows the new place, and the old one may be on a card that is not in its slot.
        self.preheat("precompile", "--game", "hill")
        self.preheat("precompile", self.home / "mistyped", "--game", "hill", status=2)
        self.expect(self.settled()["hill"], next_step="preheat precompile PATH --game hill")
        self.assertIn(f"{self.game} is not there", self.attempt(PREHEAT, "precompile", moved, "--game", "hill").stderr)
        self.expect(self.settled()["hill"], percent=100, next_step=None)

    def test_recordings_that_were_lost_to_damage_are_the_reason_given(self) -> None:
        self.prepare()
        write(self.recordings.parent / "hill/cache.sqlite", os.urandom(10_000))
        self.expect(self.settled()["hill"], pipelines=0, reason="a damaged cache was set aside")

    def test_a_game_with_a_cache_folder_of_its_own_is_listed(self) -> None:
        write(self.ini, f'[game.hill]\ncache.dir = "{self.root}/elsewhere"\n')
        self.prepare()
        self.expect(self.settled()["hill"], pipelines=2, percent=100)

    def test_a_damaged_or_locked_cache_spoils_only_its_own_row(self) -> None:
        write(self.ini, "[cache.sqlite]\nlock_wait_ms = 600000\n")
        self.prepare_many()
        write(self.caches / "copy1/cache.sqlite", os.urandom(10_000))
        with contextlib.closing(sqlite3.connect(self.caches / "copy2/cache.sqlite")) as newer:
            newer.execute("PRAGMA user_version = 2")
        write(self.caches / ".index-games", "damaged")
        with contextlib.closing(sqlite3.connect(self.caches / "copy3/cache.sqlite.lock", isolation_level=None)) as held:
            held.execute("BEGIN EXCLUSIVE")
            games = self.settled("copy2", "copy3")
            self.expect(games.pop("copy1"), pipelines=2, percent=0)
            self.assertIn("has format 2", games.pop("copy2")["problem"])
            self.expect(games.pop("copy3"), percent=None, next_step="preheat status --game copy3")
            self.assertEqual([game["percent"] for game in games.values()], [100] * (MANY - 3))
            # This wait is not shortened, so the thread that reads the cache is left behind.
            games = {
                one["name"]: one for one in self.preheat("games", "--set=cache.sqlite.lock_wait_ms=600000")["games"]
            }
            self.assertIn("not answered", games["copy3"]["problem"])
        self.expect(self.settled("copy2")["copy3"], percent=100, problem=None)

    def test_names_are_escaped_and_aligned(self) -> None:
        self.prepare()
        self.copy("ゼルダ", "cafe\u0301", "a\u202eb", "x" * 100, "Upper", "bell\a\x1b[2J\n")
        self.settled("Upper", "bell\a\x1b[2J\n")
        self.assertFalse((self.caches / "upper").exists())
        lines = self.text("games").split("\n")
        self.assertNotRegex("".join(lines), "[\0-\x1f\u202e]")
        self.assertIn("x" * 100, lines)
        rows = [line for line in lines if " MiB" in line]
        self.assertEqual(len(rows), 7)
        ends = {columns(row[: row.index(" MiB") + 4]) for row in rows}
        self.assertEqual(ends, {lines[0].index("Size") + 4})

    def test_bash_completes_the_command_and_a_games_name(self) -> None:
        self.prepare()
        self.copy("h $(a)", "lake")
        script = (
            'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _preheat "$1"; printf "%s\\n" "${COMPREPLY[@]}"'
        )
        completion = Path(__file__).parents[4] / "packaging/completion.bash"

        def offered(*words: str) -> set[str]:
            return set(self.attempt("bash", "-c", script, completion, PREHEAT, *words).stdout.splitlines())

        self.assertEqual(offered("ga"), {"games"})
        self.assertEqual(offered("status", "--game", "h"), {"hill", r"h\ \$\(a\)"})

    def test_run_finds_its_game_among_many_without_opening_the_others(self) -> None:
        self.prepare_many()
        program = Path(shutil.copy(self.scripted()[0], self.home / "lake"))
        script = write(self.home / "start", f"'{program}' device '{self.spirv('c')}' end >/dev/null\n")

        def games_started() -> object:
            return self.answer("sh", "-c", '"$0" run --json -- sh "$1"', PREHEAT, script)["game"]

        self.assertEqual([games_started(), games_started()], ["lake", "lake"])
        # Opening a cache makes files in its folder for a while.
        opened = {folder: folder.stat().st_mtime_ns for folder in self.caches.glob("copy*")}
        self.assertEqual(games_started(), "lake")
        self.assertEqual({folder: folder.stat().st_mtime_ns for folder in opened}, opened)
        (self.caches / ".index-launches").unlink()
        self.assertEqual(games_started(), "lake")
        self.assertNotEqual({folder: folder.stat().st_mtime_ns for folder in opened}, opened)

    def test_pipelines_that_this_device_cannot_compile_are_counted_in_a_few_lines(self) -> None:
        modules = []
        for number in range(20):
            source = (
                f"#version 450\nshared vec4 tile[(1 << 20) + {number // 2}]; void main() {{ tile[{number}].x = 1; }}\n"
            )
            modules.append(self.root / f"{number}.spv")
            self.attempt("glslangValidator", "-V", "-o", modules[-1], write(self.root / "huge.comp", source))
        self.attempt(PREHEAT, "run", "--game", "other", "--", *self.scripted("device", *modules, "end"))
        self.preheat("cache", "export", self.home / "list", "--with-code", "--game", "other")
        self.preheat("cache", "import", self.home / "list", "--game", "hill")

        result = self.attempt(PREHEAT, "precompile", "--game", "hill")
        self.assertIn("Prepared   0%\n           20 of 20 pipelines cannot be compiled on this device.", result.stdout)
        lines = result.stderr.splitlines()
        self.assertEqual([line.endswith("(and 1 more)") for line in lines], [True] * 5 + [False], lines)
        self.assertIn("other reasons: 10", lines[-1])
        answer = self.preheat("precompile", "--game", "hill")
        self.expect(answer, percent=0, pipelines_unsupported=20)
        self.assertEqual(len(answer["remarks"]), 20)
        self.expect(self.settled()["hill"], percent=0, reason="20 cannot be compiled on this GPU")

        self.prepare()
        self.assertIn("Prepared   100% of what can be compiled here\n", self.text("status", "--game", "hill"))


if __name__ == "__main__":
    unittest.main()

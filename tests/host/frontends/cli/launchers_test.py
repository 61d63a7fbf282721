"""`preheat run` in the commands that launchers build, between GameMode and MangoHud, and under a Stop button."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from sandbox import BUILD, PREHEAT, Sandbox, Word, write

SCRIPTED_GAME = BUILD / "tests/bin/scripted_game"

# It stands in for umu, which would download Proton, and sets the two variables as umu 1.4 does.
UMU = """#!/bin/sh
GAMEID=${GAMEID:-umu-default}
export SteamAppId=${GAMEID#umu-} STEAM_COMPAT_APP_ID=01234567890123456789012345678901
exec "$(dirname "$0")/wine64-preloader" "$@"
"""


def dynamic_loader() -> str:
    found = re.search(r"/\S*/ld-linux\S*", subprocess.check_output(["ldd", SCRIPTED_GAME], text=True))
    assert found
    return found[0]


def descendants(process: int) -> list[int]:
    children: list[int] = []
    for thread in Path(f"/proc/{process}/task").glob("*"):
        with contextlib.suppress(OSError):
            children += map(int, (thread / "children").read_text().split())
    return children + [deeper for child in children for deeper in descendants(child)]


class Launchers(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        del self.variables["PREHEAT_GAME"]
        self.log = self.root / "layer.log"
        self.variables |= {
            "PATH": os.environ["PATH"] + ":/usr/games",
            "PREHEAT_RUN_START_WAIT_S": "600",
            "PREHEAT_VULKAN_PRELOAD_MIB": "0",
            "TEST_LAYER_GATES": str(self.root),
            "TEST_LAYER_LOG": str(self.log),
        }
        # With a cache of its own, so that only a worker can give Preheat the driver's data.
        self.script: list[Word] = ["device", "cache", self.spirv("test_layer_gate_a")]
        self.copy_of_game("wine64-preloader")
        self.umu = write(self.game / "umu-run", UMU)
        self.umu.chmod(0o755)

    def copy_of_game(self, name: str) -> Path:
        return Path(shutil.copy(SCRIPTED_GAME, self.game / name))

    def games(self) -> list[str]:
        return sorted(folder.name for folder in self.recordings.parent.iterdir())

    def events(self, kind: str) -> list[str]:
        return [line for line in self.log.read_text().splitlines() if line.startswith(kind)]

    def played(self, *command: Word) -> str:
        """Returns the name of the only game that `run` has found."""
        write(self.log, "")
        result = self.attempt(PREHEAT, "run", "--json", "--", *command, *self.script, "end")
        self.assertEqual(result.returncode, 0, result.stderr)
        answer = json.loads(result.stdout[result.stdout.index("{") :])
        self.assertNotIn("other_games", answer)
        self.assertIn(f'Preheat: "{answer["game"]}" created', result.stderr)
        return str(answer["game"])

    def expect_prepared_after_an_update(self, name: str, *command: Word) -> None:
        self.variables["TEST_LAYER_DRIVER"] = self.variables.get("TEST_LAYER_DRIVER", "") + "newer"
        self.assertEqual(self.played(*command), name)
        self.assertEqual((len(self.events("compile")), len(self.events("hit"))), (1, 1), command)

    def test_a_game_behind_the_dynamic_loader_has_its_own_name_and_titles(self) -> None:
        loader, hill, dale = dynamic_loader(), self.copy_of_game("Hill"), self.copy_of_game("dale")
        self.assertEqual(self.played(loader, dale), "dale")
        options: list[Word] = ["--inhibit-cache", "--library-path", self.root / "dale", "--argv0", "dale"]
        self.assertEqual(self.played(loader, *options, hill), "hill")
        self.assertEqual(self.played("sh", "-c", 'exec "$@"', "sh", loader, hill), "hill")
        self.expect_prepared_after_an_update("hill", "env", "A=b", loader, "--argv0", "dale", hill)

        write(self.home / ".config/preheat/preheat.ini", "[game.hill]\npreheat.titles = *.iso\n")
        self.assertEqual(self.played(loader, "--argv0", "wrong.iso", hill, "moor.iso"), "hill@moor")
        self.assertEqual(self.games(), ["dale", "hill", "hill@moor"])

    def test_the_command_itself_may_be_behind_the_dynamic_loader(self) -> None:
        self.played(SCRIPTED_GAME)
        self.variables["TEST_LAYER_DRIVER"] = "newer"
        self.expect(self.answer(dynamic_loader(), PREHEAT, "precompile", "--game", "scripted_game"), prepared=True)

    def test_a_cache_with_the_loaders_name_still_opens_and_is_not_taken_for_the_game(self) -> None:
        loader, hill = dynamic_loader(), self.copy_of_game("hill")
        old_name = Path(loader).name
        self.attempt("env", "PREHEAT=1", f"PREHEAT_GAME={old_name}", loader, hill, *self.script, "end")
        self.preheat("cache", "export", self.root / "list", "--with-code", "--game", old_name)
        self.preheat("cache", "import", self.root / "list", "--game", "hill")
        self.expect_prepared_after_an_update("hill", loader, hill)

    def test_umu_gives_a_game_its_number_or_leaves_it_its_executables_name(self) -> None:
        # That of a launcher which Steam has started. umu replaces it.
        self.variables["SteamAppId"] = "7"
        for number, game_id in enumerate((None, "umu-default", "umu-0", "umu-dauntless")):
            assignment = [f"GAMEID={game_id}"] if game_id else []
            self.assertEqual(self.played("env", *assignment, self.umu, f"Game{number}.exe"), f"game{number}.exe")
        self.variables["GAMEID"] = "umu-42"
        self.assertEqual(self.played(self.umu, "Hill.exe"), "42")
        self.expect_prepared_after_an_update("42", self.umu, "Hill.exe", "-other", "-words")
        self.variables["GAMEID"] = "umu-0"
        self.expect_prepared_after_an_update("42", "env", "GAMEID=umu-42", self.umu, "Hill.exe")
        self.assertEqual(self.games(), ["42", "game0.exe", "game1.exe", "game2.exe", "game3.exe"])

    def test_a_game_that_its_starter_hides_is_found_though_a_word_changes_at_each_start(self) -> None:
        wine = write(self.game / "wine", '#!/bin/sh\nexec "$0"64-preloader Hill-Win64-Shipping.exe "$@"\n')
        wine.chmod(0o755)
        name = "hill-win64-shipping.exe"
        for word in ("-AUTH_PASSWORD=", "/desktop="):
            self.assertEqual(self.played(wine, "Hill.exe", word + "1"), name)
            self.expect_prepared_after_an_update(name, wine, "Hill.exe", word + "2")

    def test_gamescope_is_no_game_and_hides_none(self) -> None:
        compositor = self.copy_of_game("gamescope")
        both = '"$0" device "$4" end && exec "$@" > /dev/null'
        self.assertEqual(self.played("sh", "-c", both, compositor, self.copy_of_game("hill")), "hill")
        self.assertEqual(self.games(), ["hill"])

    def test_a_wrappers_arguments_give_no_title(self) -> None:
        write(self.home / ".config/preheat/preheat.ini", "[game.42]\npreheat.titles = *.iso\n")
        self.variables["SteamAppId"] = "42"
        gamescope = write(
            self.game / "gamescope", '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nshift\nexec "$@"\n'
        )
        gamescope.chmod(0o755)
        self.assertEqual(self.played(SCRIPTED_GAME, "moor.iso"), "42@moor")
        wrappers: list[Word] = [gamescope, "--cursor", "a.iso", "--", "env", "-u", "sh", "B=b.iso", "nice", "-n", "1"]
        self.expect_prepared_after_an_update("42@moor", *wrappers, SCRIPTED_GAME, "moor.iso")

    def playing_while_a_worker_compiles(self, before: list[Word], after: list[Word]) -> subprocess.Popen[str]:
        self.played(SCRIPTED_GAME)
        write(self.log, "")
        write(self.root / "a", "")
        self.variables |= {"PREHEAT_RUN_START_WAIT_S": "0", "TEST_LAYER_DRIVER": "newer"}
        game = self.scripted("device", f"await={self.root / 'go'}", "end")
        process = self.start(*before, PREHEAT, "run", "--", *after, *game)
        assert process.stderr
        self.assertIn("waiting\n", process.stderr)
        self.wait_until(lambda: bool(self.events("gate a")))
        return process

    def test_gamemode_and_mangohud_reach_the_game_and_no_worker_from_either_side(self) -> None:
        self.variables["XDG_DATA_DIRS"] += ":/usr/share"
        # GameMode must not reach a daemon of this machine, and aborts where there is no bus at all.
        address = f"unix:path={self.root}/bus"
        policy = '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/></policy>'
        settings = write(self.root / "bus.conf", f"<busconfig><listen>{address}</listen>{policy}</busconfig>")
        self.start("dbus-daemon", f"--config-file={settings}")
        self.wait_until((self.root / "bus").exists)
        self.variables["DBUS_SESSION_BUS_ADDRESS"] = address
        tools: list[Word] = ["gamemoderun", "mangohud"]
        sides: list[tuple[list[Word], list[Word]]] = [(tools, []), ([], tools)]
        for before, after in sides:
            (self.root / "go").unlink(missing_ok=True)
            shutil.rmtree(self.home / ".cache", ignore_errors=True)
            (self.root / "a").unlink(missing_ok=True)
            self.variables.pop("TEST_LAYER_DRIVER", None)
            process = self.playing_while_a_worker_compiles(before, after)
            libraries = {}
            for child in descendants(process.pid):
                role = Path(f"/proc/{child}/cmdline").read_text().split("\0")[1]
                maps = Path(f"/proc/{child}/maps").read_text()
                libraries[role] = [name for name in ("libgamemodeauto", "libMangoHud") if name in maps]
            self.expect(
                libraries, device=["libgamemodeauto", "libMangoHud"], worker=[], **{"background-precompile": []}
            )
            write(self.root / "go", "")
            process.communicate()
            self.assertEqual(process.returncode, 0)

    def test_a_stop_button_that_signals_every_process_ends_the_game_and_loses_no_work(self) -> None:
        process = self.playing_while_a_worker_compiles([], [])
        # The game comes last here, so that there is time to see what the others do.
        for other in descendants(process.pid):
            if Path(f"/proc/{other}/exe").samefile(PREHEAT):
                os.kill(other, signal.SIGTERM)
        (self.root / "a").unlink()
        self.wait_until(lambda: bool(self.preheat("status", "--game", "scripted_game")["prepared"]))
        self.assertEqual(len(self.events("compile")), 1)
        process.terminate()
        err = process.communicate()[1]
        self.assertEqual((process.returncode, err.count("\n")), (-signal.SIGTERM, 1), err)


if __name__ == "__main__":
    unittest.main()

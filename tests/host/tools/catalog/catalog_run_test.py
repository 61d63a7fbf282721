"""`precompile` and `run` fetch by themselves, and nothing else does."""

import os
import pty
import re
import signal
import termios
import threading
import unittest
from http.server import BaseHTTPRequestHandler
from pathlib import Path

from publisher import GAME, WithCatalog
from sandbox import PREHEAT, Word, write
from web_servers import Mock, endless, silent, slowly

# Shorter than a download's own limits on time.
TIMEOUT_S = 9
LONG_WAIT = "--set=run.start_wait_s=600"


class Playing(WithCatalog):
    def compiled_in_play(self) -> int:
        return int(self.preheat("status", "--game", GAME)["last_play"]["pipelines_compiled"])

    def test_precompile_fetches_and_compiles_only_what_is_new_and_a_first_play_compiles_nothing(self) -> None:
        self.publish(range(20), with_code=True)
        self.add()
        self.expect(self.preheat("precompile", "--game", GAME), pipelines=20, built=20)
        self.publish(range(22), with_code=True)
        everything = self.preheat("precompile", "--all")
        self.expect(everything["catalogs"][0]["games"][0], added=2)
        self.expect(everything["games"][0], pipelines=22, built=2)
        self.preheat("catalog", "remove", "club")
        self.run_game(range(23))
        self.assertEqual(self.compiled_in_play(), 1)

    def test_run_fetches_and_compiles_before_a_first_play(self) -> None:
        self.publish(range(3), with_code=True)
        self.add()
        self.assertIn("Fetched 3 pipelines", self.run_game(range(4), LONG_WAIT, "--set=shaders.compile=all"))
        self.assertEqual(self.compiled_in_play(), 1)
        self.nginx.requests()
        self.assertNotIn("catalog", self.run_game(range(4), LONG_WAIT))
        self.assertEqual(len(self.nginx.requests()), 1)

    def play_until_fetched(self, script: str, pipelines: int, engine: str = "") -> None:
        """`script` starts the game, which goes on until its cache has that many pipelines."""
        go = self.root / "go"
        words = self.scripted(*self.script(range(50, 51), engine)[:-1], f"await={go}", "end")
        start = write(self.root / "start", script.format(" ".join(f"'{word}'" for word in words)))
        process = self.start(PREHEAT, "run", LONG_WAIT, "--", "sh", start)
        export = [PREHEAT, "cache", "export", self.root / "mine.list", "--game", GAME]
        self.wait_until(lambda: f"{pipelines} pipelines" in self.attempt(*map(str, export)).stdout)
        go.touch()
        self.assertEqual(process.wait(), 0)

    def test_run_fetches_during_play_for_a_game_that_a_script_starts(self) -> None:
        self.publish(range(3), "DXVK,2")
        self.publish(range(10, 20), "DXVK,3")
        self.add()
        self.play_until_fetched("exec {}", 1 + 3, "DXVK,2")

    def test_run_fetches_the_right_entry_once_it_has_seen_the_engine(self) -> None:
        self.publish(range(3), "DXVK,2")
        self.publish(range(10, 20), "DXVK,3")
        self.add()
        self.variables["PREHEAT_GAME"] = GAME
        self.play_until_fetched("exec {}", 1 + 10 + 3, "DXVK,2")

    def test_a_list_that_comes_late_is_imported_during_play(self) -> None:
        self.publish(range(3))
        started = self.root / "started"

        def after_the_start(request: BaseHTTPRequestHandler) -> None:
            self.wait_until(started.exists)
            self.site_answer()(request)

        self.add(self.enterContext(Mock(self.site_answer(lists=after_the_start))).url)
        self.variables["PREHEAT_GAME"] = GAME
        self.play_until_fetched(f"touch '{started}'; exec {{}}", 1 + 3)

    def test_the_game_starts_and_ends_whatever_the_server_does(self) -> None:
        self.publish(range(200))
        server = self.enterContext(Mock(silent()))
        self.add(server.url)
        for name, answer, wait in (
            ("no index", silent(), LONG_WAIT),
            ("an index that trickles", self.site_answer(index=endless(bytes(200), 0.01)), LONG_WAIT),
            ("no list", self.site_answer(lists=silent()), LONG_WAIT),
            ("a list that trickles", self.site_answer(lists=endless(b"0", 0.1)), "--set=run.start_wait_s=2"),
        ):
            with self.subTest(name):
                server.answer = answer
                process = self.start(PREHEAT, "run", wait, "--game", GAME, "--", "sh", "-c", "echo played; exit 6")
                out, err = process.communicate(timeout=TIMEOUT_S)
                self.assertEqual((process.returncode, out), (6, "played\n"), err)

    def test_with_a_server_that_fails_or_hangs_what_the_cache_has_is_compiled(self) -> None:
        self.publish(range(3), with_code=True)
        server = self.enterContext(Mock(self.site_answer()))
        self.add(server.url)
        self.fetch()
        server.answer = silent()
        self.run_game(range(3), LONG_WAIT, "--set=shaders.compile=all")
        self.assertEqual(self.compiled_in_play(), 0)

        server.answer = lambda request: None
        self.assertIn('The catalog "club": ', self.run_game(range(3), LONG_WAIT))
        done = self.preheat("precompile", "--game", GAME, "--strict")
        self.assertEqual((done["percent"], len(done["catalogs"][0]["problems"])), (100, 1))

    def test_at_a_terminal_run_shows_the_download_and_a_key_starts_the_game(self) -> None:
        self.publish(range(200))
        whole = self.file_of(self.entry()["whole"]).read_bytes()
        self.add(self.enterContext(Mock(self.site_answer(lists=slowly(whole)))).url)
        process, terminal = pty.fork()
        if process == 0:
            os.execve(PREHEAT, ["preheat", "run", LONG_WAIT, "--game", GAME, "--", "echo", "played"], self.variables)
        self.addCleanup(os.close, terminal)
        termios.tcsetwinsize(terminal, (24, 80))
        shown = b""
        while b"Downloading" not in shown:
            shown += os.read(terminal, 1024)
        self.assertRegex(shown, b"Preheat is fetching recordings.*Press a key")
        os.write(terminal, b" ")
        self.assertEqual(os.waitpid(process, 0)[1], 0)
        self.assertIn(b"played", os.read(terminal, 4096))
        self.assertEqual(len(list(self.home.rglob("*.part"))), 1)

    def test_a_pipeline_that_crashes_the_driver_costs_a_worker_and_not_the_game(self) -> None:
        script = [*self.script(range(2))[:-1], self.spirv("test_layer_crash"), "end"]
        self.preheat(*self.publishing(self.exported(script, "--with-code"), "--with-code"))
        self.add()
        self.variables["TEST_LAYER_FAULTS"] = "1"
        self.run_game(range(2), LONG_WAIT, "--set=shaders.compile=all")
        self.assertEqual(self.compiled_in_play(), 0)
        self.expect(self.preheat("status", "--game", GAME), pipelines=3, pipelines_failed=1)

    def test_only_programs_are_taken_for_games_and_the_games_section_counts_behind_a_wrapper(self) -> None:
        self.publish(range(2), game="tanks")
        self.publish(range(3), game="level")
        self.add()
        tanks = write(self.root / "tanks", "#!/bin/sh\n")
        tanks.chmod(0o755)
        command: list[Word] = [PREHEAT, "run", "--", "env", tanks, "-fullscreen", "level"]
        ini = write(self.home / ".config/preheat/preheat.ini", "[game.tanks]\npreheat.enabled = false\n")
        self.assertEqual((self.attempt(*command).returncode, self.nginx.requests()), (0, []))
        write(ini, "[run]\nstart_wait_s = 600\n")
        self.assertEqual(re.findall('for the game "(.*)":', self.attempt(*command).stderr), ["tanks"])
        self.attempt(PREHEAT, "catalog", "remove", "club")

        self.preheat("cache", "remove", "--game", "tanks")
        whole = self.file_of(self.index()["games"][1]["entries"][0]["whole"]).read_bytes()
        self.add(self.enterContext(Mock(self.site_answer(lists=slowly(whole)))).url)
        write(ini, "[run]\nstart_wait_s = 600\n[game.tanks]\nshaders.compile = later\n")
        self.start(*command).communicate(timeout=TIMEOUT_S)

    def test_precompile_gives_up_on_a_slow_download_and_on_another_process_that_has_one(self) -> None:
        self.publish(range(200))
        whole = self.file_of(self.entry()["whole"]).read_bytes()
        self.add(self.enterContext(Mock(self.site_answer(lists=slowly(whole)))).url)
        command: list[Word] = [PREHEAT, "precompile", "--game", GAME, "--set=precompile.time_limit_s=2"]
        alone = self.attempt(*command)
        self.assertEqual(alone.returncode, 0)
        self.assertRegex(alone.stderr, "cancelled, and precompile.time_limit_s of 2 s has passed")
        (partial,) = self.home.rglob("*.part")
        partial.unlink()

        self.start(PREHEAT, "catalog", "fetch", "--game", GAME)
        self.wait_until(partial.exists)
        second = self.attempt(*command)
        self.assertEqual(second.returncode, 0)
        self.assertRegex(
            second.stderr, "Waiting for another process.*\n.*fetching from it, and precompile.time_limit_s"
        )

    def test_ctrl_c_ends_the_fetch_of_precompile(self) -> None:
        asked = threading.Event()
        self.add(self.enterContext(Mock(silent(lambda request: asked.set()))).url)
        process = self.start("env", "--default-signal", PREHEAT, "precompile", "--game", GAME)
        self.assertTrue(asked.wait(60))
        process.send_signal(signal.SIGINT)
        self.assertIn("Stopped", process.communicate(timeout=TIMEOUT_S)[1])

    def test_no_other_command_and_no_game_connects(self) -> None:
        self.publish(range(3))
        self.add()
        self.attempt("env", "PREHEAT=1", *self.scripted(*self.script(range(1))))
        for command in ("status", "doctor", "catalog list", "cache verify", "cache prune", "config list"):
            self.attempt(PREHEAT, *command.split(), "--game", GAME)
        off = ["--game", GAME, "--set=preheat.enabled=off"]
        self.preheat("precompile", *off, status=2)
        self.assertEqual(self.attempt(PREHEAT, "run", *off, "--", "true").returncode, 0)
        self.assertEqual(self.nginx.requests(), [])

    def test_neither_an_ini_nor_a_set_adds_a_catalog(self) -> None:
        self.publish(range(3))
        self.add()
        added = (self.home / ".config/preheat/catalogs/club.json").read_text()
        self.preheat("catalog", "remove", "club")
        self.preheat(*self.installing("all"))
        for folder in (self.game, self.installed):
            write(folder / "catalogs/club.json", added)
        text = f"[catalog.club]\nurl = {self.nginx.url}\nkey = {self.key}.pub\n[plugins]\nset = mine\n"
        ini: Path = write(self.game / "preheat.ini", text)
        for command in (["precompile"], ["run", "--", "true"]):
            self.attempt(PREHEAT, command[0], "--game", GAME, "--config", ini, *command[1:])
        self.assertEqual(self.nginx.requests(), [])


if __name__ == "__main__":
    unittest.main()

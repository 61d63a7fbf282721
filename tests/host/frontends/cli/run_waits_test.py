"""`preheat run` starts the game and ends after it while a cache is held, and whatever becomes of the precompiling."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import termios
import unittest
from collections.abc import Iterator
from pathlib import Path

from sandbox import PREHEAT, Sandbox, Word, write

# Shorter than the cache's own wait for a lock, which these tests raise.
TIMEOUT_S = 50
DEFAULT_LIMIT_S = 10


class Waits(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.shader("a")
        self.preheat("precompile", self.game)
        self.ini = write(self.home / ".config/preheat/preheat.ini", "[cache.sqlite]\nlock_wait_ms = 600000\n")

    @contextlib.contextmanager
    def holding(self, name: str) -> Iterator[None]:
        with contextlib.closing(sqlite3.connect(self.cache / name, isolation_level=None)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            yield

    def expect_play(self, *flags: str) -> None:
        process = self.start(PREHEAT, "run", *flags, "--", "sh", "-c", "echo played; exit 6")
        out, err = process.communicate(timeout=TIMEOUT_S)
        self.assertEqual((process.returncode, out), (6, "played\n"), err)
        self.assertRegex(err, r"\APreheat saw no Vulkan device.*\n\Z")

    def start_at_terminal(self, its_end: int, *flags: str) -> subprocess.Popen[bytes]:
        command: list[Word] = ["setsid", "--ctty", "env", "--default-signal", PREHEAT, "run", *flags]
        command += ["sh", "-c", "exit 6"]
        process = self.enterContext(subprocess.Popen(command, stdin=its_end, stderr=its_end, env=self.variables))
        self.addCleanup(process.kill)
        return process

    def test_the_games_own_cache_is_held(self) -> None:
        for name in ("cache.sqlite", "cache.sqlite.lock"):
            with self.subTest(name), self.holding(name):
                self.expect_play("--set", "run.start_wait_s=1")

    def test_another_games_cache_is_held_and_the_wait_is_that_of_the_games_section(self) -> None:
        del self.variables["PREHEAT_GAME"]
        write(self.ini, self.ini.read_text() + "[run]\nstart_wait_s = 600\n[game.sh]\nrun.start_wait_s = 1\n")
        with self.holding("cache.sqlite.lock"):
            self.expect_play()

    def test_at_a_terminal_a_key_or_ctrl_c_ends_the_wait_for_a_held_cache(self) -> None:
        self.enterContext(self.holding("cache.sqlite.lock"))
        for key, status in ((b"x", 6), (b"\x03", -signal.SIGINT)):
            terminal, its_end = self.open_terminal()
            mode = termios.tcgetattr(its_end)
            process = self.start_at_terminal(its_end)
            self.assertIn(b"Press a key", os.read(terminal, 1000))
            os.write(terminal, key)
            self.assertEqual(process.wait(TIMEOUT_S), status)
            self.assertEqual(termios.tcgetattr(its_end), mode)

    def test_at_a_terminal_only_a_limit_that_the_player_has_set_holds(self) -> None:
        self.enterContext(self.holding("cache.sqlite.lock"))
        unlimited = self.start_at_terminal(self.open_terminal()[1])
        limited = self.start_at_terminal(self.open_terminal()[1], f"--set=run.start_wait_s={DEFAULT_LIMIT_S + 2}")
        self.assertEqual(limited.wait(TIMEOUT_S), 6)
        self.assertIsNone(unlimited.poll())

    def test_the_game_outlives_the_background_process_and_the_command_ends_without_it(self) -> None:
        go = self.home / "go"
        os.mkfifo(go)
        for number in (signal.SIGSTOP, signal.SIGUSR1):
            process = self.start(PREHEAT, "run", "--", "sh", "-c", 'read line < "$0"; exit 6', go)
            with go.open("w"):
                children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
                (work,) = (
                    child for child in children if "background-precompile" in Path(f"/proc/{child}/cmdline").read_text()
                )
                os.kill(int(work), number)
            err = process.communicate(timeout=TIMEOUT_S)[1]
            self.assertEqual(process.returncode, 6)
            self.assertIn("Preheat saw no Vulkan device", err.splitlines()[-1])
            self.assertEqual("stopped compiling ahead" in err, number == signal.SIGUSR1, err)


if __name__ == "__main__":
    unittest.main()

"""A game and its caller see the same under `preheat run` as under `env`."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from sandbox import PREHEAT, Sandbox, Word, write

RUN: list[Word] = [PREHEAT, "run", "--"]

# It prints its process id, and then the number of each signal that it gets.
LISTENER = """
import os, signal
heard = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
signal.pthread_sigmask(signal.SIG_BLOCK, heard)
print(os.getpid(), flush=True)
while True:
    print(int(signal.sigwait(heard)), flush=True)
"""


def state_of(process: int) -> str:
    """As ps shows it. One that is gone counts as a zombie."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0]
    return "Z"


def next_line(process: subprocess.Popen[str]) -> str:
    assert process.stdout
    return process.stdout.readline()


class LikeEnv(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.enterContext(contextlib.chdir(self.game))

    def expect_same(self, *game: Word, setup: str = "", wrapper: str = "") -> int:
        """`setup` is a line of the shell that starts the command. Returns the status."""
        shell = ["bash", "-c", f'{setup}\nexec {wrapper} "$@"', "bash"]
        expected = self.attempt(*shell, "env", *game)
        seen = self.attempt(*shell, *RUN, *game)
        self.assertEqual((seen.returncode, seen.stdout), (expected.returncode, expected.stdout), seen.stderr)
        return seen.returncode

    def playing(self, *game: Word) -> tuple[subprocess.Popen[str], int]:
        """The command, in a process group of its own, and the process id that the game has printed."""
        pipe = subprocess.PIPE
        process = subprocess.Popen(
            [*RUN, *game], env=self.variables, stdin=pipe, stdout=pipe, text=True, process_group=0
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process, int(next_line(process))

    def test_it_starts_what_env_starts_and_fails_as_env_fails(self) -> None:
        for name, text in {
            "plain": 'echo "$0 $1"; exit 3',
            "marked": "\ufeff#!/bin/sh\nexit 4",
            "no interpreter": "#!/not/there",
            "second/tool": "exit 5",
        }.items():
            write(self.game / name, text).chmod(0o755)
        write(self.game / "first/tool", "not executable")
        write(self.game / "first/data", "not executable")
        self.variables["PATH"] += ":first:second:"
        statuses = {"./plain": 3, "plain": 3, "./marked": 4, "tool": 5, "data": 126, "./first": 126}
        for word, status in (statuses | {"./no interpreter": 127, "not there": 127, "": 127}).items():
            with self.subTest(word):
                self.assertEqual(self.expect_same(word, "a b"), status)
        self.assertEqual(self.expect_same("true", setup="unset PATH", wrapper="/usr/bin/env"), 0)

    def test_it_ends_as_the_game_ended(self) -> None:
        for status in (0, 1, 127, 143, 255):
            self.assertEqual(self.expect_same("sh", "-c", f"exit {status}"), status)
        for number in (signal.SIGINT, signal.SIGKILL, signal.SIGSEGV, signal.SIGPIPE, signal.SIGRTMIN + 1):
            game = ["env", "--default-signal", "sh", "-c", f"kill -{int(number)} $$"]
            self.assertEqual(self.expect_same(*game, setup="ulimit -c 0; trap '' INT PIPE"), -number)

    def test_a_crash_gives_the_last_line_and_the_result_and_no_core_of_ours(self) -> None:
        game = ["sh", "-c", "ulimit -c 0; kill -ABRT $$"]
        process = self.start("sh", "-c", 'ulimit -c "$(ulimit -Hc)"; exec "$@"', "sh", PREHEAT, "run", "--json", *game)
        ending = os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        assert ending
        self.assertEqual((ending.si_code, ending.si_status), (os.CLD_KILLED, signal.SIGABRT))
        out, err = process.communicate()
        self.assertEqual(json.loads(out)["status"], 128 + signal.SIGABRT)
        self.assertIn("Preheat saw no Vulkan device", err)

    def test_the_game_inherits_what_the_caller_set(self) -> None:
        wrapper = "nice -n 3 env --block-signal=USR1,TERM --ignore-signal=HUP,CHLD,PIPE"
        for game in (
            ["grep", "-E", "^(Umask|SigBlk|SigIgn|SigPnd|ShdPnd)", "/proc/self/status"],
            ["cat", "/proc/self/limits", "/proc/self/cmdline"],
            ["nice"],
        ):
            self.assertEqual(self.expect_same(*game), 0)
            self.assertEqual(self.expect_same(*game, setup="umask 027; ulimit -Sn 99", wrapper=wrapper), 0)

    def test_the_game_has_the_callers_descriptors_and_none_of_ours(self) -> None:
        self.variables["PREHEAT_LOG_FILE"] = str(self.home / "log")
        game = [
            "sh",
            "-c",
            "for n in 0 1 2 3 4 5 6 7 8 9; do [ -e /proc/$$/fd/$n ] && open=$open$n; done; echo $open >&9",
        ]
        for closed in ("", "<&-", ">&-", "2>&-", "<&- >&- 2>&-"):
            with self.subTest(closed):
                self.assertEqual(self.expect_same(*game, setup=f"exec 9>&1 5</dev/null {closed}"), 0)

    def test_the_caller_sees_when_the_game_closes_its_output(self) -> None:
        process, _ = self.playing("sh", "-c", "echo $$; exec >&-; read line; exit $line")
        self.assertEqual(next_line(process), "")
        process.communicate("6\n")
        self.assertEqual(process.returncode, 6)

    def test_every_signal_reaches_the_game(self) -> None:
        process, _ = self.playing(sys.executable, "-c", LISTENER)
        for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:
            process.send_signal(number)
            self.assertEqual(int(next_line(process)), number)

    def test_a_kill_of_the_command_ends_the_game_and_all_of_ours(self) -> None:
        process, game = self.playing("sh", "-c", "echo $$; exec sleep 600")
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        process.kill()
        self.wait_until(lambda: all(state_of(child) == "Z" for child in (game, *map(int, children))))

    def test_both_stop_and_continue_whichever_is_told_to(self) -> None:
        process, game = self.playing("sh", "-c", "echo $$; read line; exit 6")
        command, group = process.pid, -process.pid
        for number in (signal.SIGSTOP, signal.SIGTSTP):
            for stopped, continued in ((command, command), (game, game), (game, command), (group, group)):
                os.kill(stopped, number)
                self.assertEqual(os.WSTOPSIG(os.waitpid(command, os.WUNTRACED)[1]), number)
                self.wait_until(lambda: state_of(game) == "T")
                os.kill(continued, signal.SIGCONT)
                self.wait_until(lambda: state_of(game) == state_of(command) == "S")
        process.communicate("\n")
        self.assertEqual(process.returncode, 6)

    def test_what_was_typed_ahead_is_the_games(self) -> None:
        terminal, its_end = self.open_terminal()
        os.write(terminal, b"6\n")
        command: list[Word] = ["setsid", "--ctty", *RUN, "sh", "-c", "read line; exit $line"]
        result = subprocess.run(command, stdin=its_end, stderr=its_end, env=self.variables, timeout=60)
        self.assertEqual(result.returncode, 6)

    def test_our_own_output_cannot_change_the_status(self) -> None:
        write(self.home / ".config/preheat/preheat.ini", "[broken\n")
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        full = os.open("/dev/full", os.O_WRONLY)
        self.addCleanup(os.close, full)
        for target in (writer, full):
            command: list[Word] = [PREHEAT, "run", "--json", "sh", "-c", "exit 6"]
            self.assertEqual(subprocess.run(command, stdout=target, stderr=target, env=self.variables).returncode, 6)

    def test_nothing_that_is_broken_on_our_side_prevents_the_start(self) -> None:
        for setup in (
            "export PREHEAT_CONFIG=/not/there",
            "printf '[cache\\n\\0\\377=\\n' > ini; export PREHEAT_CONFIG=ini",
            "mkfifo fifo$$; export PREHEAT_CONFIG=fifo$$",
            "touch file; export PREHEAT_CACHE_DIR=file",
            "export PREHEAT_CACHE_BACKEND=none PREHEAT_RUN_START_WAIT_S=soon",
            "unset HOME",
            "unset PREHEAT_GAME; mkdir gone; cd gone; rmdir ../gone; PATH=.:$PATH",
        ):
            with self.subTest(setup):
                self.assertEqual(self.expect_same("sh", "-c", "echo played; exit 6", setup=setup), 6)


if __name__ == "__main__":
    unittest.main()

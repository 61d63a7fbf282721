"""How the command takes its words, and its terminal."""

import contextlib
import os
import pty
import signal
import subprocess
import unittest
from pathlib import Path

from sandbox import PREHEAT, Sandbox

SPECIAL_WORDS = ("[a, b]", "[]", "[[a]]", "{}", "++")


class CommandLine(Sandbox):
    def test_a_word_that_the_parser_knows_is_a_name_like_any_other(self) -> None:
        self.enterContext(contextlib.chdir(self.game))
        for word in SPECIAL_WORDS:
            with self.subTest(word):
                self.shader(f"{word}/a")
                found = self.preheat("scan", word, word + "/")["programs"]
                self.assertEqual([program["path"] for program in found], [f"{word}/a.comp"])
                self.assertIn(f"{word}: ", self.preheat("build", word, "--output", self.output, status=2)["error"])
                self.assertIn(f"{word}: ", self.preheat("plugins", "check", word, status=2)["error"])
                self.assertIn(f'"{word}" is not', self.preheat("status", word, status=2)["error"])
                for value in (["--set", f"log.file=log{word}"], [f"--set=log.file=log{word}"]):
                    self.assertEqual(
                        Path(self.preheat("config", "get", "log.file", *value)["value"]).name, f"log{word}"
                    )

    def test_a_game_gets_its_words_as_they_are(self) -> None:
        for run in ("run --", "run"):
            result = self.attempt(PREHEAT, *run.split(), "printf", r"%s\n", *SPECIAL_WORDS)
            self.assertEqual(tuple(result.stdout.splitlines()), SPECIAL_WORDS)

    def test_a_game_ends_with_a_terminal_that_was_opened_for_the_command(self) -> None:
        terminal, its_end = pty.openpty()
        game = ["sh", "-c", "echo playing; exec sleep 60"]
        command: list[str | Path] = ["setsid", "--ctty", "env", "--default-signal=HUP", PREHEAT, "run", "--", *game]
        with subprocess.Popen(command, stdin=its_end, stdout=its_end, env=self.variables) as process:
            os.close(its_end)
            self.assertIn(b"playing", os.read(terminal, 100))
            os.close(terminal)
        self.assertEqual(process.returncode, 128 + signal.SIGHUP)


if __name__ == "__main__":
    unittest.main()

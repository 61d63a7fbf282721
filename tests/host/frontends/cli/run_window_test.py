"""With no terminal, `preheat run` shows a window before play. A held cache makes the wait last."""

import contextlib
import ctypes
import os
import signal
import socket
import sqlite3
import struct
import subprocess
import time
import unittest
from functools import partial
from pathlib import Path

from sandbox import BUILD, PREHEAT, Sandbox, write
from xvfb import xvfb

WINDOW = BUILD / "libexec/preheat/window"
SCREEN = (1280, 800)
DEFAULT_LIMIT_S = 10
TIMEOUT_S = 50
BUTTON_COLOUR = bytes([0x40, 0x90, 0xFF])
# It lists the windows that are there as it starts.
GAME = ("sh", "-c", "echo played; xdotool search --onlyvisible --class Preheat; exit 6")


def window_of(run: subprocess.Popen[str]) -> int | None:
    """Returns the id of its window's process."""
    for child in Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split():
        with contextlib.suppress(OSError):
            if Path(f"/proc/{child}/exe").readlink() == WINDOW.resolve():
                return int(child)
    return None


class Screen:
    """An X server of the test's own."""

    def __init__(self, test: Sandbox, name: str = "screen") -> None:
        self.test = test
        self.folder = test.root / name
        self.folder.mkdir()
        flags = ("-nocursor", "-extension", "GLX", "-fbdir", self.folder)
        server = test.enterContext(xvfb("{}x{}".format(*SCREEN), *flags))
        self.server, self.display = server.process, server.display
        test.variables["DISPLAY"] = self.display
        self.xdotool("mousemove", "0", "0")

    def xdotool(self, *words: str) -> str:
        variables = {"PATH": os.environ["PATH"], "DISPLAY": self.display, "LC_ALL": "C.UTF-8"}
        return subprocess.run(["xdotool", *words], env=variables, capture_output=True, text=True).stdout.strip()

    def window(self) -> str:
        return self.xdotool("search", "--onlyvisible", "--class", "Preheat")

    def pixels(self) -> bytes:
        return (self.folder / "Xvfb_screen0").read_bytes()[-SCREEN[0] * SCREEN[1] * 4 :]

    def drawn_window(self) -> str:
        self.test.wait_until(lambda: BUTTON_COLOUR in self.pixels() and self.window() != "")
        return self.window()

    def button(self) -> tuple[str, str]:
        """Returns a point just inside its lower right corner."""
        y, x = divmod(self.pixels().rindex(BUTTON_COLOUR) // 4, SCREEN[0])
        return str(x - 10), str(y - 10)

    def close(self, window: str) -> None:
        """Sends what a window manager does for its close button."""
        x11 = ctypes.CDLL("libX11.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        display = ctypes.c_void_p(x11.XOpenDisplay(self.display.encode()))
        protocols, delete = (x11.XInternAtom(display, name, 0) for name in (b"WM_PROTOCOLS", b"WM_DELETE_WINDOW"))
        event = struct.pack("iLiPLLil", 33, 0, 1, 0, int(window), protocols, 32, delete).ljust(192, b"\0")
        x11.XSendEvent(display, ctypes.c_ulong(int(window)), 0, ctypes.c_long(0), event)
        x11.XCloseDisplay(display)


class BeforePlay(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.shader("a")
        self.preheat("precompile", self.game)
        write(self.home / ".config/preheat/preheat.ini", "[cache.sqlite]\nlock_wait_ms = 600000\n")
        self.lock = sqlite3.connect(self.cache / "cache.sqlite.lock", isolation_level=None)
        self.addCleanup(self.lock.close)
        self.lock.execute("BEGIN EXCLUSIVE")
        self.screen = Screen(self)

    def run_game(self, *flags: str) -> subprocess.Popen[str]:
        return self.start(PREHEAT, "run", *flags, "--", *GAME)

    def expect_play(self, run: subprocess.Popen[str]) -> str:
        out, err = run.communicate(timeout=TIMEOUT_S)
        self.assertEqual((run.returncode, out), (6, "played\n"), err)
        return err

    def test_a_key_the_button_or_closing_starts_the_game_and_nothing_else_does(self) -> None:
        screen = self.screen

        def is_lit(row: int) -> bool:
            return BUTTON_COLOUR not in screen.pixels()[row * SCREEN[0] * 4 :]

        for name in ("key", "button", "close"):
            with self.subTest(name):
                run = self.run_game("--set", "run.start_wait_s=600")
                window = screen.drawn_window()
                button = screen.button()
                screen.xdotool("mousemove", "--window", window, "5", "5", "windowfocus", "--sync", window)
                screen.xdotool("click", "1", "key", "shift", "alt+Tab", "XF86AudioRaiseVolume")
                # The button lights up only after that input has been handled.
                screen.xdotool("mousemove", *button)
                self.wait_until(partial(is_lit, int(button[1])))
                self.assertEqual(screen.window(), window)
                if name == "close":
                    screen.close(window)
                else:
                    screen.xdotool(*(("key", "x") if name == "key" else ("click", "1")))
                self.expect_play(run)
                screen.xdotool("mousemove", "0", "0")

    def test_the_default_limit_is_longer_only_while_a_window_is_on_screen(self) -> None:
        # They all wait at the same time.
        runs = {}
        for name in ("shown", "set", "crashed", "hung", "hidden", "no server"):
            screen = self.screen if name == "shown" else Screen(self, name)
            runs[name] = run = self.run_game(*([f"--set=run.start_wait_s={DEFAULT_LIMIT_S}"] if name == "set" else []))
            window = screen.drawn_window()
            process = window_of(run)
            assert process
            if name in ("crashed", "hung"):
                os.kill(process, signal.SIGKILL if name == "crashed" else signal.SIGSTOP)
            elif name == "hidden":
                screen.xdotool("windowunmap", window)
            elif name == "no server":
                screen.server.terminate()
        del self.variables["DISPLAY"]
        runs["no display"] = self.start(PREHEAT, "run", "--set=log.level=info", "--", "sh", "-c", "echo played; exit 6")

        shown = runs.pop("shown")
        for name, run in runs.items():
            with self.subTest(name):
                self.assertEqual("no window before play" in self.expect_play(run), name == "no display")
        self.assertNotEqual(self.screen.window(), "")
        self.lock.close()
        self.assertIn("up to 120 s while its window is on screen", self.expect_play(shown))

    def test_a_wait_of_a_second_starts_no_window(self) -> None:
        # An attempt would be logged.
        del self.variables["DISPLAY"]
        self.assertNotIn("window", self.expect_play(self.run_game("--set=log.level=info", "--set=run.start_wait_s=1")))
        self.lock.close()
        start = time.monotonic()
        err = self.expect_play(self.run_game("--set=log.level=info"))
        self.assertTrue("window" not in err or time.monotonic() - start > 1, err)

    def test_it_has_the_launchers_name_and_no_layer_and_ends_with_run(self) -> None:
        name = 'ウォーゾーン "2100" \u200f'
        manifest = '"AppState" { "appid" "570" "name" "' + name.replace('"', '\\"') + '" }'
        write(self.home / ".local/share/Steam/steamapps/appmanifest_570.acf", manifest)
        self.variables |= {"PREHEAT": "1", "LD_PRELOAD": ""}
        launchers = (
            ({"SteamAppId": "570"}, 'ウォーゾーン "2100" \\u200f', signal.SIGKILL),
            ({"SteamAppId": "", "LUTRIS_GAME_UUID": "1", "GAME_NAME": "Hill Run"}, "Hill Run", signal.SIGTERM),
        )
        for variables, title, ending in launchers:
            self.variables |= variables
            run = self.run_game()
            window = self.screen.drawn_window()
            self.wait_until(lambda: self.screen.xdotool("getwindowname", window) == f"{title} - Preheat")  # noqa: B023
            process = Path(f"/proc/{window_of(run)}")
            self.assertNotRegex((process / "maps").read_text(), r"(?i)libVkLayer|layer\S*\.so")
            self.assertNotIn(b"LD_PRELOAD", (process / "environ").read_bytes())
            run.send_signal(ending)
            # The window holds this pipe too.
            self.assertEqual(run.communicate(timeout=TIMEOUT_S)[0], "")
            self.wait_until(lambda: self.screen.window() == "")


class Drawing(Sandbox):
    """Takes the place of `run`, which would turn the validation layer off."""

    def setUp(self) -> None:
        super().setUp()
        self.screen = Screen(self)
        self.variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"
        self.variables["VK_LAYER_PATH"] = "/usr/share/vulkan/explicit_layer.d"
        self.channel, its_end = socket.socketpair()
        self.channel.settimeout(TIMEOUT_S)
        self.enterContext(self.channel)
        self.log = self.root / "log"
        with its_end, self.log.open("w") as log:
            command = ["stdbuf", "-o0", str(WINDOW), str(its_end.fileno())]
            self.variables["ASAN_OPTIONS"] = "verify_asan_link_order=0"  # stdbuf preloads a library.
            self.process = subprocess.Popen(
                command, env=self.variables, pass_fds=[its_end.fileno()], stdout=log, stderr=log
            )
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)

    def show(self, game: str, percent: int) -> bytes:
        """Returns the screen's pixels once they have changed to that."""
        before = self.screen.pixels()
        content = bytes([len(game.encode())]) + game.encode() + b"\1a\1" + bytes([percent]) + b"\1b"
        deadline = time.monotonic() + TIMEOUT_S
        while True:
            self.assertLess(time.monotonic(), deadline, "it never came")
            (size,) = struct.unpack("Q", self.channel.recv(8, socket.MSG_WAITALL))
            report = self.channel.recv(size, socket.MSG_WAITALL)
            self.assertEqual(report[1:], b"\0\0")
            pixels = self.screen.pixels()
            self.channel.sendall(struct.pack("Q", len(content)) + content)
            if report[0] and pixels != before and pixels == self.screen.pixels():
                return pixels

    def test_it_draws_progress_and_other_scripts_without_a_validation_message(self) -> None:
        filled = [self.show("Hill", percent).count(BUTTON_COLOUR) for percent in (0, 50, 100)]
        self.assertGreater(filled[1] - filled[0], 2000)
        self.assertAlmostEqual(filled[2] - filled[1], filled[1] - filled[0], delta=100)
        # Each differs from the one before it, as two rows of boxes would not.
        for name in ("שלום", "عالم", "Холм", "Hill" * 30):
            self.show(name, 100)
        self.assertIn("VkLayer_khronos_validation", Path(f"/proc/{self.process.pid}/maps").read_text())
        self.screen.xdotool("windowsize", "--sync", self.screen.window(), "900", "500")
        self.show("Dale", 0)
        self.channel.close()
        self.process.wait(TIMEOUT_S)
        self.assertNotIn("Validation", self.log.read_text())


if __name__ == "__main__":
    unittest.main()

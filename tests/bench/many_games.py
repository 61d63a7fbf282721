"""Measures `preheat games` and the start of `preheat run` for a player with one game and with many."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measure import Words, expect, report
from timings import Timings

GAMES = 300
MATERIALS = 20


class Player:
    """Has played and precompiled the sample game as an unmodified one, and has copies of that under other names."""

    def __init__(self, build: Path, files: Path, folder: Path, games: int) -> None:
        home = Path(tempfile.mkdtemp(dir=folder))
        folders = [f"XDG_{kind}_HOME={home / kind}" for kind in ("CACHE", "CONFIG", "DATA", "STATE")]
        self.games = games
        self.caches = home / "CACHE/preheat"
        self.preheat: Words = ["env", *folders, build / "bin/preheat"]
        self.listing, self.first_listing = Timings(), Timings()
        self.start_ms: list[float] = []
        self.first_start_ms: list[float] = []
        self.whole_run = Timings()

        play: Words = [build / "bin/preheat-demo", "play", files, "--plain", "--size", "32x18"]
        self.quietly("run", "--game", "game-0", "--", *play, "--frames", str(MATERIALS))
        self.quietly("precompile", "--game", "game-0")
        for number in range(1, games):
            for root in self.caches, home / "DATA/preheat/recordings":
                shutil.copytree(root / "game-0", root / f"game-{number}")

    def quietly(self, *words: str | Path) -> str:
        return subprocess.run([*self.preheat, *words], capture_output=True, text=True, check=True).stdout

    def forget_indexes(self) -> None:
        for file in self.caches.glob(".index-*"):
            file.unlink()

    def list_games(self, timings: Timings) -> None:
        games = json.loads(timings.run(*self.preheat, "games", "--json"))["games"]
        expect([game["percent"] for game in games] == [100] * self.games, "not every game is listed as ready")

    def start(self) -> float:
        """The command is new, so `run` must find out that it starts none of the games."""
        before = time.time_ns()
        return (int(self.quietly("run", "--", "date", "+%s%N")) - before) / 1e6

    def play_one(self) -> None:
        os.utime(self.caches / "game-0/cache.sqlite")

    def measure(self) -> None:
        self.forget_indexes()
        self.list_games(self.first_listing)
        self.first_start_ms.append(self.start())
        self.play_one()
        self.list_games(self.listing)
        self.start_ms.append(self.start())
        self.play_one()
        self.whole_run.run("sh", "-c", '"$@" 2>/dev/null', "sh", *self.preheat, "run", "--", "true")


def measure_many_games(build: Path, folder: Path, rounds: int) -> None:
    files = Path(tempfile.mkdtemp(dir=folder)) / "game"
    demo = build / "bin/preheat-demo"
    subprocess.run([demo, "write", files, "--materials", str(MATERIALS)], stdout=subprocess.DEVNULL, check=True)
    one, many = (Player(build, files, folder, games) for games in (1, GAMES))
    for _ in range(3 * rounds):
        one.measure()
        many.measure()

    median = statistics.median
    report(
        f"`games` at {GAMES} games, against one",
        many.listing.wall() / one.listing.wall(),
        "at most 2",
        f"{many.listing} against {one.listing}; with no index yet {many.first_listing}",
    )
    report(
        f"ms that {GAMES} games add to the start of `run`",
        median(many.start_ms) - median(one.start_ms),
        "at most 100",
        f"{median(many.start_ms):.1f} ms against {median(one.start_ms):.1f} ms; with no index yet "
        f"{median(many.first_start_ms):.0f} ms; the whole command {many.whole_run} against {one.whole_run}",
    )

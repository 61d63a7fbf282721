"""Counts the pipelines that are new in a game's second play, and how many of them predictions have spared a compile."""

import shutil
import sqlite3
import subprocess
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from comparison import is_compile
from debian_root import CACHE, LIBRARIES, SOURCE, Words
from plays import Failed, Player, Step
from real_programs import ZERO_AD_FILES, Absent, Launch, Setting, zero_ad

# A compile belongs to the creation call during which it began, so no call may return before its compile.
COMPILING_IN_CALLS = {"PREHEAT_VULKAN_PARALLEL_COMPILE": "false"}


class SecondPlay(NamedTuple):
    launch: Launch
    goal_percent: int | None = None


@dataclass
class Game:
    files: str
    first_play: Launch
    second_plays: dict[str, SecondPlay]


@dataclass
class Prediction:
    new: int
    without_compile: int
    goal_percent: int | None
    new_messages: list[str]

    @property
    def has_missed(self) -> bool:
        return bool(self.new_messages) or 100 * self.without_compile < (self.goal_percent or 0) * self.new

    def __str__(self) -> str:
        share = f"{self.without_compile} of {self.new} new pipelines needed no compile"
        goal = f"; the goal is {self.goal_percent}%" if self.goal_percent else ""
        messages = f"; new validation messages: {', '.join(self.new_messages)}" if self.new_messages else ""
        return f"{share} ({self.without_compile / self.new:.0%}{goal}){messages}"


def zero_ad_plays(setting: Setting) -> Game:
    first = zero_ad(setting)
    [(config, settings)] = first.home_files.items()
    lower = 'shadows = "false"\nwaterfancyeffects = "false"\nwaterreflection = "false"\nmaterialmgr.quality = "2"\n'
    second_plays = {
        "new-map": SecondPlay(replace(first, command=[*first.command[:-1], "-autostart=scenarios/arcadia"]), 90),
        "new-options": SecondPlay(replace(first, home_files={config: settings + lower})),
    }
    return Game(ZERO_AD_FILES, first, second_plays)


def warzone_plays(setting: Setting, suite: str = "bookworm") -> Game:
    """Unstable's build of Warzone 2100 calls a null vkGetDeviceProcAddr when it starts, with or without layers."""
    setting.require_container()
    root = CACHE / f"warzone-{suite}"
    if not (root / "fetched").exists():
        unpack = SOURCE / "tests/drivers/unpack-debian"
        subprocess.run([unpack, "--with-dependencies", suite, root, "warzone2100"], check=True)
        (root / "fetched").touch()
    files = root / "usr/share/games/warzone2100"
    command: Words = [max(root.glob("usr/games/warzone2100*")), f"--datadir={files}", "--gfxbackend=vulkan"]
    command += ["--window", "--resolution=640x480", "--nosound"]
    # The driver needs unstable's libraries, so the game's release supplies only those that unstable lacks.
    folders = [
        LIBRARIES,
        *(f"{root}{each}" for each in (LIBRARIES, f"{LIBRARIES}/pulseaudio", "/lib/x86_64-linux-gnu")),
    ]
    menu = Launch(command, {"LD_LIBRARY_PATH": ":".join(folders)}, needs_display=True, end_after_frames=100)
    skirmish = replace(menu, command=[*command, "--autogame", "--skirmish=highground.json"], end_after_frames=300)
    return Game(str(files), menu, {"skirmish": SecondPlay(skirmish, 70)})


GAMES: dict[str, Callable[[Setting], Game]] = {"0ad": zero_ad_plays, "warzone": warzone_plays}


def recorded_pipelines(cache: Path) -> int:
    [file] = cache.glob("*/cache.sqlite")
    with closing(sqlite3.connect(file)) as database:
        return int(
            database.execute("SELECT count(*) FROM entries WHERE CAST(name AS TEXT) = 'pipelines'").fetchone()[0]
        )


def calls_that_compiled(step: Step) -> int:
    return sum(
        any(
            is_compile(each) and 0 <= each.start_ns - call.start_ns < call.duration_ns for each in game.driver_creations
        )
        for game in step.game
        for call in game.pipeline_calls
    )


def measure(
    name: str, setting: Setting, folder: Path, preheat_settings: list[str], validate: bool
) -> dict[str, Prediction]:
    """Preheat's recordings tell which pipelines are new, and the driver tells which calls compiled."""
    if not setting.driver.keeps_compiled_data:
        raise Absent("this driver keeps no compiled data, so a compile cannot be told from a hit")
    game = GAMES[name](setting)
    player = Player(name, game.first_play, setting, folder, preheat_settings)
    player.play("first", under_preheat=True, validate=False)
    precompiled = player.precompile("precompile", validate=validate, files=[game.files])
    saved = player.preheat_cache.rename(folder / "preheat-cache-after-precompile")
    results = {}
    for play, (launch, goal_percent) in game.second_plays.items():
        player.launch = replace(launch, environment=launch.environment | COMPILING_IN_CALLS)
        plain = player.play(f"{play}.plain", under_preheat=False, validate=True) if validate else None
        shutil.rmtree(player.preheat_cache, ignore_errors=True)
        shutil.copytree(saved, player.preheat_cache)
        player.delete_driver_cache()
        second = player.play(play, under_preheat=True, validate=validate)
        if not (new := recorded_pipelines(player.preheat_cache) - recorded_pipelines(saved)):
            raise Failed(f"the play {play} created no new pipeline")
        messages = sorted((precompiled.messages + second.messages).keys() - set(plain.messages if plain else []))
        results[f"{name}/{play}"] = Prediction(new, new - calls_that_compiled(second), goal_percent, messages)
    return results

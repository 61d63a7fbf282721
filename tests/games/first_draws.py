"""Compares the first play of a Direct3D 11 program that creates each shader at its first draw: without Preheat, and
after `precompile --dxvk` of its files."""

import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

import real_programs
from comparison import compare_pictures, is_compile, require_same_work
from debian_root import LIBRARIES, Words
from first_play import WAIT_GROUPS
from plays import Failed, Player, Step
from real_programs import Absent, Setting
from table import number, print_table

PROGRAMS = ("dxvk", "dxvk-no-heaps", "dxvk-wine")
WAIT_GOAL = 20


class Game:
    """The program and its shaders in a folder of their own, as a game is installed. Its DXVK stays the same."""

    def __init__(self, name: str, setting: Setting, folder: Path, preheat_settings: list[str]) -> None:
        setting.require_container()
        launch = real_programs.PROGRAMS[name](setting)
        *wine, program, _ = launch.command
        self.files = folder / "Garden"
        shutil.copytree(real_programs.dxbc_folder(setting), self.files / "shaders")
        self.executable = Path(shutil.copy(program, self.files / ("garden.exe" if wine else "garden")))
        self.dxvk = self.files if wine else Path(LIBRARIES)
        for library in Path(program).parent.glob("*.dll") if wine else ():
            shutil.copy(library, self.files)
        shaders = f"{'Z:' if wine else ''}{self.files}/shaders"
        command: Words = [*wine, self.executable, shaders, "--at-first-draw"]
        # Preheat's commands get what a player would set for them too, and each step has a new home folder.
        variables = {name: value for name, value in launch.environment.items() if name == "DXVK_CONFIG"}
        variables |= {"XDG_STATE_HOME": str(folder / "state")} | ({"WINELOADER": str(wine[0])} if wine else {})
        driver = replace(setting.driver, environment=setting.driver.environment | variables)
        launch = replace(launch, command=command, working_folder=self.files)
        self.player = Player(name, launch, replace(setting, driver=driver), folder, preheat_settings)

    def precompile(self, name: str, *, validate: bool = False) -> Step:
        words: Words = ["precompile", self.files, "--dxvk", self.dxvk]
        return self.player.command(name, words, validate=validate, has_display=self.player.launch.needs_display)


def libraries_compiled(step: Step) -> int:
    return sum(
        is_compile(each) and each.pipeline.kind == "library" for game in step.game for each in game.driver_creations
    )


@dataclass
class Play:
    wait_ms: float
    links_ms: float  # The part of that which made fast links and libraries without shaders.
    background_ms: float  # Whole pipelines on DXVK's own threads, while it draws with fast links.
    frames_ms: float  # As the program timed them.
    load_average: float


@dataclass
class FirstDraws:
    device: str
    pictures: str
    libraries_compiled: dict[str, int]  # These two are by side: without and prepared.
    plays: dict[str, list[Play]]

    def ratio(self, figure: str) -> float:
        without, prepared = (median(getattr(play, figure) for play in self.plays[side]) for side in self.plays)
        return float(without / prepared)

    def misses(self) -> list[str]:
        goals = {
            "wait": self.ratio("wait_ms") >= WAIT_GOAL,
            "compiled": self.libraries_compiled["prepared"] == 0 < self.libraries_compiled["without"],
            "pictures": self.pictures != "different",
        }
        return [goal for goal, is_met in goals.items() if not is_met]


def figures(step: Step, output: Path) -> Play:
    if len(step.game) != 1:
        raise Failed(f"Preheat gave the shaders to DXVK again during play; see {output}")
    [game] = step.game
    frames = re.search(r"^frames (\d+)", output.read_text(errors="replace"), re.MULTILINE)
    assert frames and game.totals
    all_ns = sum(game.totals.by_group[group].total_ns for group in WAIT_GROUPS)
    background_ns = sum(
        call.duration_ns
        for call in game.pipeline_calls
        if call.kind == "whole" and call.thread not in game.render_threads
    )
    links_ns = sum(call.duration_ns for call in game.pipeline_calls if call.only_links)
    return Play(
        (all_ns - background_ns) / 1e6, links_ns / 1e6, background_ns / 1e6, int(frames[1]) / 1e3, step.load_average
    )


def measure(name: str, setting: Setting, folder: Path, preheat_settings: list[str], rounds: int) -> FirstDraws:
    if not setting.driver.keeps_compiled_data:
        raise Absent("this driver keeps no compiled data")
    game = Game(name, setting, folder, preheat_settings)
    player = game.player
    game.precompile("precompile")
    precompiled = player.preheat_cache.rename(folder / "preheat-cache-after-precompile")
    steps: dict[str, list[Step]] = {"without": [], "prepared": []}
    plays: dict[str, list[Play]] = {side: [] for side in steps}

    def play(side: str, label: str, count_compiles: bool) -> Step:
        player.delete_driver_cache()
        shutil.rmtree(player.preheat_cache, ignore_errors=True)
        shutil.copytree(precompiled, player.preheat_cache)
        step = player.play(label, under_preheat=side == "prepared", validate=False, count_compiles=count_compiles)
        steps[side].append(step)
        return step

    compiled = {side: libraries_compiled(play(side, f"{side}.counted", True)) for side in steps}
    for round_number in range(rounds):
        for side in reversed(steps) if round_number % 2 else steps:
            label = f"{side}.{round_number}"
            plays[side].append(figures(play(side, label, False), folder / label / "output"))
    require_same_work(steps["without"] + steps["prepared"])
    pictures = compare_pictures(steps["without"], steps["prepared"]) if player.driver.draws else "not drawn"
    return FirstDraws(steps["without"][0].game[0].device, pictures, compiled, plays)


def print_results(results: dict[str, FirstDraws]) -> None:
    for device in {result.device for result in results.values()}:
        print(f"First draws on {device}, with the goals in brackets:")
    print_table(
        [
            {
                "program": name,
                f"wait, without ÷ prepared ({WAIT_GOAL})": number(result.ratio("wait_ms")),
                "frames, without ÷ prepared": number(result.ratio("frames_ms")),
                "libraries compiled, without and prepared (0)": ", ".join(map(str, result.libraries_compiled.values())),
                "pictures": result.pictures,
                "missed": ", ".join(result.misses()),
            }
            for name, result in results.items()
        ]
    )
    columns = {
        "wait, ms": "wait_ms",
        "of that, fast links": "links_ms",
        "in the background, ms": "background_ms",
        "frames, ms": "frames_ms",
        "load average": "load_average",
    }
    print_table(
        [
            {"program": name, "play": side}
            | {title: ", ".join(number(getattr(play, figure)) for play in plays) for title, figure in columns.items()}
            for name, result in results.items()
            for side, plays in result.plays.items()
        ]
    )

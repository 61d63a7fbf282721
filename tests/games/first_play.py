"""Compares a program's first play, with every cache empty, without and with Preheat."""

import shutil
from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass
from statistics import median

from comparison import compare_pictures, delete_compiled_data, require_same_work
from layer_logs import GROUPS
from plays import Player, Step
from table import number, print_table

DEFAULT_PROGRAMS = ("dawn", "many-pipelines", "godot", "dxvk", "ggml")
PLAYED_WITH_WAIT_BRIEFLY = ("dawn", "godot")
# The goals are for 16 cores.
WAIT_GOALS = {"dawn": 4, "many-pipelines": 10}
LAST_FRAME_GOAL = 1.03
SLOW_FRAME_MS = 20
# A present waits for the display, and not for shaders.
WAIT_GROUPS = tuple(group for group in GROUPS if group != "present")
SLOW_FRAME_CAUSES = {"binds and draws": ("bind", "draw"), "creation": ("create",), "all calls": WAIT_GROUPS}


@dataclass
class Play:
    wait_ms: dict[str, float]  # By group of calls, added over all threads.
    last_frame_s: float | None
    frames: int
    slow_frames: dict[str, dict[int, float]]  # By the keys of SLOW_FRAME_CAUSES.
    load_average: float

    @property
    def total_wait_ms(self) -> float:
        return sum(self.wait_ms.values())


@dataclass
class FirstPlays:
    program: str
    device: str
    pictures: str
    plays: dict[str, list[Play]]  # By side: without, with, and if they were played, second and wait_briefly.

    def wait_ms(self, side: str) -> float:
        return median(play.total_wait_ms for play in self.plays[side])

    def wait_ratio(self, side: str) -> float:
        return self.wait_ms("without") / self.wait_ms(side)

    def last_frame_times(self, side: str) -> list[float]:
        return [play.last_frame_s for play in self.plays[side] if play.last_frame_s]

    def last_frame_ratio(self, side: str) -> float | None:
        times = self.last_frame_times(side)
        return median(times) / median(self.last_frame_times("without")) if times else None

    def misses(self) -> list[str]:
        goals = {
            "wait": self.wait_ratio("with") >= WAIT_GOALS.get(self.program, 0),
            "last frame": (self.last_frame_ratio("with") or 0) <= LAST_FRAME_GOAL,
            "pictures": self.pictures != "different",
        }
        return [goal for goal, is_met in goals.items() if not is_met]


def slow_frames(step: Step, groups: Container[str]) -> dict[int, float]:
    """The milliseconds that threads which bind or submit spent in these calls, by frame number from 1."""
    wait_ms: dict[int, float] = defaultdict(float)
    for process in step.game:
        presents = process.totals and process.totals.by_group["present"].calls
        for call in process.long_calls:
            if call.group in groups and call.thread in process.render_threads:
                wait_ms[1 + (call.presents_before if presents else call.submissions_before)] += call.duration_ns / 1e6
    return {frame: wait for frame, wait in sorted(wait_ms.items()) if wait > SLOW_FRAME_MS}


def figures(step: Step) -> Play:
    totals = [process.totals for process in step.game if process.totals]
    return Play(
        wait_ms={group: sum(each.by_group[group].total_ns for each in totals) / 1e6 for group in WAIT_GROUPS},
        last_frame_s=step.last_frame_s,
        frames=sum(each.frame_ends.calls for each in totals),
        slow_frames={cause: slow_frames(step, groups) for cause, groups in SLOW_FRAME_CAUSES.items()},
        load_average=step.load_average,
    )


def measure(program: str, player: Player, rounds: int, with_second_play: bool) -> FirstPlays:
    steps: dict[str, list[Step]] = defaultdict(list)

    def play(side: str) -> None:
        player.delete_driver_cache()
        if side == "second":
            delete_compiled_data(player.preheat_cache)
        else:
            shutil.rmtree(player.preheat_cache, ignore_errors=True)
        settings = ["shaders.when_not_ready=wait_briefly"] if side == "wait_briefly" else []
        name, under_preheat = f"{side}.{len(steps[side])}", side != "without"
        steps[side].append(
            player.play(name, under_preheat=under_preheat, validate=False, count_compiles=False, settings=settings)
        )

    with_preheat = ["with", "second"] if with_second_play else ["with"]
    for round_number in range(rounds):
        # A play is slower or quicker for the one before it, so the sides take turns to go first.
        for side in [*with_preheat, "without"] if round_number % 2 else ["without", *with_preheat]:
            play(side)
        if program in PLAYED_WITH_WAIT_BRIEFLY:
            play("wait_briefly")

    complete = [step for side in with_preheat for step in steps[side]]
    require_same_work(steps["without"] + complete)
    return FirstPlays(
        program=program,
        device=steps["without"][0].game[0].device,
        pictures=compare_pictures(steps["without"], complete) if player.driver.draws else "not drawn",
        plays={side: list(map(figures, played)) for side, played in steps.items()},
    )


def goals_row(result: FirstPlays) -> dict[str, str]:
    goal = f" ({WAIT_GOALS[result.program]})" if result.program in WAIT_GOALS else ""
    last_frame = result.last_frame_ratio("with")
    return {
        "program": result.program,
        "wait, without ÷ with": number(result.wait_ratio("with")) + goal,
        f"time to the last frame, with ÷ without ({LAST_FRAME_GOAL})": f"{last_frame:.3f}" if last_frame else "",
        "pictures": result.pictures,
        "missed": ", ".join(result.misses()),
    }


def times_row(result: FirstPlays, side: str) -> dict[str, str]:
    plays = result.plays[side]
    return {
        "program": result.program,
        "play": side,
        "wait, ms": ", ".join(number(play.total_wait_ms) for play in plays),
        **{group: number(round(median(play.wait_ms[group] for play in plays), 2)) for group in WAIT_GROUPS},
        "last frame, s": ", ".join(map(number, result.last_frame_times(side))),
        "load average": number(max(play.load_average for play in plays)),
    }


def slow_frames_row(result: FirstPlays, side: str) -> dict[str, str]:
    plays = result.plays[side]
    row = {"program": result.program, "play": side, "frames": str(max(play.frames for play in plays))}
    for cause in SLOW_FRAME_CAUSES:
        rounds = [play.slow_frames[cause] for play in plays]
        listed = " ".join(f"{frame}:{wait_ms:.0f}" for frame, wait_ms in max(rounds, key=len).items())
        row[cause] = ", ".join(str(len(each)) for each in rounds) + (f" ({listed})" if listed else "")
    return row


def print_results(results: list[FirstPlays]) -> None:
    for device in {result.device for result in results}:
        print(f"First plays on {device}, with the goals in brackets:")
    print_table([goals_row(result) for result in results])
    if times := [times_row(result, side) for result in results for side in result.plays]:
        print("\nEach round's figures, and the median wait in each group of calls:")
        print_table(times)
    with_policy = [result for result in results if "wait_briefly" in result.plays]
    if slow := [slow_frames_row(result, side) for result in with_policy for side in result.plays]:
        print(f"\nFrames that wait over {SLOW_FRAME_MS} ms in each round, and the worst round's as FRAME:MILLISECONDS:")
        print_table(slow)

"""The steps that compare a program without and with Preheat, and the figures that come of them."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from layer_logs import DriverCreation, Pipeline
from plays import Failed, Player, Step

# If compiled data were left in another table, the workers would not build it again, and it would not count as replayed.
TABLES_OF_COMPILED_DATA = ("driver_data", "parts", "prepared", "usage", "predictions", "failed_builds")
# Without Preheat and with it, each with the driver's cache empty and then as that play left it.
TIMED_PLAYS = ("cold", "warm", "prepared", "again")


@dataclass
class Timing:
    """Of one play that has no validation layer."""

    creation_ms: float  # In the calls that create pipelines and modules, added over all threads.
    creation_calls: int
    longest_creation_ms: float
    fast_link_ms: float  # The part of creation_ms that made fast links and libraries without shaders.
    other_calls: dict[str, dict[str, float]]
    compiled_in_calls: int  # Inside a call of the program, on its thread.
    compiled_on_other_threads: int  # In the program's process, on Preheat's threads.
    compiled_but_new: int  # Those of both that the recorded play never created.
    compiled_by_workers: int  # Behind play.
    fast_links: int
    load_average: float

    @property
    def compiled(self) -> int:
        return self.compiled_in_calls + self.compiled_on_other_threads


@dataclass
class Comparison:
    device: str
    created: dict[str, int]  # Distinct pipelines of the recorded play, by kind.
    to_replay: int
    replayed: int
    messages_without: dict[str, int]
    new_messages: dict[str, list[str]]  # By step.
    pictures: str
    timings: dict[str, list[Timing]]  # By the names of TIMED_PLAYS, if the driver keeps compiled data.

    def median(self, name: str) -> Timing:
        plays = sorted(self.timings[name], key=lambda play: play.creation_ms)
        return plays[len(plays) // 2]

    @property
    def compiled_in_play(self) -> int:
        return max(play.compiled for play in self.timings["prepared"])


def delete_compiled_data(cache: Path) -> None:
    for file in cache.glob("*/cache.sqlite"):
        with closing(sqlite3.connect(file)) as database, database:
            marks = ", ".join("?" * len(TABLES_OF_COMPILED_DATA))
            database.execute(f"DELETE FROM entries WHERE CAST(name AS TEXT) IN ({marks})", TABLES_OF_COMPILED_DATA)


def created_by(step: Step) -> set[Pipeline]:
    return {pipeline for process in step.game for pipeline in process.created}


def require_same_work(steps: Iterable[Step]) -> None:
    # Zink makes no fast link where the optimised one is ready, so those may differ.
    counts = [sum(each.has_code_to_compile for each in created_by(step)) for step in steps if step.game]
    if min(counts) < 0.8 * max(counts):
        raise Failed(f"its plays did not do the same work: they created {counts} distinct pipelines")


def is_compile(creation: DriverCreation) -> bool:
    if creation.outcome == "unknown":
        raise Failed("a create info has a struct that the compile counter cannot copy; add it to size_of()")
    return creation.outcome == "compiled" and creation.pipeline.has_code_to_compile


def timing(step: Step, recorded: set[Pipeline], under_preheat: bool) -> Timing:
    calls = [call for process in step.game for call in process.module_calls + process.pipeline_calls]
    creations = [(process, creation) for process in step.game for creation in process.driver_creations]
    compiles = [(process, creation) for process, creation in creations if is_compile(creation)]
    in_calls = sum(process.is_inside_a_call(creation) for process, creation in compiles)
    # The counter's failed attempts must not make Preheat look better, so only a play without it is rid of them.
    lost_ns = 0 if under_preheat else sum(creation.lost_ns for _, creation in creations)
    other_calls: dict[str, dict[str, float]] = {}
    for group in "bind", "draw", "submit":
        sums = [process.totals.by_group[group] for process in step.game if process.totals]
        other_calls[group] = {
            "calls": sum(each.calls for each in sums),
            "total_ms": sum(each.total_ns for each in sums) / 1e6,
            "longest_ms": max(each.longest_ns for each in sums) / 1e6,
        }
    return Timing(
        creation_ms=(sum(call.duration_ns for call in calls) - lost_ns) / 1e6,
        creation_calls=len(calls),
        longest_creation_ms=max(call.duration_ns for call in calls) / 1e6,
        fast_link_ms=sum(call.duration_ns for call in calls if call.only_links) / 1e6,
        other_calls=other_calls,
        compiled_in_calls=in_calls,
        compiled_on_other_threads=len(compiles) - in_calls,
        compiled_but_new=sum(c.pipeline in created_by(step) - recorded for _, c in compiles),
        compiled_by_workers=sum(is_compile(each) for worker in step.workers for each in worker.driver_creations),
        fast_links=sum(creation.pipeline.kind == "fast-link" for _, creation in creations),
        load_average=step.load_average,
    )


def compare_pictures(without: list[Step], under_preheat: list[Step]) -> str:
    pictures = {step.picture for step in without}
    if len(pictures) > 1:
        return "not deterministic"
    if not (picture := pictures.pop()):
        return "not compared"
    if picture[1] < 2:
        raise Failed("the picture has one colour, so it would be identical whatever Preheat did")
    return "identical" if all(step.picture == picture for step in under_preheat) else "different"


def compare(player: Player, rounds: int) -> Comparison:
    timed = player.driver.keeps_compiled_data
    steps: dict[str, Step] = {}

    def play(name: str, *, under_preheat: bool, validate: bool) -> None:
        steps[name] = player.play(name, under_preheat=under_preheat, validate=validate)
        require_same_work(steps.values())

    def those(*names: str) -> list[Step]:
        return [step for name, step in steps.items() if name.split(".")[0] in names]

    def pictures() -> str:
        return compare_pictures(those("cold", "warm", "plain"), those("recorded", "prepared", "again", "handed-over"))

    def delete_driver_cache() -> None:
        # lavapipe's holds only what it compiles at a draw, which no figure here depends on.
        if timed:
            player.delete_driver_cache()

    if timed:
        play("cold", under_preheat=False, validate=False)
        for number in range(rounds):
            play(f"warm.{number}", under_preheat=False, validate=False)
    play("plain", under_preheat=False, validate=True)
    delete_driver_cache()
    play("recorded", under_preheat=True, validate=True)

    delete_driver_cache()
    delete_compiled_data(player.preheat_cache)
    steps["replay"] = player.precompile("replay", validate=True)
    for number in range(rounds if timed else 0):
        delete_driver_cache()
        saved = player.folder / "preheat-cache-after-replay"
        shutil.copytree(player.preheat_cache, saved)
        play(f"prepared.{number}", under_preheat=True, validate=False)
        play(f"again.{number}", under_preheat=True, validate=False)
        shutil.rmtree(player.preheat_cache)
        saved.rename(player.preheat_cache)
    delete_driver_cache()
    play("handed-over", under_preheat=True, validate=True)
    if player.driver.draws and not timed and pictures() == "different":
        player.delete_driver_cache()
        play("plain.1", under_preheat=False, validate=False)

    recorded = created_by(steps["recorded"])
    to_replay = {pipeline for pipeline in recorded if pipeline.has_code_to_compile}
    replayed = {creation.pipeline for worker in steps["replay"].workers for creation in worker.driver_creations}
    known = steps["plain"].messages
    return Comparison(
        device=steps["plain"].game[0].device,
        created=dict(Counter(pipeline.kind for pipeline in recorded)),
        to_replay=len(to_replay),
        replayed=len(to_replay & replayed),
        messages_without=dict(known),
        new_messages={
            name: new for name, step in steps.items() if (new := sorted(step.messages.keys() - known.keys()))
        },
        pictures=pictures() if player.driver.draws else "not drawn",
        timings={
            name: [timing(step, recorded, name in ("prepared", "again")) for step in those(name)]
            for name in TIMED_PLAYS
            if timed
        },
    )

#!/usr/bin/env python3
"""Runs Preheat's benchmarks, and prints each ratio beside its goal. Both sides of a ratio come from this one run."""

import argparse
import re
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import caches
import catalog_costs
import lists
import many_games
import packs
import recipes
import replay_cost
import scanning
import unity_bundles
import updates
from measure import Finished, Words, compare, delete_driver_data, expect, figures, report, run


class Bench:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.build: Path = options.build
        self.materials: int = options.materials
        self.programs: int = options.programs
        self.memory_mib: int = options.memory_mib
        self.rounds: int = options.rounds
        self.weight = [] if options.light else ["--heavy"]
        self.folder = folder
        self.game = cache(self.write_game)

    def write_game(self, materials: int) -> Path:
        files = self.folder / f"game-{materials}"
        run(self.build / "bin/preheat-demo", "write", files, "--materials", materials, *self.weight, "--json")
        return files

    def new_cache(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))

    def copy_of(self, cache_dir: Path) -> Path:
        return Path(shutil.copytree(cache_dir, self.new_cache(), dirs_exist_ok=True))

    def precompile(self, materials: int, cache_dir: Path) -> Finished:
        done = run(self.build / "bin/preheat", "precompile", self.game(materials), "--cache-dir", cache_dir, "--json")
        expect(done.result["failed"] + done.result["left"] == 0, "precompile left something undone")
        return done

    def play(self, materials: int, cache_dir: Path, *flags: str) -> dict[str, Any]:
        demo = self.build / "bin/preheat-demo"
        return run(demo, "play", self.game(materials), "--cache-dir", cache_dir, "--json", *flags).result

    def first_play(self) -> None:
        cold = self.play(self.materials, self.new_cache(), "--cold")
        plays = []
        for _ in range(self.rounds):
            cache_dir = self.new_cache()
            self.precompile(self.materials, cache_dir)
            plays.append(self.play(self.materials, cache_dir))
        on_demand = self.play(self.materials, cache_dir, "--set", "vulkan.preload_mib=0")
        for play in [*plays, on_demand]:
            expect(play["image_sha256"] == cold["image_sha256"], "the last frames differ")
            expect(play["draws_skipped"] + play["translated_live"] == 0, "a draw was left out or translated live")
        waits = [play["wait_ms"] for play in plays]
        worst = [play["worst_frame_wait_ms"] for play in plays]
        report(
            "wait_ms cold / preheated",
            cold["wait_ms"] / statistics.median(waits),
            "at least 200",
            f"{cold['wait_ms']:.0f} ms against {figures(waits)} ms, on {cold['device']}",
        )
        report(
            "worst_frame_wait_ms, preheated",
            statistics.median(worst),
            "at most 2.5",
            f"{figures(worst)}; cold {cold['worst_frame_wait_ms']:.0f}",
        )
        print(
            f"     without preloading: {cold['wait_ms'] / on_demand['wait_ms']:.0f} ({on_demand['wait_ms']:.0f} ms), "
            f"and {on_demand['worst_frame_wait_ms']:.2f} in the worst frame"
        )

    def policies(self) -> None:
        later = ("--set", "shaders.compile=later")
        prepared = self.new_cache()
        self.precompile(self.materials, prepared)
        plays = [self.play(self.materials, self.new_cache(), *later) for _ in range(self.rounds)]
        waits = [play["skippable_wait_p999_ms"] for play in plays]
        report(
            "a frame's wait in ms for draws that may be left out, 99.9th percentile",
            statistics.median(waits),
            "at most 3.0",
            f"{figures(waits)}, with {figures([play['draws_skipped'] for play in plays])} draws left out",
        )

        # The first frame's targets are new, so its draws wait under any scheduler.
        first_frame = self.new_cache()
        self.play(self.materials, first_frame, "--frames", "1", *later)
        translated = self.copy_of(first_frame)
        delete_driver_data(translated)
        starts: dict[str, list[float]] = {"empty": [], "translated": [], "first frame": [], "all": []}
        for _ in range(2 * self.rounds + 1):
            sides = [self.new_cache(), translated, first_frame, prepared]
            for times, cache_dir in zip(starts.values(), sides, strict=True):
                times.append(self.play(self.materials, self.copy_of(cache_dir), "--frames", "1", *later)["start_ms"])
        compare(
            "start_ms under later, with an empty cache / all prepared",
            starts["empty"],
            starts["all"],
            "at most 1.2",
            "ms",
        )
        for name, what in ("translated", "only the driver left to work"), ("first frame", "the first frame prepared"):
            ratio = statistics.median(starts[name]) / statistics.median(starts["all"])
            print(f"     with {what}: {ratio:.3g}; {figures(starts[name])} ms")

        # The route is ready on both sides. One also has the files of a level that is never reached.
        larger = self.folder / "larger"
        shutil.copytree(self.game(self.materials), larger)
        demo = self.build / "bin/preheat-demo"
        run(demo, "write", larger / "unseen", "--materials", 2 * self.materials, "--seed", 2, *self.weight, "--json")
        flags = ("--size", "1280x720", "--set", "vulkan.optimised_link=off", *later, "--json")
        busy, quiet = [], []
        for _ in range(self.rounds):
            played = run(demo, "play", larger, "--cache-dir", self.copy_of(prepared), *flags).result
            expect(played["percent"] < 100 and played["compiled_live"] == 0, "the work ended early, or held up a frame")
            busy.append(played["render_p99_ms"])
            quiet.append(self.play(self.materials, self.copy_of(prepared), *flags[:-1])["render_p99_ms"])
        compare("frame time with background work / without, 99th percentile", busy, quiet, "at most 1.1", "ms")

    def under_layer(self, cache_dir: Path, *settings: str) -> Words:
        flags = [word for setting in settings for word in ("--set", setting)]
        return [self.build / "bin/preheat", "run", "--cache-dir", cache_dir, *flags, "--"]

    def precompile_plain(self, cache_dir: Path, *words: str | Path) -> Finished:
        preheat = self.build / "bin/preheat"
        return run(preheat, "precompile", *words, "--game", "preheat-demo", "--cache-dir", cache_dir, "--json")

    def plain(self, cache_dir: Path | None, *flags: str, drivers_cache: Path | None = None) -> dict[str, Any]:
        """With a cache, under the layer."""
        layer = self.under_layer(cache_dir) if cache_dir else []
        demo: Words = [self.build / "bin/preheat-demo", "play", self.game(self.materials), "--plain", "--json"]
        return run(*layer, *demo, *flags, drivers_cache=drivers_cache).result

    def layer(self) -> None:
        recorded, warm = self.new_cache(), self.new_cache()
        self.game(self.materials)
        # Each takes one core for a minute or more. At the same time, they meet the same machine.
        with ThreadPoolExecutor(3) as pool:
            plays = [pool.submit(self.plain, None), pool.submit(self.plain, recorded)]
            pool.submit(self.plain, None, drivers_cache=warm).result()
        cold, recording = (play.result() for play in plays)
        compare(
            "pipeline creation while recording / without",
            [recording["wait_ms"]],
            [cold["wait_ms"]],
            "at most 1.02",
            "ms",
        )

        expect(delete_driver_data(recorded) > 1, "the layer kept no driver data")
        bare_loop = self.build / "tests/bin/bench_bare_loop"
        calls = run(bare_loop, "plan-replay", recorded, "preheat-demo", self.folder / "replay").result
        ours, bare = [], []
        for _ in range(self.rounds):
            ready = self.copy_of(recorded)
            done = self.precompile_plain(ready, "--set", "predict.limit=0")
            expect(calls.items() <= done.result.items(), "the two do other work")
            ours.append(done.seconds)
            bare.append(run(bare_loop, "replay", self.folder / "replay").seconds)
        compare("replay / bare loop, in pipelines a second", bare, ours, "at least 0.95", "s")

        def waits(cache_dir: Path | None, drivers_cache: Path | None) -> list[float]:
            plays = [self.plain(cache_dir, drivers_cache=drivers_cache) for _ in range(self.rounds)]
            expect(all(play["image_sha256"] == cold["image_sha256"] for play in plays), "the last frames differ")
            return [play["wait_ms"] for play in plays]

        compare("wait_ms without the layer / under it", [cold["wait_ms"]], waits(ready, None), "at least 200", "ms")
        compare("the same, with the driver's own cache warm", waits(None, warm), waits(ready, warm), "at least 8", "ms")

    def frame_time(self) -> None:
        # The median frame creates no pipeline: the last 66 of these show no new material.
        busy: Words = [self.build / "bin/preheat-demo", "play", self.game(12), "--plain", "--draws", "5000", "--json"]
        cache_dir = self.new_cache()
        run(*self.under_layer(cache_dir), *busy)
        self.precompile_plain(cache_dir)
        goals = {"wait": "at most 1.01", "wait_briefly": "at most 1.02"}
        sides = [(policy, self.under_layer(cache_dir, f"shaders.when_not_ready={policy}")) for policy in goals]
        sides.append(("without", []))
        times: dict[str, list[float]] = defaultdict(list)
        # It only shortens the first frames.
        drivers_cache = self.new_cache()
        for number in range(8 * self.rounds):
            # A play is slower or quicker for the one before it.
            for side, layer in sides[:: (-1) ** number]:
                times[side].append(run(*layer, *busy, drivers_cache=drivers_cache).result["render_median_ms"])
        for policy, goal in goals.items():
            compare(f"frame time under the layer with {policy} / without", times[policy], times["without"], goal, "ms")

    def prediction(self) -> None:
        # A material is first seen in the frame that has its number.
        tenth = ("--frames", str(self.materials // 10))
        cold, cold_tenth = self.plain(None), self.plain(None, *tenth)
        predicted = self.new_cache()
        self.plain(predicted, *tenth)
        done = self.precompile_plain(predicted, self.game(self.materials))
        rest = []
        for _ in range(self.rounds):
            cache_dir = self.copy_of(predicted)
            played = self.plain(cache_dir)
            expect(played["image_sha256"] == cold["image_sha256"], "the last frames differ")
            rest.append(played["wait_ms"])
        # The recorded tenth's waits stay in ours, which can only lower the ratio.
        unplayed = [cold["wait_ms"] - cold_tenth["wait_ms"]]
        compare("wait_ms without the layer / under it, on what was never played", unplayed, rest, "at least 50", "ms")
        status = run(self.build / "bin/preheat", "status", "--game", "preheat-demo", "--cache-dir", cache_dir, "--json")
        print(
            f"     play used {status.result['predictions_used']} of {status.result['predictions']} predictions, "
            f"from a precompile of {done.seconds:.0f} s, on {cold['device']}"
        )

        policies = ("shaders.compile=later", "shaders.when_not_ready=wait_briefly")
        demo: Words = [self.build / "bin/preheat-demo", "play", self.game(self.materials), "--plain", "--json"]
        waits, delays = [], []
        for _ in range(self.rounds):
            log = self.new_cache() / "log"
            layer = self.under_layer(self.new_cache(), *policies, "log.level=debug", f"log.file={log}")
            waits.append(run(*layer, *demo).result["wait_ms"])
            frames = re.findall(r"built in frame (\d+), and is first drawn with in frame (\d+)", log.read_text())
            delays += [int(drawn) - int(built) for built, drawn in frames]
        expect(bool(delays), "no creation returned early")
        compare("wait_ms without the layer / on a first play under it", [cold["wait_ms"]], waits, "at least 20", "ms")
        report("frames from a build's end to its first draw", max(delays), "at most 2", f"the worst of {len(delays)}")

    def ready(self) -> None:
        cache_dir = self.new_cache()
        runs = [run(self.build / "tests/bin/bench_ready", cache_dir).result for _ in range(self.rounds)]
        lookup, ask, bind = ([done[key] for done in runs] for key in ("lookup_ns", "ask_ns", "bind_ns"))
        compare("asking for a ready pipeline / a hash map lookup", ask, lookup, "at most 3", "ns")
        print(f"     with the calls that bind it and set its state, each doing nothing: {figures(bind)} ns")

    def recipes(self) -> None:
        recipes.measure_recipes(self.build, self.folder, self.rounds)

    def throughput(self) -> None:
        bare_loop = self.build / "tests/bin/bench_bare_loop"
        calls = run(bare_loop, "plan", self.game(self.materials), self.folder / "calls").result
        ours, bare = [], []
        for _ in range(self.rounds):
            done = self.precompile(self.materials, self.new_cache())
            expect(calls.items() <= done.result.items(), "the two do other work")
            ours.append(done.seconds)
            bare.append(run(bare_loop, "run", self.folder / "calls").seconds)
        report(
            "precompile / bare loop, in items a second",
            statistics.median(bare) / statistics.median(ours),
            "at least 0.95",
            f"{figures(ours)} s against {figures(bare)} s, for {calls['programs']} programs",
        )

    def scale(self) -> None:
        sizes = [self.materials, 10 * self.materials]
        folders = [self.new_cache() for _ in sizes]
        small, large = (self.precompile(size, cache_dir) for size, cache_dir in zip(sizes, folders, strict=True))
        again = [self.precompile(sizes[1], folders[1]) for _ in range(self.rounds)]
        expect(
            all(done.result["translated"] + done.result["built"] == 0 for done in again), "a second run made something"
        )
        compare("precompile's time at ten times the materials", [large.seconds], [small.seconds], "at most 10", "s")
        seconds = [done.seconds for done in again]
        report(
            f"second precompile / first, at {sizes[1]} materials",
            statistics.median(seconds) / large.seconds,
            "at most 0.02",
            f"{figures(seconds)} s against {large.seconds:.1f} s",
        )
        report(
            "peak memory of precompile at ten times the materials",
            large.peak_mib / small.peak_mib,
            "at most 1.5",
            f"{large.peak_mib:.0f} MiB against {small.peak_mib:.0f} MiB, workers included",
        )
        starts: list[list[float]] = [[], []]
        for _ in range(self.rounds):
            for times, size, cache_dir in zip(starts, sizes, folders, strict=True):
                times.append(self.play(size, cache_dir, "--frames", "2")["start_ms"])
        report(
            "start_ms at ten times the materials",
            statistics.median(starts[1]) / statistics.median(starts[0]),
            "at most 1.5",
            f"{figures(starts[1])} ms against {figures(starts[0])} ms",
        )

    def replay_cost(self) -> None:
        replay_cost.measure_replay_cost(self.build, self.game(self.materials), self.folder, self.rounds)

    def list_size(self) -> None:
        recorded = self.new_cache()
        self.plain(recorded)
        lists.measure_size(self.build, recorded, "preheat-demo")

    def catalog_update(self) -> None:
        catalog_costs.measure_updates(self.build, self.game(self.materials), self.materials, self.folder)

    def publishing(self) -> None:
        catalog_costs.measure_publishing(self.build, self.folder, self.rounds)

    def many_games(self) -> None:
        many_games.measure_many_games(self.build, self.folder, self.rounds)

    def packs(self) -> None:
        packs.measure_packs(self.build, self.folder, self.rounds)

    def scanning(self) -> None:
        scanning.measure_scanning(self.build, self.folder, self.rounds)

    def unity_bundle(self) -> None:
        unity_bundles.measure_bundles(self.build, self.folder, self.rounds)

    def translation_cache(self) -> None:
        caches.translation_cache(self.build, self.folder, self.programs, self.memory_mib, self.rounds)

    def update(self) -> None:
        updates.measure_update(self.build, self.folder, self.programs, self.rounds)

    def cache_scale(self) -> None:
        caches.ten_times(self.build, self.folder, self.programs, self.memory_mib, self.rounds)


BENCHMARKS: dict[str, Callable[[Bench], None]] = {
    "first-play": Bench.first_play,
    "policies": Bench.policies,
    "ready": Bench.ready,
    "layer": Bench.layer,
    "prediction": Bench.prediction,
    "frame-time": Bench.frame_time,
    "recipes": Bench.recipes,
    "throughput": Bench.throughput,
    "scale": Bench.scale,
    "replay-cost": Bench.replay_cost,
    "list-size": Bench.list_size,
    "catalog-update": Bench.catalog_update,
    "publishing": Bench.publishing,
    "many-games": Bench.many_games,
    "scanning": Bench.scanning,
    "packs": Bench.packs,
    "unity-bundle": Bench.unity_bundle,
    "cache": Bench.translation_cache,
    "cache-scale": Bench.cache_scale,
    "update": Bench.update,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; by default all")
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--materials", type=int, default=500)
    parser.add_argument("--programs", type=int, default=47000, help="for cache and update")
    parser.add_argument("--memory-mib", type=int, default=256, help="for cache; lower it with --programs")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of this many")
    parser.add_argument("--light", action="store_true", help="light materials, to try this script without a GPU")
    options = parser.parse_args()
    if unknown := set(options.names) - BENCHMARKS.keys():
        parser.error(f"there is no benchmark named {unknown.pop()}")
    with tempfile.TemporaryDirectory(prefix="preheat-bench-") as folder:
        bench = Bench(options, Path(folder))
        for name in options.names or BENCHMARKS:
            print(f"{name}:", flush=True)
            BENCHMARKS[name](bench)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Plays real programs without and with Preheat, and prints what Preheat gains. docs/performance.md has the method.

The status is 0 if every program that could be played met every goal, and otherwise 1.
"""

import argparse
import json
import shutil
import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import catalogs
import first_draws
import first_play
import predictions
import table
from comparison import Comparison, compare, created_by, delete_compiled_data, is_compile
from debian_root import CACHE, SOURCE
from drivers import DRIVERS
from plays import Failed, Player
from real_programs import PROGRAMS, Absent, Setting, tool

SINGLE_STEPS = ("plain", "preheat", "replay")


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(PROGRAMS)}; by default all")
    parser.add_argument("--driver", choices=DRIVERS, default="radv", help="radv is on the DRM shim, and the default")
    parser.add_argument("--inputs", type=absolute, help="the folder with the inputs that no package has")
    parser.add_argument("--build", type=absolute, default=SOURCE / "build", help="with the targets product and games")
    parser.add_argument("--preheat", type=absolute, help="the command to measure; by default that of --build")
    parser.add_argument("--work", type=absolute, default=CACHE / "plays", help="where caches and logs are left")
    parser.add_argument("--rounds", type=int, default=3, help="each time but the cold one is the median of this many")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write all figures there")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE", help="passed to Preheat")
    parser.add_argument(
        "--step",
        action="append",
        choices=SINGLE_STEPS,
        help="take only this step, with the Preheat cache that earlier ones left in --work and no driver cache: a play "
        "without Preheat, one under it, or precompile after deleting the compiled data. It may be given several times",
    )
    parser.add_argument(
        "--validate", action="store_true", help="with --step or --predictions: under the validation layer"
    )
    parser.add_argument(
        "--first-play",
        action="store_true",
        help=f"compare only plays with every cache empty; by default those of {', '.join(first_play.DEFAULT_PROGRAMS)}",
    )
    parser.add_argument(
        "--second-play",
        action="store_true",
        help="with --first-play: also play again with what Preheat recorded, after deleting the compiled data",
    )
    parser.add_argument(
        "--predictions",
        action="store_true",
        help=f"count the new pipelines of a second play that need no compile, for {' or '.join(predictions.GAMES)}",
    )
    parser.add_argument(
        "--catalog",
        action="store_true",
        help="publish one play in a catalog, and measure the first play of an empty cache that has added it; by "
        f"default for {', '.join(catalogs.DEFAULT_PROGRAMS)}",
    )
    parser.add_argument(
        "--first-draws",
        action="store_true",
        help="measure the first play of a Direct3D 11 program that creates each shader at its first draw, after "
        f"`precompile --dxvk` of its files, for {', '.join(first_draws.PROGRAMS)}",
    )
    parser.add_argument(
        "--published-on",
        choices=DRIVERS,
        help="with --catalog: take the catalog that a run on this driver left in --work",
    )
    parser.add_argument(
        "--reuse-plays",
        action="store_true",
        help="with --catalog: keep the recorded play and the one without Preheat that an earlier run left in --work",
    )
    options = parser.parse_args()
    if (
        sum(map(bool, (options.predictions, options.first_play, options.step, options.catalog, options.first_draws)))
        > 1
    ):
        parser.error("only one of --predictions, --first-play, --first-draws, --step and --catalog can be given")
    if options.first_draws and set(options.names) - set(first_draws.PROGRAMS):
        parser.error(f"--first-draws is only for {', '.join(first_draws.PROGRAMS)}")
    if (options.published_on or options.reuse_plays) and not options.catalog:
        parser.error("--published-on and --reuse-plays need --catalog")
    if options.published_on == options.driver:
        parser.error("--published-on must name another driver than --driver")
    if options.second_play and not options.first_play:
        parser.error("--second-play needs --first-play")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if unknown := set(options.names) - (predictions.GAMES.keys() if options.predictions else PROGRAMS.keys()):
        parser.error(f"there is no program named {unknown.pop()}")
    options.preheat = options.preheat or options.build / "bin/preheat"
    if not options.preheat.exists() or not (options.build / "tests/lib/libgames_stopwatch.so").exists():
        parser.error(f"build first: cmake --build {options.build} --target product games")
    return options


def take_step(player: Player, name: str, validate: bool) -> None:
    player.delete_driver_cache()
    if name == "replay":
        delete_compiled_data(player.preheat_cache)
        step = player.precompile(name, validate=validate)
    else:
        step = player.play(name, under_preheat=name == "preheat", validate=validate)
    for who, processes in ("the program", step.game), ("workers", step.workers):
        creations = [creation for process in processes for creation in process.driver_creations]
        kinds = Counter(creation.pipeline.kind for creation in creations)
        print(f"    the driver made {dict(kinds)} for {who}, and compiled {sum(map(is_compile, creations))}")
    print(f"    the program created {dict(Counter(pipeline.kind for pipeline in created_by(step)))}, each counted once")
    calls_ns = [call.duration_ns for each in step.game for call in each.module_calls + each.pipeline_calls]
    print(f"    {sum(calls_ns) / 1e6:.1f} ms in {len(calls_ns)} creation calls; picture {step.picture}")
    print(f"    validation messages {dict(step.messages)}; logs in {player.folder / name}", flush=True)


def default_programs(options: argparse.Namespace) -> Iterable[str]:
    if options.first_play:
        return first_play.DEFAULT_PROGRAMS
    if options.first_draws:
        return first_draws.PROGRAMS[:1]
    if options.catalog:
        return catalogs.DEFAULT_PROGRAMS
    return list(predictions.GAMES) if options.predictions else list(PROGRAMS)


def main() -> int:
    options = parse_options()
    # As after Ctrl-C, the program and the X server are then ended too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    setting = Setting(options.build, options.preheat, options.inputs, DRIVERS[options.driver]())
    results: dict[str, Comparison] = {}
    first_plays: dict[str, first_play.FirstPlays] = {}
    absent: dict[str, str] = {}
    failed: dict[str, str] = {}
    predicted: dict[str, predictions.Prediction] = {}
    from_catalogs: dict[str, catalogs.CatalogPlay] = {}
    drawn: dict[str, first_draws.FirstDraws] = {}
    for name in options.names or default_programs(options):
        print(f"{name}:", file=sys.stderr, flush=True)
        folder = options.work / options.driver / name
        if not options.step and not options.reuse_plays:
            shutil.rmtree(folder, ignore_errors=True)
        try:
            if setting.driver.in_container:
                tool("bwrap")
            if options.predictions:
                predicted |= predictions.measure(name, setting, folder, options.set, options.validate)
            elif options.first_draws:
                drawn[name] = first_draws.measure(name, setting, folder, options.set, options.rounds)
            else:
                player = Player(name, PROGRAMS[name](setting), setting, folder, options.set)
                for step in options.step or []:
                    take_step(player, step, options.validate)
                if options.first_play:
                    first_plays[name] = first_play.measure(name, player, options.rounds, options.second_play)
                elif options.catalog:
                    publisher = options.work / options.published_on / name if options.published_on else None
                    from_catalogs[name] = catalogs.measure(name, player, publisher, options.rounds)
                elif not options.step:
                    results[name] = compare(player, options.rounds)
        except Absent as why:
            absent[name] = str(why)
        except (Failed, ChildProcessError, subprocess.CalledProcessError) as why:
            failed[name] = str(why)
        if options.json:
            played = {name: asdict(result) | {"missed": table.misses(result)} for name, result in results.items()}
            played |= {name: asdict(each) | {"missed": each.misses()} for name, each in first_plays.items()}
            played |= {name: asdict(each) | {"missed": each.misses()} for name, each in from_catalogs.items()}
            played |= {name: asdict(each) | {"missed": each.has_missed} for name, each in predicted.items()}
            played |= {name: asdict(each) | {"missed": each.misses()} for name, each in drawn.items()}
            options.json.write_text(json.dumps({"played": played, "absent": absent, "failed": failed}, indent=1))

    table.print_results(results)
    first_play.print_results(list(first_plays.values()))
    catalogs.print_results(list(from_catalogs.values()))
    first_draws.print_results(drawn)
    for name, prediction in predicted.items():
        print(f"{name}: {prediction}")
    for verdict, reasons in ("was not played", absent), ("failed", failed):
        for name, reason in reasons.items():
            print(f"{name} {verdict}: {reason}")
    has_missed = any(map(table.misses, results.values())) or any(each.misses() for each in first_plays.values())
    has_missed = has_missed or any(each.misses() for each in from_catalogs.values())
    has_missed = has_missed or any(each.misses() for each in drawn.values())
    return 1 if failed or has_missed or any(each.has_missed for each in predicted.values()) else 0


if __name__ == "__main__":
    sys.exit(main())

"""Compares making again what play used, after a translator's update, with a first precompile of as many programs."""

import shutil
import tempfile
from pathlib import Path

from measure import Finished, Words, compare, expect, run


def measure_update(build: Path, folder: Path, programs: int, rounds: int) -> None:
    folder = Path(tempfile.mkdtemp(dir=folder))
    emulator, pack, played, copy = (
        build / "tests/bin/bench_emulator",
        folder / "pack",
        folder / "played",
        folder / "copy",
    )

    def environment(cache_dir: Path, version: int) -> Words:
        plugins = f"PREHEAT_PLUGINS_FOLDERS={build.resolve() / 'tests/lib/emulator'}"
        return ["env", plugins, f"PREHEAT_CACHE_DIR={cache_dir}", f"PREHEAT_TRANSLATOR_EMULATOR_VERSION={version}"]

    def precompile(*paths: Path) -> Finished:
        done = run(*environment(copy, 2), build / "bin/preheat", "precompile", *paths, "--json")
        work = done.result["translated"], done.result["built"]
        expect(work == (programs, programs), f"{work} of {programs} programs were translated and built")
        return done

    run(emulator, "write", programs, pack)
    run(*environment(played, 1), emulator, "play", programs)
    first, again = [], []
    for _ in range(rounds):
        shutil.rmtree(copy, ignore_errors=True)
        first.append(precompile(pack))
        shutil.rmtree(copy)
        shutil.copytree(played, copy)
        again.append(precompile())
        expect(again[-1].result["pipelines"] == programs, "the old pipelines are still there")
    expect(
        run(*environment(copy, 2), emulator, "play", programs).result["translated_live"] == 0, "play had to translate"
    )

    measure = f"programs a second after an update / in a first precompile, at {programs}"
    compare(measure, [done.seconds for done in first], [done.seconds for done in again], "at least 0.9", "s")
    cpu = [[done.cpu_seconds for done in side] for side in (first, again)]
    compare("the same, in CPU time", cpu[0], cpu[1], "at least 0.9", "s")

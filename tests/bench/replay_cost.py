"""Measures what replaying recorded pipelines costs by itself, on a driver that does nothing."""

import json
import shutil
import statistics
import tempfile
from pathlib import Path

from measure import Words, compare, delete_driver_data, expect, figures, report, run

PIPELINES = 100_000


def on_null_driver(build: Path, folder: Path) -> Words:
    """Returns the words that start the command on a driver that does nothing."""
    manifest = folder / "driver.json"
    driver = {"library_path": str(build.resolve() / "tests/lib/libbench_null_driver.so"), "api_version": "1.3.0"}
    manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
    return ["env", f"VK_DRIVER_FILES={manifest}", build / "bin/preheat"]


def measure_replay_cost(build: Path, game: Path, folder: Path, rounds: int) -> None:
    """`game` is a sample game, whose materials the pipelines share."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    preheat = on_null_driver(build, folder)
    flags = ["--game", "many", "--set", "predict.limit=0", "--cache-dir"]

    wall_us: dict[int, list[float]] = {}
    peak_mib: dict[int, list[float]] = {}
    cpu_us = []
    for count in (PIPELINES // 10, PIPELINES):
        recorded = folder / f"recorded-{count}"
        run(*preheat, "run", *flags, recorded, "--", build / "tests/bin/bench_many_pipelines", game, count)
        delete_driver_data(recorded)
        for number in range(2 * rounds):
            # Watching the memory of so short a run takes much of a core, so those rounds are not timed.
            timed = number % 2 == 0
            copy = Path(shutil.copytree(recorded, folder / "copy"))
            done = run(*preheat, "precompile", "--json", *flags, copy, watch_period_s=60 if timed else 0.005)
            expect(done.result["built"] == count, f"{done.result['built']} of {count} pipelines were replayed")
            if timed:
                wall_us.setdefault(count, []).append(done.seconds * 1e6 / count)
                cpu_us.append(done.cpu_seconds * 1e6 / count)
            else:
                peak_mib.setdefault(count, []).append(done.peak_mib)
            shutil.rmtree(copy)

    few, many = wall_us.values()
    detail = f"{figures(many)} us, with CPU time on all cores of {figures(cpu_us[-rounds:])} us"
    report(f"replay's own us a pipeline, at {PIPELINES}", statistics.median(many), "at most 20", detail)
    compare("a pipeline's time, at ten times the pipelines", many, few, "at most 1", "us")
    few, many = peak_mib.values()
    compare("peak memory of replay with its worker, at ten times the pipelines", many, few, "at most 1", "MiB")

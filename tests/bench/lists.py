"""Measures how merging players' lists scales."""

import tempfile
from pathlib import Path

from measure import compare, expect, run


def measure_merging(build: Path, folder: Path, rounds: int) -> None:
    folder = Path(tempfile.mkdtemp(dir=folder))
    bench = build / "tests/bin/bench_lists"
    run(bench, "write", folder / "first", 0, 100)
    run(bench, "write", folder / "more", 100, 900)
    seconds: dict[int, list[float]] = {100: [], 1000: []}
    peak_mib: dict[int, list[float]] = {100: [], 1000: []}
    for _ in range(rounds):
        for count, parts in ((100, ["first"]), (1000, ["first", "more"])):
            done = run(bench, "merge", folder / "all.list", *(folder / part for part in parts), watch_period_s=0.02)
            expect(done.result == {"pipelines": 30_000, "lists": count}, f"{count} lists gave {done.result}")
            seconds[count].append(done.cpu_seconds)
            peak_mib[count].append(done.peak_mib)
    compare("CPU time of merging 1,000 lists against 100", seconds[1000], seconds[100], "at most 10", "s")
    compare("peak memory of the same", peak_mib[1000], peak_mib[100], "at most 2", "MiB")

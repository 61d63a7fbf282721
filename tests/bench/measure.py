"""Running a command for a benchmark, and printing a ratio beside its goal."""

import json
import os
import resource
import sqlite3
import statistics
import subprocess
import threading
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Words = list[str | Path]


@dataclass
class Finished:
    result: dict[str, Any]
    seconds: float
    cpu_seconds: float  # With that of any other command that ended meanwhile.
    peak_mib: float


def resident_mib(pid: int) -> float:
    """Of a process and its descendants."""
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [
            int(c) for task in Path(f"/proc/{pid}/task").iterdir() for c in (task / "children").read_text().split()
        ]
    except (FileNotFoundError, ProcessLookupError):
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(resident_mib, children))


def children_cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def run(*command: str | int | Path, drivers_cache: Path | None = None, watch_period_s: float = 0.1) -> Finished:
    # Unless the driver's own cache is asked for, only Preheat's may help, on either side.
    environment = os.environ | {
        "__GL_SHADER_DISK_CACHE": "1" if drivers_cache else "0",
        "__GL_SHADER_DISK_CACHE_PATH": str(drivers_cache),
        "MESA_SHADER_CACHE_DISABLE": "false" if drivers_cache else "true",
        "MESA_SHADER_CACHE_DIR": str(drivers_cache),
    }
    samples = [0.0]
    ended = threading.Event()
    start, cpu_start = time.perf_counter(), children_cpu_seconds()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, env=environment) as process:

        def watch() -> None:
            while not ended.wait(watch_period_s):
                samples.append(resident_mib(process.pid))

        watcher = threading.Thread(target=watch)
        watcher.start()
        output = process.communicate()[0]
        seconds = time.perf_counter() - start
        ended.set()
        watcher.join()
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Finished(json.loads(output), seconds, children_cpu_seconds() - cpu_start, max(samples))


def delete_driver_data(cache_dir: Path) -> int:
    """Of the one game there. Returns how many entries that were."""
    (file,) = cache_dir.glob("*/cache.sqlite")
    with closing(sqlite3.connect(file)) as database, database:
        tables = "'driver_data', 'parts', 'prepared', 'usage'"
        return database.execute(f"DELETE FROM entries WHERE CAST(name AS TEXT) IN ({tables})").rowcount


def report(measure: str, value: float, goal: str, detail: str) -> None:
    bound = float(goal.split()[-1])
    met = value >= bound if goal.startswith("at least") else value <= bound
    print(f"{'ok  ' if met else 'MISS'} {measure}: {value:.4g} ({goal}); {detail}", flush=True)


def compare(measure: str, above: list[float], below: list[float], goal: str, unit: str) -> None:
    ratio = statistics.median(above) / statistics.median(below)
    report(measure, ratio, goal, f"{figures(above)} {unit} against {figures(below)} {unit}")


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"The comparison is void: {what}")


def figures(values: list[float]) -> str:
    return ", ".join(f"{value:.3g}" if value < 100 else f"{value:.0f}" for value in values)

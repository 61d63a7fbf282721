"""Times of commands that are over too soon for anything to run beside them."""

import resource
import statistics
import subprocess
import time
from pathlib import Path


class Timings:
    def __init__(self) -> None:
        self.wall_ms: list[float] = []
        self.cpu_ms: list[float] = []

    def run(self, *command: str | Path, output: int = subprocess.PIPE) -> str:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        printed = subprocess.run(command, stdout=output, text=True, check=True).stdout
        self.wall_ms.append((time.perf_counter() - start) * 1000)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.cpu_ms.append((after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000)
        return printed

    def wall(self) -> float:
        return statistics.median(self.wall_ms)

    def __str__(self) -> str:
        return f"{self.wall():.1f} ms ({statistics.median(self.cpu_ms):.1f} ms of CPU)"

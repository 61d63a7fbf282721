"""Measures the translation cache at the size of a big game, and at ten times that."""

import os
import resource
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

from measure import compare, expect, figures, report, run


def bytes_in(cache_dir: Path) -> int:
    return sum(file.stat().st_size for file in (cache_dir / "bench").iterdir())


class Caches:
    """A small cache, and a large one that has its programs and nine times as many more."""

    def __init__(self, build: Path, folder: Path, kind: str, programs: int, memory_mib: int) -> None:
        self.program = build / "tests/bin/bench_cache"
        self.kind = kind
        self.memory_mib = memory_mib
        self.small, self.large = (Path(tempfile.mkdtemp(dir=folder)) for _ in range(2))
        self.programs = {self.small: programs // 10, self.large: programs}
        self.first = run(self.program, "fill", kind, self.small, 0, programs // 10)
        shutil.copytree(self.small, self.large, dirs_exist_ok=True)
        self.rest = run(self.program, "fill", kind, self.large, programs // 10, programs)
        few: int = self.first.result["records"]
        self.records = {self.small: few, self.large: few + self.rest.result["records"]}
        self.sizes = f"at {self.records[self.large]} records / at {few}"

    def hits(self, cache_dir: Path, uses: int, threads: int = 1) -> dict[str, Any]:
        programs = self.programs[cache_dir]
        result = run(self.program, "hits", self.kind, cache_dir, programs, uses, threads, self.memory_mib).result
        expect(uses == 1 or result["timed"] > 0, "the stages fit the budget; lower --memory-mib")
        return result

    def report_memory(self, runs: list[dict[str, Any]]) -> None:
        served_mib = max(done["served_bytes"] for done in runs) / 2**20
        detail = f"after serving {served_mib:.0f} MiB with a budget of {self.memory_mib} MiB"
        report("resident MiB", max(done["peak_mib"] for done in runs), f"at most {self.memory_mib + 64}", detail)


def translation_cache(build: Path, folder: Path, programs: int, memory_mib: int, rounds: int) -> None:
    caches = Caches(build, folder, "real", programs, memory_mib)
    uses, cores = caches.records[caches.small], len(os.sched_getaffinity(0))
    glslang, few, many, together, few_first, many_first = [], [], [], [], [], []
    for _ in range(rounds):
        glslang.append(run(caches.program, "glslang", programs, min(uses, 300)).result["translate_us"])
        few.append(caches.hits(caches.small, uses))
        many.append(caches.hits(caches.large, uses))
        together.append(caches.hits(caches.large, caches.records[caches.large] // 2, cores))
        for _ in range(3):
            few_first.append(caches.hits(caches.small, 1)["first_us"] / 1000)
            many_first.append(caches.hits(caches.large, 1)["first_us"] / 1000)

    few_us, many_us, together_us = ([done["hit_us"] for done in runs] for runs in (few, many, together))
    compare("glslang alone / a hit that is not in the LRU", glslang, many_us, "at least 60", "us")
    print(f"     while the LRU still grows, a hit takes {figures([done['growing_us'] for done in many])} us")
    compare(f"a hit {caches.sizes}", many_us, few_us, "at most 1.5", "us")
    compare(f"open and a first hit {caches.sizes}", many_first, few_first, "at most 1.5", "ms")
    stored, alone = bytes_in(caches.large), caches.first.result["alone_bytes"] + caches.rest.result["alone_bytes"]
    detail = f"{stored / 2**20:.0f} MiB against {alone / 2**20:.0f} MiB, for {programs} programs"
    report("bytes stored / each stage compressed alone", stored / alone, "at most 0.25", detail)
    compare(f"hits a second from {cores} threads / from one", many_us, together_us, "at least 10", "us")
    caches.report_memory(many + together)


def children_cpu_us() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e6


def ten_times(build: Path, folder: Path, programs: int, memory_mib: int, rounds: int) -> None:
    """Compares ten times `programs` with `programs`, in CPU time."""
    caches = Caches(build, folder, "derived", 10 * programs, memory_mib)
    goal, memory_goal = "at most 1.5", "at most 10"
    rest, first = ([done.result["cpu_us"] / done.result["records"]] for done in (caches.rest, caches.first))
    compare(f"learning a record {caches.sizes}", rest, first, goal, "us")
    compare(f"its peak memory {caches.sizes}", [caches.rest.peak_mib], [caches.first.peak_mib], memory_goal, "MiB")
    stored = ([bytes_in(each) / caches.records[each]] for each in (caches.large, caches.small))
    compare(f"bytes a record {caches.sizes}", next(stored), next(stored), goal, "bytes")

    hits: dict[Path, list[dict[str, Any]]] = defaultdict(list)
    for _ in range(rounds):
        for cache_dir in (caches.large, caches.small):
            hits[cache_dir].append(caches.hits(cache_dir, caches.records[caches.small] // 10))
    for measure, key in ("a hit", "hit_cpu_us"), ("open and a first hit", "first_cpu_us"):
        many, few = ([done[key] for done in runs] for runs in hits.values())
        compare(f"{measure} {caches.sizes}", many, few, goal, "us")
    caches.report_memory(hits[caches.large])

    for command in ["status"], ["cache", "verify"], ["cache", "prune"]:
        us, peak_mib = [], []
        for cache_dir in (caches.large, caches.small):
            limit = f"cache.limit_mib={bytes_in(cache_dir) // 2 >> 20}"
            flags = ["--game", "bench", "--cache-dir", str(cache_dir), "--set", limit, "--json"]
            before = children_cpu_us()
            done = run(build / "bin/preheat", *command, *flags)
            us.append((children_cpu_us() - before) / caches.records[cache_dir])
            peak_mib.append(done.peak_mib)
            count = done.result[{"status": "records", "verify": "entries", "prune": "erased"}[command[-1]]]
            expect(count >= caches.records[cache_dir] // 2, f"{command[-1]} has met only {count} entries")
        name = " ".join(command)
        compare(f"{name}, time a record {caches.sizes}", us[:1], us[1:], goal, "us")
        if all(peak_mib):  # A command may end before its memory is sampled.
            compare(f"{name}, peak memory {caches.sizes}", peak_mib[:1], peak_mib[1:], memory_goal, "MiB")

#!/usr/bin/env python3
"""Measures `preheat build` on the example recipe against make and sha256sum."""

import argparse
import configparser
import json
import os
import re
import resource
import shlex
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "config/recipes/example"

# Is given the measure, its value, the goal and a detail.
Report = Callable[[str, float, str, str], None]


class Timings:
    def __init__(self) -> None:
        self.wall_ms: list[float] = []
        self.cpu_ms: list[float] = []

    def run(self, *command: str | Path) -> str:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        self.wall_ms.append((time.perf_counter() - start) * 1000)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.cpu_ms.append((after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1000)
        return output

    def wall(self) -> float:
        return statistics.median(self.wall_ms)

    def __str__(self) -> str:
        return f"{self.wall():.1f} ms ({statistics.median(self.cpu_ms):.1f} ms of CPU)"


def expect(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"The comparison is void: {what}")


def items(text: str, values: dict[str, str]) -> list[str]:
    """A list of the recipe, as far as the example uses the format."""
    written = [re.sub(r"\$\{(\w+)\}", lambda name: values[str(name[1])], item.strip()) for item in text.split(",")]
    result = []
    for item in filter(None, written):
        repeat = re.search(r"@\{(\w+)\}", item)
        result += [item.replace(repeat[0], each) for each in items(values[repeat[1]], {})] if repeat else [item]
    return result


def write_makefile(recipe: configparser.ConfigParser, programs: dict[str, str], folder: Path) -> int:
    """The steps of the first preset as rules, in a copy of the sources. Returns how many there are."""
    shutil.copytree(EXAMPLE, folder)
    shutil.copy(EXAMPLE / recipe["input.kernels"]["path"], folder / recipe["input.kernels"]["as"])
    parameters = dict(recipe["parameters"])
    steps = [
        (recipe[name], parameters | {"item": item})
        for name in recipe.sections()
        if name.startswith("step.") and "only_with" not in recipe[name]
        for item in items(recipe[name].get("for_each", name), parameters)
    ]
    writes = [items(step.get("writes", step.get("stdout", "")), values) or [step.name] for step, values in steps]
    written = [path for paths in writes for path in paths]
    rules = [f"all: {' '.join(written)}"]
    for (step, values), targets in zip(steps, writes, strict=True):
        tool, *arguments = items(step["run"], values)
        reads = items(step["reads"], values)
        needs = [path for path in written if path in reads or str(Path(path).parent) in reads]
        command = shlex.join([programs[tool], *arguments]) + (" > $@" if "stdout" in step else "")
        rules.append(f"{' '.join(targets)} &: {' '.join(needs)}\n\t{command}")
    for path in written:
        (folder / path).parent.mkdir(exist_ok=True)
    (folder / "Makefile").write_text("\n".join(rules) + "\n")
    return len(steps)


def files_in(*folders: Path) -> list[Path]:
    return sorted(path for folder in folders for path in folder.rglob("*") if path.is_file())


def measure_recipes(build: Path, folder: Path, rounds: int, report: Report) -> None:
    """Works in a new folder inside `folder`. The two sides of a ratio take turns."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    recipe = configparser.ConfigParser(interpolation=None)
    recipe.read(EXAMPLE / "recipe.ini")
    tools = {name.removeprefix("tool."): recipe[name] for name in recipe.sections() if name.startswith("tool.")}
    programs = {name: shutil.which(tool.get("program", name)) or name for name, tool in tools.items()}
    jobs = len(os.sched_getaffinity(0))

    ours, theirs = Timings(), Timings()
    for number in range(rounds):
        output, made = folder / f"output-{number}", folder / f"make-{number}"
        command: list[str | Path] = [build / "bin/preheat", "build", EXAMPLE / "recipe.ini", "--output", output]
        command += ["--cache-dir", folder / f"cache-{number}", "--jobs", str(jobs), "--json"]
        steps = write_makefile(recipe, programs, made)
        theirs.run("make", "--silent", "--no-builtin-rules", f"-j{jobs}", "-C", made)
        expect(json.loads(ours.run(*command))["steps_run"] == steps, "make ran other steps")
        for product in [output / "filters.pack", *files_in(output / "spv")]:
            expect(product.read_bytes() == (made / product.relative_to(output)).read_bytes(), f"{product} differs")
    report("build over make", ours.wall() / theirs.wall(), "at most 1.1", f"{ours} against {theirs}, {jobs} jobs")

    files = [*files_in(EXAMPLE, output), *map(Path, programs.values())]
    size = f"{len(files)} files of {sum(file.stat().st_size for file in files) / 2**20:.1f} MiB"
    for flag in ("--reuse", "--update"):
        ours, theirs = Timings(), Timings()
        for _ in range(rounds * 10):
            theirs.run("sha256sum", *files)
            expect(json.loads(ours.run(*command, flag))["reused"], f"{flag} built something")
        report(f"{flag} over sha256sum", ours.wall() / theirs.wall(), "at most 1.2", f"{ours} against {theirs}, {size}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of this many, or ten times that")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="preheat-bench-") as folder:
        measure_recipes(
            options.build,
            Path(folder),
            options.rounds,
            lambda measure, value, goal, detail: print(f"{measure}: {value:.4g} ({goal}); {detail}"),
        )


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Measures `preheat build` on the example recipe against make and sha256sum."""

import argparse
import configparser
import json
import os
import re
import shlex
import shutil
import tempfile
from pathlib import Path

from measure import Words, expect, report
from timings import Timings

EXAMPLE = Path(__file__).resolve().parents[2] / "config/recipes/example"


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


def measure_recipes(build: Path, folder: Path, rounds: int) -> None:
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
        command: Words = [build / "bin/preheat", "build", EXAMPLE / "recipe.ini", "--output", output]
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
        ours, theirs, openssl = Timings(), Timings(), Timings()
        for _ in range(rounds * 10):
            theirs.run("sha256sum", *files)
            if shutil.which("openssl"):
                openssl.run("openssl", "sha256", *files)
            expect(json.loads(ours.run(*command, flag))["reused"], f"{flag} built something")
        report(f"{flag} over sha256sum", ours.wall() / theirs.wall(), "at most 1.2", f"{ours} against {theirs}, {size}")
        # Some systems' sha256sum is several times slower than others'.
        if openssl.wall_ms:
            print(f"     over openssl sha256 it is {ours.wall() / openssl.wall():.2f}; that took {openssl}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of this many, or ten times that")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="preheat-bench-") as folder:
        measure_recipes(options.build, Path(folder), options.rounds)


if __name__ == "__main__":
    main()

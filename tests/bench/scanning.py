#!/usr/bin/env python3
"""Measures `preheat scan` on a made-up game against cat, and on one of ten times the size."""

import argparse
import json
import math
import os
import random
import statistics
import struct
import subprocess
import tempfile
from array import array
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import Words, compare, expect, resident_mib, run
from timings import Timings

KIB, MIB = 1 << 10, 1 << 20
SUPPLY_BYTES = 16 * MIB

Pieces = list[bytes | memoryview]


@dataclass
class Assets:
    extension: str
    share: float  # Of the game's bytes.
    least_bytes: int
    most_bytes: int
    kind: str


LOOSE = [
    Assets("dds", 0.20, 256 * KIB, 8 * MIB, "noise"),
    Assets("ogg", 0.10, 64 * KIB, 4 * MIB, "noise"),
    Assets("mesh", 0.07, 4 * KIB, 512 * KIB, "numbers"),
    Assets("lua", 0.02, 1 * KIB, 64 * KIB, "text"),
]
PACK_SHARES = [0.30, 0.20, 0.10]
SOURCES_PER_GB = 300


class Game:
    """Files are cut from a few supplies of bytes, since making those takes far longer than writing them."""

    def __init__(self, samples: Path, gigabytes: float) -> None:
        self.random = random.Random(1)
        self.modules = [file.read_bytes() for file in sorted(samples.glob("*.spv"))]
        self.sources = [(file.suffix, file.read_bytes()) for file in sorted(samples.glob("*.frag"))]
        numbers = array("f", (round(self.random.gauss(0, 2), 1) for _ in range(SUPPLY_BYTES // 64))).tobytes()
        words = b"".join(file.read_bytes() for file in sorted(samples.glob("*.glsl"))).split(b" ")
        text = b" ".join(self.random.choices(words, k=SUPPLY_BYTES // 64))
        self.supplies = {
            "noise": memoryview(self.random.randbytes(SUPPLY_BYTES)),
            "numbers": memoryview(numbers * 16),
            "text": memoryview(text * (SUPPLY_BYTES // len(text) + 1)),
        }
        self.planted: Counter[str] = Counter()
        self.files: dict[str, Pieces] = {}
        for number, share in enumerate(PACK_SHARES):
            self.files[f"data{number}.pak"] = self.pack(share * gigabytes * 1e9)
        for assets in LOOSE:
            for size in self.sizes(assets.share * gigabytes * 1e9, assets.least_bytes, assets.most_bytes):
                self.add(assets.extension, self.asset(assets.kind, size))
        for _ in range(round(SOURCES_PER_GB * gigabytes)):
            suffix, source = self.random.choice(self.sources)
            self.planted["glsl"] += 1
            self.add(suffix[1:], [source, b"// %d\n" % len(self.files)])
            self.add("spv", [self.module()])

    def add(self, extension: str, pieces: Pieces) -> None:
        self.files[f"{extension}/{len(self.files) // 100}/{len(self.files)}.{extension}"] = pieces

    def sizes(self, total_bytes: float, least: int, most: int) -> Iterator[int]:
        while total_bytes > 0:
            size = round(math.exp(self.random.uniform(math.log(least), math.log(most))))
            total_bytes -= size
            yield size

    def asset(self, kind: str, size: int) -> Pieces:
        start = self.random.randrange(SUPPLY_BYTES - size)
        return [b"asset %d\n" % self.random.getrandbits(64), self.supplies[kind][start : start + size]]

    def module(self) -> bytes:
        """Its generator's number makes each one distinct."""
        self.planted["spirv"] += 1
        module = self.random.choice(self.modules)
        return module[:8] + struct.pack("<I", self.planted["spirv"]) + module[12:]

    def container(self) -> bytes:
        """A pixel shader as far as a scan looks."""
        self.planted["dxbc"] += 1
        code = struct.pack("<I", 0x50) + self.random.randbytes(4 * self.random.randrange(200, 4000))
        head = struct.pack("<4I4sI", 1, 44 + len(code), 1, 36, b"SHEX", len(code))
        return b"DXBC" + self.random.randbytes(16) + head + code

    def pack(self, size_bytes: float) -> Pieces:
        """Each asset comes with a program of each format."""
        pieces: Pieces = []
        for size in self.sizes(size_bytes, 16 * KIB, 2 * MIB):
            pieces += self.asset(self.random.choices(list(self.supplies), [7, 2, 1])[0], size)
            pieces += [self.module(), self.container()]
        return pieces

    def write(self, folder: Path) -> None:
        def write_file(name: str) -> None:
            with (folder / name).open("wb", buffering=MIB) as file:
                file.writelines(self.files[name])

        for parent in {(folder / name).parent for name in self.files}:
            parent.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor() as pool:
            list(pool.map(write_file, self.files))
        # Writing back would else go on beside what is measured.
        os.sync()


def peak_mib(command: Words) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        peak = 0.0
        while process.poll() is None:
            peak = max(peak, resident_mib(process.pid))
    return peak


def measure_game(build: Path, samples: Path, gigabytes: float, rounds: int) -> tuple[Timings, list[float]]:
    """Returns the scans' times and their peak memory."""
    game = Game(samples, gigabytes)
    with tempfile.TemporaryDirectory(dir=samples.parent) as work:
        folder, names = Path(work) / "game", Path(work) / "names"
        game.write(folder)
        names.write_text("\0".join(str(folder / name) for name in game.files))
        # `scan` keeps no listing, so each is a first one.
        scan: Words = [build / "bin/preheat", "scan", folder, "--json"]
        read_all: Words = ["xargs", "--null", f"--arg-file={names}", "cat"]
        subprocess.run(read_all, stdout=subprocess.DEVNULL, check=True)
        cat, ours, alone = Timings(), Timings(), Timings()
        for _ in range(rounds):
            cat.run(*read_all, output=subprocess.DEVNULL)
            for timings, command in (ours, scan), (alone, [*scan, "--set", "precompile.jobs=1"]):
                result = json.loads(timings.run(*command))
                found = {(program["format"], program["hash"]) for program in result["programs"]}
                expect(Counter(name for name, _ in found) == game.planted, "the scan found other programs")
                expect(not result["problems"], "the scan had problems")
        print(f"     {gigabytes:g} GB in {len(game.files)} files, with {game.planted.total()} programs")
        compare(f"speed of a scan / of cat, at {gigabytes:g} GB", cat.wall_ms, ours.wall_ms, "at least 0.5", "ms")
        print(f"     with one job {cat.wall() / alone.wall():.2f}; cat {cat}, the scan {ours}, with one job {alone}")
        return ours, [peak_mib(scan) for _ in range(min(rounds, 3))]


def measure_scanning(build: Path, folder: Path, rounds: int, gigabytes: float = 1, scale: int = 10) -> None:
    """Works in a new folder inside `folder`, and needs room there and in memory for the larger game."""
    with tempfile.TemporaryDirectory(dir=folder) as work:
        run(build / "bin/preheat-demo", "write", work, "--materials", 1, "--json")
        samples = Path(work) / "shaders"
        small, small_mib = measure_game(build, samples, gigabytes, rounds)
        if scale == 1:
            print(f"     peak memory {statistics.median(small_mib):.0f} MiB")
            return
        large, large_mib = measure_game(build, samples, gigabytes * scale, rounds)
    goal = f"at most {scale}"
    compare(f"time to scan {scale} times as much", large.wall_ms, small.wall_ms, goal, "ms")
    print(f"     {large} against {small}")
    compare(f"peak memory to scan {scale} times as much", large_mib, small_mib, goal, "MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of this many")
    parser.add_argument("--gigabytes", type=float, default=1, help="of the smaller game")
    parser.add_argument("--scale", type=int, default=10, help="how much larger the other is; 1 leaves it out")
    options = parser.parse_args()
    measure_scanning(options.build, Path(tempfile.gettempdir()), options.rounds, options.gigabytes, options.scale)


if __name__ == "__main__":
    main()

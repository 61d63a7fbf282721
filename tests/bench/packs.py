#!/usr/bin/env python3
"""Measures the memory of `preheat scan` on a pack of 1 GB whose index is at its end, and on one of 10 GB."""

import argparse
import struct
import tempfile
from pathlib import Path

from measure import compare, expect, figures, run

ENTRY_BYTES = 1_000_000
ENTRIES_PER_SHADER = 10


def write_pack(file: Path, gigabytes: int) -> int:
    """Writes a sparse file for the SDK's example container. Returns how many shaders it holds."""
    count = gigabytes * 10**9 // ENTRY_BYTES
    index = []
    with file.open("wb") as pack:
        start = pack.write(b"indexed 1\n")
        for number in range(count):
            offset = start + number * ENTRY_BYTES
            index.append(f"file {offset} {ENTRY_BYTES} assets/{number}.bin\n")
            if number % ENTRIES_PER_SHADER == 0:
                # As much of a pixel shader as a scan looks at, in the second half of the entry.
                pack.seek(offset + ENTRY_BYTES // 2)
                pack.write(struct.pack("<4s16x4I4s3I", b"DXBC", 1, 52, 1, 36, b"SHEX", 8, 0x50, number))
        end = pack.seek(start + count * ENTRY_BYTES)
        pack.write(("".join(index) + f"{end:020}").encode())
    return count // ENTRIES_PER_SHADER


def peaks_mib(build: Path, folder: Path, gigabytes: int, rounds: int) -> list[float]:
    with tempfile.TemporaryDirectory(dir=folder) as work:
        pack = Path(work) / "game.pack"
        shaders = write_pack(pack, gigabytes)
        plugins = f"plugins.folders={build.resolve() / 'tests/lib/example_container'}"
        scan = (build / "bin/preheat", "scan", pack, "--json", "--set", plugins)
        scans = [run(*scan, watch_period_s=0.01) for _ in range(rounds)]
    for one in scans:
        paths = [program["path"] for program in one.result["programs"] if "/assets/" in program["path"]]
        expect(len(paths) == shaders and not one.result["problems"], "the scan did not find each shader in its entry")
    print(f"     {gigabytes} GB with {shaders} shaders: {figures([one.cpu_seconds for one in scans])} s of CPU time")
    return [one.peak_mib for one in scans]


def measure_packs(build: Path, folder: Path, rounds: int) -> None:
    small, large = (peaks_mib(build, folder, gigabytes, rounds) for gigabytes in (1, 10))
    compare("peak memory to scan a pack of 10 GB / of 1 GB", large, small, "at most 1.5", "MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of this many")
    options = parser.parse_args()
    measure_packs(options.build, Path(tempfile.gettempdir()), options.rounds)


if __name__ == "__main__":
    main()

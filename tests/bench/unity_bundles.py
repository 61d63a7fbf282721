#!/usr/bin/env python3
"""Measures `preheat scan` on a large Unity bundle against decompressing its LZ4 blocks alone."""

import argparse
import json
import random
import sys
import tempfile
from array import array
from pathlib import Path

from measure import compare, expect
from timings import Timings

sys.path.append(str(Path(__file__).resolve().parents[1] / "plugins/engine_packs"))
import smolv
import unity_files as unity
from pack_contents import compiled, words

MIB = 1 << 20
SHADERS, VARIANTS = 50, 20


def stored_module(stage: str) -> bytes:
    """About 16 KiB of SPIR-V, as in a real game."""
    lines = "".join(f"b = b.{'xyzw'[n % 4]}zyx * {n}.5 + sin(a.wzxy * b);" for n in range(70))
    source = "layout(location = 0) in vec4 a; layout(location = 0) out vec4 b;" + f"void main() {{ b = a; {lines} }}"
    return smolv.encode(compiled(stage, source))


def shader_objects() -> list[tuple[int, bytes]]:
    """Its generator's number makes each module distinct."""
    stages = [stored_module("vert"), stored_module("frag")]
    programs = [
        unity.vulkan_program([stage[:8] + words(number) + stage[12:] for stage in stages])
        for number in range(SHADERS * VARIANTS)
    ]
    return [(unity.SHADER, unity.shader({unity.VULKAN: programs[first::SHADERS]})) for first in range(SHADERS)]


def assets(mebibytes: int) -> list[bytes]:
    """Of 1 MiB each. Four fifths are like compressed textures, and the rest like vertex data."""
    generator = random.Random(1)
    tiles = [generator.randbytes(16) for _ in range(20000)]
    textures = [b"".join(generator.choices(tiles, k=MIB // 16)) for _ in range(4)]
    mesh = array("f", (round(generator.gauss(0, 2), 2) for _ in range(MIB // 4))).tobytes()
    return generator.choices([*textures, mesh], k=mebibytes)


def bundle(mebibytes: int, streamed_share: float, asset_class: int) -> bytes:
    """The assets that are not streamed lie between the shaders."""
    contents = assets(mebibytes)
    streamed = round(mebibytes * streamed_share)
    objects = shader_objects() + [(asset_class, content) for content in contents[streamed:]]
    random.Random(2).shuffle(objects)
    files = {"CAB-1": unity.serialized_file(objects), "CAB-1.resS": b"".join(contents[:streamed])}
    return unity.Bundle(flags=unity.STORED).write(files)


def measure_bundles(build: Path, folder: Path, rounds: int, mebibytes: int = 1024) -> None:
    """Needs five times the bundle's size in memory."""
    kinds = {
        "with textures and meshes": (0.7, unity.TEXTURE),
        "of which every byte must be searched": (0.0, unity.TEXT_ASSET),
    }
    with tempfile.TemporaryDirectory(dir=folder) as work:
        file = Path(work) / "data.unity3d"
        for kind, (streamed_share, asset_class) in kinds.items():
            file.write_bytes(bundle(mebibytes, streamed_share, asset_class))
            alone, ours = Timings(), Timings()
            for _ in range(rounds):
                unpacked = int(alone.run(build / "tests/bin/bench_unpack_lz4", file))
                expect(unpacked > mebibytes * MIB, "not all blocks were decompressed")
                result = json.loads(ours.run(build / "bin/preheat", "scan", file, "--json"))
                found = {program["hash"] for program in result["programs"]}
                expect(len(found) == 2 * SHADERS * VARIANTS, "the scan found other programs")
                expect(not result["problems"], "the scan had problems")
            measure = f"time to scan an LZ4 bundle {kind} / to decompress it"
            compare(measure, ours.wall_ms, alone.wall_ms, "at most 1.5", "ms")
            print(f"     {mebibytes} MiB in {file.stat().st_size // MIB}; the scan {ours}, decompressing {alone}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    parser.add_argument("--rounds", type=int, default=3, help="a figure is the median of this many")
    parser.add_argument("--mebibytes", type=int, default=1024, help="of the bundle's assets, decompressed")
    options = parser.parse_args()
    measure_bundles(options.build, Path(tempfile.gettempdir()), options.rounds, options.mebibytes)


if __name__ == "__main__":
    main()

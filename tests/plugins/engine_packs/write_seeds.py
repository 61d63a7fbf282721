"""write_seeds.py FOLDER writes small valid packs for the fuzz targets, into a folder for each container."""

import shutil
import sys
from pathlib import Path

import godot_files as godot
import smolv
import unity_files as unity
from pack_contents import dxbc, module


def unity_seeds() -> list[bytes]:
    def file(version: int, smolv_version: int, program_version: int, segment_count: int) -> bytes:
        stages = [smolv.encode(module(stage), smolv_version) for stage in ("vert", "frag")]
        platforms = {
            unity.DIRECT3D: [unity.direct3d_program(dxbc(1), program_version), unity.parameters(17)],
            unity.VULKAN: [unity.parameters(2), unity.vulkan_program(stages, program_version)],
        }
        objects = [(unity.SHADER, unity.shader(platforms, segment_count)), (unity.COMPUTE_SHADER, dxbc(2))]
        return unity.serialized_file(objects, version, has_trees=version == 21)

    files = [file(22, 1, 202012090, 2), file(21, 0, 201806140, 1), file(17, 0, 201802150, 0)]
    bundles = [
        unity.Bundle((unity.STORED, unity.LZ4), 500, flags=unity.STORED),
        unity.Bundle((unity.LZMA,), 2000, flags=unity.TABLE_AT_END | unity.PADDED_BLOCKS),
        unity.Bundle(version=6, engine="2019.4.20f1", flags=unity.LZ4),
    ]
    return files + [bundle.write({"CAB-1": files[0], "CAB-1.resS": b"pixels", "a": dxbc(3)}) for bundle in bundles]


def godot_seeds() -> list[bytes]:
    sets: list[list[godot.Binding]] = [[(7, 0, 3, 64)], [], [(1, 2, 2, 4), (8, 3, 2, 0)]]
    stages = {godot.VERTEX: module("vert"), godot.FRAGMENT: module("frag")}
    caches = [
        godot.shader_cache([b"", godot.Variant(stages, sets, 16, 2, uses_zstd=release == "4.4").write(release)])
        for release in godot.RELEASES
    ]
    files = {"a.cache": godot.shader_cache([godot.Variant({godot.COMPUTE: module("comp")}).write("4.6")]), "b": b"b"}
    packs = [godot.pack(files), godot.pack(files, version=2)]
    executables = [
        b"code" + godot.with_trailer(packs[0]),
        godot.pe_executable(packs[0]),
        godot.elf_executable(packs[1]),
    ]
    return caches + packs + executables


def main() -> None:
    for container, seeds in ("unity", unity_seeds()), ("godot", godot_seeds()):
        folder = Path(sys.argv[1]) / container
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for index, seed in enumerate(seeds):
            (folder / str(index)).write_bytes(seed)


if __name__ == "__main__":
    main()

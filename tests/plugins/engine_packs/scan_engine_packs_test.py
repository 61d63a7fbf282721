"""The command finds and translates the programs in a Unity and a Godot game."""

import random
import unittest
import zipfile

import godot_files as godot
import smolv
import unity_files as unity
from pack_contents import dxbc, module
from sandbox import Sandbox, write

NOISE = random.Random(1).randbytes(1 << 20)


def unity_file(number: int) -> bytes:
    """Its shader lies past what the host holds of a file's start."""
    stages = [smolv.encode(module(stage, number)) for stage in ("vert", "frag")]
    shader = unity.shader({unity.VULKAN: [unity.vulkan_program(stages)]})
    return unity.serialized_file([(unity.TEXTURE, NOISE), (unity.SHADER, shader), (unity.TEXTURE, NOISE)])


def godot_pack(number: int, flags: int = 2) -> bytes:
    variant = godot.Variant({godot.VERTEX: module("vert", number), godot.FRAGMENT: module("frag", number)})
    return godot.pack({"sky.ctex": NOISE, "a.vulkan.cache": godot.shader_cache([variant.write("4.6")])}, flags=flags)


class EnginePacks(Sandbox):
    def scan(self) -> tuple[dict[str, str], list[str]]:
        """Returns the stage of each path, and the problems."""
        result = self.preheat("scan", self.game)
        stages = {one["path"].removeprefix(f"{self.game}/"): one["stage"] for one in result["programs"]}
        return stages, [problem.removeprefix(f"{self.game}/") for problem in result["problems"]]

    def write_games(self) -> dict[str, str]:
        files = {
            "resources.assets": (unity_file(1), "shader_2/vulkan/0"),
            "data.unity3d": (unity.Bundle().write({"CAB-1": unity_file(2)}), "CAB-1/shader_2/vulkan/0"),
            "lzma": (unity.Bundle((unity.LZMA,), 1 << 30).write({"CAB-1": unity_file(3)}), "CAB-1/shader_2/vulkan/0"),
            "game.pck": (godot_pack(4), "a.vulkan.cache/variant_0"),
            "game.exe": (godot.pe_executable(godot.with_trailer(godot_pack(5))), "a.vulkan.cache/variant_0"),
        }
        expected: dict[str, str] = {}
        for name, (content, folder) in files.items():
            write(self.game / name, content)
            expected |= {f"{name}/{folder}/{stage}.spv": stage for stage in ("vertex", "fragment")}
        return expected

    def test_the_modules_are_found_on_disk_and_inside_a_zip(self) -> None:
        expected = self.write_games()
        files = list(self.game.iterdir())
        with zipfile.ZipFile(self.game / "all.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in files:
                archive.write(file, file.name)
        expected |= {f"all.zip/{path}": stage for path, stage in expected.items()}
        self.assertEqual(self.scan(), (expected, []))

    def test_the_modules_are_read_again_and_compiled(self) -> None:
        expected = self.write_games()
        self.expect(self.preheat("precompile", self.game), programs=len(expected), failed=0)

    def test_direct3d_code_and_an_executables_own_modules_are_found(self) -> None:
        shader = unity.shader({unity.DIRECT3D: [unity.direct3d_program(dxbc(1))]})
        write(self.game / "a.assets", unity.serialized_file([(unity.SHADER, shader), (unity.COMPUTE_SHADER, dxbc(2))]))
        write(self.game / "game", b"\x7fELF" + module("comp") + bytes(4) + godot.with_trailer(godot.pack({"a": b"a"})))
        expected = {"a.assets/shader_1/direct3d/0/code.dxbc": "fragment", "a.assets/compute-shader_2": "fragment"}
        self.assertEqual(self.scan(), (expected | {"game": "compute"}, []))

    def test_an_encrypted_pack_is_named_and_the_scan_goes_on(self) -> None:
        write(self.game / "a.pck", godot_pack(1, flags=3))
        write(self.game / "b.unity3d", unity.Bundle(flags=0x400).write({"CAB-1": unity_file(2)}))
        write(self.game / "c.pck", godot_pack(3))
        stages, problems = self.scan()
        self.assertEqual({path.split("/")[0] for path in stages}, {"c.pck"})
        self.assertEqual(
            problems,
            [
                "a.pck: cannot be unpacked: it is an encrypted Godot pack",
                "b.unity3d: cannot be unpacked: it is an encrypted Unity bundle",
            ],
        )


if __name__ == "__main__":
    unittest.main()

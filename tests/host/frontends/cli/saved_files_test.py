"""Shader files as people save them, from the scan to the driver, under the validation layer."""

import unittest
import zipfile

from sandbox import PREHEAT, Sandbox, Word, write

BLUR = "RWBuffer<float> row;\n[numthreads(WIDTH, 1, 1)] void main(uint i : SV_GroupIndex) { row[i] = WIDTH; }\n"
WRAPPERS = {
    "fx/Narrow.hlsl": '#define WIDTH 2\n#include "Parts\\Blur.hlsli"\n',
    "fx/parts/blur.hlsli": '#include "kernel.hlsli"\n',
    "fx/parts/kernel.hlsli": BLUR,
    "fx/Water_ps.hlsl": '#include "parts/both.hlsli"\n',
    "fx/parts/both.hlsli": "float4 Rise() : SV_Position { return 1; }\nfloat4 Wet() : SV_Target { return 1; }\n",
    "fx/Rock.hlsl": '#include "types.hlsl"\nPixel place(Corner corner) { return (Pixel)corner.at.x; }\n',
    "fx/types.hlsl": "struct Corner { float3 at : POSITION; };\nstruct Pixel { float4 at : SV_Position; };\n",
    "fx/CommonVS.hlsl": '#include "types.hlsl"\n',
}


class SavedFiles(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        del self.variables["VK_LAYER_PATH"]
        self.variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation"

    def found(self, *words: Word) -> list[str]:
        programs = self.preheat("scan", *words)["programs"]
        return sorted(f"{one['path'].rpartition('/')[2]} {one['stage']} {one['entry']}".strip() for one in programs)

    def precompile(self, *flags: Word, **counts: int) -> str:
        """Returns what it wrote on standard error."""
        result = self.attempt(PREHEAT, "precompile", self.game, *flags)
        self.assertNotIn("Validation Error", result.stdout + result.stderr)
        none = {"failed": 0, "unsupported": 0, "needs_pipeline": 0, "left": 0}
        self.expect(self.preheat("precompile", self.game, *flags), **(none | counts))
        return result.stderr

    def test_an_entry_point_or_its_structs_may_be_in_an_include_on_disk_and_in_an_archive(self) -> None:
        with zipfile.ZipFile(self.game / "mod.zip", "w") as archive:
            for name, text in WRAPPERS.items():
                write(self.game / name, text)
                archive.writestr(name, text)
        for path in ("fx", "mod.zip"):
            self.assertEqual(
                self.found(self.game / path),
                ["Narrow.hlsl compute", "Rock.hlsl vertex place", "Water_ps.hlsl fragment Wet"],
            )
        self.precompile(programs=3)

    def test_an_edit_of_an_include_changes_what_its_includer_holds(self) -> None:
        write(self.game / "a.hlsl", '#define WIDTH 1\n#include "a.hlsli"\n')
        write(self.game / "a.hlsli", "")
        self.assertIn("no shader to precompile", self.precompile(programs=0))
        write(self.game / "a.hlsli", BLUR)
        self.precompile(programs=1)

    def test_a_scan_looks_into_no_include_outside_the_folder_of_the_source(self) -> None:
        secret = write(self.home / "secret.hlsli", "float4 Secret() : SV_Target { return 1; }\n")
        write(self.game / ".hidden/a.hlsli", secret.read_text())
        (self.game / "link.hlsli").symlink_to(secret)
        for name in ("../secret.hlsli", secret, "link.hlsli", ".hidden/a.hlsli"):
            answer = self.preheat("scan", write(self.game / "a.hlsl", f'#include "{name}"\n'))
            self.assertEqual(answer["programs"], [])
            self.assertIn(f'could not look into its include "{name}"', answer["passed_over"][0]["reason"])

    def test_a_file_that_is_named_for_its_stage_is_taken_on_trust_if_its_include_is_out_of_reach(self) -> None:
        write(self.game / "common/blur.hlsli", BLUR)
        write(self.game / "post/WideCS.hlsl", '#define WIDTH 4\n#include "../common/blur.hlsli"\n')
        self.precompile(programs=1)

    def test_a_scan_says_what_it_passes_over_and_that_it_found_nothing(self) -> None:
        for name in ("a.slang", "b.slang"):
            write(self.game / name, '[shader("compute")] void main() {}\n')
        write(self.game / "blur_compute.glsl", "#[compute]\n#version 450\nvoid main() {}\n")
        write(self.game / "plain.glsl", "#version 450\nvoid main() {}\n")
        write(self.game / "header.glsl", "float half_of(float x) { return x / 2; }\n")
        with zipfile.ZipFile(self.game / "mod.zip", "w") as archive:
            archive.writestr("c.wgsl", "@compute fn main() {}\n")
        answer = self.preheat("scan", self.game)
        self.expect(answer, programs=[], problems=[])
        self.assertEqual(
            sorted(one["path"].removeprefix(f"{self.game}/") for one in answer["passed_over"]),
            ["a.slang", "b.slang", "blur_compute.glsl", "mod.zip/c.wgsl", "plain.glsl"],
        )
        said = self.attempt(PREHEAT, "scan", self.game).stderr
        for part in (
            "a.slang and 1 more: passed over: no translator reads Slang",
            "Godot's GLSL",
            "#pragma shader_stage",
            "No shader was found in 6 files.",
        ):
            self.assertIn(part, said)
        self.preheat("precompile", self.game, "--strict")
        self.shader("real")
        self.assertNotIn("No shader", self.attempt(PREHEAT, "scan", self.game).stderr)

    def test_a_change_of_file_formats_is_seen_through_a_remembered_listing(self) -> None:
        write(self.game / "big.kernel", "#define WIDTH 1\n" + BLUR + "// Large files are remembered.\n" * 3000)
        self.precompile(programs=0)
        self.precompile("--set", "translator.glslang.file_formats=*.kernel=hlsl", programs=1)

    def test_colliding_registers_are_named_with_the_setting_that_parts_them(self) -> None:
        write(
            self.game / "fade.hlsl",
            "cbuffer Frame : register(b0) { float k; };\nTexture2D image : register(t0);\n"
            "float4 main() : SV_Target { return k * image[uint2(0, 0)]; }\n",
        )
        self.assertRegex(self.precompile(needs_pipeline=1), r"fade\.hlsl: .*binding 0 .*register_shifts")
        self.assertNotIn("fade", self.precompile("--set", "translator.glslang.register_shifts=t=16", programs=1))

    def test_what_is_rewritten_or_converted_is_valid_for_the_driver(self) -> None:
        write(
            self.game / "mix.comp",
            "RWStructuredBuffer<unsigned int> rows[2] : register(u0);\n"
            "[numthreads(1, 1, 1)] void main() { rows[1][0] = rows[0][1]; }\n".encode("utf-16"),
        )
        self.precompile(programs=1)

    def test_an_array_may_take_its_length_from_a_specialised_work_group(self) -> None:
        write(
            self.game / "tile.comp",
            "#version 450\nlayout(local_size_x = 4, local_size_y_id = 3) in;\n"
            "shared float tile[gl_WorkGroupSize.x * gl_WorkGroupSize.y];\nvoid main() { tile[1] = 2; }\n",
        )
        self.precompile(programs=1)

    def test_a_stage_gets_any_feature_that_the_device_has(self) -> None:
        write(
            self.game / "trail.vert",
            "#version 450\nlayout(location = 1, xfb_buffer = 1, xfb_offset = 4) out float age;\n"
            "void main() { age = 1; }\n",
        )
        self.precompile(programs=1)

    def test_subgroup_operations_in_a_stage_that_lacks_them_are_kept_from_the_driver(self) -> None:
        write(
            self.game / "first.vert",
            "#version 450\n#extension GL_KHR_shader_subgroup_ballot : require\n"
            "void main() { gl_Position = vec4(subgroupBroadcastFirst(gl_VertexIndex)); }\n",
        )
        self.precompile(programs=1, unsupported=1)


if __name__ == "__main__":
    unittest.main()

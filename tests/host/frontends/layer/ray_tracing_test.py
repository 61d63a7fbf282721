"""Ray tracing pipelines under the layer: hits on RADV, and results and valid use on a new lavapipe."""

import base64
import json
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

from drivers import fetched_environment
from layer_logs import read_processes
from plays import write_manifest
from sandbox import BUILD, PREHEAT, Sandbox, Word, write

GAME = BUILD / "tests/bin/ray_tracing_game"

SHADERS = {
    "rgen": """#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Result { uint number; };
        layout(push_constant) uniform Constants { Result result; uint callables; };
        layout(location = 0) callableDataEXT uint number;
        void main() {
            number = 0;
            for (uint index = 0; index != callables; ++index) { executeCallableEXT(index, 0); }
            result.number = number;
        }""",
    "rcall": """layout(constant_id = 0) const uint digit = 0;
        layout(location = 0) callableDataInEXT uint number;
        void main() { number = 10 * number + digit; }""",
    "rmiss": """layout(constant_id = 0) const uint digit = 0;
        layout(location = 0) rayPayloadInEXT vec4 colour; void main() { colour = vec4(digit); }""",
    "rchit": """layout(location = 0) rayPayloadInEXT vec4 colour; hitAttributeEXT vec2 place;
        void main() { colour = place.xyxy; }""",
}

# An archive names no extensions, so its worker enables the driver's. The validation layer does not know the newest.
NEWER_THAN_THE_LAYER = re.compile(
    r"Validation .*\nvkCreateDevice\(\): .*(with unknown VkStructureType|is not a known extension)"
)

# One whole pipeline, and a link with its three libraries.
FIVE = ("whole=1", "linked=2")


class RayTracing(Sandbox):
    driver: str
    shaders: Path
    first_words: tuple[str, ...] = ()

    @classmethod
    def setUpClass(cls) -> None:
        cls.shaders = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for stage, text in SHADERS.items():
            source = write(cls.shaders / f"a.{stage}", f"#version 460\n#extension GL_EXT_ray_tracing : require\n{text}")
            command: list[Word] = ["glslangValidator", "--quiet", "--target-env", "vulkan1.2", source]
            subprocess.run([*command, "-o", cls.shaders / f"{stage}.spv"], check=True)

    def setUp(self) -> None:
        super().setUp()
        for layer in "compile_counter", "deferring":
            write_manifest(self.root / "layers", layer, BUILD)
        self.variables |= fetched_environment(self.driver)
        if self.driver == "lavapipe":
            shutil.copytree(self.variables["VK_LAYER_PATH"], self.root / "layers", dirs_exist_ok=True)
        self.variables |= {"VK_LAYER_PATH": str(self.root / "layers"), "VK_INSTANCE_LAYERS": ""}

    def play_with(self, layers: list[str], *words: str, **variables: str) -> str:
        """Runs the game under Preheat's layer alone. `layers` come below that, in their order."""
        # The loader orders the layers in VK_INSTANCE_LAYERS as it finds their manifests.
        folders = [self.root / f"layer-{layer}" for layer in layers]
        for layer, folder in zip(layers, folders, strict=True):
            write(folder / "layer.json", (self.root / f"layers/{layer}.json").read_text())
        names = [f"VK_LAYER_{'KHRONOS' if layer == 'validation' else 'GAMES'}_{layer}" for layer in layers]
        variables |= {"VK_LAYER_PATH": ":".join(map(str, folders)), "VK_INSTANCE_LAYERS": ":".join(names)}
        environment = self.variables | {"PREHEAT": "1"} | variables
        played = subprocess.run(
            [GAME, self.shaders, *self.first_words, *words], env=environment, capture_output=True, text=True
        )
        self.assertEqual(played.returncode, 0, played.stdout + played.stderr)
        self.assertNotIn("Validation ", played.stdout + played.stderr)
        return played.stdout

    def status(self) -> dict[str, object]:
        status = self.preheat("status")
        return {**status, "compiled": status["last_play"]["pipelines_compiled"]}

    def move_through(self, name: str) -> dict[str, object]:
        """Leaves a cache that has only what a list or an archive holds."""
        self.preheat("cache", "export", self.root / name, "--with-code")
        self.preheat("cache", "remove", "--game", "default")
        return self.preheat("cache", "import", self.root / name)


class OnRadv(RayTracing):
    driver = "radv"

    # It never finds a library with a callable shader in a cache.
    first_words = ("misses",)

    def outcomes(self, *words: str, **variables: str) -> Counter[str]:
        """Plays, and returns how often the driver says that it had a hit, or had to compile, in the game's process."""
        logs = Path(tempfile.mkdtemp(dir=self.root))
        self.play_with(["deferring", "compile_counter"], *words, GAMES_LOG_FOLDER=str(logs), **variables)
        (game,) = read_processes(logs)
        outcomes = Counter(creation.outcome for creation in game.driver_creations)
        self.assertTrue(outcomes)
        self.assertLessEqual(outcomes.keys(), {"hit", "compiled"})
        return outcomes

    def compiles(self, *words: str, **variables: str) -> int:
        return self.outcomes(*words, **variables)["compiled"]

    def test_whole_pipelines_libraries_and_links_are_compiled_only_in_the_first_play(self) -> None:
        for _ in range(2):
            self.assertEqual(self.compiles(*FIVE, PREHEAT="0"), 5)
        self.assertEqual(self.compiles(*FIVE), 5)
        self.expect(self.status(), pipelines=5, compiled=5, not_recorded={})
        for preload_mib in "0", "64":
            self.assertEqual(self.compiles(*FIVE, PREHEAT_VULKAN_PRELOAD_MIB=preload_mib), 0)
            self.expect(self.status(), pipelines=5, compiled=0)
        # It shares the collection with the digit 3.
        self.assertEqual(self.compiles("linked=3"), 3)

    def test_a_deferred_creation_is_recorded_and_served_once_it_is_complete(self) -> None:
        self.assertEqual(self.compiles("joined", *FIVE), 5)
        self.expect(self.status(), pipelines=5, compiled=5, not_recorded={})
        for deferral in map(str.split, ["joined", "polled", ""]):
            self.assertEqual(self.compiles(*deferral, *FIVE), 0)
            self.expect(self.status(), pipelines=5, compiled=0)

    def test_a_library_can_be_linked_before_the_thread_that_created_it_has_returned(self) -> None:
        self.assertEqual(self.compiles("polled", *FIVE, DEFERRING_HOLDS_JOINS="1"), 5)
        self.expect(self.status(), pipelines=5, not_recorded={})
        self.assertEqual(self.compiles(*FIVE), 0)

    def test_the_drivers_own_deferred_operations_are_followed(self) -> None:
        self.play_with([], "joined", *FIVE)
        self.assertEqual(self.compiles(*FIVE), 0)

    def test_a_worker_compiles_what_went_into_a_batch_or_the_games_own_cache(self) -> None:
        script = ("batch=4", "own_cache", *FIVE)
        self.assertEqual(self.compiles("joined", *script), 7)
        self.expect(self.preheat("precompile", "--strict"), pipelines=7, built=7)
        for deferral in map(str.split, ["joined", ""]):
            self.assertEqual(self.compiles(*deferral, *script), 0)
            self.expect(self.status(), compiled=0)
        self.assertEqual(self.compiles("joined", "batch=5"), 1)
        self.expect(self.status(), pipelines=8, compiled=1)

    def test_on_nvidias_driver_only_a_worker_makes_the_data_and_one_pipeline_at_a_time(self) -> None:
        script = [f"whole={digit}" for digit in range(16)]
        for _ in range(2):
            self.assertEqual(self.compiles(*script, DEFERRING_AS_NVIDIA="game"), 16)
        overlap = self.root / "overlap"
        as_worker = ("VK_INSTANCE_LAYERS=VK_LAYER_GAMES_deferring", "DEFERRING_AS_NVIDIA=worker")
        result = self.attempt(
            "env", *as_worker, f"DEFERRING_OVERLAP_FILE={overlap}", PREHEAT, "precompile", "--jobs=4", "--json"
        )
        self.expect(json.loads(result.stdout), built=16)
        self.assertFalse(overlap.exists())
        self.assertEqual(self.compiles(*script, DEFERRING_AS_NVIDIA="game"), 0)

    def test_on_nvidias_driver_a_worker_replaces_data_that_has_missed(self) -> None:
        as_worker = ("env", "VK_INSTANCE_LAYERS=VK_LAYER_GAMES_deferring", "DEFERRING_AS_NVIDIA=worker")
        for script in ["whole=1"], ["joined", "whole=2"]:
            self.compiles(*script, DEFERRING_AS_NVIDIA="game")
            self.expect(self.answer(*as_worker, "DEFERRING_UNOPTIMISED=1", PREHEAT, "precompile"), built=1)
            self.assertEqual(self.compiles(*script, DEFERRING_AS_NVIDIA="game"), 1)
            self.expect(self.answer(*as_worker, PREHEAT, "precompile"), built=1)
            self.assertEqual(self.compiles(*script, DEFERRING_AS_NVIDIA="game"), 0)

    def test_data_for_a_lists_device_is_tried_without_a_pipeline_that_the_layer_would_destroy(self) -> None:
        self.compiles(*FIVE)
        self.move_through("game.list")
        self.expect(self.preheat("precompile", "--strict"), built=5)
        # Each variable gives the device another key, but only the second changes the code.
        self.assertEqual(self.outcomes(*FIVE, RADV_TEX_ANISO="16"), {"hit": 5})
        self.assertEqual(self.outcomes("whole=1", RADV_PERFTEST="rtwave64"), {"compiled": 1})
        self.assertEqual(self.outcomes("whole=1", RADV_PERFTEST="rtwave64"), {"hit": 1})

    def test_no_pipeline_is_created_ahead_beside_the_games_own_calls(self) -> None:
        self.compiles("whole=1", "whole=2", "whole=3")
        logs = Path(tempfile.mkdtemp(dir=self.root))
        self.play_with(["compile_counter"], *["whole=4"] * 30, GAMES_LOG_FOLDER=str(logs))
        (game,) = read_processes(logs)
        self.assertEqual(len({creation.pipeline for creation in game.driver_creations}), 1)

    def test_a_list_or_an_archive_serves_a_first_play(self) -> None:
        self.compiles(*FIVE)
        self.expect(self.move_through("game.list"), pipelines=5)
        self.expect(self.preheat("precompile", "--strict"), built=5)
        self.assertEqual(self.compiles("joined", *FIVE), 0)

        self.expect(self.move_through("game.foz"), pipelines=5, ray_tracing=5, left_out=0, problems=[])
        self.expect(self.preheat("precompile", "--strict"), built=5)
        # An archive does not have the game's device, so a play must show that first.
        self.compiles("whole=9")
        self.expect(self.preheat("precompile", "--strict"), pipelines=6, built=5)
        self.assertEqual(self.compiles(*FIVE), 0)
        self.expect(self.status(), pipelines=6)

    def test_a_device_without_ray_tracing_or_with_lower_limits_never_gets_the_pipeline(self) -> None:
        # RADV does not check its limit of 31.
        self.compiles(*FIVE, "recursion=32", "whole=1")
        self.move_through("game.list")
        result = self.attempt(PREHEAT, "precompile")
        self.assertIn("needs 32 levels of ray recursion, and the device's limit is 31", result.stdout + result.stderr)
        self.expect(self.preheat("precompile"), pipelines=6, built=0, pipelines_failed=0)
        self.variables["AMDGPU_GPU_ID"] = "polaris10"
        self.expect(self.preheat("precompile"), pipelines=6, built=0, pipelines_unsupported=6, pipelines_failed=0)

    def test_what_cannot_be_recorded_is_created_and_counted(self) -> None:
        self.play_with([], "replayable", "whole=1", "joined", "whole=2")
        self.expect(self.status(), pipelines=0, not_recorded={"ray tracing pipelines for a capture tool": 2})
        self.play_with([], "nested=9")
        self.expect(self.status(), pipelines=9, not_recorded={"its libraries nest more than 8 deep": 1})
        for name in "game.list", "game.foz":
            self.expect(self.move_through(name), pipelines=9)

    def test_an_import_leaves_out_only_the_pipelines_that_would_mislead_the_driver(self) -> None:
        def entry(tag: int, section: str, key: int, fields: dict[str, object]) -> bytes:
            body = json.dumps({"version": 6, section: {f"{key:016x}": fields}}).encode()
            return f"{tag:024x}{key:016x}".encode() + struct.pack("<4I", len(body), 1, 0, len(body)) + body

        def pipeline(key: int, general_shader: int, **fields: object) -> bytes:
            unused = dict.fromkeys(["closestHitShader", "anyHitShader", "intersectionShader"], 0xFFFFFFFF)
            groups = [{"type": 0, "generalShader": general_shader, **unused}]
            return entry(9, "raytracingPipelines", key, common | {"groups": groups} | fields)

        code, one = (self.shaders / "rgen.spv").read_bytes(), f"{1:016x}"
        stage: dict[str, object] = {"flags": 0, "stage": 0x100, "module": one, "name": "main"}
        common: dict[str, object] = {"flags": 0, "layout": one, "maxPipelineRayRecursionDepth": 1, "stages": [stage]}
        entries = [
            entry(3, "pipelineLayouts", 1, {"flags": 0}),
            entry(4, "shaderModules", 1, {"codeSize": len(code), "code": base64.b64encode(code).decode()}),
            pipeline(1, 0, flags=0x800),
            # A library of another kind has the same key.
            entry(6, "graphicsPipelines", 1, {"flags": 0x800, "layout": one, "renderPass": "0", "subpass": 0}),
            pipeline(2, 1, libraryInfo={"libraries": [one]}),
            pipeline(3, 2, libraryInfo={"libraries": [one]}),
            pipeline(4, 0, libraryInfo={"libraries": ["0"]}),
            pipeline(5, 0, stages=[stage | {"stage": 1}]),
            pipeline(6, 0, pNext=[common | {"sType": 1000150015}]),
        ]
        archive = write(self.root / "odd.foz", b"\x81FOSSILIZEDB\0\0\0\6" + b"".join(entries))
        imported = self.preheat("cache", "import", archive)
        self.expect(imported, pipelines=3, ray_tracing=6, left_out=4)
        causes = ["a stage that the pipeline lacks", "was not recorded", "not for ray tracing", "can be chained"]
        for problem, cause in zip(imported["problems"], causes, strict=True):
            self.assertIn(cause, problem)

        # Each of these comes before the library that it links, and the first three nest too deep.
        link = {"flags": 0x800, "stages": [], "groups": []}
        chain = [pipeline(key, 0, **link, libraryInfo={"libraries": [f"{key - 1:x}"]}) for key in range(12, 1, -1)]
        write(archive, b"\x81FOSSILIZEDB\0\0\0\6" + b"".join(chain + entries[:3]))
        self.expect(self.preheat("cache", "import", archive, "--game", "chain"), pipelines=9, left_out=3)


class OnLavapipe(RayTracing):
    driver = "lavapipe"

    def test_pipelines_give_their_results_and_all_use_of_vulkan_is_valid(self) -> None:
        script = ("trace", *FIVE, "batch=4")
        for deferral in map(str.split, ["", "joined", "own_cache joined"]):
            self.assertEqual(self.play_with(["validation", "deferring"], *deferral, *script), "1 23 4 5 ")
            self.expect(self.status(), pipelines=7, not_recorded={})
        self.variables |= {"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation", "VK_LOADER_DEBUG": "layer"}
        for through in None, "game.foz":
            if through:
                self.move_through(through)
            replayed = self.attempt(PREHEAT, "precompile", "--strict", "--json")
            self.assertIn('"built":7', replayed.stdout)
            self.assertIn('Inserted device layer "VK_LAYER_KHRONOS_validation"', replayed.stderr)
            output = replayed.stdout + replayed.stderr
            self.assertNotIn("Validation ", NEWER_THAN_THE_LAYER.sub("", output) if through else output)


if __name__ == "__main__":
    unittest.main()

#!/usr/bin/env python3
"""Usage: abi_test.py BUILD_FOLDER"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import abi

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "sdk/include"
BUILD = Path(sys.argv[-1]).resolve()
LIBRARY = BUILD / "lib/libpreheat.so"
BUILT = BUILD / "tests/lib/abi"

# A header, a piece of it, and what takes its place.
Edit = tuple[str, str, str]


class WithFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))


class Comparison(WithFolder):
    def edited(self, *edits: Edit) -> Path:
        include = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copytree(INCLUDE, include, dirs_exist_ok=True)
        for name, old, new in edits:
            header = include / "preheat" / name
            self.assertIn(old, header.read_text())
            header.write_text(header.read_text().replace(old, new, 1))
        return include

    def library_with(self, added: str = "", dropped: str = "", soname: str = "") -> Path:
        names = abi.output_of("nm", "--dynamic", "--defined-only", "--format=just-symbols", LIBRARY).split()
        source = self.folder / "library.c"
        source.write_text("".join(f"void {name}(void) {{}}\n" for name in {*names, added} - {dropped, ""}))
        library = self.folder / "library.so"
        abi.output_of(abi.CC, "-shared", f"-Wl,-soname,{soname or os.readlink(LIBRARY)}", source, "-o", library)
        return library

    def test_the_sdk_and_libpreheat_keep_the_baseline(self) -> None:
        self.assertEqual(abi.main("compare", INCLUDE, LIBRARY), 0)

    def test_the_sdk_keeps_the_headers_of_each_release(self) -> None:
        for release in (HERE / "releases").iterdir():
            abi.renew(release, LIBRARY, self.folder / "release.abi")
            self.assertEqual(abi.breaks(INCLUDE, LIBRARY, self.folder / "release.abi"), "", release)

    def test_growth_passes(self) -> None:
        include = self.edited(
            ("base.h", "#define PREHEAT_ABI_MINOR ", "#define PREHEAT_ABI_MINOR 1 + "),
            ("base.h", "PREHEAT_STAGE_VERTEX = 1,", "PREHEAT_STAGE_VERTEX = 1, PREHEAT_STAGE_NEW = 1000,"),
            ("cache.h", "} preheat_cache;", "void (*flush)(void* self); } preheat_cache;"),
            ("program.h", "} preheat_program;", "uint64_t more; uint32_t and_more; } preheat_program;"),
            ("menu.h", "#endif", "typedef struct preheat_new { int a; } preheat_new;\n#endif"),
            ("menu.h", "#endif", "PREHEAT_API void preheat_added(preheat_new* with);\n#endif"),
            ("menu.h", "const char* value, uint32_t save", "const char* text, uint32_t keep"),
        )
        self.assertEqual(abi.breaks(include, self.library_with(added="preheat_added")), "")

    def test_each_break_of_a_header_fails_by_name(self) -> None:
        longer_draw = ("draw_policy.h", "} preheat_late_draw;", "uint64_t more; } preheat_late_draw;")
        breaks: dict[str, list[Edit]] = {
            "inserted": [("cache.h", "    const char* game;", "uint64_t inserted; const char* game;")],
            "frames_late": [("draw_policy.h", "uint32_t frames_late;", "")],
            "waited_us": [longer_draw, ("draw_policy.h", "uint32_t waited_us;", "float waited_us;")],
            "renamed": [("draw_policy.h", "uint32_t frame_us;", "uint32_t renamed;")],
            "preheat_placement": [("scheduler.h", "} preheat_placement;", "uint64_t more; } preheat_placement;")],
            "in_padding": [("frame.h", "    uint32_t preparing;", "uint32_t preparing; uint32_t in_padding;")],
            "compact": [("cache.h", "(*compact)(void* self,", "(*compact)(void* self, uint32_t how,")],
            "preheat_set": [("menu.h", "uint32_t save);", "uint64_t save);")],
            "preheat_attach": [("device.h", "VkDevice handle", "VkQueue handle")],
            "preheat_area": [("scheduler.h", "typedef uint32_t preheat_area;", "typedef int32_t preheat_area;")],
            "PREHEAT_STAGE_MESH": [("base.h", "PREHEAT_STAGE_MESH = 8", "PREHEAT_STAGE_MESH = 80")],
            "PREHEAT_BUSY": [("base.h", "PREHEAT_BUSY = 6,", "")],
            "PREHEAT_FIND_DONE": [("translator.h", "DONE UINT64_MAX", "DONE UINT32_MAX")],
            "PREHEAT_TOPIC_MACRO": [("question.h", '"macro"\n', '"define"\n')],
            "PREHEAT_ABI_MAJOR": [("base.h", "#define PREHEAT_ABI_MAJOR ", "#define PREHEAT_ABI_MAJOR 1 + ")],
        }
        for name, edits in breaks.items():
            with self.subTest(name):
                self.assertIn(name, abi.breaks(self.edited(*edits), LIBRARY))

    def test_a_function_that_the_library_lost_fails(self) -> None:
        self.assertIn("preheat_hurry", abi.breaks(INCLUDE, self.library_with(dropped="preheat_hurry")))

    def test_another_soname_fails(self) -> None:
        self.assertIn("libpreheat.so.99", abi.breaks(INCLUDE, self.library_with(soname="libpreheat.so.99")))

    def test_a_renewed_baseline_guards_what_was_added_and_holds_no_path(self) -> None:
        include = self.edited(("cache.h", "} preheat_cache;", "void (*flush)(void* self); } preheat_cache;"))
        baseline = self.folder / "baseline.abi"
        command: list[str | Path] = [HERE / "abi.py", "renew", include, LIBRARY, baseline]
        subprocess.run(command, check=True, capture_output=True)
        self.assertNotRegex(baseline.read_text(), r"='[^']*/")
        self.assertEqual(abi.breaks(include, LIBRARY, baseline), "")
        for verb in ("renew", "compare"):
            result = subprocess.run([HERE / "abi.py", verb, INCLUDE, LIBRARY, baseline], capture_output=True, text=True)
            self.assertEqual(result.returncode, 1)
            self.assertIn("flush", result.stdout)


class OtherBuilds(WithFolder):
    def preheat(self, *words: str | Path) -> dict[str, Any]:
        variables = {"XDG_CONFIG_HOME": str(self.folder), "VK_ICD_FILENAMES": str(self.folder / "no_driver.json")}
        command = [BUILD / "bin/preheat", *words, "--cache-dir", self.folder / "cache", "--json"]
        result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return dict(json.loads(result.stdout))

    def expect_to_work(self, build: str, kinds: set[str]) -> None:
        """Each plugin keeps its contract, and the command scans and translates with the translator."""
        game = self.folder / build
        game.mkdir()
        (game / "good.toy").write_bytes(b"TOY:\x04...")
        (game / "bad.toy").write_bytes(b"TOY:\x00...")
        checked = set()
        for file in (BUILT / build).glob("*.so"):
            flags = ["--set", "cache.broken.server=none"] if file.stem == "cache" else []
            report = self.preheat("plugins", "check", file, "--sample", game / "good.toy", *flags)
            self.assertEqual(report["unchecked"], [])
            checked |= {plugin["kind"] for plugin in report["plugins"]}
        self.assertEqual(checked, kinds)

        result = self.preheat("precompile", game, "--game", build, "--set", f"plugins.folders={BUILT / build}")
        self.assertEqual((result["programs"], result["translated"], result["failed"]), (2, 1, 1))
        self.assertIn("a width of 0 is no width", result["remarks"][0]["reason"])

    def expect_every_kind_to_work(self, build: str) -> None:
        self.expect_to_work(build, {"cache", "translator", "scheduler", "draw_policy", "deployer"})

    def test_plugins_built_against_each_release_work(self) -> None:
        releases = [folder.name for folder in (HERE / "releases").iterdir()]
        self.assertTrue(releases)
        for release in releases:
            with self.subTest(release):
                self.expect_every_kind_to_work(release)

    def test_plugins_with_a_newer_minor_and_longer_structs_work(self) -> None:
        # They are newer, for today's headers break a baseline that is made of theirs.
        baseline = self.folder / "newer.abi"
        abi.renew(BUILD / "tests/abi/newer", LIBRARY, baseline)
        self.assertIn("of_a_later_minor", abi.breaks(INCLUDE, LIBRARY, baseline))
        self.expect_every_kind_to_work("newer")

    def test_plugins_built_by_clang_with_libcxx_work_in_a_host_built_by_gcc(self) -> None:
        self.assertIn("libstdc++", abi.output_of("objdump", "--private-headers", BUILD / "bin/preheat"))
        for build in ("libc++_shared", "libc++_static"):
            with self.subTest(build):
                code = (BUILT / build / "translator.so").read_bytes()
                self.assertTrue(b"clang version" in code and b"NSt3__1" in code and b"libstdc++" not in code)
                self.expect_to_work(build, {"cache", "translator"})


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:-1])

"""Makes a sample of each stored format with the built programs. The target make_format_samples runs it.

Usage: make.py NEW_FOLDER

A cache holds the paths of the game and its files. So all is made on an empty /srv that only this process sees.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

from player import Player, rows_of
from sandbox import BUILD, DEMO, PREHEAT, Word, write
from web_servers import Nginx

SOURCE = Path(__file__).resolve().parents[2]
HOST_NAME = "name-of-the-machine"
TOOL = '#!/bin/sh\nread -r line\necho "$line, $1"\n'
RECIPE = """[recipe]
format = 1
name = mist
sources = shaders
products = made
run_time_files = made/*.log
variables = TONE=grey
game_ini = game.ini

[parameters]
width = 3

[preset.high]
[preset.low]
width = 2

[input.table]
path = table.txt

[tool.label]
file = label
sha256 = {tool}

[step.label]
run = label, ${{preset}}
reads = table
stdin = table
stdout = made/label.txt

[step.translate]
translate = shaders/mist.frozen
reads = shaders
format = frozen
stage = compute
answers = macro WIDTH=${{width}}
writes = made/mist.spv

[enable.Video]
Mist = ${{folder}}/made
Quality = ${{preset}}
"""
SET = """[set]
format = 1
name = garden
version = 1.2
ini = settings.ini
licence = LICENCE

[list.played]
file = ../played.list
"""
# Its variants are stored as edits to one of them.
VARIANTS = """#version 450
layout(binding = 0) buffer Drops { vec4 drops[]; };
void main() {
    vec4 drop = drops[gl_GlobalInvocationID.x];
#ifdef WIND
    drop.xz += vec2(sin(drop.y), cos(drop.y)) * 0.25;
#endif
    drop.y = fract(drop.y - drop.w);
#ifndef CALM
    drop.w = min(drop.w * 1.5, 8.0);
#endif
    drops[gl_GlobalInvocationID.x] = drop;
}
"""
TEXTS = {
    "plugins.set": "",
    "preheat.titles": "*.iso",
    "translate.answers": "macro FOG=1, macro RAIN",
    "translate.include_folders": "../shared, common",
    "translator.glslang.preamble": r"#version 450\n#define A 1 ; 2",
    "translator.glslang.file_formats": "*.vprog=glsl:vertex",
    "translator.glslang.macros": "LIGHTS=4, FOG",
    "translator.glslang.open_macros": "RAIN",
    "translator.glslang.register_shifts": "t=16",
    "translator.spirv.constants": "0=1",
}
KEPT = ("game", "fatal", "recipe", "output", "runtime", "set", "played.list", "garden.tar.zst", "garden.zip")


def unpacked(data: bytes) -> bytes:
    return subprocess.run(["zstd", "--decompress"], input=data, stdout=subprocess.PIPE, check=True).stdout


def unsealed(value: bytes) -> bytes:
    return unpacked(value[10:]) if value[9] else value[10:]


def contents_of(file: Path) -> Iterator[bytes]:
    yield (data := file.read_bytes())
    if file.suffix == ".sqlite":
        yield from map(unsealed, rows_of(file).values())
    elif file.suffix == ".list":
        yield unsealed(data.partition(b"\n")[2])
    elif file.suffix == ".zst":
        yield unpacked(data)
    elif file.suffix == ".zip":
        with zipfile.ZipFile(file) as archive:
            yield from map(archive.read, archive.namelist())


class Maker(Player):
    def run_game(self, words: list[Word], status: int = 0) -> None:
        result = self.attempt(*words)
        self.assertEqual(result.returncode, status, result.stderr)

    def precompile_files(self) -> None:
        for folder in (self.game, self.home / "recipe/shaders"):
            write(folder / "mist.frozen", "frozen mist\n")
            write(folder / "height.txt", "5: an answer so long that a record holds its hash. " * 8 + "\n")
        write(self.game / "wrong.frozen", "frozen wrong\n")
        self.preheat("precompile", self.game)

    def play_embedded(self) -> None:
        write(self.home / "fatal/fatal.frozen", "frozen fatal\n")
        for _ in range(2):
            self.run_game(self.playing(3, self.home / "fatal"), status=70)
        self.run_game(self.playing(3))

    def play_garden(self) -> None:
        play: list[Word] = [self.home / "bin/garden", "play", self.home / "garden"]
        self.run_game([PREHEAT, "run", "--", *play, "--plain", "--size", "32x18", "--frames", "1"])

    def play_under_the_layer(self) -> None:
        garden = self.home / "garden"
        self.answer(DEMO, "write", garden, "--materials", "3")
        demo = self.home / "bin/garden"
        write(demo, DEMO.read_bytes()).chmod(0o755)
        (self.home / "lib").symlink_to(BUILD / "lib")
        self.play_garden()
        # The unused material gets predictions, but only while no embedding game is the main one in this cache.
        self.preheat("precompile", garden)

    def precompile_more(self) -> None:
        garden = self.home / "garden"
        more = self.home / "more"
        write(more / "rain.comp", VARIANTS)
        write(more / "refused.comp", "#version 450\nvoid main() { int test_layer_fail = 1; }\n")
        write(more / "large.bin", bytes(64 << 10) + (garden / "shaders/screen.vert.spv").read_bytes())
        self.variables["TEST_LAYER_FAULTS"] = "1"
        self.preheat("precompile", more, garden / "materials.tar.zst", "--set=translator.glslang.open_macros=WIND CALM")

    def build_and_deploy(self) -> None:
        tool = write(self.home / "recipe/label", TOOL)
        tool.chmod(0o755)
        write(self.home / "recipe/table.txt", "the player's own\n")
        write(self.home / "recipe/recipe.ini", RECIPE.format(tool=self.attempt("sha256sum", tool).stdout.split()[0]))
        write(self.runtime / "game.ini", "; mine\r\n[Video]\r\nMist=none\r\n")
        for preset in ("low", "high"):
            self.preheat(*self.building_preset(preset))
            self.preheat("deploy", self.output, "--runtime", self.runtime, "--enable")

    def bundle(self) -> None:
        self.preheat("cache", "export", self.home / "played.list")
        write(self.home / "set/settings.ini", "[shaders]\ncompile = later\n")
        write(self.home / "set/LICENCE", "Use it as you like.\n")
        for name in ("garden.tar.zst", "garden.zip"):
            self.preheat("bundle", "create", write(self.home / "set/set.ini", SET), "--output", self.home / name)

    def fetch_from_catalog(self) -> None:
        key, site = self.home / "key", self.home / "catalog"
        self.preheat("catalog", "keygen", key)
        game = ["--game", "default"]
        self.preheat("catalog", "publish", site, self.home / "played.list", *game, "--key", key, "--valid-days=3650")
        with Nginx(site) as server:
            self.preheat("catalog", "add", "club", server.url, "--key", self.home / "key.pub")
            self.preheat("catalog", "fetch", *game)
        self.preheat("catalog", "remove", "club")

    def set_every_setting(self) -> None:
        del self.variables["PREHEAT_GAME"]
        ini = write(self.home / "preheat.ini", "")
        for setting in self.preheat("config", "list")["settings"]:
            name, default = setting["name"], setting["default"]
            values = setting.get("choices") or [str(setting[end]) for end in ("max", "min") if end in setting]
            values += ["true", "false"] if setting["type"] == "boolean" else [TEXTS.get(name, f"~/{name}")]
            value = next((value for value in values if value != default), default)
            flags = ["--game", "garden"] if name.startswith("stages.") else []
            self.preheat("config", "set", "--config", ini, *flags, name, value)
        write(ini, ini.read_text().replace(str(self.home), "~"))

    def make(self, samples: Path) -> None:
        self.variables["PREHEAT_CACHE_DIR"] = str(self.cache.parent)
        self.precompile_files()
        self.play_under_the_layer()
        self.play_embedded()
        self.build_and_deploy()
        self.play_garden()
        self.precompile_more()
        self.bundle()
        self.fetch_from_catalog()
        samples.mkdir()
        for name in (*KEPT, "catalog", "key.pub"):
            (self.home / name).rename(samples / name)
        shutil.copytree(self.backups, samples / "backups")
        shutil.copy(self.cache / "cache.sqlite", samples)
        answers = self.figures()
        del self.variables["PREHEAT_CACHE_DIR"]
        self.set_every_setting()
        shutil.copy(self.home / "preheat.ini", samples)
        answers["settings"] = self.settings()
        self.assertEqual(
            answers["settings"].keys(), {one["name"] for one in self.preheat("config", "list")["settings"]}
        )
        write(samples / "answers.json", json.dumps(answers, indent=1) + "\n")

    def check(self, samples: Path) -> None:
        tables = re.findall(r'Table \w+\{"(\w+)"', (SOURCE / "host/core/store/tables.hpp").read_text())
        self.assertEqual({table for table, _ in rows_of(samples / "cache.sqlite")}, set(tables))
        own_words = [str(SOURCE), str(BUILD), os.environ["HOME"], HOST_NAME, "/tmp/", "/usr/"]
        for file in filter(Path.is_file, samples.rglob("*")):
            for content in contents_of(file):
                self.assertEqual([word for word in own_words if word.encode() in content], [], file)


def main(target: Path) -> None:
    if target.exists():
        sys.exit(f"{target} is there already, and the samples of a release are never made again.")
    if os.environ.get("TMPDIR") != "/srv":
        script = f'hostname {HOST_NAME} && mount -t tmpfs samples /srv && TMPDIR=/srv exec "$@"'
        os.execvp(
            "unshare", ["unshare", "--map-root-user", "--mount", "--uts", "sh", "-c", script, "sh", *sys.orig_argv]
        )
    maker = Maker()
    maker.setUp()
    samples = maker.root / "samples"
    maker.make(samples)
    maker.check(samples)
    shutil.copytree(samples, target)
    maker.doCleanups()


if __name__ == "__main__":
    main(Path(sys.argv[1]))

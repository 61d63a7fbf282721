#!/usr/bin/env python3
"""The .zip, unpacked into a folder with a hard name, does under Wine what the Linux build does.

Usage: package_test.py WINDOWS_BUILD LINUX_BUILD   with the surroundings that packaging/windows/check sets up
"""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path
from typing import Any

Result = dict[str, Any]

WINDOWS_BUILD, LINUX_BUILD = (Path(word).resolve() for word in sys.argv[1:3])
WARZONE = Path("/usr/share/games/warzone2100/base.wz")
COUNTS = ("programs", "translated", "reused", "failed", "unsupported", "needs_pipeline", "built")
# No single code page has all these letters.
HARD_NAME = "Jürgen's игры 遊戲"

scratch = tempfile.TemporaryDirectory(prefix="preheat-package-")
home = Path(scratch.name) / HARD_NAME


def output_of(*command: str | Path) -> str:
    # Files, since a pipe would stay open in the services that Wine starts.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        status = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=out, stderr=err, cwd=home).returncode
        out.seek(0)
        err.seek(0)
        printed, complaints = out.read().decode(), err.read().decode(errors="replace")
    if status != 0 or "Validation " in printed + complaints:
        raise AssertionError(f"{command} gave {status}:\n{complaints}{printed}")
    return printed


def install() -> Path:
    return next((home / "Preheat").iterdir())


def on_linux(program: str, *words: str | Path) -> Result:
    return dict(json.loads(output_of(LINUX_BUILD / "bin" / program, *words, "--json")))


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def on_windows(program: str, *words: str | Path) -> Result:
    arguments = (windows_path(word) if isinstance(word, Path) else word for word in words)
    return dict(json.loads(output_of("wine", install() / "bin" / f"{program}.exe", *arguments, "--json")))


def hashes_in(folder: Path) -> dict[Path, str]:
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != "preheat-stamp.json")
    return {file.relative_to(folder): hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def setUpModule() -> None:
    home.mkdir()
    for name in [name for name in os.environ if name.startswith("PREHEAT_")]:
        del os.environ[name]
    # Under Wine these are no absolute paths, so there the known folders count.
    for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
        os.environ[f"XDG_{kind}_HOME"] = str(home / kind.lower())
    output_of("cpack", "--config", WINDOWS_BUILD / "CPackConfig.cmake")
    newest = max((WINDOWS_BUILD / "packages").glob("*.zip"), key=os.path.getmtime)
    zipfile.ZipFile(newest).extractall(home / "Preheat")


def tearDownModule() -> None:
    scratch.cleanup()


class Package(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=home))
        self.linux_cache = ("--cache-dir", self.folder / "linux cache")
        self.windows_cache = ("--cache-dir", self.folder / "windows cache")

    def test_warzone_is_precompiled_with_the_same_counts(self) -> None:
        linux = on_linux("preheat", "precompile", WARZONE, *self.linux_cache)
        windows = on_windows("preheat", "precompile", WARZONE, *self.windows_cache)
        print("\nWarzone 2100 under Wine:", {key: windows[key] for key in COUNTS})
        self.assertGreater(linux["built"], 0)
        self.assertEqual({key: windows[key] for key in COUNTS}, {key: linux[key] for key in COUNTS})

        again = on_windows("preheat", "precompile", WARZONE, *self.windows_cache)
        self.assertEqual((again["translated"], again["reused"]), (0, linux["translated"]))

    def test_the_example_recipe_is_built_and_deployed_with_the_same_hashes(self) -> None:
        recipe = install() / "share/preheat/recipes/example/recipe.ini"
        output, game = self.folder / "Ausgabe für 出力", self.folder / "Mein Spiel é 游戏"
        game.mkdir()
        linux = on_linux("preheat", "build", recipe, "--output", self.folder / "linux", *self.linux_cache)
        windows = on_windows("preheat", "build", recipe, "--output", output, *self.windows_cache)
        deployed = on_windows("preheat", "deploy", output, "--runtime", game, "--enable", *self.windows_cache)

        expected = hashes_in(self.folder / "linux")
        print(f"\nThe example recipe under Wine: {windows['steps_run']} steps, {len(expected)} products")
        self.assertEqual(len(expected), 17)
        self.assertEqual(windows["steps_run"], linux["steps_run"])
        self.assertEqual(hashes_in(output), expected)
        self.assertEqual(hashes_in(game / deployed["version"]), expected)
        self.assertIn(f"FilterFolder = {deployed['version']}", (game / "game.ini").read_text())

        # This replaces a published folder.
        fast = on_windows("preheat", "build", recipe, "--output", output, "--preset", "fast", *self.windows_cache)
        self.assertEqual(fast["products"], 17)
        self.assertNotEqual(hashes_in(output), expected)

    def test_a_step_runs_a_pinned_tool_from_an_archive_and_is_cached(self) -> None:
        with zipfile.ZipFile(self.folder / "lua.zip", "w") as tool:
            tool.write(os.environ["WINEPATH"][2:].replace("\\", "/") + "/lua5.4.exe", "bin/lua.exe")
            tool.writestr("données/字.txt", "")
        pin = hashlib.sha256((self.folder / "lua.zip").read_bytes()).hexdigest()
        recipe = self.folder / "recipe.ini"
        recipe.write_text(
            "[recipe]\nformat = 1\nname = pinned\nproducts = sortie é.txt\n"
            f"[tool.lua]\narchive = lua.zip\nsha256 = {pin}\nprogram = bin/lua.exe\n"
            "[step.sum]\nrun = lua, -e, io.write(6 * 7)\nstdout = sortie é.txt\n"
        )
        for output, cached in (("one", 0), ("two", 1)):
            words = ("build", recipe, "--output", self.folder / output, "--update", *self.windows_cache)
            self.assertEqual(on_windows("preheat", *words)["steps_cached"], cached)
            self.assertEqual((self.folder / output / "sortie é.txt").read_text(), "42")

        (self.folder / "game").mkdir()
        as_zip = ("--set=deploy.with=archive", "--set=deployer.archive.format=zip")
        on_windows("preheat", "deploy", self.folder / "one", "--runtime", self.folder / "game", *as_zip)
        self.assertEqual(zipfile.ZipFile(next((self.folder / "game").iterdir())).read("sortie é.txt"), b"42")

    def test_a_bundle_is_made_installed_and_removed(self) -> None:
        bundle, sets = self.folder / "набор.zip", f"--set=plugins.sets_dir={windows_path(self.folder / 'sets')}"
        on_windows("preheat", "bundle", "create", install() / "share/preheat/sets/player.ini", "--output", bundle)
        on_windows("preheat", "bundle", "install", bundle, sets)
        self.assertTrue((self.folder / "sets/player/plugins/cache_sqlite.dll").exists())
        on_windows("preheat", "bundle", "remove", "player", sets)
        self.assertFalse((self.folder / "sets/player").exists())

    def test_the_sample_game_draws_the_same_pictures_as_without_preheat(self) -> None:
        game = self.folder / "le jeu ж"
        on_windows("preheat-demo", "write", game, "--materials", "4")
        flags = ("--frames", "10", "--hash-frames", "--set", "shaders.when_not_ready=wait")
        windows = on_windows("preheat-demo", "play", game, *flags, *self.windows_cache)
        self.assertEqual(windows["frames"], 10)
        plain = on_windows("preheat-demo", "play", game, "--plain", *flags, *self.windows_cache)
        self.assertEqual(windows["frames_sha256"], plain["frames_sha256"])

    def test_run_puts_a_game_under_the_layer_and_its_pipelines_are_replayed(self) -> None:
        # Wine's own loader takes no layers. Khronos' lies beside the built programs, and finds Wine's driver.
        game, demo = self.folder / "game", windows_path(WINDOWS_BUILD / "bin/preheat-demo.exe")
        on_windows("preheat-demo", "write", game, "--materials", "4")
        (home / "play.bat").write_bytes(b"@set VK_DRIVER_FILES=\r\n@set VK_INSTANCE_LAYERS=\r\n@%*\r\n")
        playing = ("cmd", "/c", "play.bat", demo, "play", str(game.relative_to(home)), "--plain", "--frames", "5")
        cache = ("--cache-dir", windows_path(self.folder / "windows cache"))
        output_of("wine", install() / "bin/preheat.exe", "run", *cache, "--", *playing)

        named = ("--game", "preheat-demo.exe", *cache)
        recorded = on_windows("preheat", "status", *named)["pipelines"]
        self.assertGreater(recorded, 0)
        replayed = on_windows("preheat", "precompile", *named)
        self.assertEqual((replayed["pipelines"], replayed["pipelines_failed"]), (recorded, 0))

    def test_a_second_machine_takes_translations_from_redis(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        command = ("redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "")
        server = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=self.folder)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)
        while subprocess.run(("redis-cli", "-p", str(port), "ping"), capture_output=True).returncode != 0:
            self.assertIsNone(server.poll())
            time.sleep(0.05)
        (self.folder / "game").mkdir()
        (self.folder / "game/water.comp").write_text("#version 450\nvoid main() {}\n")
        settings = ("cache.shared=redis", "cache.redis.host=127.0.0.1", f"cache.redis.port={port}")
        words: list[str | Path] = ["precompile", self.folder / "game", *(f"--set={setting}" for setting in settings)]
        self.assertEqual(on_windows("preheat", *words, "--cache-dir", self.folder / "one")["translated"], 1)
        self.assertEqual(on_windows("preheat", *words, "--cache-dir", self.folder / "two")["reused"], 1)

    def test_settings_and_caches_go_to_the_known_folders(self) -> None:
        user = next(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/AppData/Roaming")).parent
        for folder in ("Roaming", "Local"):
            self.addCleanup(shutil.rmtree, user / folder / "preheat")
        on_windows("preheat", "config", "set", "shaders.compile", "all")
        self.assertIn("compile = all", (user / "Roaming/preheat/preheat.ini").read_text())
        (self.folder / "water.comp").write_text("#version 450\nvoid main() {}\n")
        on_windows("preheat", "precompile", self.folder / "water.comp", "--game", "pond")
        self.assertTrue((user / "Local/preheat/cache/pond/cache.sqlite").exists())

    def test_every_file_needs_only_windows_and_exports_only_its_interface(self) -> None:
        allowed = {"advapi32", "bcrypt", "gdi32", "imm32", "kernel32", "msvcrt", "ole32", "shell32", "user32", "ws2_32"}
        allowed.add("crypt32")  # The command checks a server's certificate with it.
        also_allowed = {"preheat-demo.exe": {"libpreheat", "vulkan-1"}, "window.exe": {"vulkan-1"}}
        files = [*install().rglob("*.dll"), *install().rglob("*.exe")]
        self.assertGreater(len(files), 15)
        for file in files:
            tables = output_of("x86_64-w64-mingw32-objdump", "-p", file)
            needed = {Path(line.split()[-1].lower()).stem for line in tables.splitlines() if "DLL Name:" in line}
            self.assertLessEqual(needed, allowed | also_allowed.get(file.name, set()), file)
            names = tables.partition("[Ordinal/Name Pointer] Table\n")[2].partition("\n\n")[0]
            exported = {line.split()[-1] for line in names.splitlines()}
            if file.name == "libpreheat.dll":
                self.assertEqual({name.partition("_")[0] for name in exported}, {"preheat"})
            elif file.suffix == ".dll":
                entry = "vkNegotiateLoaderLayerInterfaceVersion" if "VkLayer" in file.name else "preheat_entry"
                self.assertEqual(exported, {entry}, file)

    def test_a_set_and_a_catalog_are_signed_as_minisign_expects(self) -> None:
        key, public = self.folder / "Schlüssel", self.folder / "Schlüssel.pub"
        made = on_windows("preheat", "catalog", "keygen", key)
        bundle = self.folder / "player.zip"
        set_file = install() / "share/preheat/sets/player.ini"
        on_windows("preheat", "bundle", "create", set_file, "--output", bundle, "--key", key)
        verified = on_windows("preheat", "bundle", "verify", bundle, "--key", public)
        self.assertEqual((verified["key"], verified["key_trusted"]), (made["key"], True))

        played = next((Path(__file__).parents[1] / "formats/releases").glob("*/played.list"))
        site = self.folder / "Katalog für 游戏"
        # The second replaces the first one's index.
        for game in ("pond", "garden"):
            published = on_windows("preheat", "catalog", "publish", site, played, "--game", game, "--key", key)
            self.assertGreater(published["entries"][0]["pipelines"], 0)
        self.assertEqual(len(json.loads((site / "index.json").read_text())["games"]), 2)
        for file in (bundle, site / "index.json"):
            output_of("minisign", "-V", "-m", file, "-p", public)

    def test_the_shipped_plugins_pass_their_check(self) -> None:
        files = [file for file in (install() / "lib/preheat").glob("*.dll") if "redis" not in file.name]
        self.assertGreater(len(files), 10)
        for file in files:
            self.assertEqual(on_windows("preheat", "plugins", "check", file)["findings"], [], file)

    def test_the_licences_of_what_is_linked_in_come_along(self) -> None:
        text = (install() / "share/preheat/licences/preheat.txt").read_text(errors="replace")
        pins = (Path(__file__).parents[2] / "packaging/libraries/sources.txt").read_text().splitlines()
        for name in {line.split()[0] for line in pins if line[:1].isalpha()} - {"lua5.4", "vulkan-loader"}:
            self.assertIn(f"======== {name} ========", text)


if __name__ == "__main__":
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]], verbosity=2)

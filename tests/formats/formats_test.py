"""What each release has stored is still read, and put to use. make.py says how it was made."""

import json
import shutil
import unittest
import zipfile
from pathlib import Path
from typing import Any

from player import Player, Rows, rows_of
from sandbox import PREHEAT, files_in
from web_servers import Nginx

RELEASES = Path(__file__).with_name("releases")
PRECIOUS = ("pipelines", "history", "device_choice")


def part_like(old: object, new: object) -> object:
    """`new` without the keys that `old` lacks, for later releases may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: part_like(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(part_like, old, new))
    return new


class Release(Player):
    samples: Path

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(self.samples, self.home, dirs_exist_ok=True)
        shutil.copytree(self.samples / "backups", self.backups)
        self.cache.mkdir(parents=True)
        self.database = Path(shutil.copy(self.samples / "cache.sqlite", self.cache))
        self.rows = rows_of(self.database)
        self.answers: dict[str, Any] = json.loads((self.samples / "answers.json").read_text())
        self.pipelines = self.answers["status"]["pipelines"]
        self.variables["FROZEN_TRANSLATOR"] = "off"

    def rows_now(self) -> Rows:
        return {key: value for file in self.home.glob(".*/**/cache.sqlite") for key, value in rows_of(file).items()}

    def precious_rows(self) -> object:
        return {key: value for key, value in self.rows_now().items() if key[0] in PRECIOUS}

    def test_every_entry_is_kept_as_its_recordings_move_and_those_outlast_the_cache_folder(self) -> None:
        self.preheat("cache", "verify")
        self.assertLessEqual(self.rows.items(), self.rows_now().items())
        shutil.rmtree(self.home / ".cache")
        self.expect(self.preheat("precompile", "--strict"), pipelines=self.pipelines, remarks=[], percent=100)

    def test_every_entry_of_the_cache_is_whole_and_pruning_keeps_the_precious_ones(self) -> None:
        precious = self.precious_rows()
        self.expect(self.preheat("cache", "verify"), entries=len(self.rows), damaged=0)
        self.preheat("cache", "prune")
        self.expect(self.preheat("cache", "verify"), damaged=0)
        self.assertEqual(self.precious_rows(), precious)

    def test_the_commands_tell_of_its_plays_as_they_did(self) -> None:
        figures = self.figures()
        for command in figures:
            self.assertEqual(part_like(self.answers[command], figures[command]), self.answers[command])
        self.variables["TEST_LAYER_DRIVER"] = "later"
        self.assertRegex(self.attempt(PREHEAT, "doctor").stdout, "/bin/garden was played .*\n.* another GPU or driver")
        self.assertIn("/game: was precompiled before", self.attempt(PREHEAT, "status").stderr)

    def test_its_recordings_are_replayed_for_a_new_driver(self) -> None:
        log = self.root / "driver.log"
        self.variables |= {"TEST_LAYER_DRIVER": "later", "TEST_LAYER_LOG": str(log)}
        self.variables["VK_LAYER_PATH"] = "/usr/share/vulkan/explicit_layer.d:" + self.variables["VK_LAYER_PATH"]
        self.variables["VK_INSTANCE_LAYERS"] = "VK_LAYER_KHRONOS_validation:" + self.variables["VK_INSTANCE_LAYERS"]
        result = self.attempt(PREHEAT, "precompile", "--set", "predict.limit=0", "--json")
        self.assertNotIn("Validation", result.stderr)
        self.expect(json.loads(result.stdout), pipelines=self.pipelines, built=self.pipelines, remarks=[], percent=100)
        compiled = {line.split()[1] for line in log.read_text().splitlines() if line.startswith("compile")}
        self.assertEqual(compiled, {"vertex", "fragment", "compute"})

    def test_its_translations_and_failures_serve_precompiling(self) -> None:
        result = self.preheat("precompile", self.game)
        self.expect(result, programs=2, reused=1, translated=0, failed=1)
        self.assertEqual([remark["reason"] for remark in result["remarks"]], ["the program is wrong"])

    def test_a_game_gets_its_stage_and_names_its_pipeline_as_before(self) -> None:
        result = self.attempt(*self.playing(3))
        self.assertEqual(json.loads(result.stdout), {"size": [3, 5, 4], "own": "7"}, result.stderr)
        for table in ("pipelines", "history"):
            keys = [{key for key in rows if key[0] == table} for rows in (self.rows, self.rows_now())]
            self.assertEqual(keys[0], keys[1])
        self.assertIn("the translator is off", self.attempt(*self.playing(6)).stderr)

    def test_what_a_game_died_in_stays_given_up(self) -> None:
        self.assertEqual(self.attempt(*self.playing(3, self.home / "fatal")).returncode, 0)
        self.preheat("cache", "remove")
        self.assertEqual(self.attempt(*self.playing(3, self.home / "fatal")).returncode, 70)

    def test_the_list_says_what_the_cache_does(self) -> None:
        first = self.preheat("cache", "export", self.root / "of the cache")
        self.preheat("cache", "remove")
        self.expect(self.preheat("cache", "import", self.home / "played.list"), pipelines=self.pipelines, programs=1)
        # A list of format 1 lacks the device configurations.
        self.expect(self.preheat("cache", "import", self.root / "of the cache"), added=0)
        second = self.preheat("cache", "export", self.root / "of both")
        # From format 2 on, each entry also counts the lists that have had it.
        self.assertEqual(second | {"bytes": 0}, first | {"bytes": 0})
        if self.samples.name == "1.0":
            self.assertEqual((self.root / "of both").read_bytes(), (self.root / "of the cache").read_bytes())

    def test_the_stamp_vouches_for_its_products_and_no_others(self) -> None:
        self.expect(self.preheat(*self.building_preset("high"), "--reuse"), reused=True, products=2)
        self.preheat(*self.building_preset("low"), "--reuse", status=1)
        (self.output / "made/label.txt").write_text("another")
        self.assertIn("label.txt", self.preheat(*self.building_preset("high"), "--reuse", status=1)["error"])

    def test_the_results_of_steps_come_from_the_cache(self) -> None:
        shutil.rmtree(self.output)
        self.expect(self.preheat(*self.building_preset("high"), "--update"), steps_run=0, steps_cached=2)
        self.assertEqual(files_in(self.output / "made"), files_in(self.samples / "output/made"))

    def test_a_deployment_is_known_again_and_rolled_back(self) -> None:
        deploy = ("deploy", self.output, "--runtime", self.runtime)
        self.expect(self.preheat(*deploy, "--enable"), copied=False, ini_changed=False)
        (low,) = self.runtime.glob("mist-low-*")
        self.expect(self.preheat(*deploy, "--rollback"), version=low.name)
        self.assertEqual((self.runtime / "game.ini").read_bytes(), (self.backups / "0002-game.ini").read_bytes())

    def test_the_bundles_are_verified_and_installed_and_their_set_counts(self) -> None:
        self.preheat("bundle", "create", self.home / "set/set.ini", "--output", self.home / "today.zip")
        for name in ("garden.tar.zst", "garden.zip", "today.zip"):
            self.expect(self.preheat("bundle", "verify", self.home / name), name="garden", version="1.2")
            installed = Path(self.preheat("bundle", "install", self.home / name)["path"])
            self.expect(self.preheat("config", "get", "shaders.compile", "--set", "plugins.set=garden"), value="later")
            self.assertEqual((installed / "lists/played").read_bytes(), (self.home / "played.list").read_bytes())
            self.preheat("bundle", "remove", "garden")
        # As that release would have installed it.
        with zipfile.ZipFile(self.home / "garden.zip") as bundle:
            bundle.extractall(installed)
        self.expect(self.preheat("bundle", "install", self.home / "garden.zip"), changed=False)

    def test_every_setting_in_the_ini_means_what_it_did(self) -> None:
        self.assertEqual(part_like(self.answers["settings"], self.settings()), self.answers["settings"])


class Catalogs(Player):
    def test_each_is_fetched(self) -> None:
        """Each index is valid for ten years from its release."""
        catalogs = sorted(RELEASES.glob("*/catalog"))
        self.assertTrue(catalogs)
        for catalog in catalogs:
            name = catalog.parent.name
            with Nginx(shutil.copytree(catalog, self.root / name)) as server:
                self.preheat("catalog", "add", name, server.url, "--key", catalog.with_name("key.pub"))
                self.preheat("catalog", "fetch", "--game", "default")
            answers = json.loads(catalog.with_name("answers.json").read_text())
            self.expect(self.preheat("status"), pipelines=answers["status"]["pipelines"])
            self.preheat("catalog", "remove", name)
            self.preheat("cache", "remove")


def load_tests(loader: unittest.TestLoader, *_: object) -> unittest.TestSuite:
    releases = [type(folder.name, (Release,), {"samples": folder}) for folder in RELEASES.iterdir()]
    return unittest.TestSuite(map(loader.loadTestsFromTestCase, [*releases, Catalogs]))


if __name__ == "__main__":
    unittest.main()

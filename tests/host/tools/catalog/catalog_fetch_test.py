"""`catalog add`, `list`, `remove` and `fetch`, against nginx and against servers that misbehave."""

import contextlib
import hashlib
import random
import shutil
import sqlite3
import time
import unittest
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from publisher import GAME, INDEX, SIGNATURE, WithCatalog
from sandbox import PREHEAT, files_in, write
from web_servers import Mock, Nginx, cut_short, endless, reply, silent


class Adding(WithCatalog):
    def test_a_catalog_is_added_listed_and_removed_without_a_connection(self) -> None:
        self.assertIn("no catalog has been added", self.fetch(status=2)["error"])
        self.add(name="Club")
        self.add()
        (listed,) = self.preheat("catalog", "list")["catalogs"]
        self.expect(listed, name="club", url=self.nginx.url + "/", version=None, games=[])
        self.assertIn(listed["key"], (self.root / "key.pub").read_text())
        self.preheat("catalog", "remove", "club")
        self.expect(self.preheat("catalog", "list"), catalogs=[])
        self.assertEqual((files_in(self.home), self.nginx.requests()), ({}, []))

    def test_what_cannot_be_a_catalog_is_refused(self) -> None:
        self.add()
        self.preheat("catalog", "keygen", self.root / "other")
        before = files_in(self.home)
        for name, url, key, cause in (
            ("../a", self.nginx.url, "key.pub", "cannot be a catalog's name"),
            ("a", str(self.site), "key.pub", "http"),
            ("a", f"{self.nginx.url}/{INDEX}", "key.pub", "URL of the catalog's folder"),
            ("a", self.nginx.url, "key", "secret"),
            ("club", self.nginx.url, "other.pub", "exists with another key"),
            ("club", self.nginx.url + "/b", "key.pub", "exists with another URL"),
        ):
            with self.subTest(cause):
                result = self.attempt(PREHEAT, "catalog", "add", name, url, "--key", self.root / key)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(cause, result.stderr)
        self.assertIn("no catalog is named", self.preheat("catalog", "remove", "a", status=2)["error"])
        self.assertEqual(files_in(self.home), before)

    def test_a_damaged_catalog_is_named_and_the_others_serve(self) -> None:
        self.publish(range(2))
        self.add()
        write(self.home / ".config/preheat/catalogs/broken.json", "{")
        fetched = self.fetch(status=1)
        self.assertRegex(fetched["error"], "broken.json: .*not JSON")
        self.expect(fetched, added=2)
        findings = self.preheat("doctor", status=1)["findings"]
        self.assertEqual([one["status"] for one in findings if one["topic"] == "catalog"], ["problem", "ok"])
        self.preheat("catalog", "remove", "broken")
        self.fetch()


class Fetching(WithCatalog):
    def test_only_what_is_new_is_downloaded_and_nothing_new_is_one_request(self) -> None:
        self.publish(range(40))
        self.add()
        first = self.fetch()
        self.expect(first, added=40, bytes=sum(request.body_bytes for request in self.nginx.requests()))
        self.expect(self.fetch(), added=0)
        self.assertEqual([request.path for request in self.nginx.requests()], [f"/{SIGNATURE}"])

        self.publish(range(42))
        self.expect(self.fetch()["catalogs"][0]["games"][0], lists=1, pipelines=2, added=2)
        self.assertNotIn(self.entry()["whole"]["sha256"], str(self.nginx.requests()))
        # Another player's list changes only the counts.
        self.publish(range(10))
        self.fetch()
        self.assertEqual([request.path for request in self.nginx.requests()], [f"/{SIGNATURE}", f"/{INDEX}"])
        self.assertEqual(self.known_pipelines(), 42)

        self.preheat("cache", "remove", "--game", GAME)
        self.expect(self.fetch(), added=42)
        self.assertEqual([file.name for file in (self.home / ".local/state").rglob("*") if file.is_file()], ["index"])

    def test_a_player_who_has_missed_any_number_of_versions_gets_everything(self) -> None:
        self.add()
        players = []
        for missed in range(12):
            self.publish(range(200 + missed, 201 + missed) if missed else range(201))
            players.append(["--cache-dir", str(self.root / f"player-{missed}")])
            self.fetch(*players[-1])
        self.assertEqual(len(self.entry()["updates"]), 8)
        for had, player in enumerate(players, start=201):
            (game,) = self.fetch(*player)["catalogs"][0]["games"]
            self.assertEqual((game["added"], self.known_pipelines(*player)), (212 - had, 212))
            self.assertLess(game["pipelines"], 12)

    def test_an_update_is_compressed_against_the_cache_and_a_cache_that_lacks_that_gets_the_whole(self) -> None:
        # Each module has these 8 KB, which do not compress.
        numbers = ", ".join(f"{number}u" for number in random.Random(1).sample(range(2**31), 2000))
        self.use_code(f"uint table[] = uint[]({numbers});")
        self.publish(range(3), with_code=True)
        self.add()
        players = [["--cache-dir", str(self.root / name)] for name in ("whole", "damaged")]
        for player in players:
            self.fetch(*player)
        (entry,) = self.publish(range(4), with_code=True)["entries"]
        self.assertLess(entry["update_bytes"], 1000)
        self.assertGreater(entry["bytes"], 8000)
        with contextlib.closing(sqlite3.connect(self.root / "damaged" / GAME / "cache.sqlite")) as cache, cache:
            self.assertEqual(cache.execute("DELETE FROM entries WHERE CAST(name AS TEXT) = 'modules'").rowcount, 3)
        for player, pipelines in zip(players, (1, 4), strict=True):
            self.expect(self.fetch(*player)["catalogs"][0]["games"][0], pipelines=pipelines, added=1)
            self.expect(self.preheat("precompile", "--game", GAME, *player), built=4)

    def test_without_a_name_it_fetches_for_the_games_that_have_a_cache(self) -> None:
        self.publish(range(2))
        self.publish(range(3), game="Other")
        self.add()
        self.assertIn("Name one with --game", self.attempt(PREHEAT, "catalog", "fetch").stdout)
        self.expect(self.preheat("catalog", "list")["catalogs"][0], games=["other", GAME])
        self.assertIn(f"\n  other\n  {GAME}\n", self.attempt(PREHEAT, "catalog", "list").stdout)
        self.fetch()
        self.publish(range(4))
        (game,) = self.preheat("catalog", "fetch")["catalogs"][0]["games"]
        self.expect(game, game=GAME, added=2)
        self.assertFalse((self.home / ".cache/preheat/other").exists())

    def test_entries_are_chosen_by_the_engines_major_version(self) -> None:
        both = self.exported([*self.script(range(2), "DXVK,2"), *self.script(range(10, 13), "DXVK,3")])
        entries = self.preheat(*self.publishing(both))["entries"]
        self.assertEqual([(one["engine_major"], one["pipelines"]) for one in entries], [(2, 2), (3, 3)])
        self.add()
        self.expect(self.fetch("--cache-dir", self.root / "never-played"), added=3)
        for engine, added, remark in (("DXVK,1", 0, "it has no entry for DXVK 1"), ("DXVK,2", 2, None)):
            self.attempt("env", "PREHEAT=1", *self.scripted(*self.script(range(50, 51), engine)))
            self.expect(self.fetch()["catalogs"][0]["games"][0], added=added, remark=remark)

    def test_https_a_folder_and_a_proxy(self) -> None:
        self.publish(range(2))
        secure = self.enterContext(Nginx(self.root, tls=True))
        self.add(f"{secure.url}/site")
        self.expect_refusal("certificate")
        self.variables["SSL_CERT_FILE"] = str(secure.certificate)
        self.expect(self.fetch(), added=2)

        self.preheat("catalog", "remove", "club")
        self.add()
        proxy = self.enterContext(Mock(reply(status=503)))
        self.variables["http_proxy"] = proxy.url
        self.expect_refusal("503")
        self.assertEqual((proxy.paths, self.nginx.requests()), ([f"{self.nginx.url}/{SIGNATURE}"], []))

    def test_a_server_is_told_nothing_but_the_files_that_are_wanted(self) -> None:
        self.publish(range(2))
        server = self.enterContext(Mock(self.site_answer()))
        self.add(server.url)
        self.expect(self.fetch(), added=2)
        self.assertEqual(len(server.paths), 3)
        for headers in server.headers:
            self.assertLessEqual(set(headers), {"Host", "User-Agent", "Accept", "Accept-Encoding"})
            self.assertEqual(headers["User-Agent"], "preheat")

    def test_a_broken_download_is_resumed(self) -> None:
        self.publish(range(40))
        whole = self.file_of(self.entry()["whole"]).read_bytes()
        server = self.enterContext(Mock(self.site_answer(lists=cut_short(whole, 300))))
        self.add(server.url)
        self.fetch(status=1)
        self.assertFalse((self.home / ".cache").exists())
        rest = reply(whole[300:], 206, Content_Range=f"bytes 300-{len(whole) - 1}/{len(whole)}")
        server.answer = self.site_answer(lists=rest)
        self.expect(self.fetch(), added=40)
        self.assertEqual(server.headers[-1]["Range"], "bytes=300-")

    def test_a_publish_between_any_two_requests_is_not_noticed(self) -> None:
        self.publish(range(2))
        server = self.enterContext(Mock(reply()))
        for number in (1, 2):
            newer = self.exported(self.script(range(2 + number)))

            def answer(request: BaseHTTPRequestHandler, number: int = number, newer: Path = newer) -> None:
                if len(server.paths) == number + 1:
                    self.preheat(*self.publishing(newer))
                self.site_answer()(request)

            server.answer = answer
            server.paths.clear()
            self.add(server.url)
            # Before the second request it gets the new version, and before the third the one that it has begun with.
            self.expect(self.fetch("--cache-dir", self.root / f"player-{number}"), added=3)
            self.preheat("catalog", "remove", "club")

    def test_two_fetches_at_once_download_once(self) -> None:
        self.publish(range(40))
        self.add()
        for process in [self.start(PREHEAT, "catalog", "fetch", "--game", GAME) for _ in range(2)]:
            self.assertEqual(process.wait(), 0, process.communicate())
        self.assertEqual(sum("preheat-files" in request.path for request in self.nginx.requests()), 1)


class Refusing(WithCatalog):
    def setUp(self) -> None:
        super().setUp()
        self.publish(range(20))

    def test_another_key(self) -> None:
        self.preheat("catalog", "keygen", self.root / "other")
        self.preheat("catalog", "add", "club", self.nginx.url, "--key", self.root / "other.pub")
        self.expect_refusal(f"{SIGNATURE}: .*key")

    def test_a_changed_byte_in_any_file(self) -> None:
        self.add()
        for file in (self.site / SIGNATURE, self.site / INDEX, self.file_of(self.entry()["whole"])):
            good = file.read_bytes()
            middle = len(good) // 2
            for bad in (good[:middle] + bytes([good[middle] ^ 1]) + good[middle + 1 :], good[:-9], good + b"0"):
                with self.subTest(file.name, size=len(bad)):
                    write(file, bad)
                    self.expect_refusal(f"{file.name}: ")
            write(file, good)
        self.expect(self.fetch(), added=20)

    def test_a_changed_update_keeps_out_the_good_one_before_it_and_a_signed_bad_one_is_named(self) -> None:
        self.add()
        self.fetch()
        self.publish(range(21))
        self.publish(range(22))
        index = self.index()
        bad = b"preheat update\n\1\0\0signed, and yet no update"
        last = index["games"][0]["entries"][0]["updates"][-1]
        write(self.file_of(last), bad)
        self.assertRegex(self.fetch(status=1)["error"], f"{last['sha256']}: has the SHA-256")
        self.assertEqual(self.known_pipelines(), 20)
        last.update(sha256=hashlib.sha256(bad).hexdigest(), size=len(bad))
        write(self.file_of(last), bad)
        self.sign_with_minisign(index)
        self.assertRegex(self.fetch(status=1)["error"], f"{last['sha256']}: cannot be imported: it is damaged")
        self.assertEqual(self.known_pipelines(), 21)

    def test_an_older_index(self) -> None:
        self.add()
        older = self.copy_of_site("older")
        self.publish(range(21))
        self.fetch()
        shutil.copytree(older, self.site, dirs_exist_ok=True)
        self.expect_refusal(f"{INDEX}: .*older than version")

    def test_an_expired_index_until_it_is_renewed(self) -> None:
        self.add()
        self.sign_with_minisign(self.index() | {"expires": 1_700_000_000})
        self.expect_refusal(f"{INDEX}: .*expired on 2023-11-14 22:13 UTC")
        renewed = self.preheat("catalog", "publish", self.site, "--key", self.key, "--valid-days", "3")
        self.assertAlmostEqual(renewed["expires"], time.time() + 3 * 86400, delta=600)
        self.expect(self.fetch(), added=20)

    def test_an_index_that_expires_while_the_server_offers_nothing_newer(self) -> None:
        self.add()
        while True:
            expires = int(time.time()) + 2
            self.sign_with_minisign(self.index() | {"expires": expires})
            if self.attempt(PREHEAT, "catalog", "fetch").returncode == 0:
                break
            self.assertGreaterEqual(time.time(), expires)
        self.wait_until(lambda: time.time() > expires)
        self.expect_refusal("expired")

    def test_a_signed_index_that_is_not_well_formed(self) -> None:
        self.add()
        good = self.index()
        game = good["games"][0]
        huge = self.entry() | {"whole": self.entry()["whole"] | {"size": 2**40}}
        outside = self.entry() | {"whole": {"sha256": "../index.json", "size": 1}}
        cases: list[tuple[dict[str, Any], str]] = [
            ({"format": 2}, "format 2.*Update Preheat"),
            ({"version": "1"}, '"version" is not a number'),
            ({"games": [game, game]}, "twice"),
            ({"games": [game | {"entries": [huge]}]}, f'"{GAME}": "size" is not a number from 0 to 134217728'),
            ({"games": [game | {"entries": [outside]}]}, '"sha256" is not 64'),
            ({"games": [game | {"entries": game["entries"] * 17}]}, "more than 16"),
        ]
        for change, cause in cases:
            with self.subTest(cause):
                self.sign_with_minisign(good | change)
                self.expect_refusal(f"{INDEX}: .*{cause}")

    def test_an_answer_that_never_ends_or_is_something_else(self) -> None:
        server = self.enterContext(Mock(reply()))
        self.add(server.url)
        for file, name in (("signature", SIGNATURE), ("index", INDEX), ("lists", self.entry()["whole"]["sha256"])):
            for number, answer in enumerate((endless(), reply(b"<html>Log in</html>"), reply(status=404))):
                with self.subTest(file, answer=number):
                    server.answer = self.site_answer(**{file: answer})
                    self.expect_refusal(f"{name}: ")

    def test_an_answer_that_never_begins(self) -> None:
        self.add(self.enterContext(Mock(silent())).url)
        self.expect_refusal(f"{SIGNATURE}: ")


if __name__ == "__main__":
    unittest.main()

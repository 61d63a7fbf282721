"""`catalog keygen` and `catalog publish`."""

import hashlib
import re
import shutil
import signal
import unittest

from publisher import GAME, INDEX, SIGNATURE, WithCatalog
from sandbox import BUILD, PREHEAT, Word, files_in, write


class Publishing(WithCatalog):
    def expect_whole_catalog(self) -> None:
        checked = self.attempt("minisign", "-V", "-m", self.site / INDEX, "-p", f"{self.key}.pub")
        self.assertEqual(checked.returncode, 0, checked.stderr)
        named = re.findall(r'"sha256":"(\w+)","size":(\d+)', (self.site / INDEX).read_text())
        files = files_in(self.site)
        del files[INDEX], files[SIGNATURE]
        self.assertEqual(
            {name: (hashlib.sha256(content).hexdigest(), len(content)) for name, content in files.items()},
            {f"preheat-files/{sha256}": (sha256, int(size)) for sha256, size in named},
        )

    def test_minisign_checks_the_index_which_names_every_file_and_no_file_changes(self) -> None:
        first = self.publish(range(20))
        self.expect_whole_catalog()
        before = files_in(self.site / "preheat-files")
        second = self.publish(range(18, 23))
        self.expect_whole_catalog()
        self.assertGreater(second["version"], first["version"])
        self.expect(second["entries"][0], pipelines=23, added=3, update_bytes=self.entry()["updates"][0]["size"])
        self.assertLess(before.items(), files_in(self.site / "preheat-files").items())

    def test_a_key_is_private_and_is_never_replaced_and_minisigns_own_serves_too(self) -> None:
        self.assertEqual(self.key.stat().st_mode & 0o077, 0)
        secret = self.key.read_bytes()
        self.assertNotEqual(self.attempt(PREHEAT, "catalog", "keygen", self.key).returncode, 0)
        self.assertEqual(self.key.read_bytes(), secret)
        self.key = self.root / "theirs"
        self.assertEqual(self.attempt("minisign", "-G", "-W", "-s", self.key, "-p", f"{self.key}.pub").returncode, 0)
        self.publish(range(2))
        self.add()
        self.expect(self.fetch(), added=2)

    def test_code_is_published_only_on_request(self) -> None:
        coded = self.exported(self.script(range(2)), "--with-code")
        self.assertRegex(self.preheat(*self.publishing(coded), status=2)["error"], f"{coded}: .*--with-code")
        self.assertFalse(self.site.exists())
        self.expect(self.preheat(*self.publishing(coded, "--with-code"))["entries"][0], with_code=True)
        self.preheat(*self.publishing(coded), status=2)

    def test_code_that_comes_later_is_kept_with_the_pipelines_that_a_player_has(self) -> None:
        self.publish(range(200))
        self.add()
        self.fetch()
        self.publish(range(2), with_code=True)
        self.expect(self.fetch()["catalogs"][0]["games"][0], pipelines=2, added=0)
        shutil.rmtree(self.home / ".cache")
        self.expect(self.preheat("precompile", "--game", GAME), built=2)

    def test_a_list_is_counted_once_however_often_it_is_published(self) -> None:
        lists = self.root / "lists"
        write(lists / "a.list", self.exported(self.script(range(3))).read_bytes())
        self.preheat(*self.publishing(lists))
        before = self.index()["games"]
        self.expect(self.preheat(*self.publishing(lists, lists / "a.list")), lists=0, lists_known=2)
        self.assertEqual(self.index()["games"], before)
        write(lists / "b.list", self.exported(self.script(range(4))).read_bytes())
        self.expect(self.preheat(*self.publishing(lists)), lists=1, lists_known=1)

    def test_a_file_that_is_no_longer_used_is_removed_after_its_time_and_other_files_stay(self) -> None:
        self.publish(range(2))
        old = self.file_of(self.entry()["whole"])
        self.publish(range(3))
        others = [write(self.site / name, "mine") for name in ("index.html", "preheat-files/.htaccess")]
        index = self.index()
        self.sign_with_minisign(index | {"retired": [file | {"until": 1} for file in index["retired"]]})
        self.assertTrue(old.exists())
        self.preheat("catalog", "publish", self.site, "--key", self.key)
        self.assertFalse(old.exists())
        for file in others:
            file.unlink()
        self.expect_whole_catalog()

    def test_what_is_refused_changes_nothing(self) -> None:
        self.assertIn("no catalog to renew", self.preheat(*self.publishing(), status=2)["error"])
        self.publish(range(2))
        good = self.exported(self.script(range(3)))
        self.preheat("catalog", "keygen", self.root / "other")
        exposed = write(self.site / "key", self.key.read_bytes())
        foreign = write(self.root / "foreign" / INDEX, "{}")
        before = files_in(self.site)
        start: list[Word] = ["catalog", "publish", self.site, good]
        cases: list[tuple[list[Word], str]] = [
            (self.publishing(good, write(self.root / "bad.list", "text")), "bad.list: .*not a list"),
            (self.publishing(good, self.root / "none.list"), "none.list: "),
            ([*start, "--key", self.key], "--game"),
            ([*start, "--game", GAME, "--key", self.root / "other"], f"{INDEX}: .*key"),
            ([*start, "--game", GAME, "--key", exposed], "secret key is in the catalog's folder"),
            (["catalog", "publish", foreign.parent, good, "--game", GAME, "--key", self.key], "no signature"),
        ]
        for words, cause in cases:
            with self.subTest(cause):
                result = self.attempt(PREHEAT, *words)
                self.assertNotEqual(result.returncode, 0)
                self.assertRegex(result.stderr, cause)
                self.assertEqual((files_in(self.site), files_in(foreign.parent)), (before, {INDEX: b"{}"}))

    def test_publishers_at_once_lose_nothing(self) -> None:
        lists = [self.exported(self.script(range(number, number + 1))) for number in range(3)]
        for process in [self.start(PREHEAT, *self.publishing(file)) for file in lists]:
            self.assertEqual(process.wait(), 0, process.communicate())
        self.add()
        self.expect(self.fetch(), added=3)

    def test_after_a_kill_at_any_step_a_reader_gets_the_old_or_the_new_and_the_next_publish_finishes(self) -> None:
        self.publish(range(20))
        command = self.publishing(self.exported(self.script(range(21))))
        old = self.copy_of_site("old")
        self.add()
        forget = self.snapshot()
        killer = ["env", f"LD_PRELOAD={BUILD}/tests/lib/libkill_at_call.so", f"KILL_UNDER={self.site}"]
        seen: list[int] = []
        while self.attempt(*killer, f"KILL_AT_CALL={len(seen) + 1}", PREHEAT, *command).returncode == -signal.SIGKILL:
            seen.append(self.fetch()["added"])
            self.preheat(*command)
            self.expect_whole_catalog()
            self.expect(self.fetch(), added=21 - seen[-1])
            forget()
            shutil.rmtree(self.site)
            shutil.copytree(old, self.site)
        self.assertEqual((set(seen), seen), ({20, 21}, sorted(seen)))


if __name__ == "__main__":
    unittest.main()

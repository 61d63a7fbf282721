"""Sets that are signed, listed and downloaded, and the tools that a recipe downloads."""

import hashlib
import io
import os
import pty
import random
import shutil
import subprocess
import tarfile
import unittest
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from sandbox import PREHEAT, Sandbox, Word, files_in, write
from web_servers import Mock, Nginx, cut_short, endless, reply

RECIPE = """[recipe]
format = 1
name = greeting
products = said
[tool.say]
archive = tools/say.tar
url = {url}
sha256 = {sha256}
program = say
[step.say]
run = say
stdout = said
"""


class Sets(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.site = self.root / "site"
        self.site.mkdir()
        self.bundle = self.site / "mine.tar.zst"
        self.signature = self.site / "mine.tar.zst.minisig"
        self.downloads = self.home / ".cache/preheat/.downloads"
        self.key, self.public = self.make_key("key")

    def minisign(self, *words: Word, typed: str = "") -> None:
        subprocess.run(["minisign", *words], input=typed, text=True, check=True, capture_output=True)

    def make_key(self, name: str) -> tuple[Path, Path]:
        self.minisign("-G", "-W", "-s", self.home / name, "-p", self.home / f"{name}.pub")
        return self.home / name, self.home / f"{name}.pub"

    def creation(self, version: str = "1", more: str = "", name: str = "mine") -> list[Word]:
        # The list makes the bundle large enough to be cut in two.
        write(self.home / "set/list", random.Random(version).randbytes(50_000))
        text = f"[set]\nformat = 1\nname = {name}\nversion = {version}\n[list.a]\nfile = list\n{more}"
        return ["bundle", "create", write(self.home / "set/set.ini", text), "--output", self.bundle]

    def create(self, version: str, key: Path | None) -> dict[str, Any]:
        return self.preheat(*self.creation(version), *([f"--key={key}"] if key else []))

    def refused(self, text: str, *words: Word, status: int = 1) -> None:
        """Nothing may be installed, changed or left among the downloads."""
        before = files_in(self.installed.parent), files_in(self.downloads)
        self.assertIn(text, self.preheat(*words, status=status)["error"])
        self.assertEqual((files_in(self.installed.parent), files_in(self.downloads)), before)


def key_text(file: Path) -> str:
    return file.read_text().splitlines()[1]


class Signing(Sets):
    def test_minisign_and_preheat_check_a_signed_bundle(self) -> None:
        self.expect(self.create("1", self.key), signature=str(self.signature), key=key_text(self.public))
        self.minisign("-V", "-p", self.public, "-m", self.bundle)
        for given in (str(self.public), key_text(self.public)):
            self.expect(self.preheat("bundle", "verify", self.bundle, "--key", given), key_trusted=True)
        self.expect(self.preheat("bundle", "verify", self.bundle), key=key_text(self.public), key_trusted=False)
        self.assertIn("which came with it", self.attempt(PREHEAT, "bundle", "verify", self.bundle).stdout)
        first = files_in(self.site)
        self.create("1", self.key)
        self.assertEqual(files_in(self.site), first)

    def test_another_key_a_changed_byte_and_a_missing_signature_are_refused(self) -> None:
        install: list[Word] = ["bundle", "install", self.bundle, "--key"]
        self.create("1", self.key)
        self.refused("not by the expected key", *install, self.make_key("other")[1])
        self.refused("is a secret key", *install, self.key)
        self.refused("cannot be read", *install, "")
        content = self.bundle.read_bytes()
        for changed in (content[:-1] + bytes([content[-1] ^ 1]), content + b"\0"):
            write(self.bundle, changed)
            self.refused("does not match its signature", *install, self.public)
            self.refused("does not match its signature", *install[:-1])
        self.expect(self.create("1", None), key=None, signature=None)
        self.refused(f"There is no file {self.signature}", *install, self.public)

    def test_an_upgrade_needs_the_key_of_the_installed_set(self) -> None:
        other, other_public = self.make_key("other")
        install: list[Word] = ["bundle", "install", self.bundle]
        for first_flags in ((), (f"--key={self.public}",)):
            self.create("1", self.key)
            self.expect(self.preheat(*install, *first_flags), changed=True, key_trusted=bool(first_flags))
            self.expect(self.preheat(*install), changed=False, key_trusted=True)
            unsigned = self.create("2", None)
            self.refused("is not signed", *install, "--sha256", unsigned["sha256"], "--allow-downgrade")
            self.create("2", other)
            self.refused("not by the expected key", *install)
            self.refused("preheat bundle remove mine", *install, "--key", other_public)
            self.create("2", self.key)
            self.expect(self.preheat(*install), version="2", changed=True, key_trusted=True)
            self.create("3", other)
            self.refused("not by the expected key", *install)
            self.preheat("bundle", "remove", "mine")
        self.expect(self.preheat(*install), key=key_text(other_public))

    def test_damage_to_an_installed_set_does_not_lift_the_rule(self) -> None:
        self.create("1", self.key)
        self.preheat("bundle", "install", self.bundle)
        self.create("1", None)
        for name in ("preheat-bundle.json", "preheat-bundle.pub"):
            write(self.installed / name, "damaged")
            self.refused("An upgrade needs the key", "bundle", "install", self.bundle)
        self.preheat("bundle", "remove", "mine")

    def test_an_unsigned_set_takes_the_key_of_its_first_signed_upgrade_and_minisign_may_sign(self) -> None:
        self.create("1", None)
        self.preheat("bundle", "install", self.bundle)
        self.minisign("-S", "-s", self.key, "-m", self.bundle)
        self.assertIn("signature was not checked", self.attempt(PREHEAT, "bundle", "verify", self.bundle).stderr)
        self.expect(self.preheat("bundle", "install", self.bundle, "--key", self.public), changed=True)
        self.create("2", None)
        self.refused("is not signed", "bundle", "install", self.bundle)
        self.minisign("-S", "-s", self.key, "-m", self.bundle)
        self.expect(self.preheat("bundle", "install", self.bundle), version="2", key=key_text(self.public))

    def test_a_signature_that_cannot_be_read_stops_only_those_who_need_it(self) -> None:
        sha256 = self.create("1", None)["sha256"]
        self.minisign("-S", "-l", "-s", self.key, "-m", self.bundle)
        for signature, cause in ((self.signature.read_bytes(), "legacy format"), (b"damaged", "not a minisign")):
            write(self.signature, signature)
            self.expect(self.preheat("bundle", "verify", self.bundle, "--sha256", sha256), key=None)
            result = self.attempt(PREHEAT, "bundle", "verify", self.bundle)
            self.assertEqual(result.returncode, 0)
            self.assertRegex(result.stderr, f"It is not signed.*{cause}")
            self.refused(cause, "bundle", "install", self.bundle, "--key", self.public)

    def test_the_secret_key_is_never_packed(self) -> None:
        shutil.copy(self.key, write(self.home / "set/notes", ""))
        self.refused("is the secret key", *self.creation(more="licence = notes\n"), "--key", self.key)
        self.assertEqual(files_in(self.site), {})

    def test_a_password_is_typed_unseen(self) -> None:
        self.minisign("-G", "-f", "-s", self.key, "-p", self.public, typed="sesame\nsesame\n")
        command = [PREHEAT, *self.creation(), "--key", self.key]
        alone = subprocess.run(command, env=self.variables, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.assertIn("a password protects this key", alone.stderr)
        ours, theirs = pty.openpty()
        with open(ours, "r+b", buffering=0) as terminal:
            with subprocess.Popen(command, env=self.variables, stdin=theirs, stdout=theirs, stderr=theirs) as process:
                os.close(theirs)
                self.assertIn(b"password", terminal.read(100))
                terminal.write(b"sesame\n")
                self.assertEqual(process.wait(), 0)
            self.assertNotIn(b"sesame", terminal.read(4096))
        self.minisign("-V", "-p", self.public, "-m", self.bundle)

    def test_the_list_shows_each_set_with_its_key_or_its_problem(self) -> None:
        self.assertEqual(self.preheat("bundle", "list"), {"sets": []})
        for name in ("mine", "plain", "broken"):
            self.preheat(*self.creation("1.2", name=name), *([f"--key={self.key}"] if name == "mine" else []))
            self.preheat("bundle", "install", self.bundle)
        write(self.installed.parent / "broken/preheat-bundle.json", "{")
        write(self.installed.parent / "no set/file", "")
        self.preheat("config", "set", "plugins.set", "mine")
        broken, mine, plain = self.preheat("bundle", "list")["sets"]
        self.assertIn("preheat-bundle.json cannot be used", broken["problem"])
        self.expect(mine, name="mine", version="1.2", key=key_text(self.public), chosen=True, path=str(self.installed))
        self.expect(plain, name="plain", key=None, chosen=False, holds_code=False)
        lines = self.attempt(PREHEAT, "bundle", "list").stdout.splitlines()
        self.assertRegex(lines[1], "^mine 1.2: 3 files, .*, no code, signed by RW.*, chosen$")
        self.assertRegex(lines[2], "^plain 1.2: .*, not signed$")


class Downloading(Sets):
    def test_a_bundle_is_verified_and_installed_from_a_url(self) -> None:
        server = self.enterContext(Nginx(self.site, tls=True))
        url = f"{server.url}/mine.tar.zst"
        sha256 = self.create("1", self.key)["sha256"]
        self.refused("certificate", "bundle", "install", url)
        self.variables["SSL_CERT_FILE"] = str(server.certificate)
        server.requests()
        self.refused("not by the expected key", "bundle", "install", url, "--key", self.make_key("other")[1])
        self.assertEqual([request.path for request in server.requests()], ["/mine.tar.zst.minisig"])
        self.refused(f"{url}: its SHA-256 is {sha256}", "bundle", "install", url, "--sha256", "0" * 64)
        self.refused("has no such file", "bundle", "install", url + "2")
        self.refused("only URLs that start with", "bundle", "install", self.bundle.as_uri(), status=2)

        self.expect(self.preheat("bundle", "verify", url, "--key", self.public), sha256=sha256)
        self.assertFalse(self.installed.exists())
        self.expect(self.preheat("bundle", "install", url, "--key", self.public), changed=True, key_trusted=True)
        self.assertEqual(files_in(self.downloads), {})
        self.create("2", None)
        self.refused("is not signed", "bundle", "install", url)

    def test_an_unproven_download_is_called_that(self) -> None:
        sha256 = self.create("1", None)["sha256"]
        # This server gives a page for what it lacks.
        server = self.enterContext(Nginx(self.site, directives="try_files $uri /index.html;"))
        write(self.site / "index.html", "<html>")
        verify: list[Word] = [PREHEAT, "bundle", "verify", f"{server.url}/mine.tar.zst"]
        result = self.attempt(*verify)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "It is not signed.*\n.*came without encryption")
        self.assertEqual(self.attempt(*verify, "--sha256", sha256).stderr, "")
        self.refused("/index.html: is not a bundle", "bundle", "verify", f"{server.url}/index.html")

    def test_a_broken_download_is_resumed_unless_the_bundle_has_changed(self) -> None:
        def answer(request: BaseHTTPRequestHandler) -> None:
            content = (self.site / request.path[1:]).read_bytes()
            if request.headers["Range"] == "bytes=20000-":
                reply(content[20_000:], 206, Content_Range=f"bytes 20000-{len(content) - 1}/{len(content)}")(request)
            else:
                (cut_short(content, 20_000) if is_breaking and len(content) > 20_000 else reply(content))(request)

        server = self.enterContext(Mock(answer))
        install = ["bundle", "install", f"{server.url}/mine.tar.zst"]
        for version, ranges in (("1", ["bytes=20000-"]), ("2", ["bytes=20000-", None])):
            self.create("1", self.key)
            is_breaking = True
            self.assertIn("cannot be downloaded", self.preheat(*install, status=1)["error"])
            self.create(version, self.key)
            is_breaking = False
            server.headers.clear()
            self.expect(self.preheat(*install), version=version)
            self.assertEqual([headers.get("Range") for headers in server.headers[1:]], ranges)

    def test_a_server_that_fails_on_the_signature_does_not_make_the_set_unsigned(self) -> None:
        self.create("1", self.key)

        def answer(request: BaseHTTPRequestHandler) -> None:
            (for_signature if request.path.endswith(".minisig") else reply(self.bundle.read_bytes()))(request)

        install = ["bundle", "install", self.enterContext(Mock(answer)).url + "/mine.tar.zst"]
        for_signature = cut_short(self.signature.read_bytes(), 100)
        self.refused(".minisig: cannot be downloaded", *install)
        for status in (429, 503):
            for_signature = reply(status=status)
            self.refused(f".minisig: the server answered with HTTP status {status}", *install)
        # Object stores answer so for a file that they lack.
        for_signature = reply(status=403)
        self.expect(self.preheat(*install), key=None)

    def test_a_signature_that_never_ends_is_stopped_and_named(self) -> None:
        url = self.enterContext(Mock(endless())).url + "/a.zip"
        self.refused("a.zip.minisig: the answer does not end", "bundle", "install", url, "--key", self.public)


class Tools(Sets):
    def setUp(self) -> None:
        super().setUp()
        self.archive = self.site / "say.tar"
        with tarfile.open(self.archive, "w") as archive:
            script = b"#!/bin/sh\necho hello\n"
            entry = tarfile.TarInfo("say")
            entry.size = len(script)
            archive.addfile(entry, io.BytesIO(script))
        self.server = self.enterContext(Nginx(self.site))
        self.sha256 = hashlib.sha256(self.archive.read_bytes()).hexdigest()
        self.recipe = self.write_recipe(f"{self.server.url}/say.tar")
        self.build: list[Word] = ["build", self.recipe, "--output", self.output]

    def write_recipe(self, url: str) -> Path:
        return write(self.home / "set/recipe/recipe.ini", RECIPE.format(url=url, sha256=self.sha256))

    def test_a_tool_is_fetched_only_with_the_flag_and_only_once(self) -> None:
        self.refused(f"Add --download to fetch the tool say from {self.server.url}/say.tar", *self.build)
        self.assertEqual(self.server.requests(), [])
        for flags in (["--download"], ["--download"], ["--game", "other"], ["--reuse"]):
            self.preheat(*self.build, *flags)
        self.assertEqual((self.output / "said").read_text(), "hello\n")
        self.assertEqual(len(self.server.requests()), 1)

        (kept,) = self.downloads.iterdir()
        write(kept, "damaged")
        self.refused("Add --download", *self.build)
        self.preheat(*self.build, "--download")
        self.assertEqual(len(self.server.requests()), 1)

        # The recipe's own copy comes first, and gives the same stamp.
        kept.rename(write(self.recipe.parent / "tools/say.tar", ""))
        self.expect(self.preheat(*self.build, "--update", "--download"), reused=True)
        self.assertEqual(self.server.requests(), [])

    def test_a_download_with_another_hash_is_not_kept_or_run(self) -> None:
        write(self.archive, self.archive.read_bytes().replace(b"hello", b"wrong"))
        self.refused(f"but {self.sha256} is expected", *self.build, "--download")
        self.assertFalse(self.output.exists())

    def test_a_url_that_cannot_be_used_is_refused_at_its_line(self) -> None:
        self.write_recipe(self.archive.as_uri())
        self.refused("recipe.ini:7: ", *self.build, "--download", status=2)

    def test_a_set_leaves_such_a_tool_and_preheat_out_and_stays_whole_after_the_download(self) -> None:
        write(self.home / "set/LICENCE", "Use it.")
        created = self.preheat(*self.creation(more="[recipe.r]\nfile = recipe/recipe.ini\nlicence = LICENCE\n"))
        self.assertLess(created["bytes"], 100_000)
        self.assertEqual(self.server.requests(), [])
        self.preheat("bundle", "install", self.bundle)
        self.preheat("build", self.installed / "recipes/r/recipe.ini", "--output", self.output, "--download")
        self.assertEqual((self.output / "said").read_text(), "hello\n")
        self.expect(self.preheat("bundle", "install", self.bundle), changed=False)


if __name__ == "__main__":
    unittest.main(verbosity=2)

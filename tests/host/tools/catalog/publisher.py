"""A publisher whose lists come from real plays, nginx in front of their catalog, and a player with an empty home."""

import json
import shutil
import struct
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any

from sandbox import PREHEAT, Sandbox, Word, files_in, write
from web_servers import Answer, Nginx, reply

GAME = "scripted_game"
INDEX = "index.json"
SIGNATURE = "index.json.minisig"
MARK = 0x5EED1234


class WithCatalog(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        del self.variables["PREHEAT_GAME"]
        self.site = self.root / "site"
        self.key = self.root / "key"
        self.preheat("catalog", "keygen", self.key)
        self.nginx = self.enterContext(Nginx(self.site))
        self.lists_made = 0
        self.use_code("")

    def use_code(self, statements: str) -> None:
        source = write(self.root / "marked.comp", f"#version 450\nvoid main() {{ {statements} int mark = {MARK}; }}\n")
        self.assertEqual(self.attempt("glslangValidator", "-V", "-o", self.root / "marked", source).returncode, 0)

    def script(self, numbers: range, engine: str = "") -> list[Word]:
        """The words with which the game creates a device, and a pipeline for each number."""
        code = (self.root / "marked").read_bytes()
        modules = [
            write(self.root / f"modules/{number}.spv", code.replace(struct.pack("<I", MARK), struct.pack("<I", number)))
            for number in numbers
        ]
        return [*([f"engine={engine}"] if engine else []), "device", *modules, "end"]

    def exported(self, script: list[Word], *flags: str) -> Path:
        """Returns the list of another player, who has played this once."""
        self.lists_made += 1
        cache = self.root / f"cache-{self.lists_made}"
        played = self.attempt("env", "PREHEAT=1", f"PREHEAT_CACHE_DIR={cache}", *self.scripted(*script))
        self.assertEqual((played.returncode, played.stderr), (0, ""))
        file = self.root / f"{self.lists_made}.list"
        self.preheat("cache", "export", file, "--game", GAME, "--cache-dir", cache, *flags)
        return file

    def publishing(self, *words: Word, game: str = GAME) -> list[Word]:
        return ["catalog", "publish", self.site, *words, "--game", game, "--key", self.key]

    def publish(self, numbers: range, engine: str = "", with_code: bool = False, game: str = GAME) -> dict[str, Any]:
        flags = ["--with-code"] if with_code else []
        return self.preheat(*self.publishing(self.exported(self.script(numbers, engine), *flags), *flags, game=game))

    def add(self, url: str = "", name: str = "club") -> None:
        self.preheat("catalog", "add", name, url or self.nginx.url, "--key", f"{self.key}.pub")

    def fetch(self, *flags: Word, status: int = 0) -> dict[str, Any]:
        return self.preheat("catalog", "fetch", "--game", GAME, *flags, status=status)

    def expect_refusal(self, pattern: str) -> None:
        before = files_in(self.home)
        self.assertRegex(self.fetch(status=1)["error"], f'^The catalog "club": .*{pattern}')
        self.assertEqual(files_in(self.home), before)

    def known_pipelines(self, *flags: Word) -> int:
        return int(self.preheat("cache", "export", self.root / "mine.list", "--game", GAME, *flags)["pipelines"])

    def index(self) -> dict[str, Any]:
        return dict(json.loads((self.site / INDEX).read_text()))

    def entry(self) -> dict[str, Any]:
        return dict(self.index()["games"][0]["entries"][0])

    def file_of(self, named: dict[str, Any]) -> Path:
        return self.site / "preheat-files" / str(named["sha256"])

    def sign_with_minisign(self, index: dict[str, Any]) -> None:
        file = write(self.site / INDEX, json.dumps(index))
        signed = self.attempt("minisign", "-S", "-s", self.key, "-m", file)
        self.assertEqual(signed.returncode, 0, signed.stderr)

    def copy_of_site(self, name: str) -> Path:
        return Path(shutil.copytree(self.site, self.root / name))

    def site_answer(self, **instead: Answer) -> Answer:
        """Serves the site, but for the `signature`, the `index` or the `lists`."""

        def answer(request: BaseHTTPRequestHandler) -> None:
            file = self.site / request.path.lstrip("/")
            usual = reply(file.read_bytes()) if file.is_file() else reply(status=404)
            instead.get({SIGNATURE: "signature", INDEX: "index"}.get(file.name, "lists"), usual)(request)

        return answer

    def run_game(self, numbers: range, *flags: str, engine: str = "") -> str:
        """Returns what `preheat run` has said."""
        played = self.attempt(PREHEAT, "run", *flags, "--", *self.scripted(*self.script(numbers, engine)))
        self.assertEqual(played.returncode, 0, played.stderr)
        return played.stderr

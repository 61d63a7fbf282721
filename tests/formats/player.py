"""What making the samples and opening them have in common."""

import contextlib
import hashlib
import sqlite3
from pathlib import Path
from typing import Any

from sandbox import BUILD, Sandbox, Word

GAME = BUILD / "tests/bin/frozen_game"

Rows = dict[tuple[str, bytes], bytes]


def rows_of(cache: Path) -> Rows:
    with contextlib.closing(sqlite3.connect(f"{cache.as_uri()}?immutable=1", uri=True)) as database:
        rows = database.execute("SELECT name, hash, value FROM entries")
        return {(table.decode(), key): value for table, key, value in rows}


class Player(Sandbox):
    def setUp(self) -> None:
        super().setUp()
        self.variables["PREHEAT_PLUGINS_FOLDERS"] = str(BUILD / "tests/lib/formats")
        self.runtime = self.home / "runtime"
        place = hashlib.sha256(bytes(self.runtime.resolve() / "game.ini")).hexdigest()[:16]
        self.backups = self.home / f".local/state/preheat/backups/runtime-{place}"

    def playing(self, width: int, *prepared: Path) -> list[Word]:
        return [GAME, self.game / "mist.frozen", str(width), *prepared]

    def building_preset(self, preset: str) -> list[Word]:
        return ["build", self.home / "recipe/recipe.ini", "--preset", preset, "--output", self.output]

    def figures(self) -> dict[str, Any]:
        """What the commands tell of past plays. Nothing in it depends on this machine."""
        status = self.preheat("status")
        report = self.preheat("report", "--output", self.root / "report.html")
        del report["output"]
        keys = ("records", "pipelines", "predictions", "predictions_used", "last_play", "all_plays", "not_recorded")
        return {"status": {key: status[key] for key in keys}, "report": report}

    def settings(self) -> dict[str, Any]:
        """What the sample INI gives, for the game that has a section there."""
        del self.variables["PREHEAT_PLUGINS_FOLDERS"], self.variables["PREHEAT_RUN_IDLE_ONLY"]
        listed = self.preheat("config", "list", "--config", self.home / "preheat.ini", "--game", "garden")["settings"]
        given = [setting for setting in listed if "preheat.ini:" in setting["origin"]]
        return {setting["name"]: setting["value"].replace(str(self.home), "~") for setting in given}

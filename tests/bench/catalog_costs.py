"""Measures what a player downloads from a catalog on nginx, and how publishing scales."""

import math
import os
import sys
import tempfile
from pathlib import Path

from measure import Finished, Words, compare, expect, report, run
from replay_cost import on_null_driver

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))
from web_servers import Nginx, without_proxies


class Publisher:
    def __init__(self, build: Path, folder: Path) -> None:
        self.preheat = build / "bin/preheat"
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.site = self.folder / "site"
        run(self.preheat, "catalog", "keygen", self.folder / "key", "--json")

    def publish(self, *lists: Path) -> Finished:
        flags = ("--game", "tanks", "--key", str(self.folder / "key"), "--with-code", "--json")
        return run(self.preheat, "catalog", "publish", self.site, *lists, *flags, watch_period_s=0.02)

    def as_player(self, *words: str | Path) -> Finished:
        """The player has a home of their own, so the catalogs of whoever runs this are left alone."""
        unset = [f"--unset={name}" for name in os.environ if name.startswith("XDG_") or name not in without_proxies()]
        return run("env", *unset, f"HOME={self.folder}/player", self.preheat, "catalog", *words, "--json")


def measure_update(build: Path, folder: Path, what: str, first: Path, larger: Path) -> None:
    """`larger` has the pipelines of `first`, and 1% more. The bytes are those of the bodies that nginx has logged."""
    publisher = Publisher(build, folder)
    with Nginx(publisher.site) as server:
        publisher.as_player("add", "bench", server.url, "--key", publisher.folder / "key.pub")
        added, sizes = [], []
        for file in (first, larger):
            publisher.publish(file)
            added.append(publisher.as_player("fetch", "--game", "tanks").result["added"])
            sizes.append(sum(request.body_bytes for request in server.requests()))
        expect(0.0099 <= added[1] / added[0] <= 0.012, f"{added[1]} pipelines are not 1% of {added[0]}")
        detail = f"{sizes[1]} bytes for {added[1]} pipelines against {sizes[0]} for {added[0]}"
        report(f"bytes fetched after 1% more / the first fetch, {what}", sizes[1] / sizes[0], "at most 0.03", detail)
        publisher.as_player("fetch", "--game", "tanks")
        requests = server.requests()
        report("requests of a fetch with nothing new", len(requests), "at most 1", f"{requests[0].body_bytes} bytes")


def measure_updates(build: Path, game: Path, materials: int, folder: Path) -> None:
    """Each list is from a recorded play of `game`, a sample game with that many materials."""
    folder = Path(tempfile.mkdtemp(dir=folder))
    preheat = on_null_driver(build, folder)
    # In the first case each new pipeline brings new shaders. In the others, pipelines share the game's shaders.
    for count in (materials * 100 // 101, 2_000, 20_000):
        plays = [folder / f"play-{pipelines}" for pipelines in (count, count + math.ceil(count / 100))]
        for play in plays:
            creating: Words = [build / "tests/bin/bench_many_pipelines", game, play.name.removeprefix("play-")]
            run(*preheat, "run", "--game", "tanks", "--cache-dir", play, "--set", "predict.limit=0", "--", *creating)
        for what, flags in {"with code": ["--with-code", "--json"], "without code": ["--json"]}.items():
            for play in plays:
                run(*preheat, "cache", "export", play / "list", "--game", "tanks", "--cache-dir", play, *flags)
            measure_update(build, folder, what, plays[0] / "list", plays[1] / "list")


def measure_publishing(build: Path, folder: Path, rounds: int) -> None:
    folder = Path(tempfile.mkdtemp(dir=folder))
    run(build / "tests/bin/bench_lists", "write", folder / "first", 0, 100)
    run(build / "tests/bin/bench_lists", "write", folder / "more", 100, 900)
    seconds: dict[int, list[float]] = {100: [], 1000: []}
    peak_mib: dict[int, list[float]] = {100: [], 1000: []}
    for _ in range(rounds):
        for count, parts in ((100, ["first"]), (1000, ["first", "more"])):
            done = Publisher(build, folder).publish(*(folder / part for part in parts))
            merged = (done.result["lists"], done.result["entries"][0]["pipelines"])
            expect(merged == (count, 30_000), f"{count} lists gave {done.result}")
            seconds[count].append(done.cpu_seconds)
            peak_mib[count].append(done.peak_mib)
    compare("CPU time of publishing 1,000 lists / 100", seconds[1000], seconds[100], "at most 10", "s")
    compare("peak memory of the same", peak_mib[1000], peak_mib[100], "at most 2", "MiB")

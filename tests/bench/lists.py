"""Measures how large a list with code is."""

from pathlib import Path

from measure import expect, report, run


def measure_size(build: Path, cache_dir: Path, game: str) -> None:
    """The cache has a recorded play of `game`."""
    export = ["cache", "export", "--with-code", "--game", game, "--cache-dir", str(cache_dir), "--json"]
    ours, archive = (run(build / "bin/preheat", *export, cache_dir / name).result for name in ("a.list", "a.foz"))
    expect(all(ours[key] == archive[key] != 0 for key in ("pipelines", "modules")), "the two hold other pipelines")
    detail = f"{ours['bytes']} bytes against {archive['bytes']}, for {ours['pipelines']} pipelines"
    report("a list with code / the Fossilize archive", ours["bytes"] / archive["bytes"], "at most 0.5", detail)

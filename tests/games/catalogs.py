"""Publishes one cache's recordings in a catalog, and measures the first play of an empty cache that has added it."""

import json
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from comparison import created_by, is_compile
from first_play import figures
from layer_logs import Pipeline, Process
from plays import Failed, Player, Step
from real_programs import ZERO_AD_FILES, Absent, tool
from table import number, print_table

DEFAULT_PROGRAMS = ("dxvk", "dawn", "godot", "dolphin", "0ad")
# These ship their SPIR-V as they use it, so their lists have no code.
SHIPPED_FILES = {"0ad": [ZERO_AD_FILES]}
OTHER_GPU_GOAL_PERCENT = 5
WAIT_GOAL = 100
SIZE_GOAL = 0.5

NGINX_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log nginx.log;
events {{}}
http {{
    access_log requests.log;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root catalog; }}
}}
"""


@dataclass
class Recording:
    """What the first player's play created, as the stopwatch saw it."""

    device: str
    modules: list[str]


@dataclass
class Sizes:
    list_with_code: int
    fossilize_archive: int
    catalog: int


@dataclass
class CatalogPlay:
    program: str
    recorded_on: str
    played_on: str
    is_other_gpu: bool
    driver_compiles: int  # In the program's process, on any thread. The counts are those of the worst round.
    worker_compiles: int  # By `run`, before and behind that play. They include its predictions.
    pipelines: int
    comparable: int  # Those pipelines whose modules the recorded play had too.
    comparable_compiled: int
    wait_without_ms: dict[str, float]  # By group of calls.
    wait_with_ms: dict[str, float]  # Of the median round.
    sizes: Sizes

    @property
    def wait_ratio(self) -> float:
        return sum(self.wait_without_ms.values()) / sum(self.wait_with_ms.values())

    @property
    def size_ratio(self) -> float:
        return self.sizes.list_with_code / self.sizes.fossilize_archive

    def misses(self) -> list[str]:
        few_compiled = (
            self.comparable > 0 and 100 * self.comparable_compiled <= OTHER_GPU_GOAL_PERCENT * self.comparable
        )
        goals = {
            "compiled": few_compiled if self.is_other_gpu else self.driver_compiles == 0,
            "wait": self.is_other_gpu or self.wait_ratio >= WAIT_GOAL,
            "size": self.size_ratio <= SIZE_GOAL,
        }
        return [goal for goal, is_met in goals.items() if not is_met]


@contextmanager
def served(catalog: Path, folder: Path) -> Iterator[str]:
    """Yields the URL at which nginx serves `catalog`. Its logs stay in `folder`."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "catalog").symlink_to(catalog)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "nginx.conf").write_text(NGINX_CONFIGURATION.format(port=port))
    nginx = shutil.which("nginx", path="/usr/sbin") or tool("nginx")
    with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "nginx.log"]) as server:
        try:
            # It writes that file once it listens.
            while not (folder / "nginx.pid").exists():
                if server.poll() is not None:
                    raise Failed(f"nginx did not start; see {folder}/nginx.log")
                time.sleep(0.01)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def modules_by_pipeline(step: Step) -> dict[Pipeline, frozenset[str]]:
    return {pipeline: modules for process in step.game for pipeline, modules in process.modules.items()}


def compiles_in(processes: list[Process]) -> int:
    return sum(is_compile(each) for process in processes for each in process.driver_creations)


def compiled_pipelines(step: Step) -> set[Pipeline]:
    """Those of the program. One that Preheat has split counts if a library with only its modules was compiled."""
    creations = [creation for process in step.game for creation in process.driver_creations]
    compiled = {creation.pipeline for creation in creations if is_compile(creation)}
    created, modules = created_by(step), modules_by_pipeline(step)
    libraries = [modules[each] for each in compiled - created if each.kind == "library"]
    split = created - {creation.pipeline for creation in creations if creation.outcome == "hit"}
    return (created & compiled) | {each for each in split if any(library <= modules[each] for library in libraries)}


def start_afresh(player: Player) -> None:
    player.delete_driver_cache()
    shutil.rmtree(player.preheat_cache, ignore_errors=True)


def publish(program: str, player: Player) -> None:
    """Plays unless a play has been recorded already."""
    recorded, published = player.folder / "recorded", player.folder / "published"
    start_afresh(player)
    if not (recorded / "recording.json").exists():
        step = player.play("record", under_preheat=True, validate=False, count_compiles=False)
        modules = sorted(frozenset[str]().union(*modules_by_pipeline(step).values()))
        shutil.copytree(player.preheat_cache, recorded / "cache")
        (recorded / "recording.json").write_text(json.dumps(asdict(Recording(step.game[0].device, modules))))
    else:
        shutil.copytree(recorded / "cache", player.preheat_cache)

    shutil.rmtree(published, ignore_errors=True)
    published.mkdir()
    key, catalog = published / "key", published / "catalog"
    with_code, archive, without_code = (published / name for name in ("code.list", "code.foz", "plain.list"))
    player.command("export", ["cache", "export", with_code, "--with-code"])
    player.command("export-foz", ["cache", "export", archive, "--with-code"])
    player.command("keygen", ["catalog", "keygen", key])
    if program in SHIPPED_FILES:
        player.command("export-plain", ["cache", "export", without_code])
        player.command("publish", ["catalog", "publish", catalog, without_code, "--key", key])
    else:
        player.command("publish", ["catalog", "publish", catalog, with_code, "--key", key, "--with-code"])
    catalog_bytes = sum(file.stat().st_size for file in catalog.rglob("*") if file.is_file())
    sizes = Sizes(with_code.stat().st_size, archive.stat().st_size, catalog_bytes)
    (published / "sizes.json").write_text(json.dumps(asdict(sizes)))
    shutil.copy(recorded / "recording.json", published)


def wait_without_preheat(player: Player) -> dict[str, float]:
    """Plays unless that has been done already."""
    file = player.folder / "without.json"
    if not file.exists():
        player.delete_driver_cache()
        step = player.play("without", under_preheat=False, validate=False, count_compiles=False)
        file.write_text(json.dumps(figures(step).wait_ms))
    return dict(json.loads(file.read_text()))


def measure(program: str, player: Player, publishers_folder: Path | None, rounds: int) -> CatalogPlay:
    """`publishers_folder` is that of the same program on another GPU. Without one, this GPU's play is published."""
    if not player.driver.keeps_compiled_data:
        raise Absent("this driver keeps no compiled data, so a compile cannot be told from a hit")
    if not publishers_folder:
        publish(program, player)
    published = (publishers_folder or player.folder) / "published"
    if not (published / "recording.json").exists():
        raise Absent(f"nothing has been published in {published}")
    recording = Recording(**json.loads((published / "recording.json").read_text()))
    wait_without_ms = wait_without_preheat(player)

    start_afresh(player)
    with served(published / "catalog", player.folder / "nginx") as url:
        player.command("add", ["catalog", "add", "test", url, "--key", published / "key.pub"])
        player.keep_home()
        player.precompile("precompile", validate=False, files=SHIPPED_FILES.get(program, []), has_network=True)
    precompiled = player.folder / "precompiled"
    shutil.rmtree(precompiled, ignore_errors=True)
    player.preheat_cache.rename(precompiled)
    steps = []
    for round_number in range(rounds):
        start_afresh(player)
        shutil.copytree(precompiled, player.preheat_cache)
        steps.append(player.play(f"first.{round_number}", under_preheat=True, validate=False))

    step = max(steps, key=lambda each: compiles_in(each.game))
    timed = sorted(map(figures, steps), key=lambda play: play.total_wait_ms)[rounds // 2]
    modules, known = modules_by_pipeline(step), set(recording.modules)
    pipelines = {each for each in created_by(step) if each.has_code_to_compile}
    comparable = {each for each in pipelines if modules[each] <= known}
    return CatalogPlay(
        program=program,
        recorded_on=recording.device,
        played_on=step.game[0].device,
        is_other_gpu=publishers_folder is not None,
        driver_compiles=compiles_in(step.game),
        worker_compiles=compiles_in(step.workers),
        pipelines=len(pipelines),
        comparable=len(comparable),
        comparable_compiled=len(comparable & compiled_pipelines(step)),
        wait_without_ms=wait_without_ms,
        wait_with_ms=timed.wait_ms,
        sizes=Sizes(**json.loads((published / "sizes.json").read_text())),
    )


def row(result: CatalogPlay) -> dict[str, str]:
    without, with_preheat, sizes = result.wait_without_ms, result.wait_with_ms, result.sizes
    few, none, wait = (
        (f" ({OTHER_GPU_GOAL_PERCENT}%)", "", "") if result.is_other_gpu else ("", " (0)", f" ({WAIT_GOAL})")
    )
    return {
        "program": result.program,
        "pipelines": str(result.pipelines),
        f"compiles in play{none}": str(result.driver_compiles),
        "by workers": str(result.worker_compiles),
        f"compiled, of those with recorded modules{few}": f"{result.comparable_compiled} of {result.comparable}",
        "wait without, with, ms": f"{number(sum(without.values()))}, {number(sum(with_preheat.values()))}",
        f"without ÷ with{wait}": number(result.wait_ratio),
        "creation calls alone": number(without["create"] / with_preheat["create"]),
        "list with code, .foz, catalog, bytes": f"{sizes.list_with_code}, {sizes.fossilize_archive}, {sizes.catalog}",
        f"list ÷ .foz ({SIZE_GOAL})": number(result.size_ratio),
        "missed": ", ".join(result.misses()),
    }


def print_results(results: list[CatalogPlay]) -> None:
    for recorded_on, played_on in {(result.recorded_on, result.played_on) for result in results}:
        print(f"Recorded on {recorded_on}, and first played on {played_on}, with the goals in brackets:")
    print_table([row(result) for result in results])

"""Packages of Debian unstable, unpacked into one folder, and the two ways to start a program from there."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = USER_CACHE / "preheat-games"
ROOT = CACHE / "root"
LIBRARIES = "/usr/lib/x86_64-linux-gnu"

Words = list[str | Path]


def unpacked(path: str) -> Path:
    """Where a package's file lies."""
    return ROOT / path.lstrip("/")


def fetch(packages: Iterable[str]) -> None:
    stamps = CACHE / "fetched"
    if missing := [package for package in packages if not (stamps / package).exists()]:
        print(f"Fetching {', '.join(missing)} into {ROOT}", flush=True)
        unpack = SOURCE / "tests/drivers/unpack-debian"
        subprocess.run([unpack, "--with-dependencies", "unstable", ROOT, *missing], check=True)
        stamps.mkdir(exist_ok=True)
        for package in missing:
            (stamps / package).touch()


def in_container(command: Words, environment: dict[str, str], has_network: bool = False) -> Words:
    """With the packages' /usr in place of the system's, by default with no network, and not as root.

    `environment` holds inside only, since its LD_PRELOAD may need the packages' C library.
    """
    mounts: Words = ["--dev-bind", "/", "/", "--ro-bind", ROOT / "usr", "/usr"]
    isolation = ["--unshare-user", "--uid", str(os.getuid() or 1000), "--die-with-parent"]
    isolation += [] if has_network else ["--unshare-net"]
    variables = [word for name, value in environment.items() for word in ("--setenv", name, value)]
    return ["bwrap", *mounts, *isolation, *variables, *command]


def through_loader(command: Words, environment: dict[str, str]) -> Words:
    """With the packages' dynamic loader and libraries. The system's /usr stays, and with it the system's driver."""
    # SDL and Godot link PulseAudio, whose search path is absolute.
    folders = [str(unpacked(LIBRARIES)), str(unpacked(f"{LIBRARIES}/pulseaudio"))]
    folders += filter(None, environment.get("LD_LIBRARY_PATH", "").split(":"))
    return [unpacked(f"{LIBRARIES}/ld-linux-x86-64.so.2"), "--library-path", ":".join(folders), *command]

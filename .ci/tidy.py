#!/usr/bin/env python3
"""Runs clang-tidy on all cores, over each file that has not passed before with the same flags and headers.

Usage: tidy.py BUILD_FOLDER STAMP_FOLDER FILE...   after a build with Ninja, which knows what each file includes
"""

import hashlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

TIDY = "clang-tidy-22"


@cache
def digest(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def main(build: Path, stamps: Path, files: list[Path]) -> int:
    inputs = {}
    for block in output_of("ninja", "-C", build, "-t", "deps").strip().split("\n\n"):
        heading, *lines = block.splitlines()
        inputs[heading.split(": ")[0]] = [build / line.strip() for line in lines]
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        commands.setdefault(Path(entry["file"]).resolve(), []).append(entry["command"])
    settings = digest(Path(".clang-tidy")) + output_of(TIDY, "--version").encode()
    stamps.mkdir(parents=True, exist_ok=True)

    def passes(file: Path) -> bool:
        if file not in commands:
            print(f"{file}: is not part of the build", flush=True)
            return False
        key = hashlib.sha256(settings)
        for command in commands[file]:
            key.update(command.replace(str(Path.cwd()), "").encode())
            key.update(b"".join(map(digest, inputs[command.split(" -o ")[1].split()[0]])))
        stamp = stamps / key.hexdigest()
        if not stamp.exists():
            result = subprocess.run([TIDY, "-p", build, "--quiet", file], capture_output=True, text=True)
            if result.returncode != 0:
                print(result.stdout + result.stderr, flush=True)
                return False
            stamp.touch()
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(passes, files)).count(False)


if __name__ == "__main__":
    build_folder, stamp_folder, *sources = (Path(word).resolve() for word in sys.argv[1:])
    sys.exit(1 if main(build_folder, stamp_folder, sources) else 0)

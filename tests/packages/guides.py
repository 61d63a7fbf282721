#!/usr/bin/env python3
"""Follows a Markdown page as its reader would, in one shell in the working folder.

Usage: guides.py PAGE [HEADING]   with a heading, only that section

  a `sh` block      is run, and must succeed
  a `text` block    has lines that the block before it must have printed; "..." is any text, and spaces are free
  any other block   is saved under the name that the sentence before it ends with: "Save this as `NAME`:"
"""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

TIME_LIMIT_S = 300


class GuideError(Exception):
    pass


@dataclass
class Step:
    line: int
    script: str
    expected: list[str] = field(default_factory=list)


def steps_of(page: Path, heading: str | None) -> list[Step]:
    text = page.read_text()
    steps: list[Step] = []
    for block in re.finditer(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        language, body = block.groups()
        before = text[: block.start()]
        line = before.count("\n") + 1
        if heading and re.findall(r"^#+ (.*)", before, re.MULTILINE)[-1] != heading:
            continue
        if language == "sh":
            steps.append(Step(line, body))
        elif language == "text":
            steps[-1].expected += body.splitlines()
        elif name := re.search(r"`([\w./-]+)`:\s*\Z", before):
            steps.append(Step(line, f"mkdir -p {Path(name[1]).parent}\nprintf %s {shlex.quote(body)} > {name[1]}\n"))
        else:
            raise GuideError(f"{page}:{line}: this block is not run, for the sentence before it names no file")
    if not steps:
        raise GuideError(f"{page}: there is nothing to run{f' under {heading!r}' if heading else ''}")
    return steps


def shows(output: str, expected: str) -> bool:
    pattern = ".*".join(map(re.escape, " ".join(expected.split()).split("...")))
    return any(re.fullmatch(pattern, " ".join(line.split())) for line in output.splitlines())


def follow(page: Path, heading: str | None, folder: Path, variables: Mapping[str, str]) -> None:
    steps = steps_of(page, heading)
    with tempfile.TemporaryDirectory() as outputs:
        files = [Path(outputs, str(step.line)) for step in steps]
        script = "".join(
            f"exec >{shlex.quote(str(file))} 2>&1\n{step.script}" for step, file in zip(steps, files, strict=True)
        )
        command = ["bash", "-euo", "pipefail", "-c", script]
        shell = subprocess.Popen(command, cwd=folder, env=variables, stdin=subprocess.DEVNULL, start_new_session=True)
        try:
            failure = f"it exits with {status}" if (status := shell.wait(TIME_LIMIT_S)) else ""
        except subprocess.TimeoutExpired:
            failure = f"it has not ended after {TIME_LIMIT_S} s"
        finally:
            # With what it has left in the background.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        begun = [
            (step, file.read_text(errors="replace")) for step, file in zip(steps, files, strict=True) if file.exists()
        ]
    if failure:
        raise GuideError(f"{page}:{begun[-1][0].line}: {failure}:\n{begun[-1][1]}")
    for step, output in begun:
        for line in step.expected:
            if not shows(output, line):
                raise GuideError(f"{page}:{step.line}: it does not print {line!r}:\n{output}")


if __name__ == "__main__":
    try:
        follow(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None, Path.cwd(), os.environ)
    except GuideError as error:
        sys.exit(str(error))

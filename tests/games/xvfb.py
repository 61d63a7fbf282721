"""An X server with no screen."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Xvfb:
    process: subprocess.Popen[str]
    display: str  # The value for DISPLAY.


@contextmanager
def xvfb(size: str = "1024x768", *flags: str | Path) -> Iterator[Xvfb]:
    """With "-fbdir" and a folder, the screen's pixels are in the file Xvfb_screen0 there."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            if not (number := server.stdout.readline().strip()):
                raise ChildProcessError("Xvfb did not start")
            yield Xvfb(server, f":{number}")
        finally:
            server.terminate()

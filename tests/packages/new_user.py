"""An install and the archive, made once from the build, and a user who has nothing else."""

import atexit
import functools
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["BUILD_FOLDER"])
WORK = Path(tempfile.mkdtemp(prefix="preheat-packages-"))
atexit.register(shutil.rmtree, WORK)
MOVED = WORK / "moved here ü"
UNPACKED = WORK / "unpacked here ü"


@functools.cache
def install_and_pack() -> None:
    # Both commands write this list, with which a developer would remove an install of their own.
    manifest = BUILD / "install_manifest.txt"
    kept = manifest.rename(manifest.with_suffix(".kept")) if manifest.exists() else None
    try:
        for command in (
            ["cmake", "--install", str(BUILD), "--prefix", str(WORK / "first")],
            ["cpack", "--config", str(BUILD / "CPackConfig.cmake"), "-G", "TZST", "-B", str(WORK / "packages")],
        ):
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | {"DESTDIR": ""})
    finally:
        manifest.unlink(missing_ok=True)
        if kept:
            kept.rename(manifest)
    (WORK / "first").rename(MOVED)
    UNPACKED.mkdir()
    (archive,) = WORK.glob("packages/*.tar.zst")
    subprocess.run(["tar", "-xf", archive, "-C", UNPACKED, "--strip-components=1"], check=True)


class NewUser(unittest.TestCase):
    """Has an empty home, lavapipe, and the moved install on PATH."""

    def setUp(self) -> None:
        install_and_pack()
        self.home = Path(tempfile.mkdtemp(dir=WORK))
        self.addCleanup(shutil.rmtree, self.home)
        self.variables = {
            "HOME": str(self.home),
            "PATH": f"{MOVED}/bin:{os.environ['PATH']}",
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(self.home),
            "VK_DRIVER_FILES": ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*"))),
        }

    def output(self, *command: str | Path, status: int = 0) -> str:
        result = subprocess.run(command, cwd=self.home, env=self.variables, capture_output=True, text=True)
        self.assertEqual(result.returncode, status, f"{command}:\n{result.stdout}{result.stderr}")
        return result.stdout + (result.stderr if status else "")

    def count(self, key: str, *command: str | Path) -> int:
        return int(json.loads(self.output(*command, "--json"))[key])

    def write(self, name: str, text: str) -> Path:
        file = self.home / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

"""What the archive needs of a system, and its scripts `install` and `uninstall`."""

import hashlib
import itertools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

from new_user import UNPACKED, NewUser

LIST = "share/preheat/files.sha256"
MANIFESTS = "share/vulkan/implicit_layer.d"
TIMER = "preheat-precompile.timer"
CUBE = ("xvfb-run", "--auto-servernum", "vkcube", "--c")


class Libraries(NewUser):
    def test_no_file_needs_more_than_the_c_and_cpp_libraries_and_the_vulkan_loader(self) -> None:
        systems = r"ld-linux.*|lib(c|m|gcc_s|stdc\+\+|vulkan)\.so\.\d"
        needs = {}
        for file in (path for path in UNPACKED.rglob("*") if path.is_file()):
            if file.read_bytes().startswith(b"\x7fELF"):
                needs[file.name] = re.findall(r"\(NEEDED\).*\[(.*)\]", self.output("readelf", "--dynamic", file))
        self.assertGreater(len(needs), 20)
        others = {(file, name) for file, names in needs.items() for name in names if not re.fullmatch(systems, name)}
        self.assertEqual(others, {("preheat-demo", "libpreheat.so.1")})

    def test_the_licence_of_each_library_that_is_linked_in_comes_along(self) -> None:
        both = ("glfw3", "libarchive", "libssl", "libzstd", "wayland-protocols")
        for program, names in (("preheat", (*both, "bzip2", "zlib")), ("preheat-demo", (*both, "libimgui", "libstb"))):
            text = (UNPACKED / f"share/preheat/licences/{program}.txt").read_text()
            for name in names:
                self.assertTrue(re.search(f"\n======== {name}.* ========\n\\W+\\w", text), f"{program}: {name}")

    def test_a_bundle_carries_a_shared_library_that_an_installed_plugin_needs(self) -> None:
        own = shutil.copytree(UNPACKED, self.home / "own", symlinks=True)
        self.variables["PKG_CONFIG_PATH"] = str(own / "lib/pkgconfig")
        flags = shlex.split(self.output("pkg-config", "--cflags", "--libs", "preheat-plugin"))
        source = own / "share/preheat/examples/plugins/nearby.c"
        self.output("cc", source, *flags, "-Wl,--no-as-needed", "-lz", "-o", own / "lib/preheat/nearby.so")
        text = "[set]\nformat = 1\nname = all\ncarry_preheat = yes\n"
        create = (own / "bin/preheat", "bundle", "create", self.write("set.ini", text), "--output", "all.tar.zst")
        self.assertIn("would carry libz without its licence", self.output(*create, status=2))
        self.write("set.ini", f"{text}[library.libz]\nlicence = {self.write('zlib.txt', 'Its licence.')}\n")
        self.output(*create)
        carried = re.findall(r"lib/preheat/libraries/(.+)", self.output("tar", "-tf", "all.tar.zst"))
        self.assertEqual(carried, ["libz.so.1"])


def tree(folder: Path) -> dict[str, bytes | str | None]:
    """Everything below the folder, with each file's bytes and each link's target."""
    return {
        str(path.relative_to(folder)): (
            os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None
        )
        for path in folder.rglob("*")
    }


class Player(NewUser):
    """Has no Preheat on PATH, and a home in which the test keeps no files of its own."""

    def setUp(self) -> None:
        super().setUp()
        self.variables["PATH"] = f"{self.home}/tools:/usr/bin:/bin"
        self.live_in("home")

    def live_in(self, name: str) -> None:
        self.user = self.home / name
        self.user.mkdir()
        self.variables["HOME"] = str(self.user)
        self.preheat = self.user / ".local/bin/preheat"
        self.uninstall = self.user / ".local/bin/preheat-uninstall"
        self.root = self.user / ".local/opt/preheat"

    def copies(self) -> int:
        return len(list(self.root.glob("copy-*")))

    def pipelines(self, game: str) -> int:
        return self.count("pipelines", self.preheat, "status", "--game", game)


class WholeArchive(Player):
    def test_the_printed_launch_option_and_the_layer_work_in_a_home_of_any_name(self) -> None:
        self.live_in("""it's 100% my "home" & $PATH \\ ü""")
        (option,) = re.findall(r"^ +(.*) %command%$", self.output(UNPACKED / "install"), re.M)
        self.output("sh", "-c", f"{option} {shlex.join(CUBE)} 2")
        self.assertEqual(self.pipelines("vkcube"), 1)
        self.output("env", "PREHEAT=1", "PREHEAT_GAME=alone", *CUBE, "2")
        self.assertEqual(self.pipelines("alone"), 1)
        self.output(*CUBE, "2")
        self.assertIn("or with PREHEAT=1", self.output(self.preheat, "doctor"))
        self.output(self.preheat.with_name("preheat-demo"), "--help")

        self.output(self.preheat, "config", "set", "shaders.compile", "all")
        users = {path: data for path, data in tree(self.user).items() if re.match(r"\.c|\.local/s\w+/preheat", path)}
        self.assertTrue(any("recordings/vkcube/" in path for path in users))
        self.output(self.uninstall)
        left = {path: data for path, data in tree(self.user).items() if not re.fullmatch(r"\.local(/s\w+)?", path)}
        self.assertEqual(left, users)

    def test_a_running_game_keeps_its_version_through_an_upgrade(self) -> None:
        self.output(UNPACKED / "install")
        old = (self.root / "current").resolve()
        command = ["xvfb-run", "--auto-servernum", str(self.preheat), "run", "--", "sh", "-c"]
        # The second cube loads the layer after the upgrade, as the next level of a launcher does.
        script = "vkcube --c 2; echo playing; read line; PREHEAT_GAME=later vkcube --c 2; echo $PREHEAT_LAYER"
        pipe = subprocess.PIPE
        with subprocess.Popen([*command, script], env=self.variables, stdin=pipe, stdout=pipe, text=True) as game:
            assert game.stdout
            self.assertIn("playing\n", iter(game.stdout.readline, ""))
            self.assertIn("A running game keeps the old version", self.output(UNPACKED / "install"))
            self.assertNotEqual((self.root / "current").resolve(), old)
            self.output("sh", "-c", f'cd "$0" && sha256sum --check --quiet {LIST}', old)
            self.assertIn(str(old), game.communicate("\n")[0])
        self.assertEqual(game.returncode, 0)
        self.assertEqual((self.pipelines("vkcube"), self.pipelines("later")), (1, 1))
        self.output(UNPACKED / "install")
        self.assertEqual(self.copies(), 1)


class Scripts(Player):
    """Uses small archives: the real scripts, manifest and units, with a command that prints its version or its call."""

    def setUp(self) -> None:
        super().setUp()
        self.old = self.archive("1", {"share/man/man1/old.1": ""})
        self.new = self.archive("2", {"share/man/man1/new.1": ""})

    def archive(self, version: str, more: dict[str, str]) -> Path:
        top = self.home / f"archive {version}"
        real = ("install", "uninstall", "share/preheat/installer.bash", f"{MANIFESTS}/preheat.json")
        for name in (*real, *(f"share/systemd/user/preheat-precompile.{kind}" for kind in ("service", "timer"))):
            (top / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(UNPACKED / name, top / name)
        command = f'#!/bin/sh\n[ "$1" = --version ] && echo {version} || echo "$*"\n'
        for name, text in ({"bin/preheat": command, "lib/libVkLayer_preheat.so": version} | more).items():
            self.write(f"{top.name}/{name}", text).chmod(0o755)
        files = {name: data for name, data in tree(top).items() if isinstance(data, bytes)}
        (top / LIST).write_text("".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in files))
        return top

    def layer(self, manifest: Path) -> str:
        return Path(json.loads(manifest.read_text())["layer"]["library_path"]).read_text()

    def versions(self) -> tuple[str, str]:
        """Those of the command and of the layer that the loader finds."""
        manifest = self.user / f".local/{MANIFESTS}/preheat.json"
        return self.output(self.preheat, "--version").strip(), self.layer(manifest)

    def have_systemd(self, units: Path) -> Path:
        """Stands in for a session that looks for units in that folder. Returns the file that notes what it is told."""
        calls = self.write("calls", "")
        script = f'#!/bin/sh\necho "$*" >>"{calls}"\n[ "$2" != show ] || echo "/etc/systemd/user {units}"\n'
        self.write("tools/systemctl", script).chmod(0o755)
        return calls

    def test_an_upgrade_leaves_nothing_of_the_old_version_and_a_removal_nothing_at_all(self) -> None:
        self.write("home/.local/share/preheat/recordings/game/file", "played")
        (self.user / ".local/bin").mkdir()
        before = tree(self.user)
        said = self.output(self.old / "install")
        self.assertIn("The timer is off", said)
        self.assertIn(f"{self.preheat} doctor", said)
        self.variables["PATH"] += f":{self.preheat.parent}"
        self.assertIn("run: preheat doctor", self.output(self.new / "install"))
        self.assertEqual((self.versions(), self.copies()), (("2", "2"), 1))
        self.assertEqual(os.listdir(self.user / ".local/share/man/man1"), ["new.1"])
        shutil.rmtree(self.new)
        self.output(self.uninstall)
        self.assertEqual(tree(self.user), before)
        self.assertIn("nothing to remove", self.output(self.old / "uninstall"))

    def test_every_manifest_is_registered_as_that_of_the_32_bit_layer_must_be(self) -> None:
        manifest = (UNPACKED / MANIFESTS / "preheat.json").read_text().replace("/lib/", "/lib32/")
        more = {f"{MANIFESTS}/preheat-i386.json": manifest, "lib32/libVkLayer_preheat.so": "32-bit"}
        self.output(self.archive("3", more) / "install")
        self.assertEqual(self.layer(self.user / f".local/{MANIFESTS}/preheat-i386.json"), "32-bit")
        self.output(self.new / "install")
        self.assertEqual(os.listdir(self.user / f".local/{MANIFESTS}"), ["preheat.json"])

    def test_files_of_the_user_are_neither_replaced_nor_removed(self) -> None:
        mine = self.write("home/.local/bin/preheat", "mine")
        unit = self.write(f"home/.local/share/systemd/user/{TIMER}", "mine")
        before = tree(self.user)
        said = self.output(self.old / "install", status=1)
        self.assertTrue(f"{mine}\n" in said and f"{unit}\n" in said, said)
        self.assertEqual(tree(self.user), before)

        mine.unlink()
        unit.unlink()
        self.write(f"{self.old.name}/download.iso", "not of the archive")
        self.output(self.old / "install")
        self.assertFalse((self.root / "current/download.iso").exists())
        plugin = self.write("home/.local/opt/preheat/current/lib/preheat/mine.so", "plugin").resolve()
        mine.unlink()
        mine.write_text("mine")
        said = self.output(self.uninstall)
        self.assertTrue(f"{mine} is left" in said and f"left in {plugin.parents[2]}" in said, said)
        self.assertEqual({data for data in tree(self.user).values() if data is not None}, {b"mine", b"plugin"})

    def test_an_archive_that_is_damaged_or_does_not_run_here_changes_nothing(self) -> None:
        (self.new / "lib/libVkLayer_preheat.so").write_text("")
        foreign = self.archive("3", {"bin/preheat": "#!/bin/sh\necho GLIBC_9 not found >&2\nexit 1\n"})
        for _ in ("without an install", "over an install"):
            before = tree(self.user)
            self.assertIn("Unpack the archive again", self.output(self.new / "install", status=1))
            self.assertIn("GLIBC_9 not found", self.output(foreign / "install", status=1))
            self.assertIn('no option "--prefix"', self.output(self.old / "install", "--prefix", status=2))
            self.assertEqual(tree(self.user), before)
            self.output(self.old / "install")

    def test_xdg_variables_are_followed_and_are_not_needed_for_the_removal(self) -> None:
        data = self.user / "my data"
        moved = {"XDG_DATA_HOME": f"{data}/", "XDG_CACHE_HOME": '/50% "off"', "XDG_CONFIG_HOME": "relative"}
        self.output("env", *(f"{name}={value}" for name, value in moved.items()), self.old / "install")
        self.assertEqual(self.layer(data / "vulkan/implicit_layer.d/preheat.json"), "1")
        self.assertFalse((self.user / ".local/share").exists())
        service = (data / "systemd/user/preheat-precompile.service").read_text()
        self.assertEqual(
            re.findall(r"^Environment=(.*)", service, re.M),
            ['"XDG_CACHE_HOME=/50%% \\"off\\""', f'"XDG_DATA_HOME={data}/"'],
        )
        (start,) = re.findall(r"^ExecStart=(.*)", service, re.M)
        self.assertEqual(self.output(*shlex.split(start)), "precompile --all\n")
        self.output(self.uninstall)
        self.assertEqual(tree(self.user), {})

    def test_a_second_name_for_the_data_folder_keeps_the_layer(self) -> None:
        self.output(self.old / "install")
        data = (self.user / ".local/share").rename(self.user / "data")
        (self.user / ".local/share").symlink_to(data)
        self.output("env", f"XDG_DATA_HOME={data}", self.new / "install")
        self.assertEqual(self.versions(), ("2", "2"))

    def test_a_removal_says_what_to_do_if_the_user_has_deleted_the_copy(self) -> None:
        self.output(self.old / "install")
        shutil.rmtree(self.root)
        self.assertIn("Run `install`, and then this again", self.output(self.old / "uninstall", status=1))
        self.output(self.old / "install")
        self.output(self.old / "uninstall")
        self.assertEqual(set(tree(self.user).values()), {None})

    def test_the_timer_is_turned_on_once_where_systemd_looks_for_it_and_off_at_the_removal(self) -> None:
        units = self.user / ".local/share/systemd/user"
        calls = self.have_systemd(units)
        self.variables["XDG_DATA_HOME"] = str(self.user / "only in the shell")
        self.assertIn("The timer is on", self.output(self.old / "install"))
        self.assertIn("OnUnitInactiveSec", (units / TIMER).read_text())
        self.output(self.new / "install")
        self.output(self.uninstall)
        self.output(self.old / "install", "--no-timer")
        self.output(self.new / "install")
        self.assertEqual(re.findall(r"(\w+) --now (.*)", calls.read_text()), [("enable", TIMER), ("disable", TIMER)])

    def test_a_timer_that_is_on_survives_an_upgrade_and_goes_with_a_removal_outside_the_session(self) -> None:
        units = self.user / ".local/share/systemd/user"
        self.have_systemd(units)
        self.output(self.old / "install")
        link = self.user / ".config/systemd/user/timers.target.wants" / TIMER
        link.parent.mkdir(parents=True)
        link.symlink_to(units / TIMER)
        self.write("tools/systemctl", "#!/bin/sh\nexit 1\n")
        self.variables["XDG_DATA_HOME"] = str(self.user / "only in the shell")
        self.assertNotIn("The timer is off", self.output(self.new / "install"))
        self.assertTrue(link.exists())
        self.output(self.uninstall)
        self.assertFalse(link.is_symlink())

    def is_killed_at(self, call: int, script: Path) -> bool:
        """Kills the script before that one of its commands that change a file."""
        changes = "cp|ln|mv|rm|touch"
        trap = f"[[ ! $BASH_COMMAND =~ ^({changes})\\  ]] || ((++calls < {call})) || kill -KILL 0"
        hook = self.write("kill.bash", f"calls=0\nset -o functrace\ntrap {shlex.quote(trap)} DEBUG\n")
        variables = self.variables | {"BASH_ENV": str(hook)}
        result = subprocess.run([script], env=variables, capture_output=True, start_new_session=True)
        self.assertIn(result.returncode, (0, -signal.SIGKILL), result.stderr)
        return result.returncode != 0

    def assert_only_folders_are_left(self) -> None:
        self.output(self.new / "uninstall")
        self.assertEqual(set(tree(self.user).values()) - {None}, set())

    def test_after_a_kill_at_any_point_of_an_upgrade_one_whole_version_is_in_use(self) -> None:
        seen = set()
        for call in itertools.count(1):
            self.output(self.old / "install")
            self.assertEqual((self.versions(), self.copies()), (("1", "1"), 1))
            if not self.is_killed_at(call, self.new / "install"):
                break
            seen.add(self.versions())
        self.assertEqual(seen, {("1", "1"), ("2", "2")})
        self.assertGreater(call, 15)

    def test_a_first_installation_or_a_removal_that_was_killed_can_be_removed(self) -> None:
        for script in ("install", "uninstall"):
            for call in itertools.count(1):
                if script == "uninstall":
                    self.output(self.new / "install")
                was_killed = self.is_killed_at(call, self.new / script)
                self.assert_only_folders_are_left()
                if not was_killed:
                    break
            self.assertGreater(call, 10)

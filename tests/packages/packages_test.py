"""What an install and the archive give a user who has no source tree."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from guides import GuideError, follow
from new_user import BUILD, MOVED, SOURCE, WORK, NewUser


class Install(NewUser):
    def test_nothing_in_it_leads_back_to_where_it_was_built_or_installed(self) -> None:
        programs = 0
        for file in (path for path in MOVED.rglob("*") if path.is_file()):
            text = file.read_bytes()
            if text.startswith(b"\x7fELF"):
                programs += 1
                for paths in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", self.output("readelf", "--dynamic", file)):
                    self.assertRegex(paths, r"^\$ORIGIN[^:]*$", file)
                self.assertFalse(b"/preheat-libraries/" in text, f"{file} names the builder's cache folder")
            else:
                for folder in (SOURCE / "sdk", BUILD, WORK):
                    self.assertFalse(bytes(folder) in text, f"{file} names {folder}")
        self.assertGreater(programs, 15)

    def test_it_finds_its_own_plugins_and_layer(self) -> None:
        self.output("preheat", "doctor")
        plugins = json.loads(self.output("preheat", "plugins", "list", "--json"))["plugins"]
        self.assertEqual({Path(plugin["path"]) for plugin in plugins}, set(MOVED.glob("lib/preheat/*.so")))
        self.output("preheat", "run", "--", "xvfb-run", "--auto-servernum", "vkcube", "--c", "2")
        self.assertEqual(self.count("pipelines", "preheat", "status", "--game", "vkcube"), 1)

    def test_the_dxbc_plugin_can_be_linked_again_as_its_notice_says(self) -> None:
        self.variables["LIBRARY_PATH"] = str(Path(os.environ["VKD3D_ARCHIVE"]).parent)
        follow(MOVED / "share/preheat/licences/vkd3d.md", None, self.home, self.variables)
        licences = (MOVED / "share/preheat/licences/preheat.txt").read_text()
        self.assertTrue("GNU LESSER GENERAL PUBLIC LICENSE" in licences and "Vkd3d project" in licences)

    def test_the_licences_of_the_shader_libraries_come_along(self) -> None:
        licences = (MOVED / "share/preheat/licences/preheat.txt").read_text()
        for name in ("glslang", "spirv-cross", "spirv-headers", "spirv-tools", "vulkan"):
            self.assertRegex(licences, f"\n======== .*{name}.* ========\n\\s+\\w")

    def test_cmake_finds_it_for_a_game_and_refuses_another_version(self) -> None:
        project = (
            "cmake_minimum_required(VERSION 3.21)\nproject(Game C)\nfind_package(Preheat ${wanted} REQUIRED)\n"
            f'add_executable(game "{MOVED}/share/preheat/examples/minimal.c")\n'
            "target_link_libraries(game PRIVATE Preheat::preheat Vulkan::Vulkan)\n"
            f'preheat_add_plugin(in_c "{MOVED}/share/preheat/examples/plugins/nearby.c")\n'
        )
        self.write("CMakeLists.txt", project)
        for other in ("0.9", "1.999", "2.0"):
            self.assertIn(os.environ["VERSION"], self.output("cmake", "-B", "build", "-Dwanted=" + other, status=1))
        self.output("cmake", "-B", "build", "-Dwanted=1.0")
        self.output("cmake", "--build", "build")
        self.assertIn(f"{MOVED}/lib/libpreheat.so", self.output("ldd", "build/game"))

    def offered(self, line: str) -> list[str]:
        script = '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _preheat "$1"; echo "${COMPREPLY[@]}"'
        completion = MOVED / "share/bash-completion/completions" / line.split()[0]
        return self.output("bash", "-c", script, completion, *line.split(" ")).split()

    def commands(self, line: str) -> Iterator[str]:
        """Those that --help lists. Completion must offer just them on the way."""
        names = re.findall(r"^  (\S+)", self.output(*line.split(), "--help").partition("Subcommands:")[2], re.M)
        if names:
            self.assertEqual(self.offered(line + " "), names)
        else:
            yield line
        for name in names:
            yield from self.commands(f"{line} {name}")

    def test_the_man_pages_and_completion_have_every_command_and_flag(self) -> None:
        for program, one_command in (("preheat", "preheat bundle install"), ("preheat-demo", "preheat-demo play")):
            render = 'gunzip <"$0" | groff -man -Tascii -P-cbou -rLL=200n -ww 2>&1'
            page = self.output("bash", "-c", render, MOVED / f"share/man/man1/{program}.1.gz")
            self.assertNotRegex(page, r"warning|Excludes|Needs:|REQUIRED|UINT|@")
            common = page.partition("\nOPTIONS\n")[2].partition("\n\n\n")[0]
            commands = list(self.commands(program))
            self.assertIn(one_command, commands)
            for command in commands:
                flags = re.findall(r"^  (?:-\w,)?(--[\w-]+)", self.output(*command.split(), "--help"), re.M)
                self.assertEqual(self.offered(command + " --"), flags)
                section = re.split(r"\n {0,3}\S", page.partition(f"\n   {command} [")[2])[0]
                self.assertEqual(set(re.findall(r"^ {7}(?:-\w,)?(--[\w-]+)", section + common, re.M)), set(flags))

    def test_completion_offers_values_and_leaves_a_games_flags_alone(self) -> None:
        self.assertEqual(self.offered("preheat precompile --progress "), ["bar", "json", "none"])
        self.assertEqual(self.offered("preheat config set shaders.w"), ["shaders.when_not_ready"])
        self.assertEqual(self.offered("preheat-demo play --set log.l"), ["log.level="])
        self.assertIn("preheat-demo", self.offered("preheat run -- preheat-d"))
        self.assertEqual(self.offered("preheat run -- vkcube --"), [])


class Examples(NewUser):
    def test_each_builds_against_the_install_keeps_the_contract_and_does_its_job(self) -> None:
        examples = MOVED / "share/preheat/examples/plugins"
        self.assertLessEqual(len((examples / "no_holes.cpp").read_text().splitlines()), 40)
        self.output("cmake", "-S", examples, "-B", "plugins")
        self.output("cmake", "--build", "plugins")
        self.write("game/water.frag.variants", "\ufeffwater_fog.spv  if FOG\r\n\r\nwater.spv\r\n")
        for name in ("water", "water_fog"):
            source = self.write("water.frag", f"#version 450\nvoid main() {{ int {name} = 1; }}\n")
            self.output("glslangValidator", "-V", source, "-o", f"game/{name}.spv")
        files = sorted(self.home.glob("plugins/*.so"))
        self.assertEqual(len(files), 6)
        for file in files:
            self.output("preheat", "plugins", "check", file, *(["--sample", "game"] * ("translator" in file.name)))

        self.write(
            ".config/preheat/preheat.ini",
            "[plugins]\nfolders = ~/plugins\n[cache]\nbackend = journal\n[deploy]\nwith = pack\n"
            "[shaders]\ncompile = nearby\nwhen_not_ready = no_holes\n",
        )
        precompile = ("preheat", "precompile", "game/water.frag.variants", "--strict")
        self.assertEqual([self.count("translated", *precompile) for _ in range(2)], [1, 0])
        self.assertEqual(self.count("records", "preheat", "status"), 2)
        self.write("game.pack", "indexed 1\nfire.spvfile 10 8 fire.frag.variants\n00000000000000000018")
        self.assertIn("game.pack/fire.frag.variants", self.output("preheat", "scan", "game.pack"))
        self.write("game/water.spv", "no shader")
        self.assertIn("line 3: water.spv is not SPIR-V", self.output(*precompile, status=1))

        self.output("preheat-demo", "write", "garden", "--materials", "2")
        played = json.loads(self.output("preheat-demo", "play", "garden", "--frames", "3", "--json"))
        self.assertEqual((played["scheduler"], played["draw_policy"]), ("nearby", "no_holes"))

        self.write("recipe.ini", "[recipe]\nformat = 1\nname = water\nsources = game\nproducts = game\n")
        self.output("preheat", "build", "recipe.ini", "--output", "out")
        deploy = ("preheat", "deploy", "out", "--runtime", "garden")
        self.assertEqual([self.count("copied", *deploy) for _ in range(2)], [1, 0])
        (pack,) = self.home.glob("garden/water-*.pack")
        self.assertIn(b"game/water.spvno shader", pack.read_bytes())

    def test_the_emulators_translator_builds_against_the_install_and_translates_its_packs(self) -> None:
        headers = f"-DCMAKE_INCLUDE_PATH={os.environ['SPIRV_HEADERS']}"
        self.output("cmake", "-S", MOVED / "share/preheat/examples/console", "-B", "console", headers)
        self.output("cmake", "--build", "console", "--parallel", "2")
        self.assertTrue((self.home / "console/libconsole_linked_in.a").exists())
        self.output("preheat-demo", "write", "garden", "--materials", "2", "--console")
        plugin = self.home / "console/lib/preheat/translator_console.so"
        self.output("preheat", "plugins", "check", plugin, "--sample", "garden")

        self.write(".config/preheat/preheat.ini", f"[plugins]\nfolders = {plugin.parent}\n")
        plugins = json.loads(self.output("preheat", "plugins", "list", "--json"))["plugins"]
        self.assertEqual([one["path"] for one in plugins if one["name"] == "console"][0], str(plugin))
        self.assertGreater(self.count("translated", "preheat", "precompile", "garden", "--strict"), 2)


def broken_links(top: Path) -> list[str]:
    broken = []
    for page in (top / "README.md", *top.glob("docs/**/*.md")):
        text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text):
            target = page.parent / path if path else page
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor and target.exists() else []
            anchors = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
            if not (anchor in anchors if anchor else target.exists()):
                broken.append(f"{page.name}: {path}#{anchor}")
    return broken


class Guides(NewUser):
    def test_every_link_of_the_manual_leads_somewhere_in_the_source_and_in_an_install(self) -> None:
        self.assertEqual(broken_links(SOURCE) + broken_links(MOVED / "share/doc/preheat"), [])
        self.write("README.md", "# It's `so`\n[a](#its-so) [b](README.md#other) [c](gone.md)\n")
        self.assertEqual(broken_links(self.home), ["README.md: README.md#other", "README.md: gone.md#"])

    def follow_from_the_archive(self, guide: str) -> None:
        self.variables["PATH"] = os.environ["PATH"]
        install = SOURCE / "docs/guides/install.md"
        follow(install, "Without root", WORK / "packages", self.variables)
        exports = "; ".join(re.findall(r"^export .*", install.read_text(), re.M))
        page = self.home / ".local/opt/preheat/current/share/doc/preheat/docs/guides" / guide
        (self.home / "empty").mkdir()
        runner = Path(__file__).with_name("guides.py")
        self.output("bash", "-c", f'{exports}; cd empty; xvfb-run --auto-servernum "$0" "$1"', runner, page)
        follow(install, "Removing", self.home, self.variables)
        self.assertFalse((self.home / ".local/opt").exists())

    def test_the_players_guide_works(self) -> None:
        self.follow_from_the_archive("player.md")

    def test_the_integrators_guide_works(self) -> None:
        self.follow_from_the_archive("integrator.md")

    def test_the_distributors_guide_works(self) -> None:
        self.follow_from_the_archive("distributor.md")

    def test_a_guide_that_is_wrong_fails(self) -> None:
        for text, complaint in (
            ("```sh\ntrue\n```\n```sh\nfalse | cat\ntrue\n```\n", "page.md:4: it exits with 1"),
            ("```sh\necho 10\n```\n```text\n1\n```\n", "does not print '1'"),
            ("Such as:\n```c\nint a;\n```\n", "this block is not run"),
        ):
            with self.assertRaisesRegex(GuideError, complaint):
                follow(self.write("page.md", text), None, self.home, self.variables)

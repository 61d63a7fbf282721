"""Which libraries a build accepts, and how packaging/libraries/install gets their sources."""

import hashlib
import io
import os
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"

LOWEST = {
    "Vulkan headers": "1.4.341",
    "Vulkan registry": "1.4.341",
    "SPIRV-Tools": "2025.1",
    "glslang": "15.1.0",
    "SPIRV-Cross": "0.64",
    "vkd3d-shader": "1.14",
    "libcurl": "7.87",
}
TOO_OLD = {
    "Vulkan headers": "1.4.340",
    "Vulkan registry": "1.3.400",
    "SPIRV-Tools": "2024.4",
    "glslang": "15.0.0",
    "SPIRV-Cross": "0.63",
    "vkd3d-shader": "1.2",
    "libcurl": "7.86.0",
}


class InFolder(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="preheat-libraries-")))

    def write(self, name: str, text: str) -> None:
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def attempt(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        variables = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        return subprocess.run(command, cwd=self.folder, env=variables, capture_output=True, text=True)


class Configuring(InFolder):
    def lay_out(self, prefix: str, versions: dict[str, str]) -> None:
        """Writes the files that tell a library's version, as its own install does."""
        major, minor, patch = versions["Vulkan headers"].split(".")
        self.write(f"{prefix}/include/vulkan/vulkan.h", "")
        self.write(
            f"{prefix}/include/vulkan/vulkan_core.h",
            f"#define VK_HEADER_VERSION {patch}\n"
            f"#define VK_HEADER_VERSION_COMPLETE VK_MAKE_API_VERSION(0, {major}, {minor}, VK_HEADER_VERSION)\n",
        )
        major, minor, patch = versions["Vulkan registry"].split(".")
        self.write(
            f"{prefix}/share/vulkan/registry/vk.xml",
            f"#define <name>VK_HEADER_VERSION</name> {patch}</type>\n"
            f"#define <name>VK_HEADER_VERSION_COMPLETE</name> (0, {major}, {minor}, VK_HEADER_VERSION)</type>\n"
            "#define <name>VK_HEADER_VERSION</name> 20</type>\n"
            "#define <name>VK_HEADER_VERSION_COMPLETE</name> (VKSC_API_VARIANT, 1, 0, VK_HEADER_VERSION)</type>\n",
        )
        for name in ("spirv.h", "spirv.core.grammar.json"):
            self.write(f"{prefix}/include/spirv/unified1/{name}", "")
        for module, name in (("SPIRV-Tools", "SPIRV-Tools"), ("libvkd3d-shader", "vkd3d-shader"), ("libcurl",) * 2):
            self.write(f"{prefix}/lib/pkgconfig/{module}.pc", f"Name: a\nDescription: a\nVersion: {versions[name]}\n")
        for package in ("SPIRV-Tools", "SPIRV-Tools-opt", "SPIRV-Tools-link", "glslang"):
            self.write(f"{prefix}/lib/cmake/{package}/{package}Config.cmake", "")
        self.write(
            f"{prefix}/lib/cmake/glslang/glslangConfigVersion.cmake", f"set(PACKAGE_VERSION {versions['glslang']})\n"
        )
        self.write(
            f"{prefix}/lib/cmake/spirv_cross_core/spirv_cross_coreConfig.cmake",
            "add_library(spirv-cross-core INTERFACE IMPORTED)\n"
            f'target_include_directories(spirv-cross-core INTERFACE "{self.folder / prefix}/include/spirv_cross")\n',
        )
        major, minor = versions["SPIRV-Cross"].split(".")
        self.write(
            f"{prefix}/include/spirv_cross/spirv_cross_c.h",
            f"#define SPVC_C_API_VERSION_MAJOR {major}\n#define SPVC_C_API_VERSION_MINOR {minor}\n",
        )

    def configure(self, *options: str) -> subprocess.CompletedProcess[str]:
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.25)\nproject(User C)\nfind_package(PkgConfig REQUIRED)\n"
            f'include("{PACKAGING}/libraries.cmake")\nmessage(STATUS "registry: ${{VULKAN_REGISTRY}}")\n',
        )
        return self.attempt("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.folder}/system", *options)

    def test_a_distributions_libraries_are_taken_if_they_are_new_enough(self) -> None:
        newer = dict(zip(LOWEST, ("1.5.0", "2.0.1", "2026.4.1", "16.0.0", "1.0", "2.1", "8.0.1"), strict=True))
        for versions in (LOWEST, newer):
            self.lay_out("system", versions)
            result = self.configure()
            self.assertEqual(result.returncode, 0, result.stderr)
            self.assertIn(f"registry: {self.folder}/system/", result.stdout)

    def test_each_library_that_is_too_old_is_refused_by_name(self) -> None:
        for name, version in TOO_OLD.items():
            self.lay_out("system", LOWEST | {name: version})
            result = self.configure()
            self.assertNotEqual(result.returncode, 0, name)
            self.assertRegex(result.stderr, f"{name}.*: {version} was found, and .* or newer is needed")
            self.assertEqual(result.stderr.count("was found"), 1, result.stderr)
            self.assertIn("packaging/libraries/install", result.stderr)

    def test_the_built_libraries_replace_the_refused_ones_unless_the_systems_are_asked_for(self) -> None:
        self.lay_out("system", TOO_OLD)
        self.assertEqual(self.configure().stderr.count("was found"), len(TOO_OLD))
        own = f"cache/preheat-libraries/linux-{os.uname().machine}"
        self.lay_out(own, LOWEST)
        result = self.configure()
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertIn(f"registry: {self.folder / own}/", result.stdout)
        self.assertEqual(self.configure("-DPREHEAT_LIBRARIES=").stderr.count("was found"), len(TOO_OLD))


class Sources(InFolder):
    def archive(self, name: str, text: bytes) -> str:
        """Writes an archive of one file, and returns its SHA-256."""
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with tarfile.open(file, "w:gz") as archive:
            entry = tarfile.TarInfo("top/origin")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text))
        return hashlib.sha256(file.read_bytes()).hexdigest()

    def setUp(self) -> None:
        super().setUp()
        self.mirror = f"file://{self.folder}/mirror/"
        self.write(
            "sources.txt",
            f"a all {self.archive('mirror/pool/main/a_1.orig.tar.gz', b'Debian')} main/a_1.orig.tar.gz\n"
            f"a all {self.archive('v1.tar.gz', b'upstream')} file://{self.folder}/v1.tar.gz\n",
        )

    def unpack(self, mirror: str) -> subprocess.CompletedProcess[str]:
        script = (
            "set -euo pipefail; cache=$PWD/cache list=sources.txt mirror=$1; "
            'mkdir -p cache/{archives,sources}; . "$0"; unpack a'
        )
        return self.attempt("bash", "-c", script, PACKAGING / "libraries/download.bash", mirror)

    def origin(self, mirror: str) -> str:
        result = self.unpack(mirror)
        self.assertEqual(result.returncode, 0, result.stderr)
        return (self.folder / "cache/sources/a/origin").read_text()

    def test_debians_archive_is_preferred(self) -> None:
        self.assertEqual(self.origin(self.mirror), "Debian")

    def test_upstreams_is_taken_where_apt_knows_no_debian_mirror(self) -> None:
        self.assertEqual(self.origin(""), "upstream")

    def test_upstreams_is_taken_when_debian_has_dropped_its_own(self) -> None:
        (self.folder / "mirror/pool/main/a_1.orig.tar.gz").unlink()
        self.assertEqual(self.origin(self.mirror), "upstream")

    def test_an_archive_with_another_hash_is_not_unpacked(self) -> None:
        self.archive("mirror/pool/main/a_1.orig.tar.gz", b"changed")
        result = self.unpack(self.mirror)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("does not have the SHA-256", result.stderr)
        self.assertFalse((self.folder / "cache/sources/a").exists())

    def test_without_either_the_message_says_where_to_save_them(self) -> None:
        (self.folder / "v1.tar.gz").unlink()
        result = self.unpack("")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(f"main/a_1.orig.tar.gz  {self.folder}/cache/archives/a_1.orig.tar.gz", result.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)

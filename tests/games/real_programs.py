"""The programs: what each needs, and how it is started and ended."""

import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import debian_root
from debian_root import CACHE, LIBRARIES, SOURCE, Words
from drivers import Driver

HERE = Path(__file__).resolve().parent
NPM_PACKAGES = ("webgpu@0.6.2", "three@0.188.0")
ZERO_AD_FILES = "/usr/share/games/0ad/mods"


class Absent(Exception):
    """A program cannot be played, for want of an input or a tool."""


@dataclass
class Launch:
    command: Words
    environment: dict[str, str] = field(default_factory=dict)
    # Each play has a new home folder, so none finds the program's own caches. These files are put there first.
    home_files: dict[str, str] = field(default_factory=dict)
    # A pattern for what the program itself keeps in the folder of the driver's cache. It is deleted before each play.
    own_cache: str | None = None
    working_folder: Path | None = None  # By default the home folder.
    needs_display: bool = False
    # A program that does not end by itself is ended once it has printed this text and creates no more pipelines: with
    # SIGTERM after this many further frames, or else by closing its input.
    end_after_text: str = ""
    end_after_frames: int = 0
    # The presented frame that is compared. Without one, the program may print a line about its picture.
    picture_frame: int | None = None
    checks_its_results: bool = False


@dataclass(frozen=True)
class Setting:
    build: Path
    preheat: Path
    inputs: Path | None
    driver: Driver

    def input(self, name: str, what: str) -> Path:
        if not self.inputs or not (self.inputs / name).exists():
            raise Absent(f"it needs {name} in the folder of --inputs: {what}")
        return self.inputs / name

    def packaged(self, path: str) -> Path:
        """A package's file, as the program sees it."""
        return Path(path) if self.driver.in_container else debian_root.unpacked(path)

    def require_container(self) -> None:
        if not self.driver.in_container:
            raise Absent("it runs only in the container, where the system's driver is not")


def tool(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise Absent(f"it needs {name}")


def dxbc_folder(setting: Setting) -> Path:
    return setting.input("dxbc", "a game's vertex and pixel shaders, one DXBC container in each file")


def dxvk(setting: Setting, heaps: bool = True) -> Launch:
    shaders = dxbc_folder(setting)
    debian_root.fetch(["libdxvk-d3d11-0", "libdxvk-dxgi0", "libsdl3-0"])
    environment = {"DXVK_WSI_DRIVER": "SDL3", "SDL_VIDEO_DRIVER": "offscreen"}
    if not heaps:
        environment["DXVK_CONFIG"] = "dxvk.enableDescriptorHeap=False"
    return Launch([setting.build / "tests/bin/games_d3d11", shaders], environment, end_after_text="route done")


def dxvk_under_wine(setting: Setting) -> Launch:
    setting.require_container()
    shaders, compiler = dxbc_folder(setting), tool("x86_64-w64-mingw32-g++-posix")
    debian_root.fetch(["wine64", "dxvk-wine64"])
    # The package's installation script makes this copy, which has Wine's mark after the DOS header.
    zlib = debian_root.unpacked("/usr/x86_64-w64-mingw32/lib/zlib1.dll").read_bytes()
    marked = zlib[:64] + b"Wine builtin DLL".ljust(32, b"\0") + zlib[96:]
    debian_root.unpacked(f"{LIBRARIES}/wine/x86_64-windows/zlib1.dll").write_bytes(marked)
    folder = CACHE / "wine"
    folder.mkdir(exist_ok=True)
    executable = folder / "d3d11.exe"
    sources = [HERE / "programs/d3d11.cpp", HERE / "programs/dxbc.cpp"]
    if not executable.exists() or executable.stat().st_mtime < max(source.stat().st_mtime for source in sources):
        subprocess.run([compiler, "-std=c++20", "-O1", "-static", *sources, "-ld3d11", "-o", executable], check=True)
    for name in "d3d11.dll", "dxgi.dll":
        shutil.copy(debian_root.unpacked(f"/usr/lib/dxvk/wine64/{name}.so"), folder / name)
    environment = {
        "WINEPREFIX": str(folder / "prefix"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "d3d11,dxgi=n;mscoree,mshtml,winemenubuilder.exe=",
        "DXVK_SHADER_CACHE": "0",  # It would be in the prefix, which is kept.
        "DXVK_LOG_PATH": "none",
    }
    command: Words = [f"{LIBRARIES}/wine/wine", executable, f"Z:{shaders}"]
    return Launch(command, environment, needs_display=True, end_after_text="route done")


def dawn(setting: Setting) -> Launch:
    folder = CACHE / "-".join(("dawn", *NPM_PACKAGES))
    if not (folder / "package-lock.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run([tool("npm"), "install", "--ignore-scripts", "--prefix", folder, *NPM_PACKAGES], check=True)
    # Debian's Node reads parts of itself from /usr/share, so outside the container it must be the system's.
    debian_root.fetch(["nodejs" if setting.driver.in_container else "libstdc++6"])
    node = "/usr/bin/node" if setting.driver.in_container else tool("node")
    return Launch([node, shutil.copy(HERE / "programs/scene.mjs", folder)])


def many_pipelines(setting: Setting) -> Launch:
    demo, game = setting.preheat.with_name("preheat-demo"), CACHE / "many-pipelines"
    if not demo.exists():
        raise Absent(f"it needs {demo}")
    written_last = game / "game.json"
    if not written_last.exists() or written_last.stat().st_mtime < demo.stat().st_mtime:
        subprocess.run([demo, "write", game, "--materials", "200", "--heavy"], stdout=subprocess.DEVNULL, check=True)
    debian_root.fetch(["libstdc++6"])
    return Launch([setting.build / "tests/bin/games_many_pipelines", game])


def zink(setting: Setting, shader_objects: bool = True) -> Launch:
    setting.require_container()
    debian_root.fetch(["glmark2-x11", "libgl1-mesa-dri", "libglx-mesa0"])
    # The first scene stands still, so that its picture can be compared.
    scenes = [
        "effect2d",
        "build",
        "texture",
        "shading:shading=phong",
        "bump:bump-render=normals",
        "desktop:effect=blur",
    ]
    scenes += ["pulsar", "ideas", "jellyfish", "terrain", "shadow", "refract", "conditionals", "function", "loop"]
    command: Words = ["/usr/bin/glmark2", "--size", "640x480"]
    for scene in scenes:
        command += ["--benchmark", f"{scene}:nframes=5"]
    environment = {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "GALLIUM_DRIVER": "zink", "LIBGL_KOPPER_DRI2": "1"}
    # In this form, Mesa's cache has a folder for Zink and another for the Vulkan driver.
    environment["MESA_DISK_CACHE_SINGLE_FILE"] = "1"
    if not shader_objects:
        environment["ZINK_DEBUG"] = "noshobj"
    return Launch(command, environment, own_cache="*/*/zink", needs_display=True, picture_frame=3)


def ggml(setting: Setting) -> Launch:
    debian_root.fetch(["libggml0-backend-vulkan", "llama.cpp-tests"])
    tests = setting.packaged("/usr/libexec/x86_64-linux-gnu/llama.cpp-tests/test-backend-ops")
    # ggml passes over a device that is a CPU unless it is named.
    environment = {"GGML_VK_VISIBLE_DEVICES": "0"}
    # Outside the container, it finds its backends only in its working folder.
    backends = None if setting.driver.in_container else setting.packaged(f"{LIBRARIES}/ggml/backends0")
    command: Words = [tests, "test", "-b", "Vulkan0", "-o", "GELU,SILU,NORM,PAD"]
    return Launch(command, environment, working_folder=backends, checks_its_results=True)


def godot(setting: Setting) -> Launch:
    project = setting.input("godot", "a Godot 4.6 project, such as 3d/platformer of godot-demo-projects")
    debian_root.fetch(["godot"])
    imported = CACHE / "godot"
    stamp = imported / "imported"
    if not stamp.exists() or stamp.read_bytes() != (project / "project.godot").read_bytes():
        shutil.rmtree(imported, ignore_errors=True)
        shutil.copytree(project, imported)
        command: Words = ["/usr/bin/godot", "--headless", "--path", imported, "--import", "--quiet"]
        subprocess.run(debian_root.in_container(command, {"HOME": str(imported / ".home")}), check=True)
        shutil.copy(project / "project.godot", stamp)
    window = ["--windowed", "--resolution", "640x480", "--audio-driver", "Dummy", "--rendering-driver", "vulkan"]
    frames = ["--fixed-fps", "60", "--quit-after", "30"]
    command = [setting.packaged("/usr/bin/godot"), "--path", imported, *window, *frames]
    return Launch(command, needs_display=True, picture_frame=25)


def dolphin(setting: Setting) -> Launch:
    setting.require_container()
    homebrew = setting.input("homebrew.dol", "a GameCube program, such as build/pong.dol of pureikyubu")
    debian_root.fetch(["dolphin-emu"])
    # Dolphin reads sections in units of 32 bytes, and refuses a file whose last one is shorter.
    padded = CACHE / "homebrew.dol"
    padded.write_bytes(homebrew.read_bytes() + bytes(32))
    files = {
        "dolphin/Config/GFX.ini": "[Settings]\nShaderCompilationMode = 1\nWaitForShadersBeforeStarting = True\n"
        # With a thread for it, some starts of Dolphin 2609 compile no ubershader.
        "ShaderPrecompilerThreads = 0\nShaderCache = False\n",
        "dolphin/Config/Dolphin.ini": "[DSP]\nBackend = No Audio Output\n[Analytics]\nPermissionAsked = True\n",
    }
    command: Words = ["/usr/games/dolphin-emu-nogui", "-u", "dolphin", "-p", "x11", "-v", "Vulkan", "-e", padded]
    return Launch(command, home_files=files, needs_display=True, end_after_frames=10)


def zero_ad(setting: Setting) -> Launch:
    setting.require_container()
    debian_root.fetch(["0ad"])
    settings = 'rendererbackend = "vulkan"\nwindowed = "true"\nxres = "640"\nyres = "480"\npauseonfocusloss = "false"\n'
    command: Words = ["/usr/games/pyrogenesis", "-nosound", "-quickstart", "-autostart=scenarios/fast_oasis"]
    return Launch(
        command,
        home_files={".config/0ad/config/user.cfg": settings},
        needs_display=True,
        end_after_text="GAME STARTED",
        end_after_frames=10,
    )


def retroarch(setting: Setting) -> Launch:
    setting.require_container()
    preset = setting.input("slang-shaders/crt/crt-royale.slangp", "libretro's slang-shaders")
    debian_root.fetch(["retroarch"])
    settings = 'video_driver = "vulkan"\naudio_driver = "null"\nmenu_driver = "rgui"\nvideo_shader_enable = "true"\n'
    command: Words = ["/usr/bin/retroarch", "--config", "retroarch.cfg", f"--set-shader={preset}", "--max-frames=20"]
    # A preset is only applied to content. RetroArch's own image viewer needs no emulator.
    command.append(SOURCE / "docs/images/sample-game.jpg")
    return Launch(command, home_files={"retroarch.cfg": settings}, needs_display=True, picture_frame=15)


def ray_tracing(setting: Setting, sample: str) -> Launch:
    what = "SaschaWillems/Vulkan with its assets, built with USE_HEADLESS"
    program = setting.input(f"vulkan-samples/bin/raytracing{sample}", what)
    debian_root.fetch(["libstdc++6"])
    frames = ["--benchmark", "--benchwarmup", "0", "--benchmarkframes", "5"]
    command: Words = [program, "--resourcepath", program.parents[1], "--width", "640", "--height", "480", *frames]
    return Launch(command, picture_frame=4)


PROGRAMS: dict[str, Callable[[Setting], Launch]] = {
    "dxvk": dxvk,
    "dxvk-no-heaps": lambda setting: dxvk(setting, heaps=False),
    "dxvk-wine": dxvk_under_wine,
    "dawn": dawn,
    "many-pipelines": many_pipelines,
    "zink": zink,
    "zink-no-shader-objects": lambda setting: zink(setting, shader_objects=False),
    "ggml": ggml,
    "godot": godot,
    "dolphin": dolphin,
    "0ad": zero_ad,
    "retroarch": retroarch,
    "ray-tracing-callable": lambda setting: ray_tracing(setting, "callable"),
    "ray-tracing-intersection": lambda setting: ray_tracing(setting, "intersection"),
}

"""The drivers that programs are played on."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import debian_root
from debian_root import LIBRARIES, SOURCE, USER_CACHE

FETCHED = USER_CACHE / "preheat-drivers"  # By tests/drivers/fetch.
VALIDATION_LIBRARY = "libVkLayer_khronos_validation.so"
# Mesa, and what Preheat's command and a shell script need in the container.
CONTAINER_PACKAGES = (
    *("mesa-vulkan-drivers", "mesa-drm-shim", "libvulkan1", "vulkan-validationlayers"),
    *("dash", "coreutils"),
)


@dataclass(frozen=True)
class Driver:
    name: str
    environment: dict[str, str] = field(default_factory=dict)
    in_container: bool = True
    validation_manifest: Path = debian_root.unpacked(
        "/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
    )
    draws: bool = True
    keeps_compiled_data: bool = True


def fetched_environment(name: str) -> dict[str, str]:
    """The variables with which a program of the system uses that driver."""
    return dict(line.split("=", 1) for line in (FETCHED / name / "environment").read_text().splitlines())


def radv(chip: str = "navi21") -> Driver:
    debian_root.fetch(CONTAINER_PACKAGES)
    environment = {
        "VK_DRIVER_FILES": "/usr/share/vulkan/icd.d/radeon_icd.json",
        "LD_PRELOAD": f"{LIBRARIES}/libamdgpu_noop_drm_shim.so",
        "AMDGPU_GPU_ID": chip,
        "GAMES_ON_DRM_SHIM": "1",
        "MESA_VK_WSI_DEBUG": "sw",  # Otherwise it says that it cannot present to Xvfb.
    }
    return Driver("radv", environment, draws=False)


def lavapipe() -> Driver:
    debian_root.fetch(CONTAINER_PACKAGES)
    environment = {"VK_DRIVER_FILES": "/usr/share/vulkan/icd.d/lvp_icd.json", "LIBGL_ALWAYS_SOFTWARE": "1"}
    return Driver("lavapipe", environment, keeps_compiled_data=False)


def system() -> Driver:
    """Preheat's workers have the system's C library here, so the loader and the validation layer are conda-forge's."""
    subprocess.run([SOURCE / "tests/drivers/fetch", "lavapipe"], check=True)
    folder = FETCHED / "lavapipe"
    environment = {"LD_LIBRARY_PATH": str(folder / "lib")}
    return Driver("system", environment, in_container=False, validation_manifest=folder / "layers/validation.json")


DRIVERS: dict[str, Callable[[], Driver]] = {
    "radv": radv,
    "radv-vangogh": lambda: radv("vangogh"),
    "radv-navi31": lambda: radv("navi31"),
    "lavapipe": lavapipe,
    "system": system,
}

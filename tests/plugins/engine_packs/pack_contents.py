"""Programs to put into packs, and the compression that both engines use."""

import ctypes
import struct
import subprocess
import tempfile
from functools import cache
from pathlib import Path

SOURCES = {
    "vert": """
        layout(binding = 0) uniform Frame { mat4 view; vec4 tint; float time; } frame;
        layout(location = 0) in vec4 place;
        void main() { gl_Position = frame.view * place.wzyx + -frame.tint * vec4(place.xy, frame.tint.zw); }""",
    "frag": """
        layout(binding = 1) uniform sampler2D image;
        layout(location = 0) out vec4 colour;
        void main() {
            colour = texture(image, gl_FragCoord.xy);
            for (int i = 0; i < 4; ++i) { if (colour.x < 0.5) { colour.yz = sin(colour.wx); } }
        }""",
    "geom": "layout(points) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }",
    "comp": """
        #extension GL_KHR_shader_subgroup_arithmetic : require
        layout(binding = 0) buffer Sums { coherent float first; } sums;
        void main() { barrier(); sums.first = subgroupAdd(sums.first); }""",
}


def words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def padded(data: bytes, alignment: int = 4) -> bytes:
    return data + bytes(-len(data) % alignment)


@cache
def compiled(stage: str, source: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "module.spv"
        command = ["glslangValidator", "--target-env", "vulkan1.1", "--stdin", "-S", stage, "-o", str(output)]
        subprocess.run(command, input=f"#version 450\n{source}\n".encode(), capture_output=True, check=True)
        return output.read_bytes()


def module(stage: str, number: int = 0) -> bytes:
    """`number` is its generator's, which makes it distinct."""
    code = compiled(stage, SOURCES[stage])
    return code[:8] + words(number) + code[12:]


def dxbc(number: int) -> bytes:
    """A pixel shader as far as a scan looks."""
    code = words(0x50, 34, *[number] * 32)
    return b"DXBC" + bytes(16) + words(1, 44 + len(code), 1, 36) + b"SHEX" + words(len(code)) + code


@cache
def library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(f"lib{name}.so.1")


def lz4(data: bytes) -> bytes:
    room = ctypes.create_string_buffer(len(data) + len(data) // 255 + 16)
    size = library("lz4").LZ4_compress_default(data, room, len(data), len(room))
    assert size > 0
    return ctypes.string_at(room, size)


def zstd(data: bytes) -> bytes:
    room = ctypes.create_string_buffer(2 * len(data) + 512)
    size = library("zstd").ZSTD_compress(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data)), 3)
    assert size > 0
    return ctypes.string_at(room, size)

"""Writes Godot's files, from the inside out: variants, shader caches, packs and executables."""

import struct
from dataclasses import dataclass, field

import smolv
from pack_contents import padded, words, zstd

VERTEX, FRAGMENT, COMPUTE = 0, 1, 4
RELEASES = ("4.0", "4.3", "4.4", "4.5", "4.6")

Binding = tuple[int, int, int, int]  # Type, binding, stages, length.


@dataclass
class Variant:
    stages: dict[int, bytes]
    sets: list[list[Binding]] = field(default_factory=list)
    push_constant_bytes: int = 0
    push_constant_stages: int = 0  # Vulkan's flags up to 4.4, and then Godot's.
    name: bytes = b"SkyShaderRD:0"
    uses_zstd: bool = True
    uses_smolv: bool = True  # From 4.5.

    def write(self, release: str) -> bytes:
        inputs = words(0x19) if release == "4.0" else words(0x19, 0)
        later_fields = {"4.5": words(0), "4.6": words(0, 1)}.get(release, b"")
        header = inputs + words(1, 2, COMPUTE in self.stages) + later_fields + words(8, 8, 1)
        header += words(len(self.sets), self.push_constant_bytes, self.push_constant_stages)
        header += words(len(self.stages), len(self.name))
        header = padded(header, 4 if release == "4.0" else 8)
        data = header + padded(self.name)
        for bindings in self.sets:
            data += words(len(bindings)) + b"".join(words(*binding, 0) for binding in bindings)
        data += words(0, 0, 1, 2) + words(1, 5, 7, 3)

        is_newer = release >= "4.5"
        data += words(*self.stages) if is_newer else b""
        for stage, module in self.stages.items():
            code = smolv.encode(module) if self.uses_smolv else module
            stored = zstd(code) if self.uses_zstd else code
            if is_newer:
                data += words(stage, len(stored), self.uses_zstd | self.uses_smolv << 16, len(code) * self.uses_smolv)
            else:
                data += words(stage, len(code), len(stored) * self.uses_zstd)
            data += padded(stored)
        if is_newer:
            return b"GRSC" + words(2) + b"SPVC" + words(1, len(self.stages)) + data
        version = RELEASES.index(release) + 3
        return b"GSBD" + words(version, len(header)) + (words(0) if version == 5 else b"") + data


def shader_cache(variants: list[bytes], version: int = 4) -> bytes:
    return b"GDSC" + words(version, len(variants)) + b"".join(words(len(one)) + one for one in variants)


def pack(
    files: dict[str, bytes], version: int = 3, flags: int = 2, file_flags: dict[str, int] | None = None, start: int = 0
) -> bytes:
    """`start` is where the pack will lie, which matters only without the flag 2 for a relative base."""
    directory, data = [words(len(files))], bytearray()
    for path, content in files.items():
        name = padded(path.encode())
        directory += [words(len(name)), name, struct.pack("<QQ", len(data), len(content)), bytes(16)]
        directory.append(words((file_flags or {}).get(path, 0)))
        data += padded(content, 16)
    header = b"GDPC" + words(version, 4, 5, 0, flags)
    if version >= 3:
        return header + struct.pack("<QQ", 112, 112 + len(data)) + bytes(72) + data + b"".join(directory)
    base = 96 + sum(map(len, directory)) + (0 if flags & 2 else start)
    return header + struct.pack("<Q", base) + bytes(64) + b"".join(directory) + data


def with_trailer(packed: bytes) -> bytes:
    return packed + struct.pack("<Q", len(packed)) + b"GDPC"


def pe_executable(section: bytes) -> bytes:
    """Its section "pck" starts at byte 1024. A signature follows it."""
    headers = b"MZ".ljust(0x3C, b"\0") + words(64) + b"PE\0\0" + struct.pack("<HH12xHH", 0x8664, 2, 240, 0) + bytes(240)
    for name, offset, size in (b".text", 512, 512), (b"pck", 1024, len(section)):
        headers += struct.pack("<8s8xII16x", name, size, offset)
    return headers.ljust(1024, b"\0") + section + b"signature" * 10


def elf_executable(section: bytes, bits: int = 64) -> bytes:
    """Its section "pck" starts at byte 1024. The table of sections follows it, as after `strip`."""
    word = "Q" if bits == 64 else "I"
    names = b"\0.shstrtab\0pck\0"
    entry = struct.Struct(f"<II4{word}II2{word}")
    sections = (0, 0, 0), (1, 512, len(names)), (11, 1024, len(section))
    table = b"".join(entry.pack(name, 1, 0, 0, offset, size, 0, 0, 1, 0) for name, offset, size in sections)
    header = b"\x7fELF" + bytes([bits // 32, 1, 1]) + bytes(9)
    header += struct.pack(f"<HHI3{word}I6H", 2, 62, 1, 0, 0, 1024 + len(section), 0, 0, 0, 0, entry.size, 3, 1)
    return header.ljust(512, b"\0") + names.ljust(512, b"\0") + section + table

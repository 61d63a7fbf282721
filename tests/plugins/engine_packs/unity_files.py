"""Writes Unity's files, from the inside out: programs, shader objects, serialized files and bundles."""

import lzma
import struct
from dataclasses import dataclass

from pack_contents import lz4, padded, words

DIRECT3D, OPENGL, VULKAN = 4, 15, 18
TEXTURE, SHADER, TEXT_ASSET, COMPUTE_SHADER, SCRIPT = 28, 48, 49, 72, 114
STORED, LZMA, LZ4, LZ4_HC = range(4)
TABLE_AT_END, PADDED_BLOCKS = 0x80, 0x200


def counted(data: bytes) -> bytes:
    return words(len(data)) + padded(data)


def program(kind: int, code: bytes, version: int = 202012090) -> bytes:
    keywords = words(2) + counted(b"FOG") + counted(b"SHADOWS_SOFT")
    lists = 2 if 201806140 <= version < 202012090 else 1
    return words(version, kind, 9, 8, 7, 6) + keywords * lists + counted(code) + words(3, 1)


def vulkan_program(stages: list[bytes], version: int = 202012090, slots: int = 6, gap: int = 0) -> bytes:
    """`stages` are in the order of their slots, and may be empty."""
    start = 4 + 8 * slots + gap
    table, modules = words(1), b""
    for stage in stages + [b""] * (slots - len(stages)):
        table += words(start + len(modules) if stage else 0, len(stage))
        modules += stage
    return program(25, table + b"\xee" * gap + modules, version)


def direct3d_program(container: bytes, version: int = 202012090) -> bytes:
    return program(17, bytes(range(38)) + container, version)


def parameters(count: int) -> bytes:
    """A record that has `count` where a program has its kind."""
    return words(202012090, count, 0, 0, 0, 0) + counted(b"$Globals") + words(64, 1)


def segments(programs: list[bytes], segment_count: int) -> list[bytes]:
    """With `segment_count` 0, the one segment of Unity before 2019.3. The programs go to the segments in turn."""
    parts = [bytearray() for _ in range(max(segment_count, 1))]
    table_bytes = 4 + len(programs) * (12 if segment_count else 8)
    table = words(len(programs))
    for index, one in enumerate(programs):
        segment = index % len(parts)
        table += words(len(parts[segment]) + (0 if segment else table_bytes), len(one))
        table += words(segment) if segment_count else b""
        parts[segment] += one
    return [table + parts[0], *map(bytes, parts[1:])]


def shader(platforms: dict[int, list[bytes]], segment_count: int = 1) -> bytes:
    lists = [words(len(platforms))] * 3
    blob = b""
    for programs in platforms.values():
        rows = []
        for plain in segments(programs, segment_count):
            packed = lz4(plain)
            rows.append((len(blob), len(packed), len(plain)))
            blob += packed
        for index, column in enumerate(zip(*rows, strict=True)):
            lists[index] += (words(len(column)) if segment_count else b"") + words(*column)
    # What comes first has runs that look like the table, with and without counts.
    description = counted(b"Lit") + words(1, 4, 1, 0, 1, 1, 1, 1, 1, 1, 18, 1, 1, 0, 1, 1, 9, 1, 1, 9, 8, 0)
    return description + words(len(platforms), *platforms) + b"".join(lists) + counted(blob) + words(0, 0)


def serialized_file(objects: list[tuple[int, bytes]], version: int = 22, has_trees: bool = False) -> bytes:
    """`objects` are pairs of a class and bytes. Their ids count from 1, and the table lists them backwards."""
    classes = sorted({SCRIPT} | {class_id for class_id, _ in objects})
    metadata = b"2022.3.27f1\0" + words(24) + bytes([has_trees]) + words(len(classes))
    for class_id in classes:
        metadata += words(class_id) + b"\0\xff\xff" + b"h" * (32 if class_id == SCRIPT else 16)
        if has_trees:
            metadata += words(2, 5) + b"n" * 2 * (32 if version >= 19 else 24) + b"Base\0"
            metadata += words(1, 7) if version >= 21 else b""
    rows, data, data_bytes = [], [], 0
    for index, (class_id, content) in enumerate(objects):
        form = "<qQII" if version >= 22 else "<qIII"
        rows.append(struct.pack(form, index + 1, data_bytes, len(content), classes.index(class_id)))
        data.append(padded(content, 8))
        data_bytes += len(data[-1])
    metadata = padded(metadata + words(len(rows))) + b"".join(reversed(rows)) + words(0, 0)
    start = ((48 if version >= 22 else 20) + len(metadata) + 15) // 16 * 16
    if version >= 22:
        header = struct.pack(">5IIQQQ", 0, 0, version, 0, 0, len(metadata), start + data_bytes, start, 0)
    else:
        header = struct.pack(">5I", len(metadata), start + data_bytes, version, start, 0)
    return b"".join([padded(header + metadata, 16), *data])


def compress(data: bytes, codec: int) -> bytes:
    if codec == LZMA:
        options = {"id": lzma.FILTER_LZMA1, "dict_size": 1 << 19, "lc": 3, "lp": 0, "pb": 2}
        return struct.pack("<BI", 0x5D, 1 << 19) + lzma.compress(data, lzma.FORMAT_RAW, filters=[options])
    return lz4(data) if codec in (LZ4, LZ4_HC) else data


@dataclass
class Bundle:
    codecs: tuple[int, ...] = (LZ4_HC,)  # The blocks take them in turn.
    block_bytes: int = 128 << 10
    version: int = 8
    engine: str = "2022.3.27f1"
    flags: int = PADDED_BLOCKS | 0x40 | LZ4_HC
    pads_header: bool = True

    def write(self, files: dict[str, bytes]) -> bytes:
        plain = b"".join(files.values())
        starts = range(0, len(plain), self.block_bytes)
        rows, blocks = [bytes(16), struct.pack(">I", len(starts))], []
        for index, start in enumerate(starts):
            block, codec = plain[start : start + self.block_bytes], self.codecs[index % len(self.codecs)]
            blocks.append(compress(block, codec))
            rows.append(struct.pack(">IIH", len(block), len(blocks[-1]), codec))
        rows.append(struct.pack(">I", len(files)))
        offset = 0
        for name, content in files.items():
            rows.append(struct.pack(">QQI", offset, len(content), 0 if "." in name else 4) + name.encode() + b"\0")
            offset += len(content)
        table = b"".join(rows)
        packed_table = compress(table, self.flags & 0x3F)

        def before_blocks(file_bytes: int) -> bytes:
            data = b"UnityFS\0" + struct.pack(">I", self.version) + b"5.x.x\0" + self.engine.encode() + b"\0"
            data += struct.pack(">QIII", file_bytes, len(packed_table), len(table), self.flags)
            data = padded(data, 16 if self.pads_header else 1) + (b"" if self.flags & TABLE_AT_END else packed_table)
            return padded(data, 16 if self.flags & PADDED_BLOCKS else 1)

        rest = [*blocks, packed_table] if self.flags & TABLE_AT_END else blocks
        return b"".join([before_blocks(len(before_blocks(0)) + sum(map(len, rest))), *rest])

"""Writes SMOL-V. It knows only the opcodes of the tests' own modules, and shares no table with the reader."""

import struct
from itertools import groupby

DECORATE, MEMBER_DECORATE, SHUFFLE, SHORT_SHUFFLE = 71, 72, 79, 13
OFFSET_DECORATION = 35

# The operands of an opcode: a (t)ype, a (r)esult, (i)ds relative to the result, and then (n)umbers or (w)ords.
OPERANDS = {
    opcode: form
    for form, opcodes in {
        "w": [4, 5, 6, 56, 218, 253],
        "n": [3, 14, 15, 16, 17, DECORATE, MEMBER_DECORATE],
        "rw": [11, 248],
        "rn": [19, 20, 21, 22, 23, 24, 25, 27, 28, 30, 32, 33],
        "trw": [43],
        "trn": [12, 54, 59, 65],
        "triw": [127],
        "trin": [61, 81, 350],
        "triiw": [128, 129, 133, 142, 145, 177, 184],
        "triin": [SHUFFLE, 87],
        "triiiiiiiiiw": [80],
        "iw": [249],
        "in": [247],
        "iin": [62, 246],
        "iiiw": [224],
        "iiin": [250],
    }.items()
    for opcode in opcodes
}
LEAST_WORDS = {SHUFFLE: 5, SHORT_SHUFFLE: 5, DECORATE: 3, 61: 4, 65: 4}
SWAPS = {
    DECORATE: 0,
    61: 1,
    62: 2,
    65: 3,
    SHUFFLE: 4,
    MEMBER_DECORATE: 7,
    248: 8,
    59: 9,
    133: 10,
    129: 11,
    32: 14,
    127: 15,
}
SWAPS |= {low: high for high, low in SWAPS.items()}
SIGNED_IN_VERSION_0 = {224, 246, 247, 249, 250}

Instruction = tuple[int, ...]  # The opcode and the operands.


def number(value: int) -> bytes:
    value %= 1 << 32
    return bytes([value]) if value < 128 else bytes([value % 128 + 128]) + number(value // 128)


def signed(value: int) -> bytes:
    return number(2 * value if value >= 0 else -2 * value - 1)


def first_number(opcode: int, word_count: int) -> bytes:
    count = word_count - LEAST_WORDS.get(opcode, 1)
    opcode = SWAPS.get(opcode, opcode)
    return number(count // 16 << 20 | opcode // 16 << 8 | count % 16 << 4 | opcode % 16)


def instructions(module: bytes) -> list[Instruction]:
    rest = list(struct.unpack(f"<{len(module) // 4}I", module))[5:]
    found = []
    while rest:
        found.append((rest[0] % 65536, *rest[1 : rest[0] >> 16]))
        del rest[: rest[0] >> 16]
    return found


class Writer:
    def __init__(self, version: int) -> None:
        self.version = version
        self.result = 0
        self.decorated = 0

    def target(self, target: int) -> bytes:
        step, self.decorated = target - self.decorated, target
        return signed(step) if self.version else number(step)

    def member_decorations(self, run: list[Instruction]) -> bytes:
        data = first_number(MEMBER_DECORATE, len(run[0])) + self.target(run[0][1]) + bytes([len(run)])
        last_member = last_offset = 0
        for _, _, member, decoration, *operands in run:
            data += number(member - last_member) + number(decoration)
            last_member = member
            if decoration not in (0, 2, 3, 4, 5, *range(29, 38)):
                data += number(len(operands))
            if decoration == OFFSET_DECORATION:
                operands, last_offset = [operands[0] - last_offset], operands[0]
            data += b"".join(map(number, operands))
        return data

    def instruction(self, opcode: int, *operands: int) -> bytes:
        is_short = opcode == SHUFFLE and len(operands) <= 8 and max(operands[4:]) < 4
        data = first_number(SHORT_SHUFFLE if is_short else opcode, len(operands) + 1)
        rest = list(operands)
        if opcode in (DECORATE, MEMBER_DECORATE):
            data += self.target(rest.pop(0))
        # Version 0 knows no opcode after OpModuleProcessed.
        form = OPERANDS[opcode] if self.version or opcode <= 330 else "w"
        for letter in form[:-1][: len(rest)]:
            value = rest.pop(0)
            if letter == "t":
                data += number(value)
            elif letter == "r":
                data += signed(value - self.result)
                self.result = value
            else:
                data += (signed if self.version or opcode in SIGNED_IN_VERSION_0 else number)(self.result - value)
        if is_short:
            return data + bytes([sum(component << 6 - 2 * place for place, component in enumerate(rest))])
        return data + (b"".join(map(number, rest)) if form[-1] == "n" else struct.pack(f"<{len(rest)}I", *rest))


def encode(module: bytes, version: int = 1) -> bytes:
    data = b"LOMS" + module[4:7] + bytes([version]) + module[8:20] + struct.pack("<I", len(module))
    writer = Writer(version)
    for (opcode, *_), run in groupby(instructions(module), key=lambda instruction: instruction[:2]):
        if opcode == MEMBER_DECORATE and version:
            data += writer.member_decorations(list(run))
        else:
            data += b"".join(writer.instruction(*instruction) for instruction in run)
    return data

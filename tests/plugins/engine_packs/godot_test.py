"""The container `godot`, through its C table."""

import struct
import unittest

from godot_files import (
    COMPUTE,
    FRAGMENT,
    RELEASES,
    VERTEX,
    Binding,
    Variant,
    elf_executable,
    pack,
    pe_executable,
    shader_cache,
    with_trailer,
)
from listing import NO_PACK, Hint, Listing, list_pack
from pack_contents import module, words

PAIR = {VERTEX: module("vert"), FRAGMENT: module("frag")}
CACHE = shader_cache([Variant(PAIR).write("4.5")])
CACHE_NAME = "0a1b.vulkan.cache"


def listed(data: bytes, name: str = "game.pck", wanted: str = "", max_entries: int = 10000) -> Listing:
    return list_pack("godot", data, name, wanted, max_entries)


def of_variants(*variants: bytes) -> Listing:
    return listed(shader_cache(list(variants)), CACHE_NAME)


def pair_in(folder: str) -> dict[str, bytes]:
    return {f"{folder}/vertex.spv": PAIR[VERTEX], f"{folder}/fragment.spv": PAIR[FRAGMENT]}


class ShaderCaches(unittest.TestCase):
    def test_each_release_gives_its_modules_and_their_layout_in_vulkans_terms(self) -> None:
        sets: list[list[Binding]] = [[(7, 0, 0b11, 256), (1, 1, 0b10, 4)], [], [(8, 5, 0b01, 0)]]
        bindings: list[tuple[int, ...]] = [(0, 0, 6, 1, 0x11), (0, 1, 1, 4, 0x10), (2, 5, 7, 1, 0x1)]
        for release in RELEASES:
            fragment_flag, compute_flag = (0b10, 0b10000) if release >= "4.5" else (0x10, 0x20)
            for uses_zstd in True, False:
                with self.subTest(release=release, uses_zstd=uses_zstd):
                    graphics = Variant(PAIR, sets, 32, fragment_flag, uses_zstd=uses_zstd)
                    compute = Variant({COMPUTE: module("comp")}, [[(3, 0, 0b10000, 1)]], 16, compute_flag)
                    listing = of_variants(graphics.write(release), b"", compute.write(release))
                    self.assertEqual(listing.problems, [])
                    self.assertEqual(listing.files, pair_in("variant_0") | {"variant_2/compute.spv": module("comp")})
                    self.assertEqual(
                        listing.hints,
                        [
                            Hint(list(pair_in("variant_0")), (3, 32, 0x10), bindings),
                            Hint(["variant_2/compute.spv"], (1, 16, 0x20), [(0, 0, 3, 1, 0x20)]),
                        ],
                    )

    def test_each_type_of_binding_becomes_vulkans(self) -> None:
        types = [0, 1, 2, 3, 4, 6, 7, 8, 9, 10, 11]
        (hint,) = of_variants(Variant(PAIR, [[(one, one, 0b1100, 3) for one in types]]).write("4.6")).hints
        self.assertEqual([binding[2] for binding in hint.bindings], [0, 1, 2, 3, 4, 5, 6, 7, 10, 8, 9])
        self.assertEqual([binding[3] for binding in hint.bindings], [3] * 5 + [1] * 6)
        self.assertEqual({binding[4] for binding in hint.bindings}, {0x2 | 0x4})

    def test_an_unknown_type_or_stage_costs_only_the_layout(self) -> None:
        for binding in (12, 0, 1, 1), (7, 0, 1 << 5, 16):
            listing = of_variants(Variant(PAIR, [[binding]]).write("4.6"))
            self.assertEqual(listing.files, pair_in("variant_0"))
            self.assertEqual(listing.hints, [Hint(list(pair_in("variant_0")))])

    def test_the_two_headers_of_one_version_are_told_apart_where_the_count_of_stages_fits_both(self) -> None:
        for release in "4.5", "4.6":
            listing = of_variants(Variant(PAIR, [[]], 16, 2, name=b"ab").write(release))
            self.assertEqual(listing.hints, [Hint(list(pair_in("variant_0")), (1, 16, 0x10))])

    def test_a_debug_build_stores_plain_modules(self) -> None:
        listing = of_variants(Variant(PAIR, uses_zstd=False, uses_smolv=False).write("4.6"))
        self.assertEqual(listing.files, pair_in("variant_0"))

    def test_an_unknown_or_damaged_variant_is_named_and_the_next_is_read(self) -> None:
        older, newer = Variant(PAIR).write("4.4"), Variant(PAIR).write("4.6")
        cases = [
            (b"GSBD" + words(6) + older[8:], "it is a GSBD shader of version 6, and only versions 3 to 5 can be read"),
            (b"GRSC" + words(3) + newer[8:], "it is a GRSC shader of version 3, and only version 2 can be read"),
            (newer.replace(b"SPVC", b"DXBC"), "it is not for Vulkan"),
            (older[:-4], "it is cut or damaged"),
            (newer + words(0), "it is damaged, or from a version of Godot after 4.6"),
            (newer.replace(b"\x28\xb5\x2f\xfd", b"nope"), "its zstd frame is cut or damaged"),
        ]
        for variant, cause in cases:
            with self.subTest(cause):
                listing = of_variants(variant, newer)
                self.assertEqual(listing.problems, [f"passed over variant_0: {cause}"])
                self.assertEqual(listing.files, pair_in("variant_1"))

    def test_an_unknown_or_cut_cache_is_named(self) -> None:
        self.assertEqual(
            listed(shader_cache([b"?"], version=5), CACHE_NAME).problems,
            ["unsupported: it is a Godot shader cache of version 5, and only versions 2 to 4 can be read"],
        )
        for size in 6, 14, 100, len(CACHE) - 1:
            self.assertIn("is cut or damaged", "".join(listed(CACHE[:size], CACHE_NAME).problems))

    def test_it_is_told_from_a_compiled_script_and_from_the_cache_of_another_api(self) -> None:
        first_is_empty = shader_cache([b"", Variant(PAIR).write("4.0")], version=2)
        self.assertEqual(listed(first_is_empty, "0a1b.cache").files, pair_in("variant_1"))
        self.assertEqual(listed(b"GDSC" + words(100, 4096) + b"\x28\xb5\x2f\xfd" * 9, "player.gdc").access, NO_PACK)
        self.assertEqual(listed(b"GDSC", "player.gdc").access, NO_PACK)
        self.assertEqual(listed(CACHE, "0a1b.d3d12.cache").access, NO_PACK)

    def test_only_a_wanted_variant_is_read(self) -> None:
        variant = Variant(PAIR).write("4.6")
        listing = listed(shader_cache([variant] * 20), CACHE_NAME, wanted="variant_7/vertex.spv")
        self.assertEqual(listing.files, {"variant_7/vertex.spv": PAIR[VERTEX]})
        self.assertLess(listing.read_bytes, len(variant) + 1024)


class Packs(unittest.TestCase):
    files = {"res://icon.png": b"picture", f".godot/shader_cache/{CACHE_NAME}": CACHE, "字/a.txt": b"text"}
    expected = {"icon.png": b"picture", "字/a.txt": b"text"} | pair_in(f".godot/shader_cache/{CACHE_NAME}/variant_0")

    def test_each_version_gives_its_files(self) -> None:
        for version, flags in (2, 0), (2, 2), (3, 2), (4, 2):
            with self.subTest(version=version, flags=flags):
                listing = listed(pack(self.files, version, flags))
                self.assertEqual((listing.problems, listing.files), ([], self.expected))

    def test_a_pack_is_found_inside_an_executable(self) -> None:
        code = b"\x7fELF".ljust(100000, b"c")
        packed = with_trailer(pack(self.files))
        cases = {
            "appended": (code + packed, len(code)),
            "with an absolute base": (code + with_trailer(pack(self.files, 2, 0, start=len(code))), len(code)),
            "with a relative base": (code + with_trailer(pack(self.files, 2, 2)), len(code)),
            "signed": (pe_executable(packed), 1024),
            "stripped": (elf_executable(bytes(4) + packed + code), 1028),
            "32-bit": (elf_executable(packed, bits=32), 1024),
        }
        for name, (executable, start) in cases.items():
            with self.subTest(name):
                listing = listed(executable, "game.x86_64")
                self.assertEqual((listing.start, listing.problems, listing.files), (start, [], self.expected))

    def test_an_executable_without_a_pack_is_not_recognised(self) -> None:
        no_pack = [pe_executable(bytes(8)), elf_executable(bytes(8)), b"MZ", b"\x7fELF" + b"\xff" * 100]
        wrong_trailers = [bytes(100) + struct.pack("<Q", size) + b"GDPC" for size in (0, 50, 101, 2**64 - 1)]
        for executable in no_pack + wrong_trailers:
            self.assertEqual(listed(executable).access, NO_PACK)

    def test_a_directory_of_many_reads_is_read_whole(self) -> None:
        files = {f"levels/{'x' * (number % 50)}/{number}.scn": b"%d" % number for number in range(3000)}
        self.assertEqual(listed(pack(files)).files, files)

    def test_an_encrypted_or_unknown_pack_is_named(self) -> None:
        cases = {
            "it is an encrypted Godot pack": pack(self.files, flags=3),
            "it is a Godot pack of version 5, and only versions 2 to 4 can be read": pack(self.files, 5),
        }
        for cause, packed in cases.items():
            listing = listed(packed)
            self.assertEqual((listing.problems, listing.files), ([f"unsupported: {cause}"], {}))

    def test_a_pack_of_godot_3_is_no_problem(self) -> None:
        listing = listed(pack(self.files, 1))
        self.assertEqual((listing.problems, listing.files), ([], {}))

    def test_encrypted_files_make_one_line_and_the_others_are_read(self) -> None:
        flags = {"a.gdc": 1, "b.gdc": 1, "c.gdc": 1, "removed": 2, "patched": 4}
        listing = listed(pack(dict.fromkeys(flags, b"secret") | self.files, file_flags=flags))
        self.assertEqual(listing.files, self.expected)
        self.assertEqual(
            listing.problems,
            [
                "passed over a.gdc and 2 more like it: it is encrypted",
                "passed over patched: it is a patch for a file in another pack",
            ],
        )

    def test_a_pack_that_is_cut_anywhere_is_named(self) -> None:
        for version in 2, 3:
            packed = pack(self.files, version)
            for size in [*range(4, 300, 37), len(packed) - 14]:
                with self.subTest(version=version, size=size):
                    self.assertRegex("".join(listed(packed[:size]).problems), "is cut|passes the end")

    def test_the_listing_ends_when_the_host_has_enough(self) -> None:
        counts = [len(listed(pack(self.files), max_entries=count).files) for count in range(1, 6)]
        self.assertEqual(counts, [1, 2, 3, 3, 4])


if __name__ == "__main__":
    unittest.main()

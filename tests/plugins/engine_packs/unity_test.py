"""The container `unity`, through its C table."""

import random
import struct
import unittest

import smolv
import unity_files as unity
from listing import ANY_ORDER, NO_PACK, Hint, Listing, list_pack
from pack_contents import dxbc, module, words
from unity_files import Bundle, direct3d_program, serialized_file, shader, vulkan_program

VERTEX, FRAGMENT = module("vert"), module("frag")
PAIR = [smolv.encode(VERTEX), smolv.encode(FRAGMENT)]
PAIR_FILES = {"shader_1/vulkan/0/vertex.spv": VERTEX, "shader_1/vulkan/0/fragment.spv": FRAGMENT}
PAIR_SHADER = (unity.SHADER, shader({unity.VULKAN: [vulkan_program(PAIR)]}))
NOISE = random.Random(1).randbytes(40000)


def listed(pack: bytes, wanted: str = "", max_entries: int = 1000) -> Listing:
    return list_pack("unity", pack, wanted=wanted, max_entries=max_entries)


def of_programs(*programs: bytes) -> Listing:
    return listed(serialized_file([(unity.SHADER, shader({unity.VULKAN: list(programs)}))]))


def inside(folder: str, files: dict[str, bytes]) -> dict[str, bytes]:
    return {f"{folder}/{path}": content for path, content in files.items()}


def changed(data: bytes, offset: int, new: bytes) -> bytes:
    return data[:offset] + new + data[offset + len(new) :]


class SmolV(unittest.TestCase):
    def test_both_versions_give_back_the_module(self) -> None:
        for version in 0, 1:
            for stage in "vert", "frag", "geom", "comp":
                with self.subTest(version=version, stage=stage):
                    listing = of_programs(vulkan_program([smolv.encode(module(stage), version)]))
                    self.assertEqual(list(listing.files.values()), [module(stage)])

    def test_bytes_that_do_not_come_from_the_tests_writer(self) -> None:
        instructions = {
            "9102 01": words(0x20011, 1),  # OpCapability Shader
            "10 12 1e 02": words(0x40047, 9, 30, 2),  # OpDecorate %9 Location 2
            "01 06 14 02": words(0x4003D, 6, 10, 9),  # %10 = OpLoad %6 %9
            "2d 07 02 02 02 d0": words(0x7004F, 7, 11, 10, 10, 3, 1),  # %11 = OpVectorShuffle %7 %10 %10 3 1
        }
        header = words(0x10000, 5, 12, 0)
        expected = words(0x07230203) + header + b"".join(instructions.values())
        stored = b"LOMS" + changed(header, 3, b"\1") + words(len(expected)) + bytes.fromhex(" ".join(instructions))
        self.assertEqual(list(of_programs(vulkan_program([stored])).files.values()), [expected])

    def test_a_damaged_module_is_named_and_the_next_is_read(self) -> None:
        damaged = "its SMOL-V is cut or damaged"
        cases = [
            (PAIR[0][:-1], damaged),
            (PAIR[0] + b"\0\0\0", damaged),
            (changed(PAIR[0], 20, words(len(VERTEX) - 4)), damaged),
            (changed(PAIR[0], 20, words(0xFFFFFFF0)), damaged),
            (changed(PAIR[0], 24, b"\xff" * 6), damaged),
            (changed(PAIR[0], 7, b"\2"), "it is SMOL-V of version 2, and only versions 0 to 1 can be read"),
        ]
        for index, (stored, cause) in enumerate(cases):
            with self.subTest(index):
                listing = of_programs(vulkan_program([stored]), vulkan_program(PAIR))
                self.assertEqual(listing.problems, [f"passed over shader_1/vulkan/0: {cause}"])
                self.assertEqual(set(listing.files.values()), {VERTEX, FRAGMENT})


class ShaderObjects(unittest.TestCase):
    def test_each_generation_gives_its_programs_and_says_which_stages_belong_together(self) -> None:
        # The versions of the file, of its programs and of SMOL-V, the segments, the slots, and the gap after those.
        generations = [
            (17, 201802150, 0, 0, 5, 0),
            (19, 201806140, 0, 0, 6, 0),
            (21, 201806140, 0, 1, 6, 0),
            (22, 202012090, 1, 3, 6, 124),
        ]
        geometry = module("geom")
        for file_version, version, smolv_version, segment_count, slots, gap in generations:
            vertex, fragment, third = (smolv.encode(one, smolv_version) for one in (VERTEX, FRAGMENT, geometry))
            platforms = {
                unity.DIRECT3D: [direct3d_program(dxbc(number), version) for number in range(3)],
                unity.OPENGL: [unity.program(6, b"#version 150", version)] * 3,
                unity.VULKAN: [
                    vulkan_program([vertex, fragment], version, slots, gap),
                    unity.program(25, b"", version),
                    vulkan_program([vertex, fragment, b"", b"", third], version, slots, gap),
                ],
            }
            objects = [(unity.SHADER, shader(platforms, segment_count))]
            for has_trees in False, True:
                with self.subTest(file_version=file_version, has_trees=has_trees):
                    listing = listed(serialized_file(objects, file_version, has_trees))
                    three = inside("shader_1/vulkan/2", {"vertex.spv": VERTEX, "fragment.spv": FRAGMENT})
                    three["shader_1/vulkan/2/geometry.spv"] = geometry
                    direct3d = {f"shader_1/direct3d/{number}/code.dxbc": dxbc(number) for number in range(3)}
                    self.assertEqual(listing.problems, [])
                    self.assertEqual(listing.files, PAIR_FILES | three | direct3d)
                    self.assertEqual(listing.hints, [Hint(list(PAIR_FILES)), Hint(list(three))])

    def test_records_of_parameters_are_no_programs_whatever_they_count(self) -> None:
        records = [unity.parameters(count) for count in range(30)]
        listing = listed(serialized_file([(unity.SHADER, shader({unity.DIRECT3D: records, unity.VULKAN: records}))]))
        self.assertEqual((listing.files, listing.problems), ({}, []))

    def test_programs_of_an_unknown_version_make_one_line(self) -> None:
        listing = of_programs(*[vulkan_program(PAIR, 203001010)] * 50)
        self.assertEqual(
            listing.problems,
            [
                "passed over shader_1/vulkan/0 and 49 more like it: it is a Unity shader program of version 203001010, "
                "and only versions 201608170 to 202012090 can be read"
            ],
        )

    def test_a_damaged_program_is_not_taken_for_parameters(self) -> None:
        listing = of_programs(changed(vulkan_program(PAIR), 24, words(1 << 20)))
        self.assertEqual(listing.problems, ["passed over shader_1/vulkan/0: its header is cut or damaged"])

    def test_an_unreadable_object_is_named_and_the_others_are_read(self) -> None:
        damaged = changed(PAIR_SHADER[1], len(PAIR_SHADER[1]) - 60, b"\xff" * 40)
        listing = listed(serialized_file([PAIR_SHADER, (unity.SHADER, NOISE), (unity.SHADER, damaged)]))
        self.assertEqual(listing.files, PAIR_FILES)
        self.assertEqual(
            listing.problems,
            [
                "passed over shader_2: it holds no compiled programs in a known form",
                "passed over shader_3/vulkan: an LZ4 block is cut or damaged",
            ],
        )


class SerializedFiles(unittest.TestCase):
    def test_objects_in_which_a_program_may_lie_are_entries_and_textures_are_not_read(self) -> None:
        others = [(unity.COMPUTE_SHADER, dxbc(1)), (unity.TEXT_ASSET, VERTEX), (unity.SCRIPT, FRAGMENT)]
        file = serialized_file([PAIR_SHADER, (unity.TEXTURE, NOISE), *others])
        listing = listed(file)
        expected = {"compute-shader_3": dxbc(1), "text-asset_4": VERTEX, "script_5": FRAGMENT}
        self.assertEqual(listing.files, PAIR_FILES | expected)
        self.assertLess(listing.read_bytes, len(file) - len(NOISE) + 512)

    def test_only_a_wanted_shader_is_read(self) -> None:
        file = serialized_file([(unity.SHADER, NOISE), PAIR_SHADER, PAIR_SHADER])
        listing = listed(file, wanted="shader_3/vulkan/0/fragment.spv")
        self.assertEqual((listing.files, listing.problems), ({"shader_3/vulkan/0/fragment.spv": FRAGMENT}, []))
        self.assertLess(listing.read_bytes, len(PAIR_SHADER[1]) + 1024)

    def test_an_unknown_version_or_byte_order_is_named(self) -> None:
        for version in 15, 23:
            cause = f"it is a Unity serialized file of version {version}, and only versions 17 to 22 can be read"
            self.assertEqual(listed(serialized_file([PAIR_SHADER], version)).problems, [f"unsupported: {cause}"])
        (problem,) = listed(changed(serialized_file([PAIR_SHADER]), 16, b"\1")).problems
        self.assertIn("unsupported: it is a big-endian", problem)

    def test_a_cut_file_gives_what_it_has(self) -> None:
        listing = listed(serialized_file([PAIR_SHADER, PAIR_SHADER])[:-100])
        self.assertEqual(listing.files, PAIR_FILES)
        self.assertEqual(listing.problems, ["passed over shader_2: the file is cut or damaged: it ends too early"])

    def test_other_files_are_not_recognised(self) -> None:
        like_a_header = struct.pack(">5I", 100, 4096, 17, 200, 0)
        for other in b"", b"Unity", bytes(4096), NOISE, VERTEX, like_a_header.ljust(4096, b"\0"):
            self.assertEqual(listed(other).access, NO_PACK)


class Bundles(unittest.TestCase):
    files = {"CAB-1": serialized_file([PAIR_SHADER, (unity.TEXTURE, NOISE)]), "CAB-1.resS": NOISE, "more.bin": NOISE}
    expected = inside("CAB-1", PAIR_FILES) | {"more.bin": NOISE}

    def test_each_layout_and_compression_gives_the_same_files(self) -> None:
        bundles = [
            Bundle(),
            Bundle(block_bytes=1000),
            Bundle(block_bytes=3001),  # A read of the test's host covers a whole block.
            Bundle((unity.STORED,), flags=unity.STORED),
            Bundle((unity.LZMA,), 1 << 30),
            Bundle((unity.LZ4, unity.STORED, unity.LZMA), 7000, flags=unity.LZMA),
            Bundle(flags=unity.TABLE_AT_END | unity.LZ4),
            Bundle(flags=unity.TABLE_AT_END | unity.PADDED_BLOCKS | unity.LZ4),
            Bundle(engine="0.0.0"),
            Bundle(version=7, engine="2021.3.2f1"),
            Bundle(version=6, engine="5.6.7f1", flags=unity.LZ4, pads_header=False),
            Bundle(version=6, engine="2019.4.20f1", flags=unity.LZ4, pads_header=False),
            Bundle(version=6, engine="2019.4.20f1", flags=unity.LZ4),
        ]
        for bundle in bundles:
            with self.subTest(bundle):
                listing = listed(bundle.write(self.files))
                self.assertEqual((listing.problems, listing.files), ([], self.expected))
                self.assertEqual(listing.hints, [Hint(list(inside("CAB-1", PAIR_FILES)))])
                self.assertEqual(listing.access == ANY_ORDER, bool(bundle.flags & unity.TABLE_AT_END))

    def test_the_blocks_of_streamed_media_are_not_read(self) -> None:
        files = {"CAB-1": serialized_file([PAIR_SHADER]), "CAB-1.resS": NOISE, "CAB-1.resource": NOISE}
        listing = listed(Bundle(block_bytes=1000).write(files))
        self.assertEqual(listing.files, inside("CAB-1", PAIR_FILES))
        self.assertLess(listing.read_bytes, 5000)

    def test_an_encrypted_or_unknown_bundle_is_named(self) -> None:
        encrypted = "it is an encrypted Unity bundle"
        cases = [
            (Bundle(engine="2021.3.1f1c1"), encrypted),
            (Bundle(engine="2019.4.40f1c1"), encrypted),
            (Bundle(flags=0x400 | unity.LZ4), encrypted),
            (Bundle(flags=0x1000 | unity.LZ4), encrypted),
            (Bundle(version=9), "it is a Unity bundle of version 9, and only versions 6 to 8 can be read"),
            (Bundle(codecs=(5,)), "it is a Unity bundle with the unknown compression method 5"),
            (Bundle(flags=4), "it is a Unity bundle with the unknown compression method 4"),
        ]
        for bundle, cause in cases:
            with self.subTest(bundle):
                listing = listed(bundle.write(self.files))
                self.assertEqual((listing.problems, listing.files), ([f"unsupported: {cause}"], {}))
        self.assertEqual(
            listed(b"UnityWeb\0" + NOISE).problems,
            ["unsupported: it is a Unity bundle in the format UnityWeb, and only UnityFS can be read"],
        )
        self.assertEqual(
            listed(changed(Bundle().write(self.files), 64, NOISE[:80])).problems,
            ["failed: the table of this Unity bundle is cut, damaged or encrypted"],
        )

    def test_a_damaged_block_costs_only_the_files_in_it(self) -> None:
        files = {"a.bin": bytes(1000), "b.bin": bytes(500), "c.bin": b"c" * 500, "d.bin": bytes(1000)}
        for codec, name in (unity.LZ4, "LZ4"), (unity.LZMA, "LZMA"):
            block = unity.compress(files["b.bin"] + files["c.bin"], codec)
            listing = listed(Bundle((codec,), 1000).write(files).replace(block, b"\xff" * len(block)))
            self.assertEqual(list(listing.files), ["a.bin", "d.bin"])
            self.assertEqual(listing.problems, [f"{file}.bin: an {name} block is cut or damaged" for file in "bc"])

    def test_files_that_overlap_or_pass_the_end_are_named(self) -> None:
        bundle = Bundle(flags=unity.STORED).write({"a.bin": b"aaaa", "b.bin": b"bbbb"})
        for offset, size in (3, 4), (4, 5), (2**64 - 1, 2):
            listing = listed(bundle.replace(struct.pack(">QQ", 4, 4), struct.pack(">QQ", offset, size)))
            self.assertEqual(listing.files, {"a.bin": b"aaaa"})
            self.assertEqual(
                listing.problems, ["passed over b.bin: it overlaps another file, or passes the end of the bundle"]
            )

    def test_a_bundle_that_is_cut_anywhere_is_named(self) -> None:
        for codec in unity.STORED, unity.LZMA, unity.LZ4:
            bundle = Bundle((codec,)).write({"CAB-1": serialized_file([PAIR_SHADER])})
            for size in [*range(8, 200, 23), len(bundle) - 50]:
                with self.subTest(codec=codec, size=size):
                    self.assertRegex("".join(listed(bundle[:size]).problems), r"\bcut\b")

    def test_the_listing_ends_when_the_host_has_enough(self) -> None:
        bundle = Bundle().write(self.files)
        counts = [len(listed(bundle, max_entries=count).files) for count in range(1, 6)]
        self.assertEqual(counts, [0, 1, 2, 2, 3])


if __name__ == "__main__":
    unittest.main()

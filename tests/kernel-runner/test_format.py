"""The corners of the .sim format: what each gives, or how it is refused."""
import os
import random
import struct
import subprocess

from runner import InFolder, main, run

PROGRAM = """
typedef struct { int a, b; } pair;
typedef uint4 quad;
kernel void ints(global int *v) {}
kernel void floats(global float *v) {}
kernel void anything(global void *v) {}
kernel void quads(global quad *v) {}
kernel void pairs(global pair *v) {}
kernel void table(constant int *v) {}
kernel void scratch(local int *v) {}
kernel void value(int v) {}
kernel void picture(read_only image2d_t v) {}
kernel void halves(global half *v) {}
kernel void sampled(sampler_t v) {}
kernel void both(global int *a, global int *b) { *a += 1; *b *= 10; }
#ifndef SHOWN
#define SHOWN get_work_dim()
#endif
kernel void none() { printf("%u\\n", (uint)(SHOWN)); }
"""

# The kernel, its argument, and the values dumped.
DUMPS = [
    ("ints", "<size=8 dump>1#one\n2", "1 2"),
    ("ints", "<size=8 uint dump> -1 0xFFFFFFFE", "4294967295 4294967294"),
    ("ints", "<size=8 dump> 0xffffffff -0x10", "-1 -16"),
    ("ints", "<size=2 char hex dump> ff -2", "0xff 0xfe"),
    ("ints", "<size=12 uint range=4:-2:0 dump>", "4 2 0"),
    ("ints", "<size=12 range=1:-1 dump>", "1 0 -1"),
    ("ints", "<size=8 range=7:0:7 dump>", "7 7"),
    ("ints", "<size=3 char hex range=ff:1:01 dump>", "0xff 0x00 0x01"),
    ("ints", "<size=16 ulong range=0:18446744073709551615:18446744073709551615 dump>", "0 18446744073709551615"),
    ("ints", "<size=20 fill=-3 dump>", "-3 -3 -3 -3 -3"),
    ("floats", "<size=20 range=-0.3:0.1:0.1 dump>", "-0.3 -0.2 -0.1 0 0.1"),
    ("floats", "<size=16 range=0:0.333333:1 dump>", "0 0.333333 0.666666 1"),
    ("floats", "<size=20 dump> 0x10 inf nan 1e-45 -999999", "16 inf nan 1.4013e-45 -999999"),
    ("anything", "<size=2 dump> 255 1", "255 1"),
    ("quads", "<size=16 fill=-1 dump>", "4294967295 " * 4),
    ("halves", "<size=8 dump> 0.1 -65504 6e-8 inf", "0.0999756 -65504 5.96046e-08 inf"),
    ("halves", "<size=6 range=1:0.5:2 dump>", "1 1.5 2"),
    ("ints", "<size=0 fill=0 dump>", ""),
    ("both", "<size=4 fill=2 dump> <same=a>", "30"),
    ("both", "<size=4 fill=2 dump> <same=0>", "30"),
    ("picture", "<image=1x2 order=RG channel=snorm_int8 dump> 1 -2 3 -4", "1 -2 3 -4"),
    ("picture", "<image=2x1 order=rgb channel=unorm_short_565 hex fill=f800 dump>", "0xf800 0xf800"),
]

# The kernel, its argument (which starts on line 5), the line blamed, and part of the message.
BAD_ARGUMENTS = [
    ("ints", "", 4, "too few arguments"),
    ("ints", "<null>\n<null>", 6, "too many arguments"),
    ("ints", "size=4", 5, "unexpected 'size=4'"),
    ("ints", "<size=4> 1 >", 5, "unexpected '>'"),
    ("ints", "<size=4\nfill=0>", 5, "lacks a '>'"),
    ("ints", "<fill=0>", 5, "lacks size="),
    ("ints", "<size = 4>", 5, "needs a value"),
    ("ints", "<size=4 dump=1>", 5, "takes no value"),
    ("ints", "<size=4\u00a0fill=0>", 5, "not ASCII"),
    ("ints", "<size=0> 1", 5, "above zero"),
    ("scratch", "<size=0>", 5, "above zero"),
    ("ints", "<size=6 fill=0>", 5, "not a multiple of 4"),
    ("ints", "<size=99999999999999999999 fill=0>", 5, "64 bits"),
    ("ints", "<size=1000000000000000 fill=0>", 5, "more than"),
    ("ints", "<size=4 size=4>", 5, "twice"),
    ("ints", "<size=4 fill=0 noinit>", 5, "cannot go with"),
    ("ints", "<size=4 ro wo>", 5, "cannot go with"),
    ("ints", "<dump null>", 5, "cannot go with"),
    ("ints", "<null>\n1", 6, "no values can follow"),
    ("ints", "<size=4 fill=0>\n\n1", 7, "no values can follow"),
    ("ints", "<size=4>", 5, "too few values"),
    ("ints", "<size=4>\r\n1\r\n2", 7, "too many values"),
    ("ints", "<size=8>\n1\n2.5", 7, "'2.5' is not a decimal integer"),
    ("ints", "<size=8> 1, 2", 5, "separated by spaces"),
    ("ints", "<size=4> 2147483648", 5, "out of range for int"),
    ("ints", "<size=1 uchar> 256", 5, "out of range for uchar"),
    ("ints", "<size=1 char hex> 100", 5, "out of range for char"),
    ("ints", "<size=16 range=0:1:4>", 5, "has 5 values"),
    ("ints", "<size=16 range=0:2:7>", 5, "never lands"),
    ("ints", "<size=16 range=0:0:3>", 5, "never lands"),
    ("ints", "<size=16 range=0:-1:3>", 5, "never lands"),
    ("ints", "<size=16 range=3>", 5, "neither"),
    ("ints", "<size=16 range=0::3>", 5, "not a decimal integer"),
    ("floats", "<size=16 range=0:0.3:1>", 5, "never lands"),
    ("floats", "<size=16 range=0:nan:1>", 5, "never lands"),
    ("floats", "<size=4> 1e39", 5, "out of range for float"),
    ("floats", "<size=4> 1.5f", 5, "not a number"),
    ("floats", "<size=4 hex> 1", 5, "type word uint"),
    ("pairs", "<size=8 fill=0>", 5, "needs a type word"),
    ("table", "<size=4 ro fill=0>", 5, "a constant buffer"),
    ("scratch", "<size=4 fill=0>", 5, "local memory"),
    ("scratch", "<size=4> 1", 5, "no values can follow"),
    ("scratch", "<size=1000000000000>", 5, "local memory"),
    ("value", "<size=8> 1 2", 5, "argument 'v' of type int"),
    ("value", "<size=4 dump> 1", 5, "passed by value"),
    ("value", "<null>", 5, "passed by value"),
    ("halves", "<size=2> 65520", 5, "out of range for half"),
    ("both", "<same=b> <size=4> 1", 5, "no earlier argument"),
    ("both", "<size=4> 1 <same=a dump>", 5, "cannot go with"),
    ("ints", '<file="a b>', 5, "quote is not closed"),
    ("ints", "<expect fill=0>", 5, "must directly follow"),
    ("ints", "<size=4 fill=0>\n<expect> 1\n<expect> 1", 7, "must directly follow"),
    ("ints", "<size=4 fill=0 dump>\n<expect> 1 2", 6, "too many values"),
    ("ints", "<size=4 fill=0>\n<expect dump> 1", 6, "does not apply to <expect>"),
    ("ints", "<size=4 fill=0>\n<expect ulp=1> 1", 6, "does not apply to int"),
    ("ints", "<size=4 fill=0>\n<expect abs=-1> 1", 6, "a tolerance"),
    ("ints", "<size=4 fill=0 abs=1>", 5, "does not apply"),
    ("value", "<size=4> 1\n<expect> 1", 6, "no buffer or image"),
    ("picture", "<size=4 fill=0>", 5, "such as image="),
    ("picture", "<image=4 order=r channel=float fill=0>", 5, "image=WIDTHxHEIGHT"),
    ("picture", "<image=1x1 order=cmyk channel=float fill=0>", 5, "not one of: r a rg"),
    ("picture", "<image=1x1 order=bgra channel=float fill=0>", 5, "cannot create the image"),
    ("picture", "<image=1x1 size=8 order=r channel=float fill=0>", 5, "the image has 4 bytes"),
    ("picture", "<image=9999999x9999999 order=r channel=float fill=0>", 5, "more than"),
    ("picture", "<image=99999999999x99999999999 order=r channel=float fill=0>", 5, "64 bits"),
    ("sampled", "<size=4> 1", 5, "a sampler"),
    ("sampled", "<sampler filter=cubic>", 5, "nearest linear"),
]

# A whole file, the line blamed, and part of the message.
BAD_PREAMBLES = [
    ("", 1, "the program's file is missing"),
    ("k.cl\nnone\n1 1 1\n", 3, "the local size is missing"),
    ("gone.cl\nnone\n1\n1", 1, "cannot find"),
    (".\nnone\n1\n1", 1, "cannot read"),
    ("k.cl\nnothing\n1\n1", 2, "its kernels are: ints"),
    ("k.cl\nno ne\n1\n1", 2, "the kernel's name"),
    ("k.cl\nnone\n1 1 1 1\n1", 3, "at most three"),
    ("k.cl\nnone\n-8\n1", 3, "above zero"),
    ("k.cl\nnone\n8\n0", 4, "above zero"),
    ("k.cl\nnone\n8 8\n4", 4, "dimensions"),
    ("k.cl\nnone\n8\n3", 4, "cannot launch"),
    ("k.cl\nnone\n1048576\n1048576", 4, "cannot launch"),
    ("k.cl\nnone\n8\n4\n2", 5, "unexpected '2'"),
    ("k.cl\nnone\n8\n4\noffset: 1 1", 5, "dimensions"),
    ("k.cl\nnone\n8\n4\noffset: -1", 5, "from zero"),
    ("k.cl\nnone\n8\n4\noffset: 18446744073709551615", 5, "cannot launch"),
    ("k.cl\nnone\n8\n4\noptions: -w\noptions: -w", 6, "twice"),
]


class Format(InFolder):
    program = PROGRAM

    def dump(self, kernel, argument, program="k.cl"):
        return self.dumped(self.run_text(f"{program}\n{kernel}\n1\n1\n{argument}"))

    def test_dumps(self):
        for kernel, argument, values in DUMPS:
            with self.subTest(argument):
                self.assertEqual(self.dump(kernel, argument), values.split())

    def test_bad_files_are_refused_at_their_line(self):
        files = [(f"k.cl\n{kernel}\n1\n1\n{argument}", *rest) for kernel, argument, *rest in BAD_ARGUMENTS]
        for text, line, message in files + BAD_PREAMBLES:
            with self.subTest(text):
                self.assert_refused(self.run_text(text), f"t.sim:{line}: ", message)
        self.assert_refused(self.run_text("k.cl\nnone\n1\n1", encoding="utf-16"), "UTF-8")

    def test_layouts_of_the_preamble(self):
        for text, dimensions in [("k.cl none 1 1 1 1 1 1", 3), ("k.cl\rnone\r1 1 # two\r1 1\r", 2),
                                 ('"k.cl"\nnone\n1\n1', 1)]:
            self.assertEqual(self.run_text(text).stdout, f"{dimensions}\n")
        self.assertEqual(run("/dev/stdin", cwd=self.folder, input="k.cl\nnone\n1\n1").stdout, "1\n")

    def test_many_random_values_come_back_as_printf_gives_them(self):
        generator = random.Random(1)
        integers = [str(generator.randrange(-2**63, 2**63) >> generator.randrange(64)) for _ in range(50000)]
        self.assertEqual(self.dump("ints", f"<size=400000 long dump> {' '.join(integers)}"), integers)
        reals = [round(generator.uniform(-1, 1) * 10**generator.randrange(9), generator.randrange(3)) for _ in integers]
        reals = struct.unpack("50000f", struct.pack("50000f", *reals))
        self.assertEqual(self.dump("floats", f"<size=200000 dump> {' '.join(map(repr, reals))}"),
                         [f"{real:g}" for real in reals])

    def test_includes_and_errors_belong_to_the_programs_folder(self):
        inner = self.folder / 'it\'s "here"'
        inner.mkdir()
        (inner / "seven.h").write_text("#define SEVEN 7")
        source = '\ufeff#include "seven.h"\r\nkernel void k(global int *v) { *v = %s; }'
        (inner / "p.cl").write_text(source % "SEVEN")
        self.assertEqual(self.dump("k", "<size=4 noinit dump>", f"{inner.name}/p.cl"), ["7"])
        (inner / "p.cl").write_text(source % "EIGHT")
        self.assert_refused(self.run_text(f"{inner.name}/p.cl\nk\n1\n1"), f"{inner.name}/p.cl:2:", "EIGHT")

    def test_compiled_programs_run_checked(self):
        source = "kernel void k(global int *out) { out[get_global_id(0)] = 7 * get_global_id(0); }"
        for target in (["--target=spirv64"], ["--target=spir64", "-emit-llvm"]):
            subprocess.run([os.environ["CLANG"], *target, "-xcl", "-c", "-", "-o", self.folder / "program"],
                           input=source, text=True, check=True)
            result = self.run_text("program\nk\n2\n1\n<size=8 int fill=0 dump>")
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            self.assertIn("arg0[1] = 7\n", result.stdout)
            self.assert_says(self.run_text("program\nk\n3\n1\n<size=8 int fill=0>"), 2,
                             "invalid-write: write of 4 bytes at byte 8 of argument 0, past its end")

    def test_damaged_binary_programs_are_refused(self):
        for magic, name in [(b"BC\xc0\xde", "bitcode"), (b"\x03\x02\x23\x07", "SPIR-V"), (b"\x7fELF", "NUL")]:
            (self.folder / "program").write_bytes(magic + bytes(16))
            self.assert_refused(self.run_text("program\nk\n1\n1"), name)

    def test_an_offset_and_options_follow_the_sizes(self):
        text = 'k.cl\nnone\n1 1\nauto\noptions: -D "SHOWN=1<2 ? get_global_id(1) : 0" # why\r\noffset: 0 7 # ids\n'
        self.assertEqual(self.run_text(text).stdout, "7\n")


main()

"""Kernels that Clang has compiled to SPIR-V or to bitcode give the same bits as their source."""
import pathlib
import unittest

import numpy as np
import pyopencl as cl

from support import CONTEXT, QUEUE, buffer_of, clang, from_binary, from_il, main, mutate, read

SOURCE = pathlib.Path(__file__).with_name("kernels.cl").read_text()
OPTIONS = ["-cl-std=CL3.0"]
EXTENSIONS = ["-mllvm", "--spirv-ext=+SPV_KHR_subgroup_rotate"]
ITEMS, GROUP = 64, 16
NUMBERS = np.random.default_rng(1).integers(-2**31, 2**31, ITEMS + 1, np.int32)


def image_of(channel_type):
    return cl.Image(CONTEXT, cl.mem_flags.COPY_HOST_PTR, cl.ImageFormat(cl.channel_order.RGBA, channel_type), (4, 3),
                    hostbuf=NUMBERS)


EXTRA_ARGUMENTS = {
    "integers": [],
    "reals": [],
    "memory": [NUMBERS[:8].tobytes()],
    "groups": [],
    "lanes": [],
    "sharing": [],
    "images": [image_of(cl.channel_type.UNSIGNED_INT8), image_of(cl.channel_type.SIGNED_INT8),
               cl.Sampler(CONTEXT, True, cl.addressing_mode.REPEAT, cl.filter_mode.NEAREST)],
}


def results(program):
    outputs = {}
    for name, arguments in EXTRA_ARGUMENTS.items():
        out = buffer_of(np.zeros(ITEMS, np.int32))
        cl.Kernel(program, name)(QUEUE, (ITEMS,), (GROUP,), out, buffer_of(NUMBERS), *arguments)
        outputs[name] = read(out).tolist()
    return outputs


class Compiled(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.expected = results(cl.Program(CONTEXT, SOURCE).build(OPTIONS))

    def check(self, program):
        for name, output in results(program.build()).items():
            with self.subTest(name):
                self.assertEqual(output, self.expected[name])

    def test_spirv(self):
        for level in ("-O0", "-O2"):
            with self.subTest(level):
                module = clang(SOURCE, "--target=spirv64", level, *EXTENSIONS, *OPTIONS)
                self.check(from_il(module))
        mutate(module, 300)

    def test_bitcode(self):
        self.check(from_binary(clang(SOURCE, "--target=spir64", "-emit-llvm", "-g", *OPTIONS)))


if __name__ == "__main__":
    main()

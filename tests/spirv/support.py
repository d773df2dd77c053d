"""What the tests share. Their arguments are spirv-as and fuzz-spirv."""
import hashlib
import os
import pathlib
import subprocess
import sys
import unittest

os.environ["PYOPENCL_NO_CACHE"] = "1"

import numpy as np  # noqa: E402
import pyopencl as cl  # noqa: E402

ASSEMBLER, FUZZER = sys.argv[1:3]
CONTEXT = cl.Context(cl.get_platforms()[0].get_devices())
DEVICE = CONTEXT.devices[0]
QUEUE = cl.CommandQueue(CONTEXT)

# The kernel k(int *out, int *in), in which %x and %y are the work-item's pair of inputs and %result is its output.
KERNEL = """
OpCapability Kernel
%std = OpExtInstImport "OpenCL.std"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k"
OpDecorate %ids BuiltIn GlobalInvocationId
{annotations}
%void = OpTypeVoid
%bool = OpTypeBool
%char = OpTypeInt 8 0
%int = OpTypeInt 32 0
%long = OpTypeInt 64 0
%float = OpTypeFloat 32
%int2 = OpTypeVector %int 2
%long3 = OpTypeVector %long 3
%pair = OpTypeStruct %int %int
%to_ids = OpTypePointer Input %long3
%to_int = OpTypePointer CrossWorkgroup %int
%to_int2 = OpTypePointer CrossWorkgroup %int2
%to_own = OpTypePointer Function %int
%kernel = OpTypeFunction %void %to_int %to_int2
%ids = OpVariable %to_ids Input
%zero = OpConstant %int 0
%one = OpConstant %int 1
%two = OpConstant %int 2
%three = OpConstant %int 3
{declarations}
%k = OpFunction %void None %kernel
%out = OpFunctionParameter %to_int
%in = OpFunctionParameter %to_int2
%entry = OpLabel
%id3 = OpLoad %long3 %ids
%id = OpCompositeExtract %long %id3 0
%target = OpInBoundsPtrAccessChain %to_int %out %id
%source = OpInBoundsPtrAccessChain %to_int2 %in %id
%xy = OpLoad %int2 %source
%x = OpCompositeExtract %int %xy 0
%y = OpCompositeExtract %int %xy 1
{body}
OpStore %target %result
OpReturn
OpFunctionEnd
{functions}
"""


def keep_seed(module):
    """Under FUZZ_CORPUS=FOLDER the tests leave their modules there, as a corpus for a fuzzer."""
    if "FUZZ_CORPUS" in os.environ:
        pathlib.Path(os.environ["FUZZ_CORPUS"], hashlib.sha1(module).hexdigest()).write_bytes(module)
    return module


def assemble(text):
    return keep_seed(subprocess.run([ASSEMBLER, "--target-env", "spv1.4", "-o", "-", "-"], input=text.encode(),
                                    stdout=subprocess.PIPE, check=True).stdout)


def kernel_module(body, declarations="", annotations="", functions=""):
    """A semicolon separates instructions too."""
    text = KERNEL.format(body=body, declarations=declarations, annotations=annotations, functions=functions)
    return assemble(text.replace(";", "\n"))


def clang(source, *options):
    return keep_seed(subprocess.run([os.environ["CLANG"], "-xcl", *options, "-c", "-", "-o", "-"],
                                    input=source.encode(), stdout=subprocess.PIPE, check=True).stdout)


def from_il(module):
    return cl.Program(cl._cl._create_program_with_il(CONTEXT, module))


def from_binary(binary):
    return cl.Program(CONTEXT, [DEVICE], [binary])


def buffer_of(array):
    return cl.Buffer(CONTEXT, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def read(buffer, dtype=np.int32):
    array = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
    cl.enqueue_copy(QUEUE, array, buffer)
    return array


def run_pairs(program, pairs, local_size=None):
    """Runs a kernel made from KERNEL."""
    out = buffer_of(np.zeros(len(pairs), np.int32))
    program.k(QUEUE, (len(pairs),), local_size, out, buffer_of(np.array(pairs, np.int64).astype(np.int32)))
    return read(out).tolist()


def mutate(module, count):
    subprocess.run([FUZZER, str(count), "/dev/stdin"], input=module, check=True)


def main():
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])

"""Programs in an intermediate language, as the API sees them."""
import os
import random
import struct
import subprocess
import unittest

import numpy as np
import pyopencl as cl

from support import (CONTEXT, DEVICE, QUEUE, assemble, buffer_of, clang, from_binary, from_il, kernel_module, main,
                     read, run_pairs)

SPECIALISED = dict(
    annotations="""OpDecorate %factor SpecId 7; OpDecorate %negates SpecId 2
                   OpDecorate %group SpecId 9; %group = OpDecorationGroup; OpGroupDecorate %group %width
                   OpExecutionModeId %k LocalSizeId %width %one %one""",
    declarations="""%factor = OpSpecConstant %int 10; %negates = OpSpecConstantFalse %bool
                    %width = OpSpecConstant %long 1; %negated = OpSpecConstantOp %int SNegate %factor
                    %chosen = OpSpecConstantOp %int Select %negates %negated %factor""",
    body="%result = OpIMul %int %x %chosen")

IMPORTING = dict(
    annotations='OpDecorate %f LinkageAttributes "scale" Import',
    declarations="%unary = OpTypeFunction %int %int",
    functions="%f = OpFunction %int None %unary; %p = OpFunctionParameter %int; OpFunctionEnd",
    body="%result = OpFunctionCall %int %f %x")

# k(int *out, struct {int *other;}) does atomic_inc(out), and then other[1] = other[0].
POINTER_IN_A_STRUCTURE = """
OpMemoryModel Physical64 OpenCL; OpEntryPoint Kernel %k "k"
%void = OpTypeVoid; %int = OpTypeInt 32 0; %to_int = OpTypePointer CrossWorkgroup %int; %box = OpTypeStruct %to_int
%kernel = OpTypeFunction %void %to_int %box; %one = OpConstant %int 1; %relaxed = OpConstant %int 0
%k = OpFunction %void None %kernel; %out = OpFunctionParameter %to_int; %boxed = OpFunctionParameter %box
%entry = OpLabel; %other = OpCompositeExtract %to_int %boxed 0; %old = OpAtomicIIncrement %int %out %one %relaxed
%found = OpLoad %int %other; %next = OpPtrAccessChain %to_int %other %one; OpStore %next %found; OpReturn; OpFunctionEnd
""".replace(";", "\n")

# As the compiler of SPIR 1.2 makes it: a list of kernels, integer samplers, its own mangling, and bare shifts.
SPIR_1_2 = """
target triple = "spir64-unknown-unknown"
declare spir_func <4 x i32> @_Z11read_imagei16ocl_image2darray11ocl_samplerDv4_i(ptr addrspace(1), i32, <4 x i32>)
declare spir_func i32 @_Z10atomic_addPVU3AS1ii(ptr addrspace(1), i32)
define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %image, i32 %sampler) {
  %texel = call spir_func <4 x i32> @_Z11read_imagei16ocl_image2darray11ocl_samplerDv4_i(
      ptr addrspace(1) %image, i32 %sampler, <4 x i32> <i32 9, i32 0, i32 1, i32 0>)
  %red = extractelement <4 x i32> %texel, i32 0
  %doubled = shl i32 %red, 33
  call spir_func i32 @_Z10atomic_addPVU3AS1ii(ptr addrspace(1) %out, i32 %doubled)
  ret void
}
!opencl.kernels = !{!0}
!0 = !{ptr @k, !1, !2, !3}
!1 = !{!"kernel_arg_access_qual", !"none", !"read_only", !"none"}
!2 = !{!"kernel_arg_base_type", !"int*", !"image2d_array_t", !"sampler_t"}
!3 = !{!"reqd_work_group_size", i32 3, i32 1, i32 1}
"""


def assemble_bitcode(text):
    assembler = os.path.join(os.path.dirname(os.environ["CLANG"]), "llvm-as")
    return subprocess.run([assembler, "-o", "-"], input=text.encode(), stdout=subprocess.PIPE, check=True).stdout


def required_size(kernel):
    return kernel.get_work_group_info(cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, DEVICE)


class SpirV(unittest.TestCase):
    def test_constants_are_specialised_for_each_build(self):
        module = kernel_module(**SPECIALISED)
        self.assertEqual(run_pairs(from_il(module).build(), [(3, 0)], (1,)), [30])
        program = from_il(module)
        program._get_prg().set_specialization_constant(7, struct.pack("i", 5))
        program._get_prg().set_specialization_constant(2, b"\x01")
        program._get_prg().set_specialization_constant(9, struct.pack("q", 2))
        self.assertEqual(run_pairs(program.build(), [(3, 0), (4, 0)], (2,)), [-15, -20])
        self.assertEqual(required_size(program.k), [2, 1, 1])

    def test_a_constant_must_exist_and_have_the_size(self):
        program = from_il(kernel_module(**SPECIALISED))._get_prg()
        for spec_id, value, code in [(8, bytes(4), -71), (7, bytes(8), cl.status_code.INVALID_VALUE)]:
            with self.assertRaises(cl.Error) as caught:
                program.set_specialization_constant(spec_id, value)
            self.assertEqual(caught.exception.code, code)

    def test_the_other_byte_order_is_read(self):
        swapped = np.frombuffer(kernel_module(**SPECIALISED), np.uint32).byteswap().tobytes()
        self.assertEqual(run_pairs(from_il(swapped).build(), [(3, 0)], (1,)), [30])

    def test_a_binary_holds_the_built_program(self):
        binary = from_il(kernel_module(**SPECIALISED)).build().binaries[0]
        self.assertEqual(run_pairs(from_binary(binary).build(), [(3, 0)], (1,)), [30])

    def test_an_import_comes_from_any_kind_of_unit(self):
        source = "int scale(int x) { return 6 * x; }"
        for library in [cl.Program(cl._cl._Program(CONTEXT, source)), from_il(clang(source, "--target=spirv64")),
                        from_binary(clang(source, "--target=spir64", "-emit-llvm"))]:
            linked = cl.link_program(CONTEXT, [from_il(kernel_module(**IMPORTING)).compile(), library.compile()])
            self.assertEqual(run_pairs(linked, [(7, 0)]), [42])
        with self.assertRaisesRegex(cl.RuntimeError, "undefined function 'scale'"):
            from_il(kernel_module(**IMPORTING)).build()

    def test_a_name_may_be_imported_twice(self):
        module = kernel_module(
            "%once = OpFunctionCall %int %f %x; %result = OpFunctionCall %int %g %once", IMPORTING["declarations"],
            IMPORTING["annotations"] + '; OpDecorate %g LinkageAttributes "scale" Import',
            IMPORTING["functions"] + "; %g = OpFunction %int None %unary; %q = OpFunctionParameter %int; OpFunctionEnd")
        library = cl.Program(cl._cl._Program(CONTEXT, "int scale(int x) { return 6 * x; }"))
        linked = cl.link_program(CONTEXT, [from_il(module).compile(), library.compile()])
        self.assertEqual(run_pairs(linked, [(2, 0)]), [72])

    def test_a_pointer_in_a_structure_may_lead_to_an_argument(self):
        shared = cl.fsvm_empty(CONTEXT, 2, np.int32)
        shared[:] = 7
        kernel = from_il(assemble(POINTER_IN_A_STRUCTURE)).build("-hk-hot").k
        kernel(QUEUE, (1,), None, cl.SVM(shared), np.uint64(shared.ctypes.data)).wait()
        self.assertEqual(shared.tolist(), [8, 8])

    def test_arguments_are_described(self):
        annotations = """OpName %out "sums"; OpDecorate %out FuncParamAttr NoAlias
                         %types = OpString "kernel_arg_type.k.vec<a,b>*,uint2*," """
        kernel = from_il(kernel_module("%result = OpIAdd %int %x %y", annotations=annotations)).build().k
        info = cl.kernel_arg_info
        self.assertEqual(kernel.get_arg_info(0, info.NAME), "sums")
        self.assertEqual([kernel.get_arg_info(i, info.TYPE_NAME) for i in (0, 1)], ["vec<a,b>*", "uint2*"])
        self.assertEqual(kernel.get_arg_info(0, info.TYPE_QUALIFIER), cl.kernel_arg_type_qualifier.RESTRICT)


class Spir(unittest.TestCase):
    def test_version_1_2_runs(self):
        kernel = from_binary(assemble_bitcode(SPIR_1_2)).build("-x spir -spir-std=1.2").k
        self.assertEqual(required_size(kernel), [3, 1, 1])
        layout = cl.ImageFormat(cl.channel_order.R, cl.channel_type.SIGNED_INT32)
        image = cl.Image(CONTEXT, cl.mem_flags.COPY_HOST_PTR, layout, (2, 1, 2), is_array=True,
                         hostbuf=np.array([1, 2, 3, -4], np.int32))
        sampler = cl.Sampler(CONTEXT, False, cl.addressing_mode.CLAMP_TO_EDGE, cl.filter_mode.NEAREST)
        out = buffer_of(np.zeros(1, np.int32))
        kernel(QUEUE, (3,), (3,), out, image, sampler)
        self.assertEqual(read(out).tolist(), [-24])

    def test_what_is_not_spir64_is_refused(self):
        for old, new, reason in [("spir64", "spir", "compile for spir64"), ("i32 3,", '!"x",', "is malformed"),
                                 ("ptr @k,", "null,", "is malformed")]:
            with self.assertRaisesRegex(cl.RuntimeError, reason):
                from_binary(assemble_bitcode(SPIR_1_2.replace(old, new))).build()

    def test_damage_never_reaches_the_application(self):
        bitcode = assemble_bitcode(SPIR_1_2)
        chooser = random.Random(1)
        refusals = 0
        for _ in range(40):
            damaged = bytearray(bitcode)
            damaged[chooser.randrange(4, len(damaged))] ^= 1 << chooser.randrange(8)
            try:
                from_binary(bytes(damaged)).build()
            except cl.RuntimeError as error:
                self.assertEqual(error.code, cl.status_code.BUILD_PROGRAM_FAILURE)
                refusals += 1
        self.assertGreater(refusals, 0)


if __name__ == "__main__":
    main()

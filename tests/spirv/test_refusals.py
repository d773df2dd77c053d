"""A module that is malformed or unsupported gets an error that names the instruction and the cause."""
import struct
import unittest

import pyopencl as cl

from support import assemble, from_il, kernel_module, main

COPY = "%result = OpCopyObject %int %x"

BODIES = {
    "%result = OpIAdd %int %x %id": r"OpIAdd: %\d+ has the type i64, not i32",
    "%result = OpFAdd %int %x %y": "OpFAdd: the result has no floating-point type",
    "%result = OpIAdd %int %x %later; %later = OpIAdd %int %x %y": r"OpIAdd: %\d+ is not defined before this use",
    "%result = OpIAdd %int %x %int": r"OpIAdd: %\d+ is not a value",
    "%result = OpCompositeExtract %int %xy 2": "OpCompositeExtract: there is no member 2 in a composite of 2",
    "%result = OpCompositeExtract %long %xy 1": "OpCompositeExtract: what it yields has the type i32, not i64",
    "%result = OpBitcast %int %id": "OpBitcast: the operand and the result differ in size",
    "%result = OpExtInst %int %std sin %x": "OpExtInst: the device has no 'sin' for these operands",
    "%result = OpFunctionCall %void %k %out": "OpFunctionCall: it has 1 arguments for 2 parameters",
    "%result = OpPhi %int %x %entry": "OpPhi: it is not at the start of its block",
    "%result = OpGroupIAdd %int %x Reduce %x": r"OpGroupIAdd: %\d+ is not a constant",
    "%result = OpDPdx %int %x": "OpDPdx: this instruction is not supported",
    f"OpNop; !0x0001fff0; {COPY}": "opcode 65520: this instruction is not supported",
    f"OpBranch %next; %next = OpLabel; !0x00020081 %int; {COPY}": "OpFAdd: it has too few operands",
    f"%a = OpLoad %int %target Aligned 3; {COPY}": "OpLoad: the alignment of 3 is not a power of two",
    f"OpReturn; {COPY}": "OpCopyObject: it comes after the end of its block",
    f"%next = OpLabel; {COPY}": "OpLabel: the block before it has no end",
    f"OpBranch %entry; %next = OpLabel; {COPY}": "OpBranch: it branches to the function's first block",
    f"OpSwitch %x %next 4 %next 4 %next; %next = OpLabel; {COPY}": "OpSwitch: it has the case 4 twice",
    f"%t = OpTypeFloat 64; {COPY}": "OpTypeFloat: it cannot stand inside a function's blocks",
    "OpSwitch %x %a 1 %b; %a = OpLabel; %result = OpIAdd %int %x %y; OpBranch %b; %b = OpLabel":
        r"OpStore: %\d+ is not defined (on every path to|before) this use",
    "OpSwitch %x %a 1 %b; %a = OpLabel; OpBranch %b; %b = OpLabel; %result = OpPhi %int %x %a":
        "OpPhi: it has no value for the predecessor",
}

DECLARATIONS = {
    "%t = OpTypeInt 128 0": "OpTypeInt: an integer cannot have 128 bits",
    "%t = OpTypeVector %int 32": "OpTypeVector: a vector cannot have 32 components",
    "%t = OpTypePipe ReadOnly": "OpTypePipe: this instruction is not supported",
    "%t = OpTypePointer PushConstant %int": "OpTypePointer: the storage class PushConstant is not supported",
    "%t = OpTypeImage %void Cube 0 0 0 0 Unknown": "OpTypeImage: the device has no such kind of image",
    "%t = OpTypeStruct %t": r"OpTypeStruct: %\d+ is not defined",
    "%n = OpConstant %long 0x7fffffffffffffff; %t = OpTypeArray %int %n": "OpTypeArray: the type has more than",
    "%c = OpConstantComposite %pair %one": "OpConstantComposite: it has 1 constituents for 2 members",
    "%t0 = OpTypeStruct; " + ";".join(f"%t{i + 1} = OpTypeStruct %t{i} %t{i}" for i in range(60)):
        "OpTypeStruct: a type can nest 255 deep, and have 65536 members",
    "%v = OpVariable %to_int CrossWorkgroup; %e0 = OpSpecConstantOp %long ConvertPtrToU %v;" +
    ";".join(f"%e{i + 1} = OpSpecConstantOp %long IAdd %e{i} %e{i}" for i in range(60)):
        "OpSpecConstantOp: it is computed from addresses in more than 256 steps",
}


class Refusals(unittest.TestCase):
    def assert_not_built(self, module, reason):
        with self.subTest(reason), self.assertRaisesRegex(cl.RuntimeError, reason) as caught:
            from_il(module).build()
        self.assertEqual(caught.exception.code, cl.status_code.BUILD_PROGRAM_FAILURE)

    def test_instructions(self):
        for body, reason in BODIES.items():
            self.assert_not_built(kernel_module(body), reason)

    def test_declarations(self):
        for declarations, reason in DECLARATIONS.items():
            self.assert_not_built(kernel_module(COPY, declarations), reason)

    def test_modes(self):
        self.assert_not_built(assemble("OpMemoryModel Logical GLSL450"), "OpMemoryModel: .* a shader")
        self.assert_not_built(assemble("OpMemoryModel Physical32 OpenCL"), "OpMemoryModel: .* compile for spirv64")
        self.assert_not_built(assemble("OpCapability Kernel"), "no OpMemoryModel")
        self.assert_not_built(kernel_module(COPY, annotations="OpExecutionMode %k RoundingModeRTZ 32"),
                              "OpExecutionMode: the execution mode RoundingModeRTZ is not supported")
        modes = "OpExecutionMode %k LocalSize 8 1 1; OpExecutionMode %k SubgroupsPerWorkgroup 3"
        self.assert_not_built(kernel_module(COPY, annotations=modes), "parts 8 work-items into 3 sub-groups")
        self.assert_not_built(kernel_module(COPY, annotations='OpEntryPoint Kernel %k "k"'),
                              "OpEntryPoint: the name 'k' is taken")

    def test_a_module_that_ends_early(self):
        self.assert_not_built(kernel_module(COPY)[:-4], "OpReturn: the module ends inside a function")

    def test_errors_after_reading_cite_the_source_line(self):
        module = kernel_module(f"OpLine %file 42 1; %again = OpFunctionCall %void %k %out %in; {COPY}",
                               annotations='%file = OpString "k.cl"')
        self.assert_not_built(module, "line 42: recursive call")

    def test_bad_framing_is_refused_at_creation(self):
        module = kernel_module(COPY)
        for damaged in [module[:-1], module[:16], module[:-12], module + bytes(4), b"\0" + module[1:],
                        module[:4] + struct.pack("I", 0x10700) + module[8:],
                        module[:12] + struct.pack("I", 0xFFFFFFFF) + module[16:]]:
            with self.assertRaises(cl.LogicError) as caught:
                from_il(damaged)
            self.assertEqual(caught.exception.code, cl.status_code.INVALID_VALUE)


if __name__ == "__main__":
    main()

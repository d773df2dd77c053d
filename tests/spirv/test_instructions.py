"""Instructions and shapes of module that Clang does not emit, each against the specification's definition."""
import math
import struct
import unittest

import numpy as np

from support import from_il, kernel_module, main, mutate, run_pairs

NUMBERS = [0, 1, -1, 7, -7, 3, 0x7FFFFFFF, -0x7FFFFFFF, 0x12345678, -0x6543210F]
PAIRS = [(x, y) for x in NUMBERS for y in NUMBERS if y]
SMALL_PAIRS = [(x, y) for x in range(-9, 10) for y in (-4, -3, 3, 4)]


def unsigned(number):
    return number % 2**32


def signed(number, bits=32):
    return (number + 2**(bits - 1)) % 2**bits - 2**(bits - 1)


def clamp(number, low=-2**31, high=2**31 - 1):
    return min(max(number, low), high)


def bits_of(real):
    return struct.unpack("i", struct.pack("f", real))[0]


def packed_dot(x, y, x_is_signed, y_is_signed):
    def split(word, is_signed):
        return struct.unpack("4b" if is_signed else "4B", struct.pack("i", word))
    return sum(left * right for left, right in zip(split(x, x_is_signed), split(y, y_is_signed)))


def high_half(opcode):
    return f"%both = {opcode} %pair %x %y; %result = OpCompositeExtract %int %both 1"


def on_floats(instruction):
    return f"%a = OpConvertSToF %float %x; %b = OpConvertSToF %float %y; {instruction}; %result = OpBitcast %int %c"


ARITHMETIC = {
    "%result = OpSMod %int %x %y": lambda x, y: x % y,
    "%result = OpSatConvertSToU %int %x": lambda x, y: max(x, 0),
    "%result = OpSatConvertUToS %int %x": lambda x, y: clamp(unsigned(x)),
    "%result = OpBitReverse %int %x": lambda x, y: int(f"{unsigned(x):032b}"[::-1], 2),
    "%result = OpBitFieldSExtract %int %x %one %three": lambda x, y: signed(x >> 1, 3),
    "%result = OpBitFieldInsert %int %x %y %two %three": lambda x, y: x & ~28 | y << 2 & 28,
    "%result = OpSUDot %int %x %y PackedVectorFormat4x8Bit": lambda x, y: packed_dot(x, y, True, False),
    "%result = OpSDotAccSat %int %x %y %x PackedVectorFormat4x8Bit":
        lambda x, y: clamp(packed_dot(x, y, True, True) + x),
    "%result = OpUDotAccSat %int %x %y %x PackedVectorFormat4x8Bit":
        lambda x, y: min(packed_dot(x, y, False, False) + unsigned(x), 2**32 - 1),
    "%result = OpAbsUSubINTEL %int %x %y": lambda x, y: abs(unsigned(x) - unsigned(y)),
    "%result = OpIAverageRoundedINTEL %int %x %y": lambda x, y: (x + y + 1) >> 1,
    high_half("OpIAddCarry"): lambda x, y: (unsigned(x) + unsigned(y)) >> 32,
    high_half("OpISubBorrow"): lambda x, y: int(unsigned(x) < unsigned(y)),
    high_half("OpUMulExtended"): lambda x, y: unsigned(x) * unsigned(y) >> 32,
    high_half("OpSMulExtended"): lambda x, y: x * y >> 32,
}

PRODUCT_LESS_ONE = """
%a = OpBitcast %float %x; %b = OpBitcast %float %y
%product = OpFMul %float %a %b; %c = OpFSub %float %product %unit; %result = OpBitcast %int %c
"""


class Instructions(unittest.TestCase):
    def check(self, module, expected, pairs=PAIRS):
        self.assertEqual(run_pairs(from_il(module).build(), pairs), [signed(expected(*pair)) for pair in pairs])
        mutate(module, 60)

    def test_integer_arithmetic(self):
        for body, expected in ARITHMETIC.items():
            with self.subTest(body):
                self.check(kernel_module(body), expected)

    def test_remainders_take_the_sign_of_their_own_operand(self):
        self.check(kernel_module(on_floats("%c = OpFRem %float %a %b")),
                   lambda x, y: bits_of(math.fmod(x, y)), SMALL_PAIRS)
        self.check(kernel_module(on_floats("%c = OpFMod %float %a %b")),
                   lambda x, y: bits_of(float(x) % y), SMALL_PAIRS)

    def test_conversion_rounds_and_saturates_as_decorated(self):
        body = """%a = OpConvertSToF %float %x; %b = OpConvertSToF %float %y; %c = OpFDiv %float %a %b
                  %d = OpFMul %float %c %scale; %byte = OpConvertFToS %char %d; %result = OpSConvert %int %byte"""
        annotations = """OpDecorate %group FPRoundingMode RTP; OpDecorate %group SaturatedConversion
                         %group = OpDecorationGroup; OpGroupDecorate %group %byte"""
        self.check(kernel_module(body, "%scale = OpConstant %float 64", annotations),
                   lambda x, y: clamp(math.ceil(x * 64 / y), -128, 127), SMALL_PAIRS)

    def test_contraction_is_left_to_the_module(self):
        near_one = [(bits_of(1 + 2**-13), bits_of(1 - 2**-13))]
        with open("/proc/cpuinfo") as cpu:
            fused = -2**-26 if " fma " in cpu.read() else 0
        for annotations, expected in [("", fused), ("OpExecutionMode %k ContractionOff", 0),
                                      ("OpDecorate %product NoContraction", 0)]:
            with self.subTest(annotations):
                self.check(kernel_module(PRODUCT_LESS_ONE, "%unit = OpConstant %float 1", annotations),
                           lambda x, y: bits_of(expected), near_one)

    def test_blocks_may_come_in_any_order_and_share_edges(self):
        body = """OpBranch %first
                  %second = OpLabel; %doubled = OpIAdd %int %sum %sum; OpBranch %join
                  %never = OpLabel; %nonsense = OpIAdd %int %nonsense %one; OpBranch %join
                  %first = OpLabel; %sum = OpIAdd %int %x %y; OpSwitch %x %second 1 %join 7 %join
                  %join = OpLabel; %result = OpPhi %int %doubled %second %nonsense %never %sum %first"""
        self.check(kernel_module(body), lambda x, y: (x + y) * (1 if x in (1, 7) else 2))

    def test_a_phi_chooses_where_a_store_goes(self):
        declarations = """%array = OpTypeArray %int %three; %to_array = OpTypePointer Function %array
                          %zeros = OpConstantNull %array"""
        choices = {"address": "%place = OpPhi %to_own %p2 %other %p1 %entry %p0 %join",
                   "index": """%index = OpPhi %int %two %other %one %entry %zero %join
                               %wide = OpUConvert %long %index; %place = OpAccessChain %to_own %own %wide"""}
        for name, choice in choices.items():
            # The join has two edges from a switch, and one from itself.
            body = f"""%own = OpVariable %to_array Function %zeros; %p0 = OpAccessChain %to_own %own %zero
                       %p1 = OpAccessChain %to_own %own %one; %p2 = OpAccessChain %to_own %own %two
                       OpSwitch %x %other 1 %join 7 %join
                       %other = OpLabel; OpBranch %join
                       %join = OpLabel; %value = OpPhi %int %x %other %y %entry %three %join; {choice}
                       OpStore %place %value; %again = OpINotEqual %bool %value %three
                       OpBranchConditional %again %join %end
                       %end = OpLabel; %a = OpLoad %int %p0; %b = OpLoad %int %p1; %c = OpLoad %int %p2
                       %bc = OpISub %int %b %c; %result = OpBitwiseXor %int %a %bc"""
            with self.subTest(name):
                self.check(kernel_module(body, declarations),
                           lambda x, y: (y ^ 3 * (y != 3)) if x in (1, 7) else (-x ^ 3 * (x != 3)))

    def test_an_fma_of_halves_rounds_once(self):
        rng = np.random.default_rng(1)
        halves = rng.integers(0, 0x7C00, (2000, 2), np.uint16) | rng.integers(0, 2, (2000, 2), np.uint16) << 15
        halves[:500, 1] = 1  # Too small for a float to show, yet it breaks a tie.
        body = """%x16 = OpUConvert %short %x; %y16 = OpUConvert %short %y
                  %a = OpBitcast %half %x16; %c = OpBitcast %half %y16; %sum = OpExtInst %half %std fma %a %factor %c
                  %bits = OpBitcast %short %sum; %result = OpUConvert %int %bits"""
        for factor in (0.5, -2.0**-14, 1024, 1.5):
            declarations = f"%short = OpTypeInt 16 0; %half = OpTypeFloat 16; %factor = OpConstant %half {factor}"
            a, c = halves.view(np.float16).astype(np.float64).T
            with self.subTest(factor), np.errstate(over="ignore"):
                self.assertEqual(run_pairs(from_il(kernel_module(body, declarations)).build(), halves),
                                 (a * factor + c).astype(np.float16).view(np.uint16).tolist())

    def test_composites(self):
        declarations = """%int3 = OpTypeVector %int 3; %row = OpTypeArray %int2 %two; %nest = OpTypeStruct %char %row
                          %empty = OpConstantNull %nest"""
        body = """%wide = OpCompositeConstruct %int3 %three %xy; %mixed = OpVectorShuffle %int2 %xy %wide 2 4
                  %filled = OpCompositeInsert %nest %mixed %empty 1 1
                  %changed = OpCompositeInsert %nest %x %filled 1 0 1
                  %a = OpCompositeExtract %int %changed 1 1 0; %b = OpCompositeExtract %int %changed 1 1 1
                  %c = OpCompositeExtract %int %changed 1 0 1; %ab = OpIMul %int %a %b; %result = OpISub %int %ab %c"""
        self.check(kernel_module(body, declarations), lambda x, y: 3 * y - x)

    def test_a_logical_copy_may_change_the_packing(self):
        declarations = """%loose = OpTypeStruct %char %int; %tight = OpTypeStruct %char %int
                          %looses = OpTypeArray %loose %two; %tights = OpTypeArray %tight %two
                          %empty = OpConstantNull %looses"""
        body = """%filled = OpCompositeInsert %looses %x %empty 1 1; %copy = OpCopyLogical %tights %filled
                  %result = OpCompositeExtract %int %copy 1 1"""
        self.check(kernel_module(body, declarations, "OpDecorate %tight CPacked"), lambda x, y: x)

    def test_an_alignment_may_be_an_id(self):
        body = """%own = OpVariable %to_own Function; %address = OpConvertPtrToU %int %own
                  OpStore %target %address Volatile; %stored = OpLoad %int %target Volatile
                  %result = OpUMod %int %stored %large"""
        self.check(kernel_module(body, "%large = OpConstant %int 256", "OpDecorateId %own AlignmentId %large"),
                   lambda x, y: 0)

    def test_a_conversion_out_of_range_has_some_value(self):
        body = """%some = OpConvertFToS %int %huge; %low = OpBitwiseAnd %int %some %one
                  %nothing = OpShiftRightLogical %int %low %one; %result = OpIAdd %int %x %nothing"""
        self.check(kernel_module(body, "%huge = OpConstant %float 1e30"), lambda x, y: x)

    def test_a_count_of_sub_groups_sets_their_size(self):
        annotations = """OpDecorate %count BuiltIn NumSubgroups
                         OpExecutionMode %k SubgroupsPerWorkgroup 3; OpExecutionMode %k LocalSize 90 1 1"""
        declarations = "%to_count = OpTypePointer Input %int; %count = OpVariable %to_count Input"
        self.check(kernel_module("%result = OpLoad %int %count", declarations, annotations), lambda x, y: 3)

    def test_variables_start_with_their_initializers(self):
        declarations = """%array = OpTypeArray %int %two; %values = OpConstantComposite %array %three %two
                          %to_array = OpTypePointer Function %array; %to_table = OpTypePointer UniformConstant %array
                          %to_entry = OpTypePointer UniformConstant %int
                          %table = OpVariable %to_table UniformConstant %values
                          %last = OpSpecConstantOp %to_entry InBoundsAccessChain %table %one"""
        body = """%own = OpVariable %to_array Function %values; %low = OpBitwiseAnd %int %x %one
                  %place = OpAccessChain %to_own %own %low; %a = OpLoad %int %place; %b = OpLoad %int %last
                  %result = OpIMul %int %a %b"""
        self.check(kernel_module(body, declarations), lambda x, y: 4 if x & 1 else 6)

    def test_a_built_in_variable_can_be_reached_through_a_pointer(self):
        body = "%place = OpAccessChain %to_id %ids %zero; %own = OpLoad %long %place; %result = OpUConvert %int %own"
        self.check(kernel_module(body, "%to_id = OpTypePointer Input %long"), lambda x, y: x,
                   [(i, 0) for i in range(40)])

    def test_ordered_compare_exchange_yields_the_old_value(self):
        body = """%first = OpBitcast %to_int %source
                  %old = OpAtomicCompareExchange %int %first %one %sequential %sequential %three %y
                  %new = OpAtomicLoad %int %first %one %sequential; %result = OpISub %int %new %old"""
        self.check(kernel_module(body, "%sequential = OpConstant %int 0x210"), lambda x, y: 3 - x if x == y else 0)

    def test_unused_capabilities_and_notes_do_no_harm(self):
        annotations = """OpCapability Pipes; OpCapability ArbitraryPrecisionIntegersINTEL; OpExtension "SPV_NO_such"
                         %notes = OpExtInstImport "NonSemantic.Notes" """
        body = "%note = OpExtInst %void %notes 5 %x; %cut = OpUConvert %odd %x; %result = OpSConvert %int %cut"
        self.check(kernel_module(body, "%odd = OpTypeInt 5 0", annotations), lambda x, y: signed(x, 5))


if __name__ == "__main__":
    main()

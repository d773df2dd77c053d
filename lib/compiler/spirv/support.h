/* What the SPIR-V reader translates in full, for an API's queries. Needs no LLVM. */
#pragma once

#include <spirv/unified1/spirv.h>

/* X(minor version) */
#define KC_SPIRV_VERSIONS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6)
enum { KC_SPIRV_NEWEST_MINOR = 6 };

#define KC_SPIRV_INSTRUCTION_SETS "OpenCL.std"

// clang-format off
#define KC_SPIRV_EXTENSIONS \
    "SPV_EXT_relaxed_printf_string_address_space", "SPV_EXT_shader_atomic_float16_add", \
    "SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max", "SPV_INTEL_subgroups", \
    "SPV_KHR_bit_instructions", "SPV_KHR_expect_assume", "SPV_KHR_integer_dot_product", "SPV_KHR_linkonce_odr", \
    "SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_non_semantic_info", "SPV_KHR_subgroup_rotate"

/* X(name without "SpvCapability") */
#define KC_SPIRV_CAPABILITIES(X) \
    X(Addresses) X(Linkage) X(Kernel) X(Vector16) X(Float16Buffer) X(Float16) X(Float64) X(Int8) X(Int16) X(Int64) \
    X(Int64Atomics) X(GenericPointer) X(UniformDecoration) X(ExpectAssumeKHR) X(BitInstructions) \
    X(ImageBasic) X(ImageReadWrite) X(LiteralSampler) X(Sampled1D) X(Image1D) X(SampledBuffer) X(ImageBuffer) \
    X(Groups) X(SubgroupDispatch) X(GroupNonUniform) X(GroupNonUniformVote) X(GroupNonUniformArithmetic) \
    X(GroupNonUniformBallot) X(GroupNonUniformShuffle) X(GroupNonUniformShuffleRelative) X(GroupNonUniformClustered) \
    X(GroupNonUniformRotateKHR) X(SubgroupShuffleINTEL) X(SubgroupBufferBlockIOINTEL) X(SubgroupImageBlockIOINTEL) \
    X(DotProduct) X(DotProductInput4x8Bit) X(DotProductInput4x8BitPacked) \
    X(AtomicFloat16AddEXT) X(AtomicFloat32AddEXT) X(AtomicFloat64AddEXT) \
    X(AtomicFloat16MinMaxEXT) X(AtomicFloat32MinMaxEXT) X(AtomicFloat64MinMaxEXT)
// clang-format on

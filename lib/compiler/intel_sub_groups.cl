/* The functions of cl_intel_subgroups and its companions, which Clang's own table lacks. */
#pragma clang system_header

#define __HK_BUILTIN __attribute__((overloadable, convergent))

#define __HK_SHUFFLES(type)                                         \
    __HK_BUILTIN type intel_sub_group_broadcast(type, uint);        \
    __HK_BUILTIN type intel_sub_group_shuffle(type, uint);          \
    __HK_BUILTIN type intel_sub_group_shuffle_xor(type, uint);      \
    __HK_BUILTIN type intel_sub_group_shuffle_up(type, type, uint); \
    __HK_BUILTIN type intel_sub_group_shuffle_down(type, type, uint);

#define __HK_VECTOR_SHUFFLES(type)                                    \
    __HK_SHUFFLES(type) __HK_SHUFFLES(type##2) __HK_SHUFFLES(type##3) \
    __HK_SHUFFLES(type##4) __HK_SHUFFLES(type##8) __HK_SHUFFLES(type##16)

#define __HK_COMBINING(type, suffix)                                \
    __HK_BUILTIN type intel_sub_group_reduce##suffix(type);         \
    __HK_BUILTIN type intel_sub_group_scan_inclusive##suffix(type); \
    __HK_BUILTIN type intel_sub_group_scan_exclusive##suffix(type);

#define __HK_NARROW(type) \
    __HK_VECTOR_SHUFFLES(type) __HK_COMBINING(type, _add) __HK_COMBINING(type, _min) __HK_COMBINING(type, _max)

#if __OPENCL_C_VERSION__ >= CL_VERSION_2_0
#define __HK_IF_READ_WRITE(declarations) declarations
#else
#define __HK_IF_READ_WRITE(declarations)
#endif

#define __HK_BLOCKS_OF(suffix, element, type)                                                               \
    __HK_BUILTIN type intel_sub_group_block_read##suffix(const __global element *);                         \
    __HK_BUILTIN void intel_sub_group_block_write##suffix(__global element *, type);                        \
    __HK_BUILTIN type intel_sub_group_block_read##suffix(__read_only image2d_t, int2);                      \
    __HK_BUILTIN void intel_sub_group_block_write##suffix(__write_only image2d_t, int2, type);              \
    __HK_IF_READ_WRITE(__HK_BUILTIN type intel_sub_group_block_read##suffix(__read_write image2d_t, int2);) \
    __HK_IF_READ_WRITE(__HK_BUILTIN void intel_sub_group_block_write##suffix(__read_write image2d_t, int2, type);)

#define __HK_BLOCKS(suffix, type)                                                     \
    __HK_BLOCKS_OF(suffix, type, type) __HK_BLOCKS_OF(suffix##2, type, type##2)       \
    __HK_BLOCKS_OF(suffix##4, type, type##4) __HK_BLOCKS_OF(suffix##8, type, type##8) \
    __HK_BLOCKS_OF(suffix##16, type, type##16)

__HK_NARROW(char)
__HK_NARROW(uchar)
__HK_NARROW(short)
__HK_NARROW(ushort)
__HK_VECTOR_SHUFFLES(int)
__HK_VECTOR_SHUFFLES(uint)
__HK_VECTOR_SHUFFLES(float)
__HK_SHUFFLES(long)
__HK_SHUFFLES(ulong)
__HK_SHUFFLES(double)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__HK_SHUFFLES(half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable

__HK_BLOCKS(, uint)
__HK_BLOCKS(_uc, uchar)
__HK_BLOCKS(_us, ushort)
__HK_BLOCKS(_ui, uint)
__HK_BLOCKS(_ul, ulong)

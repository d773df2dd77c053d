/* Makes the tests' subset of OpenCL C compile as plain C with Clang. Work-items run one at a time. */
#pragma once

#include "work_item.h"

#define kernel static
#define global
#define constant const
#define private
/* Pointers are spelt `local`, and the arrays that a group shares `__local`. */
#define local
#define __local static

static struct work_item *current_item;

#define get_global_id(dim) (current_item->global_id[dim])
#define get_local_id(dim) (current_item->local_id[dim])
#define get_group_id(dim) (current_item->group_id[dim])
#define get_global_size(dim) (current_item->global_size[dim])
#define get_global_offset(dim) (current_item->global_offset[dim])
#define get_local_size(dim) (current_item->local_size[dim])
#define get_num_groups(dim) (current_item->num_groups[dim])

enum { CLK_LOCAL_MEM_FENCE = 1, CLK_GLOBAL_MEM_FENCE = 2 };

static void barrier(int flags) {
    struct work_item *self = current_item;
    self->wait_at_barrier(self);
    current_item = self;
}

int printf(const char *format, ...);

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#define VECTOR(element, width)                                                                             \
    typedef element element##width __attribute__((ext_vector_type(width)));                                \
    __attribute__((overloadable)) static element##width vload##width(size_t offset, const element *base) { \
        element##width vector;                                                                             \
        for (int i = 0; i < (width); i++)                                                                  \
            vector[i] = base[(offset * (width)) + i];                                                      \
        return vector;                                                                                     \
    }

VECTOR(uchar, 4)
VECTOR(ushort, 2)
VECTOR(ushort, 8)
VECTOR(uint, 2)
VECTOR(uint, 3)
VECTOR(uint, 4)
VECTOR(ulong, 2)
VECTOR(float, 2)
VECTOR(float, 3)
VECTOR(float, 4)

#define convert_uchar4(x) __builtin_convertvector(x, uchar4)
#define convert_ushort2(x) __builtin_convertvector(x, ushort2)
#define convert_ushort8(x) __builtin_convertvector(x, ushort8)
#define convert_uint2(x) __builtin_convertvector(x, uint2)
#define convert_uint3(x) __builtin_convertvector(x, uint3)
#define convert_uint4(x) __builtin_convertvector(x, uint4)
#define convert_ulong2(x) __builtin_convertvector(x, ulong2)
#define convert_float2(x) __builtin_convertvector(x, float2)
#define convert_float3(x) __builtin_convertvector(x, float3)
#define convert_float4(x) __builtin_convertvector(x, float4)
#define as_uint(x)   \
    (((union {       \
         float real; \
         uint bits;  \
     }){x})          \
         .bits)
#define as_float(x) __builtin_bit_cast(float, (uint)(x))

static int convert_int_sat(double x) {
    return __builtin_isnan(x) ? 0 : (int)__builtin_fmin(__builtin_fmax(x, -0x1p31), 0x1p31 - 1);
}

#define min __builtin_elementwise_min
#define max __builtin_elementwise_max
#define popcount __builtin_popcountg
#define fabs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor
#define fma __builtin_elementwise_fma

#define atomic_add(pointer, value) __atomic_fetch_add(pointer, value, __ATOMIC_RELAXED)
#define atomic_sub(pointer, value) __atomic_fetch_sub(pointer, value, __ATOMIC_RELAXED)
#define atomic_and(pointer, value) __atomic_fetch_and(pointer, value, __ATOMIC_RELAXED)
#define atomic_or(pointer, value) __atomic_fetch_or(pointer, value, __ATOMIC_RELAXED)
#define atomic_xor(pointer, value) __atomic_fetch_xor(pointer, value, __ATOMIC_RELAXED)
#define atomic_min(pointer, value) __atomic_fetch_min(pointer, value, __ATOMIC_RELAXED)
#define atomic_max(pointer, value) __atomic_fetch_max(pointer, value, __ATOMIC_RELAXED)
#define atomic_xchg(pointer, value) __atomic_exchange_n(pointer, value, __ATOMIC_RELAXED)
#define atomic_inc(pointer) atomic_add(pointer, 1)
#define atomic_dec(pointer) atomic_sub(pointer, 1)
#define atomic_cmpxchg __sync_val_compare_and_swap

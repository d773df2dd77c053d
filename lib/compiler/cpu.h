/* The instruction sets that generated code may use. Needs no LLVM. */
#pragma once

#include <stdint.h>

/* With no bit set, the code uses SSE2. Each of AVX, AVX2 and AVX512 comes with those before it. */
enum kc_cpu_feature {
    KC_CPU_SSE4 = 1 << 0,
    KC_CPU_AVX = 1 << 1,
    KC_CPU_F16C = 1 << 2,
    KC_CPU_FMA = 1 << 3,
    KC_CPU_BMI = 1 << 4,
    KC_CPU_AVX2 = 1 << 5,
    KC_CPU_AVX512 = 1 << 6, /* F, CD, VL, BW and DQ. */
    KC_CPU_AVX512_VBMI = 1 << 7,
    KC_CPU_AVX512_VNNI = 1 << 8,
    KC_CPU_AVX512_POPCOUNT = 1 << 9,
    KC_CPU_SLOW_GATHER = 1 << 10,   /* Slower than a load for each lane. Masked loads are slow too. */
    KC_CPU_STREAMS_READS = 1 << 11, /* Reading memory once is fastest past the outer caches. */
};

/* What this CPU has, up to the level that HK_CPU allows. */
uint64_t kc_cpu_features(void);

/* The size of one vector register for floating-point arithmetic. */
static inline unsigned kc_cpu_vector_bytes(uint64_t features) {
    if (features & KC_CPU_AVX512)
        return 64;
    return features & KC_CPU_AVX ? 32 : 16;
}

/* Those that a kernel may require. */
#define KC_SUB_GROUP_SIZES 4, 8, 16, 32, 64

/* For a kernel that requires none. Code written for GPUs counts on at least 8. */
static inline unsigned kc_cpu_sub_group_size(uint64_t features) {
    return features & KC_CPU_AVX512 ? 16 : 8;
}

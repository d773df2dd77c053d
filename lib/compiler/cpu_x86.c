#include "compiler/cpu.h"

#include "core/env.h"

#include <sys/platform/x86.h>

/* The C library has already asked the CPU and the kernel, and CPUID is slow in a virtual machine. */
#define HAS CPU_FEATURE_ACTIVE

static uint64_t detect_avx512(void) {
    if (!(HAS(AVX512F) && HAS(AVX512CD) && HAS(AVX512VL) && HAS(AVX512BW) && HAS(AVX512DQ)))
        return 0;
    uint64_t features = KC_CPU_AVX512;
    if (HAS(AVX512_VBMI) && HAS(AVX512_VBMI2))
        features |= KC_CPU_AVX512_VBMI;
    if (HAS(AVX512_VNNI))
        features |= KC_CPU_AVX512_VNNI;
    if (HAS(AVX512_VPOPCNTDQ) && HAS(AVX512_BITALG))
        features |= KC_CPU_AVX512_POPCOUNT;
    return features;
}

uint64_t kc_cpu_features(void) {
    enum hk_cpu_cap cap = hk_env()->cpu;
    if (cap < HK_CPU_AVX2 || !(HAS(SSSE3) && HAS(SSE4_1) && HAS(SSE4_2) && HAS(POPCNT)))
        return 0;
    if (!HAS(AVX))
        return KC_CPU_SSE4;
    uint64_t features = KC_CPU_SSE4 | KC_CPU_AVX;
    if (HAS(F16C))
        features |= KC_CPU_F16C;
    if (HAS(FMA))
        features |= KC_CPU_FMA;
    if (HAS(BMI1) && HAS(BMI2) && HAS(LZCNT))
        features |= KC_CPU_BMI;
    if (!HAS(AVX2))
        return features;
    /* Only AMD has SSE4a, and its gathers became usable in the generation that brought VAES. */
    if (HAS(SSE4A) && !HAS(VAES))
        features |= KC_CPU_SLOW_GATHER;
    if (HAS(SSE4A))
        features |= KC_CPU_STREAMS_READS;
    bool takes_avx512 = cap >= HK_CPU_AVX512 && HAS(F16C) && HAS(FMA); /* LLVM takes AVX-512 to imply these. */
    return features | KC_CPU_AVX2 | (takes_avx512 ? detect_avx512() : 0);
}

/* Shields our arithmetic from the application's floating-point modes, and the application from our flags. */
#pragma once

#include <stdint.h>

#ifdef __x86_64__
#include <pmmintrin.h>

typedef uint32_t hk_fp_state;

/* Rounds to nearest, keeps denormals and masks traps. Returns what hk_fp_leave restores. */
static inline hk_fp_state hk_fp_enter(void) {
    const hk_fp_state saved = _mm_getcsr();
    if ((saved & ~(uint32_t)_MM_EXCEPT_MASK) != _MM_MASK_MASK)
        _mm_setcsr(_MM_MASK_MASK);
    return saved;
}

/* Reads and writes denormals as zero, where the CPU is faster that way. Returns what hk_fp_leave restores. */
static inline hk_fp_state hk_fp_enter_flushing(void) {
    const hk_fp_state saved = _mm_getcsr();
    _mm_setcsr(_MM_MASK_MASK | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
    return saved;
}

static inline void hk_fp_leave(hk_fp_state saved) {
    if (_mm_getcsr() != saved)
        _mm_setcsr(saved);
}
#else
#include <fenv.h>

typedef fenv_t hk_fp_state;

static inline hk_fp_state hk_fp_enter(void) {
    hk_fp_state saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

static inline hk_fp_state hk_fp_enter_flushing(void) {
    return hk_fp_enter();
}

static inline void hk_fp_leave(hk_fp_state saved) {
    fesetenv(&saved);
}
#endif

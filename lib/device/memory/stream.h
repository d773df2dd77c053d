/* Stores that bypass the caches, for x86-64. */
#pragma once

#include "core/util.h"

#include <emmintrin.h>

/* Copies whole, aligned cache lines to `to`. The offset of each line in `from` is masked with `wrap`. */
static inline void dev_stream_lines(unsigned char *to, const unsigned char *from, size_t size, size_t wrap) {
    enum { VECTORS = HK_CACHE_LINE / sizeof(__m128i) };
    for (size_t offset = 0; offset < size; offset += HK_CACHE_LINE) {
        const __m128i_u *source = (const __m128i_u *)(from + (offset & wrap));
        __m128i *target = (__m128i *)(to + offset);
#pragma GCC unroll 4
        for (int i = 0; i < VECTORS; i++)
            _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
}

/* Orders this thread's streamed stores before whatever it stores next. */
static inline void dev_stream_fence(void) {
    _mm_sfence();
}

/* Stores that bypass the caches, for x86-64. */
#pragma once

#include "core/util.h"

#include <emmintrin.h>
#include <string.h>
#include <sys/platform/x86.h>

enum { DEV_LINE_VECTORS = HK_CACHE_LINE / sizeof(__m128i), DEV_PREFETCH_BYTES = 8 * HK_CACHE_LINE };

/* Copies whole, aligned cache lines to `to`. */
static inline void dev_stream_lines(unsigned char *to, const unsigned char *from, size_t size) {
    /* AMD's cores, which alone have SSE4a, copy a tenth faster when the source too stays out of the outer caches.
     * On Intel's, this hint would take the second level's own prefetcher out of play. */
    const bool prefetches = CPU_FEATURE_ACTIVE(SSE4A);
    for (size_t offset = 0; offset < size; offset += HK_CACHE_LINE) {
        if (prefetches)
            _mm_prefetch((const char *)((uintptr_t)from + offset + DEV_PREFETCH_BYTES), _MM_HINT_NTA);
#pragma GCC unroll 4
        for (int i = 0; i < DEV_LINE_VECTORS; i++)
            _mm_stream_si128((__m128i *)(to + offset) + i, _mm_loadu_si128((const __m128i_u *)(from + offset) + i));
    }
}

/* Fills them with the two lines at `pattern` in turn. Those stay in registers, since loads would hold up the stores. */
static inline void dev_stream_pattern(unsigned char *to, const unsigned char *pattern, size_t size) {
    __m128i vectors[2 * DEV_LINE_VECTORS];
    memcpy(vectors, pattern, sizeof vectors);
    const size_t whole = size - (size % sizeof vectors);
    for (size_t offset = 0; offset < whole; offset += sizeof vectors) {
#pragma GCC unroll 8
        for (size_t i = 0; i < HK_COUNT(vectors); i++)
            _mm_stream_si128((__m128i *)(to + offset) + i, vectors[i]);
    }
    dev_stream_lines(to + whole, pattern, size - whole);
}

/* Orders this thread's streamed stores before whatever it stores next. */
static inline void dev_stream_fence(void) {
    _mm_sfence();
}

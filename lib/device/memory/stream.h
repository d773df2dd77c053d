/* Stores that bypass the caches, for x86-64. */
#pragma once

#include "core/util.h"

#include <emmintrin.h>
#include <string.h>

enum { DEV_LINE_VECTORS = HK_CACHE_LINE / sizeof(__m128i) };

/* Copies whole, aligned cache lines to `to`. */
static inline void dev_stream_lines(unsigned char *to, const unsigned char *from, size_t size) {
    for (size_t offset = 0; offset < size; offset += HK_CACHE_LINE) {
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

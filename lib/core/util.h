/* Small helpers that every component uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { HK_CACHE_LINE = 64 };

#define HK_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HK_CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))
#define HK_PRINTF(format_index, first_argument) __attribute__((format(printf, format_index, first_argument)))

/* Both evaluate their arguments twice. */
#define HK_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HK_MAX(a, b) ((a) > (b) ? (a) : (b))

/* `alignment` is a power of two. */
static inline uint64_t hk_align_up(uint64_t value, uint64_t alignment) {
    return (value + alignment - 1) & ~(alignment - 1);
}

static inline uint64_t hk_div_up(uint64_t value, uint64_t divisor) {
    return (value / divisor) + (value % divisor != 0);
}

/* Nanoseconds of CLOCK_MONOTONIC. */
uint64_t hk_now_ns(void);

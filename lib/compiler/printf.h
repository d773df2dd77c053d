/* What a kernel's printf writes for the host to format. Needs no LLVM. */
#pragma once

#include <stdint.h>

/* Imported by kernel objects. Returns `bytes` of room for one record in kc_launch.printf_stream, or NULL if the stream
 * is full, whereupon printf returns -1. Many threads call it at once. */
#define KC_PRINTF_RESERVE_SYMBOL "__kc_printf_reserve"
typedef void *kc_printf_reserve_fn(void *stream, uint64_t bytes);

/* Of a record, of each argument in it, and of their sizes. */
enum { KC_PRINTF_ALIGNMENT = 8 };

/* Followed by `arg_count` arguments. The format, like the argument of a %s, points into the program's memory. */
struct kc_printf_record {
    uint32_t size; /* With the arguments. */
    uint32_t arg_count;
    const char *format;
};

enum kc_printf_kind { KC_PRINTF_INTEGER, KC_PRINTF_FLOAT, KC_PRINTF_POINTER };

/* Followed by `element_count * element_bytes` bytes, then padding. This is the type that the kernel passed, after the
 * default promotions of scalars, whatever the format asks for. A float has 2, 4 or 8 bytes. */
struct kc_printf_arg {
    uint16_t kind;
    uint16_t element_bytes;
    uint32_t element_count;
};

/* From the start of one argument to the start of the next. */
static inline uint32_t kc_printf_arg_size(struct kc_printf_arg arg) {
    uint32_t data = arg.element_count * arg.element_bytes;
    return (uint32_t)sizeof arg + ((data + KC_PRINTF_ALIGNMENT - 1) / KC_PRINTF_ALIGNMENT * KC_PRINTF_ALIGNMENT);
}

/* What the work-items of a group do together: copies, broadcasts, reductions and scans. */
#include "compiler/builtins/library/library.h"

/* Slots have one size for all types, so that an item may refill its own while others still read theirs. */
struct scratch {
    ulong total;
    ulong slots[];
};

static local struct scratch *scratch(void) {
    return __kc_group_scratch();
}

static size_t group_items(void) {
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

/* Stays a call, so that the C library copies, and not a loop over bytes. */
static __attribute__((cold, noinline)) void copy_block(uchar *to, const uchar *from, size_t size) {
    __builtin_memcpy(to, from, size);
}

static void copy_element(uchar *to, const uchar *from, size_t size) {
    typedef uint __attribute__((may_alias)) word;
    if (size < sizeof(word))
        __builtin_memcpy(to, from, size);
#pragma nounroll
    for (size_t i = 0; i < size / sizeof(word); i++)
        ((word *)to)[i] = ((const word *)from)[i];
}

/* The body of the asynchronous copies. Strides count elements. wait_group_events is a barrier. */
BUILTIN void __kc_group_copy(uchar *to, const uchar *from, size_t count, size_t element_size, size_t to_stride,
                             size_t from_stride) {
    if (to_stride == 1 && from_stride == 1) {
        if (get_local_linear_id() == 0)
            copy_block(to, from, count * element_size);
        return;
    }
    for (size_t i = get_local_linear_id(); i < count; i += group_items())
        copy_element(to + i * to_stride * element_size, from + i * from_stride * element_size, element_size);
}

static void publish(ulong bits) {
    scratch()->slots[get_local_linear_id()] = bits;
    __kc_barrier();
}

static ulong broadcast(ulong bits, size_t x, size_t y, size_t z) {
    publish(bits);
    ulong result = scratch()->slots[(z * get_local_size(1) + y) * get_local_size(0) + x];
    __kc_barrier();
    return result;
}

/* Values are combined in an order that depends only on the size of the group, never on the vector width. A scan is
 * one pass by the first item. A reduction first has this many items sum a column each, which vectorizes. */
#define COLUMNS ((size_t)16)

#define SLOT(type, bits, index) as_##type((bits)scratch()->slots[index])

#define COMBINING_FUNCTIONS(type, bits, name, combine, identity)              \
    static void scan_##name##_##type(size_t count) {                          \
        if (get_local_linear_id() == 0) {                                     \
            type total = SLOT(type, bits, 0);                                 \
            scratch()->slots[0] = as_##bits((type)(identity));                \
            for (size_t i = 1; i < count; i++) {                              \
                type next = SLOT(type, bits, i);                              \
                scratch()->slots[i] = as_##bits(total);                       \
                total = combine(total, next);                                 \
            }                                                                 \
            scratch()->total = as_##bits(total);                              \
        }                                                                     \
        __kc_barrier();                                                       \
    }                                                                         \
    BUILTIN type work_group_reduce_##name(type value) {                       \
        publish(as_##bits(value));                                            \
        size_t column = get_local_linear_id();                                \
        if (column < COLUMNS) {                                               \
            type total = SLOT(type, bits, column);                            \
            for (size_t row = COLUMNS; row < group_items(); row += COLUMNS) { \
                if (row + column < group_items())                             \
                    total = combine(total, SLOT(type, bits, row + column));   \
            }                                                                 \
            scratch()->slots[column] = as_##bits(total);                      \
        }                                                                     \
        __kc_barrier();                                                       \
        scan_##name##_##type(min(group_items(), COLUMNS));                    \
        return as_##type((bits)scratch()->total);                             \
    }                                                                         \
    BUILTIN type work_group_scan_exclusive_##name(type value) {               \
        publish(as_##bits(value));                                            \
        scan_##name##_##type(group_items());                                  \
        return SLOT(type, bits, get_local_linear_id());                       \
    }                                                                         \
    BUILTIN type work_group_scan_inclusive_##name(type value) {               \
        type before = work_group_scan_exclusive_##name(value);                \
        return get_local_linear_id() == 0 ? value : combine(before, value);   \
    }

#define WRAPPING_SUM(a, b) ((ulong)(a) + (ulong)(b))
#define SUM(a, b) ((a) + (b))

/* half has none of its own, and so is summed in float. */
#define COLLECTIVE_FUNCTIONS(type, bits, sum, minimum, maximum, lowest, highest)  \
    COMBINING_FUNCTIONS(type, bits, add, sum, 0)                                  \
    COMBINING_FUNCTIONS(type, bits, min, minimum, highest)                        \
    COMBINING_FUNCTIONS(type, bits, max, maximum, lowest)                         \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y, size_t z) { \
        return as_##type((bits)broadcast(as_##bits(value), x, y, z));             \
    }                                                                             \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y) {           \
        return work_group_broadcast(value, x, y, 0);                              \
    }                                                                             \
    BUILTIN type work_group_broadcast(type value, size_t x) {                     \
        return work_group_broadcast(value, x, 0, 0);                              \
    }

COLLECTIVE_FUNCTIONS(int, uint, WRAPPING_SUM, min, max, INT_MIN, INT_MAX)
COLLECTIVE_FUNCTIONS(uint, uint, WRAPPING_SUM, min, max, 0, UINT_MAX)
COLLECTIVE_FUNCTIONS(long, ulong, WRAPPING_SUM, min, max, LONG_MIN, LONG_MAX)
COLLECTIVE_FUNCTIONS(ulong, ulong, WRAPPING_SUM, min, max, 0, ULONG_MAX)
COLLECTIVE_FUNCTIONS(float, uint, SUM, fmin, fmax, -INFINITY, INFINITY)
COLLECTIVE_FUNCTIONS(double, ulong, SUM, fmin, fmax, -INFINITY, INFINITY)

BUILTIN int work_group_all(int predicate) {
    return work_group_reduce_min(predicate != 0);
}

BUILTIN int work_group_any(int predicate) {
    return work_group_reduce_max(predicate != 0);
}

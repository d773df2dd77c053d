/* What the work-items of a group do together: copies, broadcasts, reductions and scans. */
#include "compiler/builtins/library/sub_group/lanes.h"

/* Each use starts with a barrier or with filling the slots, and reads only the total after its last barrier. */
#define TOTAL(type) (*(local type *)__kc_group_scratch())
#define SLOTS(type) ((local type *)((local uchar *)__kc_group_scratch() + 64))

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

/* A reduction has this many items combine a column each, which suits any vector width. */
#define COLUMNS 16U

/* After a barrier the sub-groups run in order, so a scan hands its total from each to the next. It is volatile
 * because the optimiser sees only one work-item. */
#define GENERAL_FUNCTIONS(type, ...)                                                                           \
    BUILTIN type __kc_group_reduce(int operation, type value) {                                                \
        uint id = get_local_linear_id();                                                                       \
        uint count = group_items();                                                                            \
        SLOTS(type)[id] = value;                                                                               \
        __kc_barrier();                                                                                        \
        if (id < COLUMNS) {                                                                                    \
            local type *column = &SLOTS(type)[id];                                                             \
            type total = *column;                                                                              \
            uint row = COLUMNS;                                                                                \
            for (; row + COLUMNS <= count; row += COLUMNS)                                                     \
                total = __kc_combine(operation, total, column[row]);                                           \
            if (row + id < count)                                                                              \
                total = __kc_combine(operation, total, column[row]);                                           \
            *column = total;                                                                                   \
        }                                                                                                      \
        __kc_barrier();                                                                                        \
        if (id == 0) {                                                                                         \
            type total = SLOTS(type)[0];                                                                       \
            for (uint i = 1; i < min(count, COLUMNS); i++)                                                     \
                total = __kc_combine(operation, total, SLOTS(type)[i]);                                        \
            TOTAL(type) = total;                                                                               \
        }                                                                                                      \
        __kc_barrier();                                                                                        \
        return TOTAL(type);                                                                                    \
    }                                                                                                          \
    BUILTIN type __kc_group_scan(int operation, type identity, type value, int is_inclusive) {                 \
        __kc_barrier();                                                                                        \
        type own = is_inclusive ? __kc_scan_inclusive(operation, identity, value)                              \
                                : __kc_scan_exclusive(operation, identity, value);                             \
        type total = sub_group_broadcast(is_inclusive ? own : __kc_combine(operation, own, value), LANES - 1); \
        type before = get_sub_group_id() ? TOTAL(volatile type) : NEUTRAL(type, operation, identity);          \
        TOTAL(volatile type) = __kc_combine(operation, before, total);                                         \
        return __kc_combine(operation, before, own);                                                           \
    }                                                                                                          \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y, size_t z) {                              \
        __kc_barrier();                                                                                        \
        if (get_local_linear_id() == (z * get_local_size(1) + y) * get_local_size(0) + x)                      \
            TOTAL(type) = value;                                                                               \
        __kc_barrier();                                                                                        \
        return TOTAL(type);                                                                                    \
    }                                                                                                          \
    BUILTIN type work_group_broadcast(type value, size_t x, size_t y) {                                        \
        return work_group_broadcast(value, x, y, 0);                                                           \
    }                                                                                                          \
    BUILTIN type work_group_broadcast(type value, size_t x) {                                                  \
        return work_group_broadcast(value, x, 0, 0);                                                           \
    }
COMBINED_TYPES(GENERAL_FUNCTIONS)

#define COMBINING_FUNCTIONS(type, name, operation, identity)               \
    BUILTIN type work_group_reduce_##name(type value) {                    \
        return __kc_group_reduce(operation, value);                        \
    }                                                                      \
    BUILTIN type work_group_scan_inclusive_##name(type value) {            \
        return __kc_group_scan(operation, (type)(identity), value, true);  \
    }                                                                      \
    BUILTIN type work_group_scan_exclusive_##name(type value) {            \
        return __kc_group_scan(operation, (type)(identity), value, false); \
    }

/* half has none of its own, and so is summed in float. */
#define COLLECTIVE_FUNCTIONS(type, bits, wide, lowest, highest) \
    COMBINING_FUNCTIONS(type, add, ADD, 0)                      \
    COMBINING_FUNCTIONS(type, min, MIN, highest)                \
    COMBINING_FUNCTIONS(type, max, MAX, lowest)
COMBINED_TYPES(COLLECTIVE_FUNCTIONS)

BUILTIN int work_group_all(int predicate) {
    return work_group_reduce_min(predicate != 0);
}

BUILTIN int work_group_any(int predicate) {
    return work_group_reduce_max(predicate != 0);
}

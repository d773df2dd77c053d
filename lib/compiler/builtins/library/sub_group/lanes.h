/* What the sub-group functions share. A sub-group is one vector, and its work-items are the lanes. */
#pragma once

#include "compiler/builtins/library/library.h"

#define LANES ((uint)__kc_query(KC_SUB_GROUP_SIZE))

/* X(type, its bits, the type that it is computed in, lowest, highest) */
#define WIDE_INTEGER_TYPES(X)                \
    X(int, uint, int, INT_MIN, INT_MAX)      \
    X(uint, uint, uint, 0, UINT_MAX)         \
    X(long, ulong, long, LONG_MIN, LONG_MAX) \
    X(ulong, ulong, ulong, 0, ULONG_MAX)

#define NARROW_INTEGER_TYPES(X)               \
    X(char, uchar, int, CHAR_MIN, CHAR_MAX)   \
    X(uchar, uchar, uint, 0, UCHAR_MAX)       \
    X(short, ushort, int, SHRT_MIN, SHRT_MAX) \
    X(ushort, ushort, uint, 0, USHRT_MAX)

/* Without half, whose arithmetic is derived from that of float. */
#define FLOATING_TYPES(X)                      \
    X(float, uint, float, -INFINITY, INFINITY) \
    X(double, ulong, double, -INFINITY, INFINITY)

#define INTEGER_TYPES(X) NARROW_INTEGER_TYPES(X) WIDE_INTEGER_TYPES(X)
#define COMBINED_TYPES(X) WIDE_INTEGER_TYPES(X) FLOATING_TYPES(X)

enum operation { ADD, MUL, MIN, MAX, AND, OR, XOR };

/* The identities that OpenCL names are not quite neutral: 0 loses the sign of -0, and an infinity hides a NaN. */
#define IS_FLOATING(type) ((type)0.5f != 0)
#define NEUTRAL(type, operation, identity) \
    (!IS_FLOATING(type) || (operation) == MUL ? (identity) : (type)((operation) == ADD ? -0.0f : NAN))

/* The operation is a constant once these are inlined. Only the values of active lanes count. */
#define DECLARE_COMBINING(type, ...)                                                        \
    BUILTIN type __kc_combine(int operation, type left, type right);                        \
    BUILTIN type __kc_reduce(int operation, type identity, type value);                     \
    BUILTIN type __kc_reduce_clusters(int operation, type identity, type value, uint size); \
    BUILTIN type __kc_scan_inclusive(int operation, type identity, type value);             \
    BUILTIN type __kc_scan_exclusive(int operation, type identity, type value);
COMBINED_TYPES(DECLARE_COMBINING)

/* Defines PREFIXreduce_NAME and the two scans. `operand` is an expression of `value`. */
#define REDUCE_AND_SCANS(prefix, name, type, wide, operation, identity, operand)  \
    BUILTIN type prefix##reduce_##name(type value) {                              \
        return __kc_reduce(operation, (wide)(identity), (wide)(operand));         \
    }                                                                             \
    BUILTIN type prefix##scan_inclusive_##name(type value) {                      \
        return __kc_scan_inclusive(operation, (wide)(identity), (wide)(operand)); \
    }                                                                             \
    BUILTIN type prefix##scan_exclusive_##name(type value) {                      \
        return __kc_scan_exclusive(operation, (wide)(identity), (wide)(operand)); \
    }

#define NON_UNIFORM_FUNCTIONS(name, type, wide, operation, identity, operand)                \
    REDUCE_AND_SCANS(sub_group_non_uniform_, name, type, wide, operation, identity, operand) \
    BUILTIN type sub_group_clustered_reduce_##name(type value, uint size) {                  \
        return __kc_reduce_clusters(operation, (wide)(identity), (wide)(operand), size);     \
    }

static inline uint first_active_lane(void) {
    return __builtin_ctzl(__kc_lanes_ballot(true));
}

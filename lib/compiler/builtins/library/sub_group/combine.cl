/* Reductions and scans across lanes, in one step for each bit of a lane's number.
 * Inactive lanes are given a neutral value and then take part, so the code must stay straight once constants fold. */
#include "compiler/builtins/library/sub_group/lanes.h"

#define EACH_DISTANCE(distance, limit) \
    _Pragma("unroll") for (uint distance = 1; distance < 64; distance *= 2) if (distance < (limit))

#define COMBINING(type, bits, ...)                                                                \
    HELPER type fill(type value, type if_inactive) {                                              \
        return as_##type(__kc_lanes_fill_##bits(as_##bits(value), as_##bits(if_inactive)));       \
    }                                                                                             \
    HELPER type from_lane(type value, uint lane) {                                                \
        return as_##type(__kc_lanes_shuffle_##bits(as_##bits(value), lane));                      \
    }                                                                                             \
    HELPER type from_below(type value, uint distance, type if_none) {                             \
        uint lane = __kc_lanes_id();                                                              \
        type below = from_lane(value, lane - distance);                                           \
        return lane < distance ? if_none : below;                                                 \
    }                                                                                             \
    BUILTIN type __kc_reduce_clusters(int operation, type identity, type value, uint size) {      \
        value = fill(value, NEUTRAL(type, operation, identity));                                  \
        EACH_DISTANCE(distance, min(size, LANES))                                                 \
            value = __kc_combine(operation, value, from_lane(value, __kc_lanes_id() ^ distance)); \
        return value;                                                                             \
    }                                                                                             \
    BUILTIN type __kc_reduce(int operation, type identity, type value) {                          \
        return from_lane(__kc_reduce_clusters(operation, identity, value, LANES), 0);             \
    }                                                                                             \
    BUILTIN type __kc_scan_inclusive(int operation, type identity, type value) {                  \
        type nothing = NEUTRAL(type, operation, identity);                                        \
        value = fill(value, nothing);                                                             \
        EACH_DISTANCE(distance, LANES)                                                            \
            value = __kc_combine(operation, from_below(value, distance, nothing), value);         \
        return value;                                                                             \
    }                                                                                             \
    BUILTIN type __kc_scan_exclusive(int operation, type identity, type value) {                  \
        type before = from_below(__kc_scan_inclusive(operation, identity, value), 1, identity);   \
        return __kc_combine(operation, identity, before);                                         \
    }
COMBINED_TYPES(COMBINING)

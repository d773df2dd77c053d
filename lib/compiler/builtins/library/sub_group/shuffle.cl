/* Moves between lanes. A lane's number counts modulo the size of the sub-group. */
#include "compiler/builtins/library/sub_group/lanes.h"

/* Narrow types are widened to the lanes that x86 permutes best. */
static ulong shuffle_bits(ulong bits, size_t bytes, uint lane) {
    return bytes > sizeof(uint) ? __kc_lanes_shuffle_ulong(bits, lane) : __kc_lanes_shuffle_uint(bits, lane);
}

static uint rotated_lane(int delta, uint cluster_size) {
    uint lane = __kc_lanes_id();
    return (lane & -cluster_size) | ((lane + delta) & (cluster_size - 1));
}

#define MOVE(type, name, source, ...)                    \
    BUILTIN type name(type value, ##__VA_ARGS__) {       \
        return sub_group_shuffle(value, (uint)(source)); \
    }

#define SHUFFLES(type, bits, ...)                                                           \
    BUILTIN type sub_group_shuffle(type value, uint lane) {                                 \
        return as_##type((bits)shuffle_bits(as_##bits(value), sizeof value, lane));         \
    }                                                                                       \
    MOVE(type, sub_group_broadcast, lane, uint lane)                                        \
    MOVE(type, sub_group_non_uniform_broadcast, lane, uint lane)                            \
    MOVE(type, sub_group_broadcast_first, first_active_lane())                              \
    MOVE(type, sub_group_shuffle_xor, __kc_lanes_id() ^ mask, uint mask)                    \
    MOVE(type, sub_group_shuffle_up, __kc_lanes_id() - delta, uint delta)                   \
    MOVE(type, sub_group_shuffle_down, __kc_lanes_id() + delta, uint delta)                 \
    MOVE(type, sub_group_rotate, __kc_lanes_id() + delta, int delta)                        \
    MOVE(type, sub_group_clustered_rotate, rotated_lane(delta, size), int delta, uint size) \
    MOVE(type, intel_sub_group_broadcast, lane, uint lane)                                  \
    MOVE(type, intel_sub_group_shuffle, lane, uint lane)                                    \
    MOVE(type, intel_sub_group_shuffle_xor, __kc_lanes_id() ^ mask, uint mask)              \
    HELPER type from_either(type current, type other, uint lane) {                          \
        type from_current = sub_group_shuffle(current, lane);                               \
        type from_other = sub_group_shuffle(other, lane);                                   \
        return lane < LANES ? from_current : from_other;                                    \
    }                                                                                       \
    BUILTIN type intel_sub_group_shuffle_up(type previous, type current, uint delta) {      \
        return from_either(current, previous, __kc_lanes_id() - delta);                     \
    }                                                                                       \
    BUILTIN type intel_sub_group_shuffle_down(type current, type next, uint delta) {        \
        return from_either(current, next, __kc_lanes_id() + delta);                         \
    }
INTEGER_TYPES(SHUFFLES)
FLOATING_TYPES(SHUFFLES)
SHUFFLES(half, ushort, float)

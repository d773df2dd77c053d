/* Votes and ballots. A sub-group has at most 64 lanes, so the upper half of a ballot is empty. */
#include "compiler/builtins/library/sub_group/lanes.h"

BUILTIN int sub_group_non_uniform_any(int predicate) {
    return __kc_lanes_ballot(predicate) != 0;
}

BUILTIN int sub_group_non_uniform_all(int predicate) {
    return !sub_group_non_uniform_any(!predicate);
}

BUILTIN int sub_group_any(int predicate) {
    return sub_group_non_uniform_any(predicate);
}

BUILTIN int sub_group_all(int predicate) {
    return sub_group_non_uniform_all(predicate);
}

BUILTIN int sub_group_elect(void) {
    return get_sub_group_local_id() == first_active_lane();
}

#define ALL_EQUAL(type, ...)                                                         \
    BUILTIN int sub_group_non_uniform_all_equal(type value) {                        \
        return sub_group_non_uniform_all(value == sub_group_broadcast_first(value)); \
    }
INTEGER_TYPES(ALL_EQUAL)
FLOATING_TYPES(ALL_EQUAL)

static uint4 to_ballot(ulong bits) {
    return (uint4)((uint)bits, (uint)(bits >> 32), 0, 0);
}

/* Even those that a short sub-group lacks. */
static ulong all_lanes(void) {
    return ULONG_MAX >> (64 - LANES);
}

static ulong from_ballot(uint4 ballot) {
    return ((ulong)ballot.y << 32 | ballot.x) & all_lanes();
}

static ulong own_lane(void) {
    return 1UL << get_sub_group_local_id();
}

static ulong lower_lanes(void) {
    return own_lane() - 1;
}

BUILTIN uint4 sub_group_ballot(int predicate) {
    return to_ballot(__kc_lanes_ballot(predicate));
}

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index) {
    return (ballot[index / 32 % 4] >> index) & 1;
}

BUILTIN int sub_group_inverse_ballot(uint4 ballot) {
    return sub_group_ballot_bit_extract(ballot, get_sub_group_local_id());
}

BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) {
    return popcount(from_ballot(ballot));
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) {
    ulong bits = from_ballot(ballot) & lower_lanes();
    return LANES > 32 ? popcount(bits) : popcount((uint)bits);
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) {
    return sub_group_ballot_exclusive_scan(ballot) + sub_group_inverse_ballot(ballot);
}

BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) {
    return ctz(from_ballot(ballot));
}

BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) {
    return 63 - clz(from_ballot(ballot));
}

BUILTIN uint4 get_sub_group_eq_mask(void) {
    return to_ballot(own_lane());
}

BUILTIN uint4 get_sub_group_lt_mask(void) {
    return to_ballot(lower_lanes());
}

BUILTIN uint4 get_sub_group_le_mask(void) {
    return to_ballot(lower_lanes() | own_lane());
}

BUILTIN uint4 get_sub_group_ge_mask(void) {
    return to_ballot(all_lanes() & ~lower_lanes());
}

BUILTIN uint4 get_sub_group_gt_mask(void) {
    return to_ballot(all_lanes() & ~lower_lanes() & ~own_lane());
}

/* Where a work-item lies among the sub-groups, and the sub-group's barrier. */
#include "compiler/builtins/library/sub_group/lanes.h"

static uint items(int size_query) {
    return __kc_query(size_query) * __kc_query(size_query + 1) * __kc_query(size_query + 2);
}

BUILTIN uint get_max_sub_group_size(void) {
    return LANES;
}

BUILTIN uint get_sub_group_size(void) {
    return min(LANES, items(KC_LOCAL_SIZE) - (uint)__kc_query(KC_SUB_GROUP_START));
}

BUILTIN uint get_num_sub_groups(void) {
    return (items(KC_LOCAL_SIZE) + LANES - 1) / LANES;
}

BUILTIN uint get_enqueued_num_sub_groups(void) {
    return (items(KC_ENQUEUED_LOCAL_SIZE) + LANES - 1) / LANES;
}

BUILTIN uint get_sub_group_id(void) {
    return (uint)__kc_query(KC_SUB_GROUP_START) / LANES;
}

BUILTIN uint get_sub_group_local_id(void) {
    return __kc_query(KC_SUB_GROUP_LANE);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) {
    (void)flags;
    __kc_lanes_barrier();
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    atomic_work_item_fence(flags, memory_order_release, scope);
    __kc_lanes_barrier();
    atomic_work_item_fence(flags, memory_order_acquire, scope);
}

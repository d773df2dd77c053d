/* Fences. A group runs on one thread, so within it only the compiler could reorder accesses. */
#include "compiler/builtins/library/library.h"

static bool reaches_other_groups(cl_mem_fence_flags flags, memory_scope scope) {
    bool wide = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
    return wide && (flags & (CLK_GLOBAL_MEM_FENCE | CLK_IMAGE_MEM_FENCE));
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (reaches_other_groups(flags, scope))
        __atomic_thread_fence(order);
    else
        __atomic_signal_fence(order);
}

/* These promise only the group's scope, but OpenCL 1.x has no wider fence, so programs use them between groups. */
BUILTIN void mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);
}

BUILTIN void read_mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_acquire, memory_scope_device);
}

BUILTIN void write_mem_fence(cl_mem_fence_flags flags) {
    atomic_work_item_fence(flags, memory_order_release, memory_scope_device);
}

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    if (reaches_other_groups(flags, scope))
        __atomic_thread_fence(memory_order_release);
    __kc_barrier();
    if (reaches_other_groups(flags, scope))
        __atomic_thread_fence(memory_order_acquire);
}

/* Which memory a generic pointer points to. All address spaces share the host's addresses, so the address decides. */
#include "compiler/builtins/library/library.h"

static bool is_between(ulong address, enum kc_query start, enum kc_query end) {
    return address - __kc_query(start) < __kc_query(end) - __kc_query(start);
}

static bool is_local(ulong address) {
    return is_between(address, KC_LOCAL_START, KC_PRIVATE_START);
}

static bool is_private(ulong address) {
    return is_between(address, KC_PRIVATE_START, KC_PRIVATE_END);
}

BUILTIN local void *__to_local(void *pointer) {
    ulong address = (ulong)pointer;
    return (local void *)(is_local(address) ? address : 0);
}

BUILTIN private void *__to_private(void *pointer) {
    ulong address = (ulong)pointer;
    return (private void *)(is_private(address) ? address : 0);
}

BUILTIN global void *__to_global(void *pointer) {
    ulong address = (ulong)pointer;
    return (global void *)(is_local(address) || is_private(address) ? 0 : address);
}

BUILTIN cl_mem_fence_flags get_fence(const void *pointer) {
    return is_local((ulong)pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

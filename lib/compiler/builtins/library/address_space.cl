/* Which memory a generic pointer points to. All address spaces share the host's addresses, so the address decides. */
#include "compiler/builtins/library/library.h"

bool __kc_is_local(ulong address) __attribute__((const));
bool __kc_is_private(ulong address) __attribute__((const));

BUILTIN local void *__to_local(void *pointer) {
    ulong address = (ulong)pointer;
    return (local void *)(__kc_is_local(address) ? address : 0);
}

BUILTIN private void *__to_private(void *pointer) {
    ulong address = (ulong)pointer;
    return (private void *)(__kc_is_private(address) ? address : 0);
}

BUILTIN global void *__to_global(void *pointer) {
    ulong address = (ulong)pointer;
    return (global void *)(__kc_is_local(address) || __kc_is_private(address) ? 0 : address);
}

BUILTIN cl_mem_fence_flags get_fence(const void *pointer) {
    return __kc_is_local((ulong)pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

/* Hooks: the functions that the layer puts into the loader's tables, and the state of one call through them.
 *
 *     ZEV_HOOK(Fence, Reset, ze_fence_handle_t handle) {
 *         ZEV_CALL(zeFenceReset, ZEV_PLAIN);
 *         struct zev_event *fence = zev_call_find(&call, ZEV_FENCE, handle);
 *         return ZEV_FORWARD(handle);
 *     }
 */
#pragma once

#include "ze/api.h"
#include "zevalidate/columns.h"
#include "zevalidate/tracker.h"

#include <stdatomic.h>
#include <sys/types.h>

struct zev_hook {
    const char *name;
    enum hk_ze_table table; /* HK_ZE_TABLE_COUNT for a function that is only handed out by name. */
    unsigned slot;
    hk_ze_function *function;
    _Atomic(hk_ze_function *) next;
    _Atomic uint64_t successes; /* Of a call that creates or destroys. */
    _Atomic uint64_t route;     /* See caller.c. */
};

/* The linker gathers a pointer to each hook between these. */
extern struct zev_hook *const zev_hooks_begin[] __asm__("__start_zev_hooks");
extern struct zev_hook *const zev_hooks_end[] __asm__("__stop_zev_hooks");

/* NULL if the layer has none of that name. */
struct zev_hook *zev_hook_named(const char *name);

#define ZEV_REGISTER_HOOK(function, table, slot)                                                          \
    static struct zev_hook about_##function = {#function, table, slot, (hk_ze_function *)hook_##function, \
                                               .next = NULL};                                             \
    [[gnu::used, gnu::section("zev_hooks")]] static struct zev_hook *const entry_##function = &about_##function

/* Starts the definition of a hook, which must be of the function type `type`. */
#define ZEV_DEFINE_HOOK(function, type, table, slot, ...) \
    static type hook_##function;                          \
    ZEV_REGISTER_HOOK(function, table, slot);             \
    static ze_result_t hook_##function(__VA_ARGS__)

#define ZEV_TABLE_HOOK(function, table, member, ...)                                                                \
    ZEV_DEFINE_HOOK(function, typeof(function), HK_ZE_TABLE_##table,                                                \
                    (offsetof(ze_dditable_t, table.pfn##member) - offsetof(ze_dditable_t, table)) / sizeof(void *), \
                    __VA_ARGS__)

/* For zeTABLEMEMBER of API 1.4, and for a function of ze/api.h. */
#define ZEV_HOOK(table, member, ...) ZEV_TABLE_HOOK(ze##table##member, table, member, __VA_ARGS__)
#define ZEV_LATER_HOOK(function, ...)                                                                            \
    ZEV_DEFINE_HOOK(function, hk_##function##_fn, (enum hk_ze_table)ZEV_TABLE_OF_##function, HK_SLOT_##function, \
                    __VA_ARGS__)

#define X(function, table, ...) enum { ZEV_TABLE_OF_##function = HK_ZE_TABLE_##table };
HK_ZE_LATER_FUNCTIONS(X)
#undef X

/* What lies beneath a hook: the driver, or another layer. */
#define ZEV_NEXT(function) ((typeof(&hook_##function))about_##function.next)

enum zev_role { ZEV_PLAIN, ZEV_APPENDS, ZEV_CREATES, ZEV_DESTROYS };

struct zev_object;

struct zev_call {
    struct zev_hook *hook;
    const void *site; /* In the application. */
    pid_t thread;
    enum zev_role role;
    bool refused; /* It names a destroyed handle, which the driver must not see. */
    bool succeeded;
    /* The objects found so far, each with a reference that lasts until the call ends. */
    uint32_t held_count;
    uint32_t held_capacity;
    uint32_t handed_on; /* The references to so many of the first have gone to a list. */
    struct zev_object **held;
    struct zev_object *few[12];
    struct zev_readings readings;
};

/* Declares `call` and `next`. */
#define ZEV_CALL(function, role)                         \
    auto const next = ZEV_NEXT(function);                \
    [[gnu::cleanup(zev_call_end)]] struct zev_call call; \
    zev_call_begin(&call, &about_##function, role, __builtin_return_address(0), __builtin_dwarf_cfa())

#define ZEV_REFUSAL ZE_RESULT_ERROR_INVALID_NULL_HANDLE
#define ZEV_FORWARD(...) (zev_call_enter(&call) ? zev_call_leave(&call, next(__VA_ARGS__)) : ZEV_REFUSAL)

void zev_call_begin(struct zev_call *call, struct zev_hook *hook, enum zev_role role, const void *return_address,
                    const void *frame);
void zev_call_end(struct zev_call *call);

/* Around the driver's part. The first returns false if the call is refused; the second returns its argument. */
bool zev_call_enter(struct zev_call *call);
ze_result_t zev_call_leave(struct zev_call *call, ze_result_t result);

/* Takes over a reference. */
void zev_call_hold(struct zev_call *call, struct zev_object *object);

/* Returns the live object for a handle, which the call then holds, or NULL. Reports a destroyed one, and refuses the
 * call. A handle that the layer has never seen is the driver's to judge. */
void *zev_call_find(struct zev_call *call, enum zev_type type, const void *handle);

void zev_call_after_fork(void);

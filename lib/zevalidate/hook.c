#include "zevalidate/hook.h"

#include "zevalidate/caller.h"
#include "zevalidate/lifetime.h"
#include "zevalidate/settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static thread_local pid_t this_thread;

struct zev_hook *zev_hook_named(const char *name) {
    for (struct zev_hook *const *hook = zev_hooks_begin; hook != zev_hooks_end; hook++)
        if (strcmp((*hook)->name, name) == 0)
            return *hook;
    return NULL;
}

void zev_call_after_fork(void) {
    this_thread = 0;
}

void zev_call_begin(struct zev_call *call, struct zev_hook *hook, enum zev_role role, const void *return_address,
                    const void *frame) {
    if (!this_thread)
        this_thread = gettid();
    call->hook = hook;
    call->site = zev_caller(&hook->route, return_address, frame);
    call->thread = this_thread;
    call->role = role;
    call->refused = call->succeeded = false;
    call->held_count = call->handed_on = 0;
    call->held_capacity = HK_COUNT(call->few);
    call->held = call->few;
}

bool zev_call_enter(struct zev_call *call) {
    if (zev_settings.tracker && call->role != ZEV_PLAIN)
        zev_tracker_before(call);
    return !call->refused;
}

ze_result_t zev_call_leave(struct zev_call *call, ze_result_t result) {
    call->succeeded = result == ZE_RESULT_SUCCESS;
    if (call->succeeded && zev_settings.tracker && call->role != ZEV_PLAIN)
        zev_tracker_after(call);
    if (call->succeeded && call->role >= ZEV_CREATES)
        call->hook->successes++;
    return result;
}

void zev_call_end(struct zev_call *call) {
    if (call->succeeded && zev_settings.tracker && call->role != ZEV_PLAIN)
        zev_tracker_record(call);
    for (uint32_t i = call->handed_on; i < call->held_count; i++)
        zev_unref(call->held[i]);
    if (call->held != call->few)
        free(call->held);
}

void zev_call_hold(struct zev_call *call, struct zev_object *object) {
    if (call->held_count == call->held_capacity) {
        call->held_capacity *= 2;
        struct zev_object **more = hk_allocated(calloc(call->held_capacity, sizeof *more));
        memcpy(more, call->held, call->held_count * sizeof *more);
        if (call->held != call->few)
            free(call->held);
        call->held = more;
    }
    call->held[call->held_count++] = object;
}

void *zev_call_find(struct zev_call *call, enum zev_type type, const void *handle) {
    __builtin_prefetch(handle); /* The driver reads it next, so its cache miss can overlap ours. */
    struct zev_object *object = zev_object_find(type, handle);
    if (object && object->dead) {
        call->refused |= zev_report_use_after_destroy(call, object, NULL);
        zev_unref(object);
        return NULL;
    }
    if (object)
        zev_call_hold(call, object);
    return object;
}

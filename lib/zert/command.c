#include "zert/command.h"

#include "compiler/abi.h"

#include <stdlib.h>
#include <string.h>

ze_result_t zert_command_init(struct zert_command *command, const struct zert_work *work, HK_ZE_EVENTS) {
    if (signal && !zert_find(signal, &zert_event_type))
        return zert_bad_handle(&zert_event_type, signal);
    if (wait_count && !waits)
        return zert_fail(ZE_RESULT_ERROR_INVALID_SIZE, "phWaitEvents is NULL, but its length is %u", wait_count);
    for (uint32_t i = 0; i < wait_count; i++)
        if (!zert_find(waits[i], &zert_event_type))
            return zert_bad_handle(&zert_event_type, waits[i]);
    *command = (struct zert_command){.work = work ? *work : (struct zert_work){},
                                     .signal = (struct zert_event *)signal,
                                     .wait_count = wait_count,
                                     .waits = (struct zert_event *const *)waits};
    return ZE_RESULT_SUCCESS;
}

void zert_command_run_observed(const struct zert_command *command, struct zert_context *context,
                               const struct zert_step *step, struct zert_track *track) {
    const struct zert_work *work = &command->work;
    const bool timed = command->signal && command->signal->timed;
    const uint64_t traced_from_ns = track ? hk_now_ns() : 0;
    ze_kernel_timestamp_data_t times = {.kernelStart = timed ? zert_timestamp() : 0};
    zert_work_run(work, context);
    if (timed)
        times.kernelEnd = zert_timestamp();
    if (track && work->ops)
        hk_trace_span(&(struct hk_span){"command", work->name ?: work->ops->name, NULL, traced_from_ns}, &track->spans);
    if (command->signal)
        zert_event_signal(command->signal, step, times);
}

static void free_command(struct zert_command *command) {
    if (command->work.ops && command->work.ops->release)
        command->work.ops->release(command->work.payload);
    if (command->signal)
        hk_object_unref(&command->signal->base);
    for (uint32_t i = 0; i < command->wait_count; i++)
        hk_object_unref(&command->waits[i]->base);
    free(command);
}

/* One block holds the command, its waits, its payload and the extra bytes. */
static struct zert_command *copy_command(const struct zert_command *command) {
    const struct zert_work *work = &command->work;
    const size_t waits_size = command->wait_count * sizeof(struct zert_event *);
    const size_t payload_offset = hk_align_up(sizeof *command + waits_size, alignof(max_align_t));
    const size_t extra_offset = payload_offset + work->payload_size;
    struct zert_command *copy = malloc(extra_offset + (work->extra_size ? work->extra_size + KC_ARENA_ALIGNMENT : 0));
    if (!copy)
        return NULL;
    struct zert_event **waits = (struct zert_event **)(copy + 1);
    *copy = *command;
    copy->waits = waits;
    for (uint32_t i = 0; i < command->wait_count; i++)
        hk_object_ref(&(waits[i] = command->waits[i])->base);
    if (copy->signal)
        hk_object_ref(&copy->signal->base);
    if (!work->ops)
        return copy;
    copy->work.payload = memcpy((char *)copy + payload_offset, work->payload, work->payload_size);
    void *extra = (void *)hk_align_up((uintptr_t)copy + extra_offset, KC_ARENA_ALIGNMENT);
    if (!work->ops->keep || work->ops->keep(copy->work.payload, extra))
        return copy;
    free_command(copy);
    return NULL;
}

static void destroy_script(struct hk_object *object) {
    for (struct zert_command *command = ((struct zert_script *)object)->first, *next; command; command = next) {
        next = command->next;
        free_command(command);
    }
}

static struct hk_type script_type = {.name = "script", .size = sizeof(struct zert_script), .destroy = destroy_script};

struct zert_script *zert_script_create(struct zert_context *context) {
    return hk_object_create_internal(&script_type, &context->base, NULL);
}

ze_result_t zert_script_add(struct zert_script *script, const struct zert_command *command) {
    struct zert_command *copy = copy_command(command);
    if (!copy)
        return zert_no_memory();
    *(script->last ? &script->last->next : &script->first) = copy;
    script->last = copy;
    return ZE_RESULT_SUCCESS;
}

#include "clrt/command.h"

#include <stdlib.h>
#include <string.h>

bool clrt_work_keep(struct clrt_work *work, const struct clrt_command *command, void *room, size_t room_size) {
    *work = (struct clrt_work){0};
    if (!command->ops)
        return true;
    const size_t size = command->payload_size + (command->extra_size ? command->extra_size + CLRT_EXTRA_ALIGNMENT : 0);
    const bool on_heap = size > room_size;
    char *payload = on_heap ? malloc(size) : room;
    if (on_heap && !payload)
        return false;
    if (command->payload_size)
        memcpy(payload, command->payload, command->payload_size);
    if (command->ops->keep)
        command->ops->keep(payload,
                           (void *)hk_align_up((uintptr_t)payload + command->payload_size, CLRT_EXTRA_ALIGNMENT));
    *work = (struct clrt_work){.ops = command->ops, .payload = payload, .on_heap = on_heap};
    return true;
}

cl_int clrt_work_prepare(const struct clrt_work *work) {
    return work->ops && work->ops->prepare ? work->ops->prepare(work->payload) : CL_SUCCESS;
}

cl_int clrt_work_run(const struct clrt_work *work, const struct clrt_run *run) {
    return work->ops && work->ops->run ? work->ops->run(work->payload, run) : CL_SUCCESS;
}

void clrt_work_release(const struct clrt_work *work) {
    if (work->ops && work->ops->release)
        work->ops->release(work->payload);
    if (work->on_heap)
        free(work->payload);
}

/* Commands in HK_TRACE. */
#include "clrt/command.h"

#define NAMED(type) {CL_COMMAND_##type, #type}

/* Of the commands that have work to do. */
static const struct {
    cl_command_type type;
    const char *name;
} types[] = {
    NAMED(COMMAND_BUFFER_KHR),
    NAMED(COPY_BUFFER),
    NAMED(COPY_BUFFER_RECT),
    NAMED(COPY_BUFFER_TO_IMAGE),
    NAMED(COPY_IMAGE),
    NAMED(COPY_IMAGE_TO_BUFFER),
    NAMED(FILL_BUFFER),
    NAMED(FILL_IMAGE),
    NAMED(MEMCPY_INTEL),
    NAMED(MEMFILL_INTEL),
    NAMED(NATIVE_KERNEL),
    NAMED(NDRANGE_KERNEL),
    NAMED(READ_BUFFER),
    NAMED(READ_BUFFER_RECT),
    NAMED(READ_IMAGE),
    NAMED(SVM_FREE),
    NAMED(SVM_MEMCPY),
    NAMED(SVM_MEMFILL),
    NAMED(TASK),
    NAMED(WRITE_BUFFER),
    NAMED(WRITE_BUFFER_RECT),
    NAMED(WRITE_IMAGE),
};

static const char *type_name(cl_command_type type) {
    for (size_t i = 0; i < HK_COUNT(types); i++)
        if (types[i].type == type)
            return types[i].name;
    return "command";
}

void clrt_work_trace(const struct clrt_work *work, cl_command_type type, struct clrt_queue *queue, uint64_t start_ns) {
    if (!work->ops)
        return;
    const char *name = work->ops->name ? work->ops->name(work->payload) : type_name(type);
    hk_trace_span(&(struct hk_span){"command", name, NULL, start_ns}, &queue->track);
}

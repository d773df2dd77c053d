#include "clrt/memory/transfer.h"

#include "device/checker.h"

#include <stdckdint.h>
#include <string.h>

struct transfer {
    struct clrt_mem *objects[2]; /* Either may be NULL. */
    struct dev_transfer work;
};

static cl_int run_transfer(const void *payload, const struct clrt_run *run) {
    const struct transfer *transfer = payload;
    if (dev_checker)
        dev_checker->transferred(&transfer->work, (bool[]){transfer->objects[0], transfer->objects[1]});
    dev_transfer_run(&transfer->work, run->alone ? NULL : &run->workers);
    return CL_SUCCESS;
}

static void keep_transfer(void *payload, void *extra) {
    (void)extra;
    const struct transfer *transfer = payload;
    for (size_t i = 0; i < HK_COUNT(transfer->objects); i++)
        if (transfer->objects[i])
            hk_object_ref(&transfer->objects[i]->base);
}

static void release_transfer(void *payload) {
    const struct transfer *transfer = payload;
    for (size_t i = 0; i < HK_COUNT(transfer->objects); i++)
        if (transfer->objects[i])
            hk_object_unref(&transfer->objects[i]->base);
}

/* Leaves the pattern's bytes alone, as clearing them would show in the cost of a small copy. */
static void describe(struct transfer *transfer, const struct clrt_side *to, const struct clrt_side *from,
                     struct dev_box extent) {
    transfer->objects[0] = to->mem;
    transfer->objects[1] = from->mem;
    transfer->work.extent = extent;
    transfer->work.to = to->view;
    transfer->work.from = from->view;
    transfer->work.pattern_size = 0;
}

static void submit(struct clrt_call *call, const struct transfer *transfer) {
    static const struct clrt_command_ops ops = {
        .run = run_transfer, .keep = keep_transfer, .release = release_transfer};
    clrt_call_submit(call, &(struct clrt_command){.ops = &ops,
                                                  .payload = transfer,
                                                  .payload_size = sizeof *transfer,
                                                  .cost_ns = dev_transfer_cost_ns(&transfer->work)});
}

void clrt_submit_host_transfer(struct clrt_call *call, enum clrt_host_access access, const struct clrt_side *object,
                               const struct clrt_side *host, struct dev_box extent) {
    if (!clrt_check_host_access(call, object->mem, access))
        return;
    struct transfer transfer;
    if (access == CLRT_HOST_READS)
        describe(&transfer, host, object, extent);
    else
        describe(&transfer, object, host, extent);
    submit(call, &transfer);
}

static const struct clrt_mem *owner_of(const struct clrt_mem *mem) {
    while (mem && mem->source)
        mem = mem->source;
    return mem;
}

void clrt_submit_copy(struct clrt_call *call, const struct clrt_side *to, const struct clrt_side *from,
                      struct dev_box extent) {
    if (owner_of(to->mem) == owner_of(from->mem) && dev_views_overlap(to->view, from->view, extent)) {
        call->status = clrt_fail(call->context, CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
        return;
    }
    struct transfer transfer;
    describe(&transfer, to, from, extent);
    submit(call, &transfer);
}

void clrt_submit_fill(struct clrt_call *call, const struct clrt_side *to, struct dev_box extent, const void *pattern,
                      size_t pattern_size) {
    struct transfer transfer;
    describe(&transfer, to, &(struct clrt_side){0}, extent);
    transfer.work.pattern_size = pattern_size;
    memcpy(transfer.work.pattern, pattern, pattern_size);
    submit(call, &transfer);
}

bool clrt_check_pattern(struct clrt_call *call, const void *pattern, size_t pattern_size, size_t position,
                        size_t size) {
    if (!dev_is_pattern_size(pattern_size))
        return clrt_refuse(call, CL_INVALID_VALUE, "pattern_size (%zu) is not a power of two up to %d", pattern_size,
                           DEV_MAX_PATTERN_SIZE);
    if ((position | size) & (pattern_size - 1))
        return clrt_refuse(call, CL_INVALID_VALUE, "the start (%#zx) or size (%zu) is not a multiple of pattern_size",
                           position, size);
    return clrt_check_pointer(call, "pattern", pattern);
}

static bool choose_pitch(struct clrt_call *call, const char *name, const char *kind, size_t count, size_t unit,
                         size_t *pitch) {
    size_t least;
    if (ckd_mul(&least, count, unit))
        return clrt_refuse(call, CL_INVALID_VALUE, "a %s of %s is larger than the address space", kind, name);
    if (*pitch && *pitch < least)
        return clrt_refuse(call, CL_INVALID_VALUE, "the %s pitch of %s (%zu) is less than a %s (%zu)", kind, name,
                           *pitch, kind, least);
    *pitch = HK_MAX(*pitch, least);
    return true;
}

bool clrt_set_pitches(struct clrt_call *call, const char *name, size_t row_pitch, size_t slice_pitch,
                      struct dev_box extent, struct dev_view *view) {
    view->row_pitch = row_pitch;
    view->slice_pitch = slice_pitch;
    return choose_pitch(call, name, "row", extent.row_bytes, 1, &view->row_pitch) &&
           choose_pitch(call, name, "slice", extent.rows, view->row_pitch, &view->slice_pitch);
}

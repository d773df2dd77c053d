/* Mapping. A map is the object's own bytes, so all there is to keep is which addresses were handed out. */
#include "clrt/memory/image.h"
#include "clrt/memory/transfer.h"
#include "device/checker.h"

#include <search.h>
#include <stdlib.h>

struct mapping {
    uintptr_t address;
    size_t count;
};

static int compare_mappings(const void *left, const void *right) {
    uintptr_t a = ((const struct mapping *)left)->address;
    uintptr_t b = ((const struct mapping *)right)->address;
    return (a > b) - (a < b);
}

static struct mapping *find_mapping(struct clrt_mem *mem, const void *pointer) {
    const struct mapping key = {.address = (uintptr_t)pointer};
    struct mapping **node = (struct mapping **)tfind(&key, &mem->mappings, compare_mappings);
    return node ? *node : NULL;
}

static struct mapping *insert_mapping(struct clrt_mem *mem, const void *pointer) {
    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return NULL;
    *mapping = (struct mapping){.address = (uintptr_t)pointer};
    if (tsearch(mapping, &mem->mappings, compare_mappings))
        return mapping;
    free(mapping);
    return NULL;
}

/* False if memory ran out. */
static bool add_mapping(struct clrt_mem *mem, const void *pointer) {
    pthread_mutex_lock(&mem->map_lock);
    struct mapping *mapping = find_mapping(mem, pointer);
    if (mapping || (mapping = insert_mapping(mem, pointer))) {
        mapping->count++;
        mem->map_count++;
    }
    pthread_mutex_unlock(&mem->map_lock);
    return mapping != NULL;
}

static bool is_mapped(struct clrt_mem *mem, const void *pointer) {
    pthread_mutex_lock(&mem->map_lock);
    bool found = find_mapping(mem, pointer) != NULL;
    pthread_mutex_unlock(&mem->map_lock);
    return found;
}

static void remove_mapping(struct clrt_mem *mem, const void *pointer) {
    pthread_mutex_lock(&mem->map_lock);
    struct mapping *mapping = find_mapping(mem, pointer);
    if (mapping) {
        mem->map_count--;
        if (--mapping->count == 0) {
            tdelete(mapping, &mem->mappings, compare_mappings);
            free(mapping);
        }
    }
    pthread_mutex_unlock(&mem->map_lock);
}

/* The payload of a map or an unmap, which has no size. */
struct change {
    struct clrt_mem *mem;
    void *start;
    size_t size;
    bool for_writing;
};

static void keep_object(void *payload, void *extra) {
    (void)extra;
    hk_object_ref(&((struct change *)payload)->mem->base);
}

static void release_object(void *payload) {
    hk_object_unref(&((struct change *)payload)->mem->base);
}

static cl_int tell_checker(const void *payload, const struct clrt_run *run) {
    (void)run;
    const struct change *change = payload;
    if (change->size)
        dev_checker->mapped(change->mem, (struct dev_extent){.start = (uintptr_t)change->start, .size = change->size},
                            change->for_writing);
    else
        dev_checker->unmapped(change->mem, change->start);
    return CL_SUCCESS;
}

/* An application may release the object once it has enqueued the unmap, and still use the map until that runs. */
static bool submit_holding(struct clrt_call *call, struct change change) {
    static const struct clrt_command_ops ops = {.keep = keep_object, .release = release_object};
    static const struct clrt_command_ops checked_ops = {
        .run = tell_checker, .keep = keep_object, .release = release_object};
    return clrt_call_submit(call,
                            &(struct clrt_command){.ops = dev_checker ? &checked_ops : &ops,
                                                   .payload = &change,
                                                   .payload_size = sizeof change,
                                                   .cost_ns = dev_checker ? CLRT_COST_UNKNOWN : CLRT_COST_TRIVIAL});
}

static bool map(struct clrt_call *call, const struct clrt_side *side, struct dev_box extent, cl_map_flags flags) {
    unsigned access = (flags & CL_MAP_READ ? CLRT_HOST_READS : 0) | (flags & ~CL_MAP_READ ? CLRT_HOST_WRITES : 0);
    if (!clrt_check_map_flags(call, flags) || !clrt_check_host_access(call, side->mem, access))
        return false;
    if (!add_mapping(side->mem, side->view.data))
        return clrt_refuse_no_memory(call);
    if (submit_holding(call, (struct change){side->mem, side->view.data, dev_view_span(side->view, extent),
                                             access & CLRT_HOST_WRITES}))
        return true;
    remove_mapping(side->mem, side->view.data);
    return false;
}

void *clrt_EnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                            size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event,
                            cl_int *errcode_ret) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MAP_BUFFER, blocking, wait_count, wait_list, event);
    struct clrt_side side;
    bool mapped = clrt_call_on_queue(&call, queue) && clrt_buffer_side(&call, "buffer", buffer, offset, size, &side) &&
                  clrt_check_not_zero(&call, "size", size) && map(&call, &side, dev_linear_box(size), flags);
    return clrt_created(mapped ? side.view.data : NULL, call.status, errcode_ret);
}

void *clrt_EnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                           const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                           cl_uint wait_count, const cl_event *wait_list, cl_event *event, cl_int *errcode_ret) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_MAP_IMAGE, blocking, wait_count, wait_list, event);
    struct clrt_side side;
    struct dev_box extent;
    if (!clrt_call_on_queue(&call, queue) || !clrt_image_side(&call, "image", image, origin, region, &side, &extent) ||
        !clrt_check_pointer(&call, "image_row_pitch", row_pitch) ||
        (clrt_image_has_slices(side.mem->type) && !clrt_check_pointer(&call, "image_slice_pitch", slice_pitch)) ||
        !map(&call, &side, extent, flags))
        return clrt_created(NULL, call.status, errcode_ret);
    *row_pitch = side.mem->image.row_pitch;
    if (slice_pitch)
        *slice_pitch = clrt_image_has_slices(side.mem->type) ? side.mem->image.slice_pitch : 0;
    return clrt_created(side.view.data, CL_SUCCESS, errcode_ret);
}

cl_int clrt_EnqueueUnmapMemObject(cl_command_queue queue, cl_mem memobj, void *mapped_ptr, cl_uint wait_count,
                                  const cl_event *wait_list, cl_event *event) {
    struct clrt_call call = clrt_command_call(CL_COMMAND_UNMAP_MEM_OBJECT, CL_FALSE, wait_count, wait_list, event);
    struct clrt_mem *mem = clrt_call_on_queue(&call, queue) ? clrt_find_mem(&call, "memobj", memobj) : NULL;
    if (!mem)
        return call.status;
    if (!is_mapped(mem, mapped_ptr))
        return clrt_fail(call.context, CL_INVALID_VALUE, "mapped_ptr (%p) is not a map of memobj", mapped_ptr);
    if (submit_holding(&call, (struct change){.mem = mem, .start = mapped_ptr}))
        remove_mapping(mem, mapped_ptr);
    return call.status;
}

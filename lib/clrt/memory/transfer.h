/* Every read, write, copy and fill is one kind of command. Checks describe its sides, and this submits it. */
#pragma once

#include "clrt/memory/call.h"
#include "device/memory/transfer.h"

struct clrt_side {
    struct dev_view view;
    struct clrt_mem *mem; /* NULL for memory that the application keeps alive. */
};

/* The side at the application's `pointer`, if that is not NULL. */
static inline bool clrt_host_side(struct clrt_call *call, const char *name, const void *pointer,
                                  struct clrt_side *side) {
    *side = (struct clrt_side){.view.data = (unsigned char *)pointer};
    return clrt_check_pointer(call, name, pointer);
}

/* The side that is a range of a buffer. */
bool clrt_buffer_side(struct clrt_call *call, const char *name, cl_mem handle, size_t offset, size_t size,
                      struct clrt_side *side);

/* The side that is a box of an image's pixels. */
bool clrt_image_side(struct clrt_call *call, const char *name, cl_mem handle, const size_t *origin,
                     const size_t *region, struct clrt_side *side, struct dev_box *extent);

/* Sets a view's pitches. One that is 0 becomes the least possible; one that is less than that is refused. */
bool clrt_set_pitches(struct clrt_call *call, const char *name, size_t row_pitch, size_t slice_pitch,
                      struct dev_box extent, struct dev_view *view);

/* Checks the pattern of a fill of `size` bytes at `position`, which is an offset or an address. */
bool clrt_check_pattern(struct clrt_call *call, const void *pattern, size_t pattern_size, size_t position, size_t size);

/* A read or a write, as `access` says. */
void clrt_submit_host_transfer(struct clrt_call *call, enum clrt_host_access access, const struct clrt_side *object,
                               const struct clrt_side *host, struct dev_box extent);

/* Refuses sides that overlap. */
void clrt_submit_copy(struct clrt_call *call, const struct clrt_side *to, const struct clrt_side *from,
                      struct dev_box extent);

void clrt_submit_fill(struct clrt_call *call, const struct clrt_side *to, struct dev_box extent, const void *pattern,
                      size_t pattern_size);

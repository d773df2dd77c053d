/* A buffer is mapped. A mapped image would have padded rows, so an image is copied. */
#include "memory.h"

#include "generate.h"

#include <stdlib.h>

static const size_t origin[3] = {};

#define REGION(image) ((const size_t[]){(image).image_width, (image).image_height, (image).image_depth})

static void *map(struct sim_session *session, const struct sim_argument *argument, cl_map_flags flags) {
    cl_int status;
    void *mapped = session->cl->clEnqueueMapBuffer(session->queue, argument->memory, CL_TRUE, flags, 0,
                                                   argument->array.size, 0, NULL, NULL, &status);
    return sim_session_check(session, status, argument->header->place, "map the buffer") ? mapped : NULL;
}

unsigned char *sim_memory_borrow(struct sim_session *session, const struct sim_argument *argument) {
    if (argument->kind != SIM_IMAGE)
        return map(session, argument, CL_MAP_READ);
    unsigned char *data = hk_allocated(malloc(argument->array.size));
    const cl_int status = session->cl->clEnqueueReadImage(session->queue, argument->memory, CL_TRUE, origin,
                                                          REGION(argument->image), 0, 0, data, 0, NULL, NULL);
    if (sim_session_check(session, status, argument->header->place, "read the image"))
        return data;
    free(data);
    return NULL;
}

bool sim_memory_give_back(struct sim_session *session, const struct sim_argument *argument, void *data) {
    if (argument->kind == SIM_IMAGE) {
        free(data);
        return true;
    }
    const cl_int status = session->cl->clEnqueueUnmapMemObject(session->queue, argument->memory, data, 0, NULL, NULL);
    return sim_session_check(session, status, argument->header->place, "unmap the buffer");
}

static bool write_image(struct sim_session *session, const struct sim_argument *argument, const void *data) {
    const cl_int status = session->cl->clEnqueueWriteImage(session->queue, argument->memory, CL_TRUE, origin,
                                                           REGION(argument->image), 0, 0, data, 0, NULL, NULL);
    return sim_session_check(session, status, argument->header->place, "write the image");
}

static bool fill(struct sim_session *session, const struct sim_argument *argument) {
    const bool is_image = argument->kind == SIM_IMAGE;
    char *data =
        is_image ? hk_allocated(malloc(argument->array.size)) : map(session, argument, CL_MAP_WRITE_INVALIDATE_REGION);
    if (!data)
        return false;
    const bool filled = sim_generate(argument->header, sim_notation_of(argument), argument->array.size, data) &&
                        (!is_image || write_image(session, argument, data));
    return sim_memory_give_back(session, argument, data) && filled;
}

static cl_mem create_buffer(const struct sim_session *session, const struct sim_argument *argument, cl_int *status) {
    return session->cl->clCreateBuffer(session->context, argument->access, argument->array.size, NULL, status);
}

static cl_mem create_image(const struct sim_session *session, struct sim_argument *argument, cl_int *status) {
    cl_image_desc *image = &argument->image;
    if (image->image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER &&
        !(image->buffer = create_buffer(session, argument, status)))
        return NULL;
    return session->cl->clCreateImage(session->context, argument->access, &argument->format, image, NULL, status);
}

bool sim_memory_create(struct sim_session *session, struct sim_argument *argument) {
    const bool is_image = argument->kind == SIM_IMAGE;
    cl_int status;
    argument->memory = is_image ? create_image(session, argument, &status) : create_buffer(session, argument, &status);
    if (!sim_session_check(session, status, argument->header->place,
                           is_image ? "create the image" : "create the buffer"))
        return false;
    /* Writing the zeros would make them count as set. The checker gives such memory zeros itself. */
    return (session->options->shared.uninitialized && sim_header_has(argument->header, SIM_NOINIT)) ||
           fill(session, argument);
}

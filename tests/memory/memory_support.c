#include "memory_support.h"

#include <sys/mman.h>

enum { PAGE_BYTES = 4096 };

cl_image_desc image_desc(cl_mem_object_type type, size_t width, size_t height, size_t depth) {
    return (cl_image_desc){.image_type = type,
                           .image_width = width,
                           .image_height = height,
                           .image_depth = depth,
                           .image_array_size = depth};
}

cl_mem make_image(const struct cl_test *cl, cl_image_format format, cl_image_desc desc, const void *pixels) {
    return CL_CREATE(clCreateImage, cl->context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, &desc, (void *)pixels);
}

unsigned char *map_guarded(size_t size) {
    size_t inner = hk_align_up(size, PAGE_BYTES);
    unsigned char *pages =
        mmap(NULL, inner + (2 * PAGE_BYTES), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    assert_int_equal(mprotect(pages + PAGE_BYTES, inner, PROT_READ | PROT_WRITE), 0);
    return pages + PAGE_BYTES + inner - size;
}

void unmap_guarded(unsigned char *bytes, size_t size) {
    size_t inner = hk_align_up(size, PAGE_BYTES);
    assert_int_equal(munmap(bytes + size - inner - PAGE_BYTES, inner + (2 * PAGE_BYTES)), 0);
}

cl_event close_gate(const struct cl_test *cl) {
    cl_event gate = CL_CREATE(clCreateUserEvent, cl->context);
    assert_cl(clEnqueueBarrierWithWaitList(cl->queue, 1, &gate, NULL));
    return gate;
}

void open_gate(const struct cl_test *cl, cl_event gate) {
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(clReleaseEvent(gate));
    assert_cl(clFinish(cl->queue));
}

/* Large fills and copies. */
#include "opencl.h"

#include <string.h>

enum { BYTES = 256 << 20, WORDS = BYTES / 8, PITCH = 16384, MARGIN = 64, PATTERN = 0x5a, SIDE = 4096 };

static void fill(struct session *session) {
    cl_uint pattern = PATTERN * 0x01010101U;
    CHECK(clEnqueueFillBuffer(session->queue, session->memory[0], &pattern, sizeof pattern, 0, BYTES, 0, NULL, NULL));
    CHECK(clFinish(session->queue));
}

static void filled(const union value *arg) {
    memset(arg[0].bytes, PATTERN, BYTES);
}

static void copy(struct session *session) {
    CHECK(clEnqueueCopyBuffer(session->queue, session->memory[1], session->memory[0], 0, 0, BYTES, 0, NULL, NULL));
    CHECK(clFinish(session->queue));
}

static void copied(const union value *arg) {
    memcpy(arg[0].bytes, arg[1].bytes, BYTES);
}

static const size_t corner[3] = {0};

static void copy_rectangle(struct session *session) {
    static const size_t from[3] = {MARGIN};
    static const size_t region[3] = {PITCH - MARGIN, BYTES / PITCH, 1};
    CHECK(clEnqueueCopyBufferRect(session->queue, session->memory[1], session->memory[0], from, corner, region, PITCH,
                                  0, PITCH, 0, 0, NULL, NULL));
    CHECK(clFinish(session->queue));
}

static void copied_rectangle(const union value *arg) {
    for (size_t row = 0; row < BYTES; row += PITCH)
        memcpy(arg[0].u8 + row, arg[1].u8 + row + MARGIN, PITCH - MARGIN);
}

static void copy_image(struct session *session) {
    static const size_t region[3] = {SIDE, SIDE, 1};
    CHECK(clEnqueueCopyImage(session->queue, session->memory[1], session->memory[0], corner, corner, region, 0, NULL,
                             NULL));
    CHECK(clFinish(session->queue));
}

static void copied_image(const union value *arg) {
    memcpy(arg[0].bytes, arg[1].bytes, sizeof(float) * SIDE * SIDE);
}

#define TWO_BUFFERS {OUT(U64, WORDS), IN(U64, WORDS, 0, 1e18)}

static const struct row rows[] = {
    {"fill", "", .args = {OUT(U64, WORDS)}, .operation = fill, .reference = filled,
     .traffic = {BYTES, .has_output = true}},
    {"copy", "", .args = TWO_BUFFERS, .operation = copy, .reference = copied, .traffic = COPIES(BYTES)},
    {"copy_rectangle", "", .args = TWO_BUFFERS, .operation = copy_rectangle, .reference = copied_rectangle,
     .traffic = COPIES(BYTES / PITCH * (PITCH - MARGIN))},
    {"copy_image", "", .needs = "__opencl_c_images", .operation = copy_image, .reference = copied_image,
     .traffic = COPIES(sizeof(float) * SIDE * SIDE),
     .args = {IMAGE(ARG_OUTPUT, F32, 1, SIDE, SIDE), IMAGE(ARG_INPUT, F32, 1, SIDE, SIDE)}},
};
DEFINE_CLASS(transfer, HOST_CLASS);

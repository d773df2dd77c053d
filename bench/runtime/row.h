/* A row of the benchmark: a kernel or a sequence of calls, its arguments, and a host function that gives its result. */
#pragma once

#include "bandwidth.h"
#include "core/util.h"

#include <CL/cl.h>

enum { MAX_ARGS = 10 };

enum element { U8, I16, I32, U32, U64, F16, F32, F64 };

struct arg {
    enum { ARG_NONE, ARG_INPUT, ARG_OUTPUT, ARG_INT, ARG_FLOAT, ARG_LOCAL } role;
    enum element type;
    size_t count;
    double low, high; /* Memory starts out random in [low, high). A scalar is `low`. */
    size_t image_width, image_height;
};

#define IN(type, count, low, high) {ARG_INPUT, type, count, low, high, 0, 0}
#define INOUT(type, count, low, high) {ARG_OUTPUT, type, count, low, high, 0, 0}
#define OUT(type, count) INOUT(type, count, 50, 100)
#define ZEROED(type, count) INOUT(type, count, 0, 0)
#define LOCAL(type, count) {ARG_LOCAL, type, count, 0, 0, 0, 0}
#define INT(value) {ARG_INT, I32, 0, value, 0, 0, 0}
#define FLOAT(value) {ARG_FLOAT, F32, 0, value, 0, 0, 0}
/* A 2D image of one or four channels, either normalised bytes or floats. */
#define IMAGE(role, type, channels, width, height) {role, type, (channels) * (width) * (height), 0, 256, width, height}

static inline bool image_has_one_channel(const struct arg *image) {
    return image->count == image->image_width * image->image_height;
}

/* An argument as the host sees it. */
union value {
    void *bytes;
    uint8_t *u8;
    int16_t *i16;
    int32_t *i32;
    uint32_t *u32;
    uint64_t *u64;
    _Float16 *f16;
    float *f32;
    double *f64;
    int i;
    float f;
};

struct session;

struct row {
    const char *name;
    const char *kernel;  /* The kernel K of kernels/CLASS/K.cl, if K is not `name`; "" for none. */
    const char *defines; /* Goes before the source. */
    const char *options;
    const char *needs; /* An extension or OpenCL C feature. */
    size_t global[3];  /* Rounded up to the local size. */
    size_t local[3];   /* All 0 for NULL. */
    struct arg args[MAX_ARGS];
    void (*shape_input)(const union value *args); /* Gives the random inputs structure. */
    void (*reference)(const union value *args);
    double tolerance; /* Absolute for integers; relative to max(1, |value|) otherwise, with a default for each type. */
    double outliers;  /* The share of elements that may differ where rounding decides a branch. */

    /* For rows that time something other than one launch and finish. */
    void (*operation)(struct session *session);
    int steps; /* What the time of the operation is divided by. */
    cl_command_queue_properties queue_properties;
    bool builds_itself;
    enum { RUNNING_PROCESS, NEW_PROCESS_COLD_CACHE, NEW_PROCESS_WARM_CACHE } process;
    enum { OPERATION_TIME, TIME_SINCE_START, PEAK_MEMORY, IDLE_CPU_TIME, IDLE_WAKE_UPS } figure;
    struct traffic traffic; /* To compare with the machine's bandwidth. */
};

static inline bool row_is_idle(const struct row *row) {
    return row->figure == IDLE_CPU_TIME || row->figure == IDLE_WAKE_UPS;
}

static inline const char *row_kernel_name(const struct row *row) {
    return row->kernel ? row->kernel : row->name;
}

static inline size_t row_global_size(const struct row *row, unsigned dim) {
    return row->local[0] ? hk_div_up(row->global[dim], row->local[dim]) * row->local[dim] : row->global[dim];
}

enum class_kind { KERNEL_CLASS, HOST_CLASS, OPTIONAL_CLASS };

struct row_class {
    const char *name;
    enum class_kind kind;
    const struct row *rows;
    int row_count;
};

// clang-format off
#define ROW_CLASSES(X) \
    X(streaming) X(stencil) X(matmul) X(matvec) X(transpose) X(barrier) X(divergent) X(math) X(hash) X(sparse) \
    X(atomic) X(vector) X(private) X(image) X(group) X(builtin) X(call) X(transfer) X(build) X(idle)
// clang-format on

#define DECLARE_CLASS(name) extern const struct row_class name##_class;
ROW_CLASSES(DECLARE_CLASS)

/* Ends the file that holds a class's `rows`. */
#define DEFINE_CLASS(name, kind) const struct row_class name##_class = {#name, kind, rows, HK_COUNT(rows)}

extern const struct row_class *const row_classes[];
extern const int row_class_count;

static inline int clamp_int(int value, int low, int high) {
    return HK_MIN(HK_MAX(value, low), high);
}

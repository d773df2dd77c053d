#include "kernels.h"

#include "core/util.h"
#include "interpose.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct kernel_record *records; /* In order of first launch. */

/* Programs are told apart by their handles, so none may be used again. */
INTERPOSED cl_int clReleaseProgram(cl_program) {
    return CL_SUCCESS;
}

static char *name_of(cl_kernel kernel) {
    size_t size;
    must(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size), "ask for a kernel's name");
    char *name = allocate(size, 1);
    must(clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, nullptr), "ask for a kernel's name");
    return name;
}

struct kernel_record *kernel_record_of(cl_kernel kernel) {
    cl_program program;
    if (clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr) != CL_SUCCESS)
        return nullptr;
    char *name = name_of(kernel);
    unsigned ordinal = 1;
    struct kernel_record **link = &records;
    for (; *link; link = &(*link)->next) {
        if (strcmp((*link)->name, name) != 0)
            continue;
        if ((*link)->program == program) {
            free(name);
            return *link;
        }
        ordinal++;
    }
    *link = allocate(1, sizeof **link);
    **link = (struct kernel_record){.program = program, .name = name, .ordinal = ordinal};
    return *link;
}

/* Magnitudes do not cancel. Tiny and huge ones are mostly data of another type, which must not pass for close. */
static double magnitude(double value) {
    return fabs(value) > 1e-30 && fabs(value) < 1e30 ? fabs(value) : 0;
}

void kernel_record_add_data(struct kernel_record *record, const void *data, size_t size) {
    record->bytes += size;
    for (size_t offset = 0; offset < size; offset += sizeof(double)) {
        union {
            uint32_t integers[2];
            float floats[2];
            double whole;
        } piece = {};
        memcpy(&piece, (const char *)data + offset, HK_MIN(sizeof piece, size - offset));
        record->integers += (uint64_t)piece.integers[0] + piece.integers[1];
        record->floats += magnitude(piece.floats[0]) + magnitude(piece.floats[1]);
        record->doubles += magnitude(piece.whole);
    }
}

[[gnu::destructor]] static void print_records(void) {
    for (const struct kernel_record *record = records; record; record = record->next) {
        if (!record->launches)
            continue;
        fprintf(stderr, "\nkernel-timer: %s", record->name);
        if (record->ordinal > 1)
            fprintf(stderr, "#%u", record->ordinal);
        fprintf(stderr, " launches=%" PRIu64 " ns=%" PRIu64 " bytes=%" PRIu64 " integers=%" PRIu64, record->launches,
                record->nanoseconds, record->bytes, record->integers);
        fprintf(stderr, " floats=%.9g doubles=%.9g\n", record->floats, record->doubles);
    }
}

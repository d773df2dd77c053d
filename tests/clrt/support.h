/* Helpers for tests that use the runtime as an application does, through the system's ICD loader.
 * They fail the running cmocka test on any error. OCL_ICD_VENDORS picks the runtime. */
#pragma once

#include "clrt/opencl.h"
#include "unit.h"

#define assert_cl(call) assert_int_equal((call), CL_SUCCESS)
#define assert_cl_error(call, code) assert_int_equal((call), (code))

/* Calls a function whose last argument is errcode_ret, without that argument, and yields its result. */
#define CL_CREATE(function, ...)                              \
    ({                                                        \
        cl_int create_status = 1;                             \
        auto created = function(__VA_ARGS__, &create_status); \
        assert_cl(create_status);                             \
        assert_non_null(created);                             \
        created;                                              \
    })

#define assert_cl_refused(code, function, ...)               \
    do {                                                     \
        cl_int refusal_status = 1;                           \
        assert_null(function(__VA_ARGS__, &refusal_status)); \
        assert_cl_error(refusal_status, code);               \
    } while (0)

/* CL_INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) yields the value, and checks its size. */
#define CL_INFO(type, function, ...)                                                     \
    ({                                                                                   \
        type info_value;                                                                 \
        size_t info_size = 0;                                                            \
        assert_cl(function(__VA_ARGS__, sizeof(type), (void *)&info_value, &info_size)); \
        assert_int_equal(info_size, sizeof(type));                                       \
        info_value;                                                                      \
    })

/* The address of an extension's function, with the type of its prototype. */
#define CL_EXTENSION(cl, function) ((typeof(&(function)))cl_test_extension(cl, #function))

struct cl_test {
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue; /* In order. */
    char reason[512];       /* The last text that the context's callback got. */
};

/* cmocka fixtures, for a group or a test: `*state` is a struct cl_test. */
int cl_test_setup(void **state);
int cl_test_teardown(void **state);

void *cl_test_extension(const struct cl_test *cl, const char *name);

cl_command_queue cl_test_queue(const struct cl_test *cl, cl_command_queue_properties properties);

/* Prints the log if the build fails. `options` may be NULL. */
cl_program cl_test_program(const struct cl_test *cl, const char *source, const char *options);

/* The kernel holds the only reference to its program. */
cl_kernel cl_test_kernel(const struct cl_test *cl, const char *source, const char *options, const char *name);

/* A read-write buffer that starts as a copy of `contents`, unless that is NULL. */
cl_mem cl_test_buffer(const struct cl_test *cl, size_t size, const void *contents);

void cl_test_read(const struct cl_test *cl, cl_mem buffer, size_t size, void *out);

/* Sets the first `count` arguments to buffers, and runs a 1-D range to its end. A `local` of 0 leaves the choice. */
void cl_test_run(const struct cl_test *cl, cl_kernel kernel, const cl_mem *buffers, cl_uint count, size_t global,
                 size_t local);

cl_int cl_test_status(cl_event event);

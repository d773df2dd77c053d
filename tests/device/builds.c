/* Creating, building, compiling and linking programs. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

static const char getter[] = "kernel void get(global int *out) { *out = VALUE; }";

static cl_program from_source(const struct cl_test *cl, const char *source) {
    return CL_CREATE(clCreateProgramWithSource, cl->context, 1, &source, NULL);
}

static cl_program compiled(const struct cl_test *cl, const char *source) {
    cl_program program = from_source(cl, source);
    assert_cl(clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    return program;
}

/* Runs the kernel `get` on a queue of the test. */
static cl_int result_of(const struct cl_test *cl, cl_program program) {
    cl_kernel kernel = CL_CREATE(clCreateKernel, program, "get");
    cl_int result;
    cl_mem buffer = cl_test_buffer(cl, sizeof result, NULL);
    cl_test_run(cl, kernel, &buffer, 1, 1, 0);
    cl_test_read(cl, buffer, sizeof result, &result);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseKernel(kernel));
    return result;
}

static const char *program_text(cl_program program, cl_program_info name) {
    static char text[256];
    assert_cl(clGetProgramInfo(program, name, sizeof text, text, NULL));
    return text;
}

static const char *build_text(const struct cl_test *cl, cl_program program, cl_program_build_info name) {
    static char text[4096];
    assert_cl(clGetProgramBuildInfo(program, cl->device, name, sizeof text, text, NULL));
    return text;
}

static void assert_build(const struct cl_test *cl, cl_program program, cl_build_status status,
                         cl_program_binary_type type) {
    assert_int_equal(CL_INFO(cl_build_status, clGetProgramBuildInfo, program, cl->device, CL_PROGRAM_BUILD_STATUS),
                     status);
    assert_int_equal(
        CL_INFO(cl_program_binary_type, clGetProgramBuildInfo, program, cl->device, CL_PROGRAM_BINARY_TYPE), type);
}

struct binary {
    size_t size;
    unsigned char *bytes;
};

static struct binary binary_of(cl_program program) {
    size_t size = CL_INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    struct binary binary = {size, test_malloc(size)};
    assert_cl(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary.bytes, &binary.bytes, NULL));
    return binary;
}

/* Releases `program`. */
static cl_program through_binary(const struct cl_test *cl, cl_program program) {
    struct binary binary = binary_of(program);
    assert_cl(clReleaseProgram(program));
    program = CL_CREATE(clCreateProgramWithBinary, cl->context, 1, &cl->device, &binary.size,
                        (const unsigned char **)&binary.bytes, NULL);
    test_free(binary.bytes);
    return program;
}

TEST(pieces_of_source_are_joined) {
    const struct cl_test *cl = *state;
    const char *pieces[] = {"one ", "two and more", " three"};
    const size_t lengths[] = {0, 3, sizeof " three"};
    cl_program program = CL_CREATE(clCreateProgramWithSource, cl->context, 3, pieces, lengths);
    assert_string_equal(program_text(program, CL_PROGRAM_SOURCE), "one two three");
    assert_build(cl, program, CL_BUILD_NONE, CL_PROGRAM_BINARY_TYPE_NONE);
    assert_cl_error(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, 0, NULL, NULL), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl_error(clGetProgramInfo(program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT, 0, NULL, NULL),
                    CL_INVALID_PROGRAM_EXECUTABLE);
    assert_cl(clReleaseProgram(program));

    pieces[1] = NULL;
    assert_cl_refused(CL_INVALID_VALUE, clCreateProgramWithSource, cl->context, 3, pieces, NULL);
    assert_non_null(strstr(cl->reason, "strings[1]"));
}

static void CL_CALLBACK note_status(cl_program program, void *status) {
    cl_device_id device = CL_INFO(cl_device_id, clGetProgramInfo, program, CL_PROGRAM_DEVICES);
    *(cl_build_status *)status =
        CL_INFO(cl_build_status, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS);
}

TEST(a_failed_build_has_a_log_and_can_be_retried) {
    const struct cl_test *cl = *state;
    cl_program program = from_source(cl, getter);
    cl_build_status seen = CL_BUILD_NONE;
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, note_status, &seen), CL_BUILD_PROGRAM_FAILURE);
    assert_int_equal(seen, CL_BUILD_ERROR);
    assert_non_null(strstr(build_text(cl, program, CL_PROGRAM_BUILD_LOG), "VALUE"));
    assert_cl_refused(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "get");
    assert_cl_error(clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    assert_cl_error(clBuildProgram(program, 0, NULL, NULL, NULL, &seen), CL_INVALID_VALUE);

    assert_cl(clBuildProgram(program, 1, &cl->device, "-DVALUE=4 -hk-quick", note_status, &seen));
    assert_int_equal(seen, CL_BUILD_SUCCESS);
    assert_string_equal(build_text(cl, program, CL_PROGRAM_BUILD_OPTIONS), "-DVALUE=4 -hk-quick");
    assert_string_equal(program_text(program, CL_PROGRAM_KERNEL_NAMES), "get");
    assert_int_equal(result_of(cl, program), 4);
    assert_cl(clReleaseProgram(program));
}

TEST(a_rebuild_waits_for_kernels_but_not_for_their_launches) {
    const struct cl_test *cl = *state;
    cl_program program = cl_test_program(cl, getter, "-DVALUE=1");
    cl_kernel kernel = CL_CREATE(clCreateKernel, program, "get");
    assert_cl_error(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL), CL_INVALID_OPERATION);

    cl_int result;
    cl_mem buffer = cl_test_buffer(cl, sizeof result, NULL);
    cl_event gate = CL_CREATE(clCreateUserEvent, cl->context);
    assert_cl(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_cl(clEnqueueTask(cl->queue, kernel, 1, &gate, NULL));
    assert_cl(clReleaseKernel(kernel));
    assert_cl(clBuildProgram(program, 0, NULL, "-DVALUE=2", NULL, NULL));
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    cl_test_read(cl, buffer, sizeof result, &result);
    assert_int_equal(result, 1);
    assert_int_equal(result_of(cl, program), 2);
    assert_cl(clReleaseEvent(gate) | clReleaseMemObject(buffer) | clReleaseProgram(program));
}

TEST(objects_and_libraries_link_even_through_binaries) {
    const struct cl_test *cl = *state;
    cl_program header = from_source(cl, "int twice(int);");
    cl_program user =
        from_source(cl, "#include \"lib/twice.h\"\nkernel void get(global int *out) { *out = twice(21); }");
    const char *name = "lib/twice.h";
    assert_cl(clCompileProgram(user, 0, NULL, NULL, 1, &header, &name, NULL, NULL));
    assert_build(cl, user, CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    cl_program object = compiled(cl, "int twice(int x) { return 2 * x; }");
    cl_program library = CL_CREATE(clLinkProgram, cl->context, 0, NULL, "-create-library", 1, &object, NULL, NULL);

    const cl_program inputs[] = {through_binary(cl, user), through_binary(cl, library)};
    assert_build(cl, inputs[1], CL_BUILD_NONE, CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program linked = CL_CREATE(clLinkProgram, cl->context, 0, NULL, NULL, 2, inputs, NULL, NULL);
    assert_build(cl, linked, CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_int_equal(result_of(cl, linked), 42);
    assert_cl_error(clBuildProgram(linked, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl_refused(CL_INVALID_OPERATION, clLinkProgram, cl->context, 0, NULL, NULL, 1, &header, NULL, NULL);
    assert_cl_refused(CL_INVALID_LINKER_OPTIONS, clLinkProgram, cl->context, 0, NULL, "-bad", 2, inputs, NULL, NULL);

    cl_int status;
    cl_program failed = clLinkProgram(cl->context, 0, NULL, NULL, 1, inputs, NULL, NULL, &status);
    assert_cl_error(status, CL_LINK_PROGRAM_FAILURE);
    assert_non_null(strstr(build_text(cl, failed, CL_PROGRAM_BUILD_LOG), "twice"));
    const cl_program all[] = {header, object, inputs[0], inputs[1], linked, failed};
    for (size_t i = 0; i < sizeof all / sizeof(cl_program); i++)
        assert_cl(clReleaseProgram(all[i]));
}

TEST(a_link_that_cannot_begin_yields_no_program_and_no_callback) {
    const struct cl_test *cl = *state;
    cl_program object = compiled(cl, "");
    cl_build_status seen = CL_BUILD_NONE;
    assert_cl_refused(CL_INVALID_LINKER_OPTIONS, clLinkProgram, cl->context, 0, NULL, "-bad", 1, &object, note_status,
                      &seen);
    assert_int_equal(seen, CL_BUILD_NONE);
    assert_cl(clReleaseProgram(CL_CREATE(clLinkProgram, cl->context, 0, NULL, NULL, 1, &object, note_status, &seen)));
    assert_int_equal(seen, CL_BUILD_SUCCESS);
    assert_cl(clReleaseProgram(object));
}

TEST(headers_and_inputs_share_the_context) {
    const struct cl_test *cl = *state;
    const struct cl_test other = {.context = CL_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL)};
    cl_program foreign = compiled(&other, "");
    cl_program own = from_source(cl, "");
    assert_cl_error(clCompileProgram(own, 0, NULL, NULL, 1, &foreign, (const char *[]){"h"}, NULL, NULL),
                    CL_INVALID_CONTEXT);
    assert_cl_refused(CL_INVALID_CONTEXT, clLinkProgram, cl->context, 0, NULL, NULL, 1, &foreign, NULL, NULL);
    assert_cl(clReleaseProgram(own) | clReleaseProgram(foreign) | clReleaseContext(other.context));
}

TEST(the_first_header_of_a_name_counts_and_spirv_ignores_them) {
    const struct cl_test *cl = *state;
    const cl_program headers[] = {from_source(cl, ""), from_source(cl, "#error the second")};
    cl_program user = from_source(cl, "#include \"h\"");
    assert_cl(clCompileProgram(user, 0, NULL, NULL, 2, headers, (const char *[]){"h", "h"}, NULL, NULL));

    /* A header; the capabilities Addresses, Linkage and Kernel; the memory model Physical64 OpenCL. */
    static const cl_uint empty[] = {0x07230203, 0x10000, 0, 1, 0, 0x20011, 4, 0x20011, 5, 0x20011, 6, 0x3000e, 2, 2};
    cl_program module = CL_CREATE(clCreateProgramWithIL, cl->context, empty, sizeof empty);
    assert_cl(clCompileProgram(module, 0, NULL, NULL, 2, NULL, NULL, NULL, NULL));
    assert_cl(clReleaseProgram(module) | clReleaseProgram(user) | clReleaseProgram(headers[0]) |
              clReleaseProgram(headers[1]));
}

TEST(a_damaged_binary_is_refused) {
    const struct cl_test *cl = *state;
    cl_program program = cl_test_program(cl, getter, "-DVALUE=7");
    struct binary binary = binary_of(program);
    for (size_t i = 0; i < binary.size; i += 5) {
        cl_int status = CL_SUCCESS;
        binary.bytes[i] ^= 0x10;
        assert_cl_refused(CL_INVALID_BINARY, clCreateProgramWithBinary, cl->context, 1, &cl->device, &binary.size,
                          (const unsigned char **)&binary.bytes, &status);
        assert_cl_error(status, CL_INVALID_BINARY);
        binary.bytes[i] ^= 0x10;
    }
    assert_non_null(strstr(cl->reason, "checksum"));
    test_free(binary.bytes);

    program = through_binary(cl, program);
    assert_cl_refused(CL_INVALID_PROGRAM_EXECUTABLE, clCreateKernel, program, "get");
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_int_equal(result_of(cl, program), 7);
    assert_cl(clReleaseProgram(program));
}

TEST(a_binary_holds_every_kind_of_argument) {
    const struct cl_test *cl = *state;
    const char *source = "typedef struct { char c[3]; } bytes; typedef struct { float f; int i[2]; } words;"
                         "kernel void k(char a, short3 b, int c, int4 d, ulong16 e, float2 f, bytes g, words h,"
                         "              global int *i, constant int *j, local int *k, image2d_t l, sampler_t m) {}";
    cl_program program = through_binary(cl, cl_test_program(cl, source, NULL));
    assert_cl(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    assert_string_equal(program_text(program, CL_PROGRAM_KERNEL_NAMES), "k");
    assert_cl(clReleaseProgram(program));
}

TEST(variables_belong_to_a_build_and_are_shared_by_its_kernels) {
    const struct cl_test *cl = *state;
    const char *source = "int count = 5; global int *pointer = &count;\n"
                         "kernel void add(void) { *pointer += 10; }\n"
                         "kernel void get(global int *out) { *out = ++count; }";
    cl_program first = cl_test_program(cl, source, "-cl-std=CL2.0");
    cl_program second = cl_test_program(cl, source, "-cl-std=CL2.0");
    assert_true(
        CL_INFO(size_t, clGetProgramBuildInfo, first, cl->device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) >= 12);
    cl_kernel add = CL_CREATE(clCreateKernel, first, "add");
    cl_test_run(cl, add, NULL, 0, 1, 0);
    assert_int_equal(result_of(cl, first), 16);
    assert_int_equal(result_of(cl, second), 6);
    assert_cl(clReleaseKernel(add));
    assert_cl(clBuildProgram(first, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
    assert_int_equal(result_of(cl, first), 6);
    assert_cl(clReleaseProgram(first) | clReleaseProgram(second));
}

static void split_in_two(const struct cl_test *cl, cl_device_id devices[2]) {
    if (CL_INFO(cl_uint, clGetDeviceInfo, cl->device, CL_DEVICE_MAX_COMPUTE_UNITS) < 2)
        skip();
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 1, 0, 0};
    assert_cl(clCreateSubDevices(cl->device, counts, 2, devices, NULL));
}

TEST(a_sub_device_without_a_build_uses_its_parents) {
    const struct cl_test *cl = *state;
    cl_device_id devices[3] = {cl->device};
    split_in_two(cl, devices + 1);
    struct cl_test part = {.device = devices[1], .context = CL_CREATE(clCreateContext, NULL, 3, devices, NULL, NULL)};
    part.queue = cl_test_queue(&part, 0);
    cl_program program = from_source(&part, getter);
    assert_cl(clBuildProgram(program, 1, &cl->device, "-DVALUE=8", NULL, NULL));
    assert_build(&part, program, CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    assert_int_equal(result_of(&part, program), 8);
    assert_cl(clBuildProgram(program, 1, &part.device, "-DVALUE=9", NULL, NULL));
    assert_int_equal(result_of(&part, program), 9);

    cl_program object = from_source(&part, getter);
    assert_cl(clCompileProgram(object, 1, &cl->device, "-DVALUE=10", 0, NULL, NULL, NULL, NULL));
    cl_program linked = CL_CREATE(clLinkProgram, part.context, 1, &part.device, NULL, 1, &object, NULL, NULL);
    assert_int_equal(result_of(&part, linked), 10);
    assert_cl(clReleaseProgram(object) | clReleaseProgram(linked));
    assert_cl(clReleaseProgram(program) | clReleaseCommandQueue(part.queue) | clReleaseContext(part.context));
    assert_cl(clReleaseDevice(devices[1]) | clReleaseDevice(devices[2]));
}

TEST(each_device_has_its_own_build) {
    const struct cl_test *cl = *state;
    cl_device_id devices[2];
    split_in_two(cl, devices);
    struct cl_test parts = {.context = CL_CREATE(clCreateContext, NULL, 2, devices, NULL, NULL)};
    cl_program program = from_source(&parts, getter);
    assert_cl(clBuildProgram(program, 1, &devices[0], "-DVALUE=0", NULL, NULL));
    assert_cl(clBuildProgram(program, 1, &devices[1], "-DVALUE=1", NULL, NULL));
    assert_cl_error(clBuildProgram(program, 1, &cl->device, NULL, NULL, NULL), CL_INVALID_DEVICE);
    for (int i = 0; i < 2; i++) {
        parts.device = devices[i];
        parts.queue = cl_test_queue(&parts, 0);
        assert_int_equal(result_of(&parts, program), i);
        assert_cl(clReleaseCommandQueue(parts.queue) | clReleaseDevice(devices[i]));
    }
    assert_cl(clBuildProgram(program, 1, &devices[1], "-DVALUE=1 -Dget=other", NULL, NULL));
    assert_cl_refused(CL_INVALID_KERNEL_DEFINITION, clCreateKernel, program, "get");

    cl_program typed = from_source(&parts, "kernel void get(global T *out) {}");
    assert_cl(clBuildProgram(typed, 1, &devices[0], "-DT=int", NULL, NULL));
    assert_cl(clBuildProgram(typed, 1, &devices[1], "-DT=float", NULL, NULL));
    assert_cl_refused(CL_INVALID_KERNEL_DEFINITION, clCreateKernel, typed, "get");
    assert_cl(clReleaseProgram(typed) | clReleaseProgram(program) | clReleaseContext(parts.context));
}

struct overlap {
    cl_program program;
    cl_device_id devices[2];
    cl_int statuses[2];
};

/* A failing build calls this before it has ended. */
static void CL_CALLBACK build_meanwhile(const char *, const void *, size_t, void *data) {
    struct overlap *overlap = data;
    cl_program program = overlap->program;
    overlap->program = NULL;
    for (int i = 0; program && i < 2; i++)
        overlap->statuses[i] = clBuildProgram(program, 1, &overlap->devices[i], "-DVALUE=1", NULL, NULL);
}

TEST(a_build_holds_up_only_its_own_device) {
    struct overlap overlap = {};
    split_in_two(*state, overlap.devices);
    const struct cl_test parts = {.context =
                                      CL_CREATE(clCreateContext, NULL, 2, overlap.devices, build_meanwhile, &overlap)};
    cl_program program = overlap.program = from_source(&parts, getter);
    assert_cl_error(clBuildProgram(program, 1, overlap.devices, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    assert_cl_error(overlap.statuses[0], CL_INVALID_OPERATION);
    assert_cl(overlap.statuses[1]);
    assert_cl(clReleaseProgram(program) | clReleaseContext(parts.context));
    assert_cl(clReleaseDevice(overlap.devices[0]) | clReleaseDevice(overlap.devices[1]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_of_source_are_joined),
        cmocka_unit_test(a_failed_build_has_a_log_and_can_be_retried),
        cmocka_unit_test(a_rebuild_waits_for_kernels_but_not_for_their_launches),
        cmocka_unit_test(objects_and_libraries_link_even_through_binaries),
        cmocka_unit_test(a_damaged_binary_is_refused),
        cmocka_unit_test(a_binary_holds_every_kind_of_argument),
        cmocka_unit_test(variables_belong_to_a_build_and_are_shared_by_its_kernels),
        cmocka_unit_test(a_sub_device_without_a_build_uses_its_parents),
        cmocka_unit_test(each_device_has_its_own_build),
        cmocka_unit_test(a_link_that_cannot_begin_yields_no_program_and_no_callback),
        cmocka_unit_test(headers_and_inputs_share_the_context),
        cmocka_unit_test(the_first_header_of_a_name_counts_and_spirv_ignores_them),
        cmocka_unit_test(a_build_holds_up_only_its_own_device),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

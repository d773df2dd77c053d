/* Buffers, as an application uses and misuses them. */
#include "memory_support.h"

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
    return CL_CREATE(clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION,
                     (&(cl_buffer_region){origin, size}));
}

static void assert_holds(const struct cl_test *cl, cl_mem buffer, const char *text) {
    char got[64] = {0};
    cl_test_read(cl, buffer, strlen(text), got);
    assert_string_equal(got, text);
}

TEST(bad_creations_are_refused_with_a_reason) {
    const struct cl_test *cl = *state;
    char host[16];
    const size_t most = CL_INFO(cl_ulong, clGetDeviceInfo, cl->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    const struct {
        cl_mem_flags flags;
        size_t size;
        void *host_ptr;
        cl_int error;
        const char *blamed;
    } cases[] = {
        {0, 0, NULL, CL_INVALID_BUFFER_SIZE, "size"},
        {0, most + 1, NULL, CL_INVALID_BUFFER_SIZE, "size"},
        {CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 16, NULL, CL_INVALID_VALUE, "flags"},
        {CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS, 16, NULL, CL_INVALID_VALUE, "flags"},
        {CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 16, host, CL_INVALID_VALUE, "flags"},
        {CL_MEM_SVM_ATOMICS, 16, NULL, CL_INVALID_VALUE, "flags"},
        {CL_MEM_COPY_HOST_PTR, 16, NULL, CL_INVALID_HOST_PTR, "host_ptr"},
        {CL_MEM_ALLOC_HOST_PTR, 16, host, CL_INVALID_HOST_PTR, "host_ptr"},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        assert_cl_refused(cases[i].error, clCreateBuffer, cl->context, cases[i].flags, cases[i].size,
                          cases[i].host_ptr);
        assert_non_null(strstr(cl->reason, cases[i].blamed));
    }
    assert_cl_refused(CL_INVALID_CONTEXT, clCreateBuffer, (cl_context)cl->queue, 0, 16, NULL);
    const cl_mem_properties unknown[] = {0x7777, 1, 0};
    assert_cl_refused(CL_INVALID_PROPERTY, clCreateBufferWithProperties, cl->context, unknown, 0, 16, NULL);
}

TEST(properties_come_back_as_given) {
    const struct cl_test *cl = *state;
    const cl_mem_properties empty[] = {0};
    for (size_t words = 0; words < 2; words++) {
        cl_mem buffer = CL_CREATE(clCreateBufferWithProperties, cl->context, words ? empty : NULL, 0, 16, NULL);
        size_t size = 1;
        assert_cl(clGetMemObjectInfo(buffer, CL_MEM_PROPERTIES, 0, NULL, &size));
        assert_int_equal(size, words * sizeof(cl_mem_properties));
        assert_cl(clReleaseMemObject(buffer));
    }
}

TEST(small_buffers_start_as_zeros_in_reused_memory) {
    const struct cl_test *cl = *state;
    static const char zeros[64 << 10];
    static char got[sizeof zeros];
    for (size_t size = 1; size <= sizeof zeros; size *= 16) {
        for (int round = 0; round < 4; round++) {
            cl_mem buffer = CL_CREATE(clCreateBuffer, cl->context, 0, size, NULL);
            cl_test_read(cl, buffer, size, got);
            assert_memory_equal(got, zeros, size);
            assert_cl(clEnqueueFillBuffer(cl->queue, buffer, "x", 1, 0, size, NO_EVENTS));
            assert_cl(clFinish(cl->queue));
            assert_cl(clReleaseMemObject(buffer));
        }
    }
}

TEST(writes_fills_and_copies_land_at_their_offsets) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, 16, "................");
    assert_cl(clEnqueueWriteBuffer(cl->queue, buffer, CL_FALSE, 1, 3, "abc", NO_EVENTS));
    assert_cl(clEnqueueFillBuffer(cl->queue, buffer, "xy", 2, 6, 4, NO_EVENTS));
    assert_cl(clEnqueueCopyBuffer(cl->queue, buffer, buffer, 2, 11, 5, NO_EVENTS));
    assert_cl(clEnqueueCopyBuffer(cl->queue, buffer, buffer, 16, 16, 0, NO_EVENTS));
    assert_cl(clEnqueueMigrateMemObjects(cl->queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    assert_holds(cl, buffer, ".abc..xyxy.bc..x");
    assert_cl(clReleaseMemObject(buffer));
}

TEST(large_transfers_work_on_every_kind_of_queue) {
    const struct cl_test *cl = *state;
    enum { SIZE = 3 << 20 };
    const cl_command_queue_properties kinds[] = {0, CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL};
    for (size_t i = 0; i < HK_COUNT(kinds); i++) {
        cl_command_queue queue = cl_test_queue(cl, kinds[i]);
        unsigned char *want = random_bytes(SIZE);
        unsigned char *got = random_bytes(SIZE);
        cl_mem from = cl_test_buffer(cl, SIZE, want);
        cl_mem to = cl_test_buffer(cl, SIZE, NULL);
        assert_cl(clEnqueueFillBuffer(queue, from, "\7", 1, 5, SIZE / 2, NO_EVENTS));
        assert_cl(clEnqueueCopyBuffer(queue, from, to, 0, 0, SIZE, NO_EVENTS));
        assert_cl(clReleaseMemObject(from));
        assert_cl(clEnqueueReadBuffer(queue, to, CL_TRUE, 0, SIZE, got, NO_EVENTS));
        memset(want + 5, 7, SIZE / 2);
        assert_memory_equal(got, want, SIZE);
        assert_cl(clReleaseMemObject(to));
        assert_cl(clReleaseCommandQueue(queue));
        free(want);
        free(got);
    }
}

TEST(bad_commands_are_refused_and_change_nothing) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl->queue;
    cl_mem buffer = cl_test_buffer(cl, 8, "01234567");
    char host[16] = {0};
    assert_cl_error(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 4, 5, host, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 2, SIZE_MAX, host, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, NULL, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueReadBuffer(queue, (cl_mem)queue, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    assert_cl_error(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 3, 4, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    assert_cl_error(clEnqueueFillBuffer(queue, buffer, host, 3, 0, 6, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueFillBuffer(queue, buffer, host, 4, 2, 4, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueFillBuffer(queue, buffer, NULL, 4, 0, 4, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueMigrateMemObjects(queue, 0, &buffer, 0, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueMigrateMemObjects(queue, 1, &buffer, 64, NO_EVENTS), CL_INVALID_VALUE);
    assert_holds(cl, buffer, "01234567");
    assert_cl(clReleaseMemObject(buffer));
    assert_cl_error(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_MEM_OBJECT);

    cl_context other = CL_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL);
    cl_mem foreign = CL_CREATE(clCreateBuffer, other, 0, 8, NULL);
    assert_cl_error(clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_CONTEXT);
    assert_cl(clReleaseMemObject(foreign));
    assert_cl(clReleaseContext(other));
}

TEST(rectangles_follow_their_pitches) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, 24, "........................");
    assert_cl(clEnqueueWriteBufferRect(cl->queue, buffer, CL_FALSE, XYZ(0, 1, 0), XYZ(1, 0, 0), XYZ(2, 2, 2), 4, 12, 3,
                                       0, "-ab-cd-ef-gh", NO_EVENTS));
    assert_holds(cl, buffer, "....ab..cd......ef..gh..");
    /* These interleave without sharing a byte. */
    assert_cl(clEnqueueCopyBufferRect(cl->queue, buffer, buffer, XYZ(0, 1, 0), XYZ(2, 0, 0), XYZ(2, 2, 2), 4, 12, 4, 12,
                                      NO_EVENTS));
    assert_holds(cl, buffer, "..ababcdcd....efefghgh..");
    char got[5] = {0};
    assert_cl(clEnqueueReadBufferRect(cl->queue, buffer, CL_TRUE, XYZ(3, 0, 0), XYZ(0, 0, 0), XYZ(1, 2, 2), 4, 12, 0, 0,
                                      got, NO_EVENTS));
    assert_string_equal(got, "bdfh");
    assert_cl(clReleaseMemObject(buffer));
}

TEST(bad_rectangles_are_refused) {
    const struct cl_test *cl = *state;
    static const struct {
        size_t origin[3];
        size_t region[3];
        size_t row_pitch;
        size_t slice_pitch;
        cl_int error;
    } cases[] = {
        {{0, 0, 1}, {0, 2, 1}, 8, 32, CL_INVALID_VALUE},
        {{0, 0, 1}, {4, 2, 1}, 3, 0, CL_INVALID_VALUE},
        {{0, 0, 1}, {4, 2, 1}, 8, 8, CL_INVALID_VALUE},
        {{0, 0, 1}, {4, 2, 1}, 8, 20, CL_INVALID_VALUE},
        {{5, 2, 1}, {4, 2, 1}, 8, 32, CL_INVALID_VALUE},
        {{0, 0, (SIZE_MAX / 32) + 2}, {4, 2, 1}, 8, 32, CL_INVALID_VALUE},
        {{0, 0, 0}, {4, (SIZE_MAX / 8) + 2, 1}, 8, 0, CL_INVALID_VALUE},
        {{3, 1, 0}, {4, 2, 1}, 8, 32, CL_MEM_COPY_OVERLAP},
        {{4, 2, 1}, {4, 2, 1}, 8, 32, CL_SUCCESS},
    };
    cl_mem buffer = cl_test_buffer(cl, 64, NULL);
    for (size_t i = 0; i < HK_COUNT(cases); i++)
        assert_cl_error(clEnqueueCopyBufferRect(cl->queue, buffer, buffer, XYZ(0, 0, 0), cases[i].origin,
                                                cases[i].region, cases[i].row_pitch, cases[i].slice_pitch,
                                                cases[i].row_pitch, cases[i].slice_pitch, NO_EVENTS),
                        cases[i].error);
    assert_cl(clReleaseMemObject(buffer));
}

TEST(host_memory_is_used_in_place_at_any_alignment) {
    const struct cl_test *cl = *state;
    char host[] = "0123456789";
    cl_mem buffer = CL_CREATE(clCreateBuffer, cl->context, CL_MEM_USE_HOST_PTR, 8, host + 1);
    assert_ptr_equal(CL_INFO(void *, clGetMemObjectInfo, buffer, CL_MEM_HOST_PTR), host + 1);
    assert_cl(clEnqueueWriteBuffer(cl->queue, buffer, CL_TRUE, 2, 2, "ab", NO_EVENTS));
    assert_cl(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, 8, host + 1, NO_EVENTS));
    assert_string_equal(host, "012ab56789");
    assert_cl(clReleaseMemObject(buffer));
}

TEST(sub_buffers_share_bytes_and_inherit_flags) {
    const struct cl_test *cl = *state;
    char host[512] = {0};
    const cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR | CL_MEM_HOST_WRITE_ONLY;
    cl_mem parent = CL_CREATE(clCreateBuffer, cl->context, flags, sizeof host, host);
    cl_mem part = sub_buffer(parent, 0, 128, 200);
    assert_int_equal(CL_INFO(cl_mem_flags, clGetMemObjectInfo, part, CL_MEM_FLAGS), flags);
    assert_int_equal(CL_INFO(size_t, clGetMemObjectInfo, part, CL_MEM_OFFSET), 128);
    assert_int_equal(CL_INFO(size_t, clGetMemObjectInfo, part, CL_MEM_SIZE), 200);
    assert_ptr_equal(CL_INFO(void *, clGetMemObjectInfo, part, CL_MEM_HOST_PTR), host + 128);
    assert_ptr_equal(CL_INFO(cl_mem, clGetMemObjectInfo, part, CL_MEM_ASSOCIATED_MEMOBJECT), parent);
    assert_cl(clEnqueueWriteBuffer(cl->queue, part, CL_TRUE, 1, 2, "ab", NO_EVENTS));
    assert_string_equal(host + 129, "ab");
    assert_cl_error(clEnqueueCopyBuffer(cl->queue, parent, part, 130, 0, 4, NO_EVENTS), CL_MEM_COPY_OVERLAP);

    static const struct {
        cl_mem_flags flags;
        cl_buffer_region region;
        cl_int error;
    } cases[] = {
        {CL_MEM_READ_WRITE, {0, 8}, CL_INVALID_VALUE},
        {CL_MEM_HOST_READ_ONLY, {0, 8}, CL_INVALID_VALUE},
        {CL_MEM_USE_HOST_PTR, {0, 8}, CL_INVALID_VALUE},
        {0, {384, 129}, CL_INVALID_VALUE},
        {0, {0, 0}, CL_INVALID_BUFFER_SIZE},
        {0, {64, 8}, CL_MISALIGNED_SUB_BUFFER_OFFSET},
    };
    for (size_t i = 0; i < HK_COUNT(cases); i++)
        assert_cl_refused(cases[i].error, clCreateSubBuffer, parent, cases[i].flags, CL_BUFFER_CREATE_TYPE_REGION,
                          &cases[i].region);
    assert_cl_refused(CL_INVALID_MEM_OBJECT, clCreateSubBuffer, part, 0, CL_BUFFER_CREATE_TYPE_REGION,
                      &cases[0].region);
    assert_cl(clReleaseMemObject(parent));
    assert_cl(clReleaseMemObject(part));
}

TEST(host_access_flags_bind_reads_writes_and_maps) {
    const struct cl_test *cl = *state;
    const cl_mem_flags kinds[] = {CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY, CL_MEM_HOST_NO_ACCESS};
    for (size_t i = 0; i < HK_COUNT(kinds); i++) {
        cl_mem buffer = CL_CREATE(clCreateBuffer, cl->context, kinds[i], 4, NULL);
        char host[4] = {0};
        assert_cl(clEnqueueFillBuffer(cl->queue, buffer, host, 4, 0, 4, NO_EVENTS));
        assert_cl_error(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, 4, host, NO_EVENTS),
                        kinds[i] == CL_MEM_HOST_READ_ONLY ? CL_SUCCESS : CL_INVALID_OPERATION);
        assert_cl_error(clEnqueueWriteBuffer(cl->queue, buffer, CL_TRUE, 0, 4, host, NO_EVENTS),
                        kinds[i] == CL_MEM_HOST_WRITE_ONLY ? CL_SUCCESS : CL_INVALID_OPERATION);
        assert_cl_refused(CL_INVALID_OPERATION, clEnqueueMapBuffer, cl->queue, buffer, CL_TRUE,
                          CL_MAP_READ | CL_MAP_WRITE, 0, 4, NO_EVENTS);
        assert_cl(clReleaseMemObject(buffer));
    }
}

TEST(each_map_is_unmapped_once) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, 8, "01234567");
    char *maps[3];
    for (size_t i = 0; i < HK_COUNT(maps); i++)
        maps[i] = CL_CREATE(clEnqueueMapBuffer, cl->queue, buffer, CL_TRUE, i == 2 ? CL_MAP_WRITE : CL_MAP_READ,
                            i / 2 * 4, 4, NO_EVENTS);
    assert_memory_equal(maps[0], "0123", 4);
    *maps[2] = 'x';
    assert_cl_refused(CL_INVALID_VALUE, clEnqueueMapBuffer, cl->queue, buffer, CL_TRUE, CL_MAP_READ, 0, 0, NO_EVENTS);
    assert_cl_refused(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMapBuffer, cl->queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4, 1,
                      NULL, NULL);
    assert_cl_error(clEnqueueUnmapMemObject(cl->queue, buffer, maps[0] + 1, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueUnmapMemObject(cl->queue, buffer, maps[0], 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    for (size_t i = 0; i < HK_COUNT(maps); i++) {
        assert_int_equal(CL_INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), HK_COUNT(maps) - i);
        assert_cl(clEnqueueUnmapMemObject(cl->queue, buffer, maps[i], NO_EVENTS));
    }
    assert_cl_error(clEnqueueUnmapMemObject(cl->queue, buffer, maps[0], NO_EVENTS), CL_INVALID_VALUE);
    assert_holds(cl, buffer, "0123x567");
    assert_cl(clReleaseMemObject(buffer));
}

TEST(a_map_with_nothing_to_wait_for_ends_within_its_call) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, 8, "01234567");
    assert_cl(clFinish(cl->queue));
    for (int round = 0; round < 16; round++) {
        cl_event done = NULL;
        void *map = CL_CREATE(clEnqueueMapBuffer, cl->queue, buffer, CL_FALSE, CL_MAP_READ, 0, 8, 0, NULL, &done);
        assert_int_equal(cl_test_status(done), CL_COMPLETE);
        assert_cl(clReleaseEvent(done));
        assert_cl(clEnqueueUnmapMemObject(cl->queue, buffer, map, 0, NULL, &done));
        assert_int_equal(cl_test_status(done), CL_COMPLETE);
        assert_cl(clReleaseEvent(done));
    }
    assert_cl(clReleaseMemObject(buffer));
}

static char destructor_log[8];

static void CL_CALLBACK log_destructor(cl_mem mem, void *letter) {
    (void)mem;
    destructor_log[strlen(destructor_log)] = *(const char *)letter;
}

TEST(pending_commands_keep_their_buffers_and_patterns) {
    const struct cl_test *cl = *state;
    cl_mem parent = cl_test_buffer(cl, 256, NULL);
    cl_mem part = sub_buffer(parent, 0, 128, 4);
    assert_cl(clSetMemObjectDestructorCallback(parent, log_destructor, "c"));
    assert_cl(clSetMemObjectDestructorCallback(part, log_destructor, "b"));
    assert_cl(clSetMemObjectDestructorCallback(part, log_destructor, "a"));
    cl_event gate = close_gate(cl);
    char pattern[] = "xy";
    char got[5] = {0};
    assert_cl(clEnqueueFillBuffer(cl->queue, part, pattern, 2, 0, 4, NO_EVENTS));
    assert_cl(clEnqueueReadBuffer(cl->queue, part, CL_FALSE, 0, 4, got, NO_EVENTS));
    pattern[0] = '!';
    assert_cl(clReleaseMemObject(parent));
    assert_cl(clReleaseMemObject(part));
    assert_string_equal(destructor_log, "");
    open_gate(cl, gate);
    assert_string_equal(got, "xyxy");
    assert_string_equal(destructor_log, "abc");
}

/* NumPy aligns to 16 bytes, whatever the kernel's types ask for. */
TEST(kernels_take_host_memory_that_is_less_aligned_than_its_type) {
    static const char source[] = "kernel void add(global float16 *a) { a[get_global_id(0) + 1] += a[0]; }";
    static const char *const builds[] = {"", "-hk-hot", "-hk-hot -hk-lanes=1"};
    enum { ITEMS = 40, FLOATS = 16 * (ITEMS + 1) };
    const struct cl_test *cl = *state;
    for (size_t build = 0; build < sizeof builds / sizeof *builds; build++) {
        alignas(64) float storage[FLOATS + 1];
        float *host = storage + 1;
        for (int i = 0; i < FLOATS; i++)
            host[i] = (float)i;
        cl_mem buffer = CL_CREATE(clCreateBuffer, cl->context, CL_MEM_USE_HOST_PTR, FLOATS * sizeof *host, host);
        cl_kernel kernel = cl_test_kernel(cl, source, builds[build], "add");
        cl_test_run(cl, kernel, &buffer, 1, ITEMS, 0);
        for (int i = 16; i < FLOATS; i++)
            assert_int_equal((int)host[i], i + (i % 16));
        assert_cl(clReleaseKernel(kernel));
        assert_cl(clReleaseMemObject(buffer));
    }
}

/* Each buffer gets the bytes of the one before. */
TEST(a_small_buffer_starts_cleared_however_it_is_first_used) {
    enum { SIZE = 4096 };
    static const unsigned char zeros[SIZE];
    const struct cl_test *cl = *state;
    cl_kernel kernel = cl_test_kernel(cl, "kernel void k(global uchar *p) { p[get_global_id(0)] *= 3; }", NULL, "k");
    for (int use = 0; use < 3; use++) {
        unsigned char bytes[SIZE];
        memset(bytes, 1, SIZE);
        assert_cl(clReleaseMemObject(cl_test_buffer(cl, SIZE, bytes)));
        cl_mem buffer = cl_test_buffer(cl, SIZE, NULL);
        if (use == 1)
            cl_test_run(cl, kernel, &buffer, 1, SIZE, 0);
        if (use == 2) {
            cl_mem whole = buffer;
            buffer =
                CL_CREATE(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){.size = SIZE});
            assert_cl(clReleaseMemObject(whole));
        }
        cl_test_read(cl, buffer, SIZE, bytes);
        assert_memory_equal(bytes, zeros, SIZE);
        assert_cl(clReleaseMemObject(buffer));
    }
    assert_cl(clReleaseKernel(kernel));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_buffer_starts_cleared_however_it_is_first_used),
        cmocka_unit_test(bad_creations_are_refused_with_a_reason),
        cmocka_unit_test(properties_come_back_as_given),
        cmocka_unit_test(small_buffers_start_as_zeros_in_reused_memory),
        cmocka_unit_test(writes_fills_and_copies_land_at_their_offsets),
        cmocka_unit_test(large_transfers_work_on_every_kind_of_queue),
        cmocka_unit_test(bad_commands_are_refused_and_change_nothing),
        cmocka_unit_test(rectangles_follow_their_pitches),
        cmocka_unit_test(bad_rectangles_are_refused),
        cmocka_unit_test(host_memory_is_used_in_place_at_any_alignment),
        cmocka_unit_test(kernels_take_host_memory_that_is_less_aligned_than_its_type),
        cmocka_unit_test(sub_buffers_share_bytes_and_inherit_flags),
        cmocka_unit_test(host_access_flags_bind_reads_writes_and_maps),
        cmocka_unit_test(each_map_is_unmapped_once),
        cmocka_unit_test(a_map_with_nothing_to_wait_for_ends_within_its_call),
        cmocka_unit_test(pending_commands_keep_their_buffers_and_patterns),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

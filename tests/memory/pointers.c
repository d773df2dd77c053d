/* Shared virtual memory and unified shared memory. */
#include "memory_support.h"

#include <stdatomic.h>

TEST(svm_allocations_check_their_arguments) {
    const struct cl_test *cl = *state;
    assert_null(clSVMAlloc(cl->context, 0, 0, 0));
    assert_null(clSVMAlloc(cl->context, 0, SIZE_MAX, 0));
    assert_null(clSVMAlloc(cl->context, 0, 8, 24));
    assert_null(clSVMAlloc(cl->context, CL_MEM_SVM_ATOMICS, 8, 0));
    assert_null(clSVMAlloc(cl->context, CL_MEM_USE_HOST_PTR, 8, 0));
    void *memory = clSVMAlloc(cl->context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 4096);
    assert_non_null(memory);
    assert_int_equal((uintptr_t)memory % 4096, 0);
    clSVMFree(cl->context, memory);
    clSVMFree(cl->context, memory);
    assert_non_null(strstr(cl->reason, "starts no allocation"));
}

TEST(svm_commands_stay_within_their_allocation) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl->queue;
    char *text = clSVMAlloc(cl->context, 0, 8, 0);
    assert_cl(clEnqueueSVMMemFill(queue, text, "ab", 2, 8, NO_EVENTS));
    assert_cl(clEnqueueSVMMemcpy(queue, CL_FALSE, text + 5, "xy", 3, NO_EVENTS));
    assert_cl(clEnqueueSVMMigrateMem(queue, 1, (const void *[]){text}, NULL, 0, NO_EVENTS));
    assert_cl_error(clEnqueueSVMMemcpy(queue, CL_FALSE, text + 6, "xy", 3, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueSVMMemcpy(queue, CL_FALSE, text + 1, text, 2, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    assert_cl_error(clEnqueueSVMMemFill(queue, text + 1, "ab", 2, 2, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl_error(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, text, 9, NO_EVENTS), CL_INVALID_VALUE);
    assert_cl(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, text, 8, NO_EVENTS));
    assert_string_equal(text, "ababaxy");
    assert_cl(clEnqueueSVMUnmap(queue, text, NO_EVENTS));
    assert_cl(clFinish(queue));
    clSVMFree(cl->context, text);
}

TEST(a_buffer_may_use_or_copy_no_more_than_an_allocation) {
    const struct cl_test *cl = *state;
    void *memory = clSVMAlloc(cl->context, 0, 8, 0);
    for (int uses = 0; uses < 2; uses++) {
        const cl_mem_flags flags = uses ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
        assert_cl_refused(CL_INVALID_BUFFER_SIZE, clCreateBuffer, cl->context, flags, 9, memory);
        cl_image_desc desc = image_desc(CL_MEM_OBJECT_IMAGE1D_BUFFER, 2, 1, 1);
        desc.buffer = CL_CREATE(clCreateBuffer, cl->context, flags, 8, memory);
        cl_mem image = make_image(cl, (cl_image_format){CL_R, CL_FLOAT}, desc, NULL);
        assert_int_equal(CL_INFO(cl_bool, clGetMemObjectInfo, desc.buffer, CL_MEM_USES_SVM_POINTER), uses);
        assert_false(CL_INFO(cl_bool, clGetMemObjectInfo, image, CL_MEM_USES_SVM_POINTER));
        assert_cl(clReleaseMemObject(image) | clReleaseMemObject(desc.buffer));
    }
    clSVMFree(cl->context, memory);
}

static void CL_CALLBACK note_pointer(cl_command_queue queue, cl_uint count, void *pointers[], void *noted) {
    (void)queue;
    *(void **)noted = pointers[count - 1];
}

TEST(an_enqueued_free_waits_and_keeps_its_own_list) {
    const struct cl_test *cl = *state;
    void *memory = clSVMAlloc(cl->context, 0, 8, 0);
    void *list[] = {NULL, memory};
    void *noted = NULL;
    cl_event gate = close_gate(cl);
    assert_cl(clEnqueueSVMFree(cl->queue, 2, list, note_pointer, (void *)&noted, NO_EVENTS));
    assert_cl(clEnqueueSVMFree(cl->queue, 2, list, NULL, NULL, NO_EVENTS));
    list[1] = NULL;
    /* Only a live allocation has an end to run past. */
    assert_cl_error(clEnqueueSVMMap(cl->queue, CL_FALSE, CL_MAP_READ, memory, 9, NO_EVENTS), CL_INVALID_VALUE);
    open_gate(cl, gate);
    assert_ptr_equal(noted, memory);
    assert_cl_error(CL_EXTENSION(cl, clMemFreeINTEL)(cl->context, memory), CL_INVALID_VALUE);
}

TEST(kernels_follow_pointers_through_svm_and_system_memory) {
    const struct cl_test *cl = *state;
    enum { ITEMS = 37 };
    cl_kernel kernel = cl_test_kernel(cl,
                                      "kernel void k(global int *global *cells, global atomic_int *sum) {"
                                      "    atomic_fetch_add(sum, (*cells[get_global_id(0)])++);"
                                      "}",
                                      "-cl-std=CL3.0", "k");
    int values[ITEMS];
    atomic_int sum = 0;
    int **cells = (int **)clSVMAlloc(cl->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, (ITEMS + 1) * sizeof *cells, 0);
    for (int i = 0; i < ITEMS; i++) {
        values[i] = i;
        cells[ITEMS - i] = &values[i];
    }
    assert_cl(clSetKernelArgSVMPointer(kernel, 0, (void *)(cells + 1)));
    assert_cl(clSetKernelArgSVMPointer(kernel, 1, &sum));
    cl_test_run(cl, kernel, NULL, 0, ITEMS, 0);
    assert_int_equal(sum, ITEMS * (ITEMS - 1) / 2);
    for (int i = 0; i < ITEMS; i++)
        assert_int_equal(values[i], i + 1);
    clSVMFree(cl->context, (void *)cells);
    assert_cl(clReleaseKernel(kernel));
}

#define USM_INFO(cl, type, pointer, name) \
    CL_INFO(type, CL_EXTENSION(cl, clGetMemAllocInfoINTEL), (cl)->context, pointer, CL_MEM_ALLOC_##name##_INTEL)

TEST(usm_queries_describe_the_allocation_around_a_pointer) {
    const struct cl_test *cl = *state;
    const cl_mem_properties_intel combined[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
    char *host = CL_CREATE(CL_EXTENSION(cl, clHostMemAllocINTEL), cl->context, combined, 10, 0);
    char *device = CL_CREATE(CL_EXTENSION(cl, clDeviceMemAllocINTEL), cl->context, cl->device, NULL, 20, 0);
    char *shared = CL_CREATE(CL_EXTENSION(cl, clSharedMemAllocINTEL), cl->context, NULL, NULL, 30, 0);
    assert_int_equal(USM_INFO(cl, cl_uint, host, TYPE), CL_MEM_TYPE_HOST_INTEL);
    assert_int_equal(USM_INFO(cl, cl_bitfield, host, FLAGS), CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
    assert_int_equal(USM_INFO(cl, cl_uint, device + 19, TYPE), CL_MEM_TYPE_DEVICE_INTEL);
    assert_ptr_equal(USM_INFO(cl, void *, device + 19, BASE_PTR), device);
    assert_ptr_equal(USM_INFO(cl, cl_device_id, device, DEVICE), cl->device);
    assert_int_equal(USM_INFO(cl, cl_uint, shared, TYPE), CL_MEM_TYPE_SHARED_INTEL);
    assert_int_equal(USM_INFO(cl, size_t, shared + 1, SIZE), 30);
    assert_int_equal(USM_INFO(cl, cl_uint, shared + 30, TYPE), CL_MEM_TYPE_UNKNOWN_INTEL);
    assert_null(USM_INFO(cl, void *, NULL, BASE_PTR));
    assert_cl_error(CL_EXTENSION(cl, clMemFreeINTEL)(cl->context, host + 1), CL_INVALID_VALUE);
    void *all[] = {host, device, shared, NULL};
    for (size_t i = 0; i < HK_COUNT(all); i++)
        assert_cl(CL_EXTENSION(cl, clMemFreeINTEL)(cl->context, all[i]));
}

TEST(bad_usm_allocations_are_refused) {
    const struct cl_test *cl = *state;
    auto allocate = CL_EXTENSION(cl, clDeviceMemAllocINTEL);
    const cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    assert_cl_refused(CL_INVALID_CONTEXT, allocate, NULL, cl->device, NULL, 8, 0);
    assert_cl_refused(CL_INVALID_DEVICE, allocate, cl->context, NULL, NULL, 8, 0);
    assert_cl_refused(CL_INVALID_PROPERTY, allocate, cl->context, cl->device, placed, 8, 0);
    assert_cl_refused(CL_INVALID_BUFFER_SIZE, allocate, cl->context, cl->device, NULL, 0, 0);
    assert_cl_refused(CL_INVALID_VALUE, allocate, cl->context, cl->device, NULL, 8, 3);
}

TEST(a_blocking_free_waits_for_commands_in_flight) {
    const struct cl_test *cl = *state;
    enum { SIZE = 8 << 20 };
    char *memory = CL_CREATE(CL_EXTENSION(cl, clDeviceMemAllocINTEL), cl->context, cl->device, NULL, SIZE, 0);
    char tail[5] = {0};
    assert_cl(CL_EXTENSION(cl, clEnqueueMemFillINTEL)(cl->queue, memory, "ab", 2, SIZE, NO_EVENTS));
    assert_cl(CL_EXTENSION(cl, clEnqueueMemsetINTEL)(cl->queue, memory + SIZE - 1, '*', 1, NO_EVENTS));
    assert_cl(CL_EXTENSION(cl, clEnqueueMigrateMemINTEL)(cl->queue, memory, SIZE, 0, NO_EVENTS));
    assert_cl(CL_EXTENSION(cl, clEnqueueMemAdviseINTEL)(cl->queue, memory, SIZE, 0, NO_EVENTS));
    assert_cl(CL_EXTENSION(cl, clEnqueueMemcpyINTEL)(cl->queue, CL_FALSE, tail, memory + SIZE - 4, 4, NO_EVENTS));
    assert_cl(CL_EXTENSION(cl, clMemBlockingFreeINTEL)(cl->context, memory));
    assert_string_equal(tail, "aba*");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(svm_allocations_check_their_arguments),
        cmocka_unit_test(svm_commands_stay_within_their_allocation),
        cmocka_unit_test(an_enqueued_free_waits_and_keeps_its_own_list),
        cmocka_unit_test(kernels_follow_pointers_through_svm_and_system_memory),
        cmocka_unit_test(usm_queries_describe_the_allocation_around_a_pointer),
        cmocka_unit_test(bad_usm_allocations_are_refused),
        cmocka_unit_test(a_blocking_free_waits_for_commands_in_flight),
        cmocka_unit_test(a_buffer_may_use_or_copy_no_more_than_an_allocation),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

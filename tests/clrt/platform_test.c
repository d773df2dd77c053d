/* The platform, the device's queries, contexts, and what every handle and query has in common. */
#include "steps.h"

#include "core/util.h"

#include <stdlib.h>
#include <string.h>

static const cl_icd_dispatch *dispatch_of(const struct cl_test *cl) {
    return *(const cl_icd_dispatch *const *)cl->platform;
}

static bool is_between(size_t offset, size_t first, size_t last) {
    return offset >= first && offset <= last;
}

TEST(every_slot_that_linux_has_is_filled) {
#define SLOT(name) offsetof(cl_icd_dispatch, name)
    for (size_t offset = 0; offset < sizeof(cl_icd_dispatch); offset += sizeof(void *)) {
        const bool direct3d =
            is_between(offset, SLOT(clGetDeviceIDsFromD3D10KHR), SLOT(clEnqueueReleaseD3D10ObjectsKHR)) ||
            is_between(offset, SLOT(clGetDeviceIDsFromD3D11KHR), SLOT(clEnqueueReleaseDX9MediaSurfacesKHR));
        if (!direct3d && !*(void *const *)((const char *)dispatch_of(*state) + offset))
            fail_msg("slot %zu is empty", offset / sizeof(void *));
    }
}

TEST(an_extension_call_with_a_slot_is_also_found_by_name) {
    const cl_icd_dispatch *calls = dispatch_of(*state);
    assert_ptr_equal(calls->clGetExtensionFunctionAddress("clGetKernelSubGroupInfoKHR"),
                     calls->clGetKernelSubGroupInfoKHR);
}

TEST(absent_features_are_refused) {
    const struct cl_test *cl = *state;
    assert_false(CL_INFO(cl_bool, clGetDeviceInfo, cl->device, CL_DEVICE_PIPE_SUPPORT));
    assert_cl_refused(CL_INVALID_OPERATION, clCreatePipe, cl->context, 0, 4, 4, NULL);
    assert_non_null(strstr(cl->reason, "pipes"));
    cl_mem buffer = cl_test_buffer(cl, 4, NULL);
    assert_cl_error(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, 0, NULL, NULL), CL_INVALID_MEM_OBJECT);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl_refused(CL_INVALID_CONTEXT, clCreateFromGLBuffer, cl->context, CL_MEM_READ_ONLY, 1);
    assert_cl_error(clSetDefaultDeviceCommandQueue(cl->context, cl->device, cl->queue), CL_INVALID_OPERATION);
    assert_non_null(strstr(cl->reason, "device-side"));
    assert_null(clGetExtensionFunctionAddressForPlatform(cl->platform, "clNoSuchCallKHR"));
}

TEST(a_query_sizes_copies_and_refuses) {
    const struct cl_test *cl = *state;
    char name[8] = "-------";
    size_t size = 0;
    assert_cl(clGetPlatformInfo(cl->platform, CL_PLATFORM_NAME, 0, NULL, &size));
    assert_int_equal(size, sizeof "hetkit");
    assert_cl_error(clGetPlatformInfo(cl->platform, CL_PLATFORM_NAME, size - 1, name, NULL), CL_INVALID_VALUE);
    assert_string_equal(name, "-------");
    assert_cl(clGetPlatformInfo(cl->platform, CL_PLATFORM_NAME, size, name, NULL));
    assert_string_equal(name, "hetkit");
    assert_cl_error(clGetPlatformInfo(cl->platform, CL_DEVICE_NAME, 0, NULL, &size), CL_INVALID_VALUE);
}

TEST(every_core_device_query_answers) {
    const struct cl_test *cl = *state;
    for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; name++) {
        const bool unassigned =
            name == 0x105F || (name > CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT && name < CL_DEVICE_OPENCL_C_FEATURES);
        size_t size = 0;
        if (!unassigned && clGetDeviceInfo(cl->device, name, 0, NULL, &size) != CL_SUCCESS)
            fail_msg("no answer to %#x", name);
    }
}

TEST(both_forms_of_the_extension_list_agree) {
    const struct cl_test *cl = *state;
    char text[8192];
    cl_name_version list[128];
    size_t size = 0;
    assert_cl(clGetDeviceInfo(cl->device, CL_DEVICE_EXTENSIONS, sizeof text, text, NULL));
    assert_cl(clGetDeviceInfo(cl->device, CL_DEVICE_EXTENSIONS_WITH_VERSION, sizeof list, list, &size));
    char *rest = text;
    for (size_t i = 0; i < size / sizeof list[0]; i++)
        assert_string_equal(strsep(&rest, " "), list[i].name);
    assert_null(rest);
}

TEST(the_device_has_the_type_that_the_environment_asks_for) {
    const struct cl_test *cl = *state;
    const cl_device_type type = getenv("HK_AS_GPU") ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
    const cl_device_type other = type ^ (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU);
    assert_int_equal(CL_INFO(cl_device_type, clGetDeviceInfo, cl->device, CL_DEVICE_TYPE), type);
    cl_uint count = 0;
    assert_cl(clGetDeviceIDs(cl->platform, type, 0, NULL, &count));
    assert_int_equal(count, 1);
    assert_cl(clGetDeviceIDs(cl->platform, CL_DEVICE_TYPE_DEFAULT, 0, NULL, &count));
    assert_cl_error(clGetDeviceIDs(cl->platform, other, 0, NULL, &count), CL_DEVICE_NOT_FOUND);
    assert_int_equal(count, 0);
    assert_cl_error(clGetDeviceIDs(cl->platform, 0, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
    assert_cl(clReleaseContext(CL_CREATE(clCreateContextFromType, NULL, type, NULL, NULL)));
    assert_cl_refused(CL_DEVICE_NOT_FOUND, clCreateContextFromType, NULL, other, NULL, NULL);
}

TEST(fma_is_reported_only_if_the_cpu_has_it) {
    const struct cl_test *cl = *state;
    const char *cap = getenv("HK_CPU");
    const bool has_it = !(cap && strcmp(cap, "sse2") == 0) && __builtin_cpu_supports("fma");
    assert_int_equal(CL_INFO(cl_device_fp_config, clGetDeviceInfo, cl->device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_FMA,
                     has_it ? CL_FP_FMA : 0);
    assert_true(CL_INFO(cl_device_fp_config, clGetDeviceInfo, cl->device, CL_DEVICE_DOUBLE_FP_CONFIG) & CL_FP_FMA);
}

TEST(the_root_device_outlives_any_release) {
    const struct cl_test *cl = *state;
    for (int i = 0; i < 3; i++)
        assert_cl(clReleaseDevice(cl->device));
    assert_int_equal(CL_INFO(cl_uint, clGetDeviceInfo, cl->device, CL_DEVICE_REFERENCE_COUNT), 1);
}

TEST(timers_share_one_clock) {
    const struct cl_test *cl = *state;
    cl_ulong before = 0;
    cl_ulong device = 0;
    cl_ulong host = 0;
    assert_cl(clGetHostTimer(cl->device, &before));
    assert_cl(clGetDeviceAndHostTimer(cl->device, &device, &host));
    assert_in_range(before, 1, host);
    assert_int_equal(device, host);
    assert_cl_error(clGetDeviceAndHostTimer(cl->device, NULL, &host), CL_INVALID_VALUE);
}

TEST(dead_and_wrong_handles_get_their_codes) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl_test_queue(cl, 0);
    cl_event event = user_event(cl);
    assert_cl_error(clFinish((cl_command_queue)event), CL_INVALID_COMMAND_QUEUE);
    assert_cl_error(clRetainContext((cl_context)queue), CL_INVALID_CONTEXT);
    assert_cl_error(clRetainDevice((cl_device_id)cl->platform), CL_INVALID_DEVICE);
    assert_cl(clReleaseCommandQueue(queue));
    assert_cl(clReleaseEvent(event));
    assert_cl_error(clReleaseCommandQueue(queue), CL_INVALID_COMMAND_QUEUE);
    assert_cl_error(clWaitForEvents(1, &event), CL_INVALID_EVENT);
    assert_cl_error(clEnqueueMarkerWithWaitList(cl->queue, 1, &event, NULL), CL_INVALID_EVENT_WAIT_LIST);
    assert_non_null(strstr(cl->reason, "CL_INVALID_EVENT_WAIT_LIST: event 0"));
}

#define ASSERT_STALE(release, live_of_another_type, handle, code)               \
    do {                                                                        \
        assert_cl_error(release((typeof(handle))(live_of_another_type)), code); \
        assert_cl(release(handle));                                             \
        assert_cl_error(release(handle), code);                                 \
    } while (0)

TEST(every_type_refuses_a_second_release_and_another_types_handle) {
    const struct cl_test *cl = *state;
    cl_context context = CL_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL);
    cl_mem buffer = cl_test_buffer(cl, 1, NULL);
    cl_sampler sampler = CL_CREATE(clCreateSamplerWithProperties, cl->context, NULL);
    cl_program program = cl_test_program(cl, "kernel void k(void) {}", NULL);
    cl_kernel kernel = CL_CREATE(clCreateKernel, program, "k");
    cl_event event = user_event(cl);
    cl_command_buffer_khr commands = CL_CREATE(CL_EXTENSION(cl, clCreateCommandBufferKHR), 1, &cl->queue, NULL);
    ASSERT_STALE(clReleaseContext, buffer, context, CL_INVALID_CONTEXT);
    ASSERT_STALE(clReleaseMemObject, sampler, buffer, CL_INVALID_MEM_OBJECT);
    ASSERT_STALE(clReleaseSampler, kernel, sampler, CL_INVALID_SAMPLER);
    ASSERT_STALE(clReleaseKernel, program, kernel, CL_INVALID_KERNEL);
    ASSERT_STALE(clReleaseProgram, event, program, CL_INVALID_PROGRAM);
    ASSERT_STALE(clReleaseEvent, commands, event, CL_INVALID_EVENT);
    ASSERT_STALE(CL_EXTENSION(cl, clReleaseCommandBufferKHR), cl->queue, commands, CL_INVALID_COMMAND_BUFFER_KHR);
}

TEST(a_context_keeps_its_properties_and_each_device_once) {
    const struct cl_test *cl = *state;
    const cl_context_properties given[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)cl->platform, 0};
    const cl_device_id twice[] = {cl->device, cl->device};
    cl_context context = CL_CREATE(clCreateContext, given, 2, twice, NULL, NULL);
    cl_context_properties kept[8];
    size_t size = 0;
    assert_cl(clGetContextInfo(context, CL_CONTEXT_PROPERTIES, sizeof kept, kept, &size));
    assert_int_equal(size, sizeof given);
    assert_memory_equal(kept, given, sizeof given);
    assert_ptr_equal(CL_INFO(cl_device_id, clGetContextInfo, context, CL_CONTEXT_DEVICES), cl->device);
    assert_cl(clReleaseContext(context));
}

TEST(bad_context_properties_are_refused) {
    const struct cl_test *cl = *state;
    static const cl_context_properties lists[][5] = {
        {CL_QUEUE_PROPERTIES, 0},
        {CL_CONTEXT_INTEROP_USER_SYNC, 2},
        {CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE, CL_CONTEXT_INTEROP_USER_SYNC, CL_TRUE},
    };
    for (size_t i = 0; i < HK_COUNT(lists); i++)
        assert_cl_refused(CL_INVALID_PROPERTY, clCreateContext, lists[i], 1, &cl->device, NULL, NULL);
    assert_cl_refused(CL_INVALID_VALUE, clCreateContext, NULL, 1, &cl->device, NULL, *state);
}

static int destructor_calls;

static void CL_CALLBACK take_turn(cl_context context, void *turn) {
    (void)context;
    *(int *)turn = ++destructor_calls;
}

TEST(destructors_run_newest_first_after_the_last_child) {
    const struct cl_test *cl = *state;
    int turns[2] = {0};
    cl_context context = CL_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL);
    cl_command_queue queue = CL_CREATE(clCreateCommandQueue, context, cl->device, 0);
    assert_cl(clSetContextDestructorCallback(context, take_turn, &turns[0]));
    assert_cl(clSetContextDestructorCallback(context, take_turn, &turns[1]));
    assert_cl(clReleaseContext(context));
    assert_int_equal(destructor_calls, 0);
    assert_cl(clReleaseCommandQueue(queue));
    assert_int_equal(turns[1], 1);
    assert_int_equal(turns[0], 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_slot_that_linux_has_is_filled),
        cmocka_unit_test(absent_features_are_refused),
        cmocka_unit_test(a_query_sizes_copies_and_refuses),
        cmocka_unit_test(every_core_device_query_answers),
        cmocka_unit_test(both_forms_of_the_extension_list_agree),
        cmocka_unit_test(the_device_has_the_type_that_the_environment_asks_for),
        cmocka_unit_test(the_root_device_outlives_any_release),
        cmocka_unit_test(timers_share_one_clock),
        cmocka_unit_test(dead_and_wrong_handles_get_their_codes),
        cmocka_unit_test(every_type_refuses_a_second_release_and_another_types_handle),
        cmocka_unit_test(a_context_keeps_its_properties_and_each_device_once),
        cmocka_unit_test(bad_context_properties_are_refused),
        cmocka_unit_test(destructors_run_newest_first_after_the_last_child),
        cmocka_unit_test(fma_is_reported_only_if_the_cpu_has_it),
        cmocka_unit_test(an_extension_call_with_a_slot_is_also_found_by_name),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

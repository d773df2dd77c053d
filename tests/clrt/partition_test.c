/* Sub-devices, on a pool of four workers. */
#include "steps.h"

#include "core/util.h"

enum { UNITS = 4 };

static cl_uint units_of(cl_device_id device) {
    return CL_INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
}

static cl_uint split(cl_device_id device, const cl_device_partition_property *properties, cl_device_id parts[UNITS]) {
    cl_uint count = 0;
    assert_cl(clCreateSubDevices(device, properties, UNITS, parts, &count));
    return count;
}

static void release_devices(const cl_device_id *devices, cl_uint count) {
    for (cl_uint i = 0; i < count; i++)
        assert_cl(clReleaseDevice(devices[i]));
}

TEST(an_equal_split_drops_the_remainder) {
    const struct cl_test *cl = *state;
    cl_device_id parts[UNITS];
    for (cl_uint units = 1; units < UNITS; units++) {
        const cl_uint count =
            split(cl->device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, units, 0}, parts);
        assert_int_equal(count, UNITS / units);
        assert_int_equal(units_of(parts[count - 1]), units);
        release_devices(parts, count);
    }
}

TEST(parts_know_their_origin_and_split_again) {
    const struct cl_test *cl = *state;
    const cl_device_partition_property counts[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 3,
                                                   CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
    cl_device_id parts[UNITS];
    assert_int_equal(split(cl->device, counts, parts), 2);
    cl_device_partition_property origin[8];
    size_t size = 0;
    assert_cl(clGetDeviceInfo(parts[1], CL_DEVICE_PARTITION_TYPE, sizeof origin, origin, &size));
    assert_int_equal(size, sizeof counts);
    assert_memory_equal(origin, counts, sizeof counts);
    assert_int_equal(CL_INFO(cl_uint, clGetDeviceInfo, parts[0], CL_DEVICE_PARTITION_MAX_SUB_DEVICES), 0);

    cl_uchar uuids[2][CL_UUID_SIZE_KHR];
    for (int i = 0; i < 2; i++)
        assert_cl(clGetDeviceInfo(parts[i], CL_DEVICE_UUID_KHR, CL_UUID_SIZE_KHR, uuids[i], NULL));
    assert_memory_not_equal(uuids[0], uuids[1], CL_UUID_SIZE_KHR);

    cl_device_id leaves[UNITS];
    assert_int_equal(split(parts[1], (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 1, 0}, leaves), 3);
    release_devices(parts, 2);
    assert_int_equal(units_of(CL_INFO(cl_device_id, clGetDeviceInfo, leaves[2], CL_DEVICE_PARENT_DEVICE)), 3);
    release_devices(leaves, 3);
    assert_cl_error(clRetainDevice(parts[1]), CL_INVALID_DEVICE);
}

TEST(exactly_the_advertised_domains_split_the_device) {
    const struct cl_test *cl = *state;
    const cl_device_affinity_domain advertised =
        CL_INFO(cl_device_affinity_domain, clGetDeviceInfo, cl->device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
    for (cl_device_affinity_domain domain = 1; domain <= CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE; domain <<= 1) {
        const cl_device_partition_property properties[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, (intptr_t)domain, 0};
        cl_device_id parts[UNITS];
        if (!(advertised & domain)) {
            assert_cl_error(clCreateSubDevices(cl->device, properties, UNITS, parts, NULL), CL_INVALID_VALUE);
            continue;
        }
        const cl_uint count = split(cl->device, properties, parts);
        cl_uint total = 0;
        for (cl_uint i = 0; i < count; i++)
            total += units_of(parts[i]);
        assert_in_range(count, 2, UNITS);
        assert_int_equal(total, UNITS);
        release_devices(parts, count);
    }
}

TEST(bad_partitions_are_refused) {
    const struct cl_test *cl = *state;
    static const struct {
        cl_device_partition_property properties[5];
        cl_int error;
    } cases[] = {
        {{CL_DEVICE_PARTITION_EQUALLY, 0}, CL_INVALID_VALUE},
        {{CL_DEVICE_PARTITION_EQUALLY, 1}, CL_INVALID_VALUE}, /* More parts than there is room for. */
        {{CL_DEVICE_PARTITION_EQUALLY, UNITS}, CL_DEVICE_PARTITION_FAILED},
        {{CL_DEVICE_PARTITION_EQUALLY, UNITS + 1}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_PARTITION_BY_COUNTS}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_PARTITION_BY_COUNTS, -1}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_PARTITION_BY_COUNTS, 2, UNITS - 1}, CL_INVALID_DEVICE_PARTITION_COUNT},
        {{CL_DEVICE_TYPE}, CL_INVALID_VALUE},
    };
    cl_device_id parts[2];
    for (size_t i = 0; i < HK_COUNT(cases); i++)
        assert_cl_error(clCreateSubDevices(cl->device, cases[i].properties, 2, parts, NULL), cases[i].error);
}

TEST(parts_of_one_context_share_memory_and_events) {
    const struct cl_test *cl = *state;
    enum { HALF = 1 << 20 };
    cl_device_id parts[UNITS];
    assert_int_equal(split(cl->device, (cl_device_partition_property[]){CL_DEVICE_PARTITION_EQUALLY, 2, 0}, parts), 2);
    cl_context context = CL_CREATE(clCreateContext, NULL, 2, parts, NULL, NULL);
    release_devices(parts, 2);
    assert_cl_refused(CL_INVALID_DEVICE, clCreateCommandQueue, context, cl->device, 0);
    cl_command_queue first = CL_CREATE(clCreateCommandQueue, context, parts[0], 0);
    cl_command_queue second = CL_CREATE(clCreateCommandQueue, context, parts[1], 0);
    cl_mem buffer = CL_CREATE(clCreateBuffer, context, 0, 2 * HALF, NULL);
    cl_event filled = NULL;
    char last = 0;
    assert_cl(clEnqueueFillBuffer(first, buffer, "x", 1, 0, HALF, 0, NULL, &filled));
    assert_cl(clEnqueueCopyBuffer(second, buffer, buffer, 0, HALF, HALF, 1, &filled, NULL));
    assert_cl(clEnqueueReadBuffer(second, buffer, CL_TRUE, (2 * HALF) - 1, 1, &last, 0, NULL, NULL));
    assert_int_equal(last, 'x');
    assert_cl(clReleaseEvent(filled));
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clReleaseCommandQueue(first));
    assert_cl(clReleaseCommandQueue(second));
    assert_cl(clReleaseContext(context));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_equal_split_drops_the_remainder),
        cmocka_unit_test(parts_know_their_origin_and_split_again),
        cmocka_unit_test(exactly_the_advertised_domains_split_the_device),
        cmocka_unit_test(bad_partitions_are_refused),
        cmocka_unit_test(parts_of_one_context_share_memory_and_events),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

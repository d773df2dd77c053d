/* Allocations, copies, virtual memory and images. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

static ze_command_list_handle_t new_blocking_list(void) {
    return new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
}

static ze_memory_type_t type_of(const void *pointer) {
    ze_memory_allocation_properties_t properties = {};
    assert_ze(zeMemGetAllocProperties(context, pointer, &properties, NULL));
    return properties.type;
}

TEST(an_allocation_is_found_from_any_of_its_bytes) {
    enum { SIZE = 1000, ALIGNMENT = 1 << 16 };
    char *memory = ZE_GET(void *, zeMemAllocDevice, context, &(ze_device_mem_alloc_desc_t){}, SIZE, ALIGNMENT, device);
    assert_int_equal((uintptr_t)memory % ALIGNMENT, 0);
    void *base = NULL;
    assert_int_equal(ZE_GET(size_t, zeMemGetAddressRange, context, memory + SIZE - 1, &base), SIZE);
    assert_ptr_equal(base, memory);
    assert_int_equal(type_of(memory + SIZE - 1), ZE_MEMORY_TYPE_DEVICE);
    assert_int_equal(type_of(memory + SIZE), ZE_MEMORY_TYPE_UNKNOWN);
    assert_int_equal(zeMemGetAddressRange(context, memory + SIZE, NULL, NULL), HK_ZE_RESULT_ERROR_ADDRESS_NOT_FOUND);
    assert_ze_error(zeMemFree(context, memory + 1), INVALID_ARGUMENT);
    assert_ze(zeMemFree(context, memory));
    assert_ze_error(zeMemFree(context, memory), INVALID_ARGUMENT);
}

TEST(bad_allocations_are_refused) {
    void *memory;
    const ze_host_mem_alloc_desc_t desc = {};
    assert_ze_error(zeMemAllocHost(context, &desc, 0, 0, &memory), UNSUPPORTED_SIZE);
    assert_ze_error(zeMemAllocHost(context, &desc, SIZE_MAX, 0, &memory), UNSUPPORTED_SIZE);
    assert_ze_error(zeMemAllocHost(context, &desc, 1, SIZE_MAX, &memory), UNSUPPORTED_ALIGNMENT);
    assert_ze_error(zeMemAllocHost(context, NULL, 1, 0, &memory), INVALID_NULL_POINTER);
}

TEST(either_extension_relaxes_the_limit_on_size) {
    const uint64_t most = ZE_GET(ze_device_properties_t, zeDeviceGetProperties, device).maxMemAllocSize;
    const uint32_t types[] = {ZE_STRUCTURE_TYPE_RELAXED_ALLOCATION_LIMITS_EXP_DESC, HK_ZE_STRUCTURE_RELAXED_LIMITS};
    for (size_t i = 0; i < HK_COUNT(types); i++) {
        struct hk_ze_flags_desc limits = {.stype = types[i]};
        const ze_host_mem_alloc_desc_t desc = {.pNext = &limits};
        assert_ze_error(zeMemAllocHost(context, &desc, most + 1, 0, &(void *){}), UNSUPPORTED_SIZE);
        limits.flags = ZE_RELAXED_ALLOCATION_LIMITS_EXP_FLAG_MAX_SIZE;
        /* The next check refuses it, so that the test needs no such memory. */
        assert_ze_error(zeMemAllocHost(context, &desc, most + 1, SIZE_MAX, &(void *){}), UNSUPPORTED_ALIGNMENT);
    }
}

TEST(a_deferred_free_follows_what_was_submitted) {
    char *memory = new_memory(1);
    ze_event_handle_t gate = new_event();
    ze_command_list_handle_t stream = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    assert_ze(zeCommandListAppendMemoryFill(stream, memory, "x", 1, 1, NULL, 1, &gate));
    const ze_memory_free_ext_desc_t desc = {.freePolicy = ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_DEFER_FREE};
    assert_ze(zeMemFreeExt(context, &desc, memory));
    assert_int_equal(type_of(memory), ZE_MEMORY_TYPE_SHARED);
    assert_ze(zeEventHostSignal(gate));
    while (type_of(memory) != ZE_MEMORY_TYPE_UNKNOWN)
        assert_ze(LATER(zeDeviceSynchronize)(device));
}

TEST(a_transfer_stays_within_its_allocations) {
    ze_command_list_handle_t list = new_blocking_list();
    char *small = new_memory(16);
    char *large = new_memory(64);
    assert_ze_error(zeCommandListAppendMemoryCopy(list, small, large, 17, NULL, 0, NULL), INVALID_SIZE);
    assert_last_reason_has("dstptr");
    assert_ze_error(zeCommandListAppendMemoryCopy(list, large, large + 4, 8, NULL, 0, NULL), OVERLAPPING_REGIONS);
    assert_ze_error(zeCommandListAppendMemoryFill(list, large, "abc", 3, 12, NULL, 0, NULL), INVALID_SIZE);
    const ze_copy_region_t far = {0, 0, UINT32_MAX, 1, 1, UINT32_MAX};
    assert_ze_error(zeCommandListAppendMemoryCopyRegion(list, small, &far, 1, UINT32_MAX, large, &far, 1, UINT32_MAX,
                                                        NULL, 0, NULL),
                    INVALID_SIZE);
    assert_ze(zeCommandListAppendMemoryFill(list, small + 1, "abcd", 4, 10, NULL, 0, NULL));
    assert_memory_equal(small, "\0abcdabcdab\0", 12);
}

TEST(a_pattern_of_any_power_of_two_fills_exactly_its_range) {
    enum { SIZE = 300001, LONGEST = 1 << 19 };
    ze_command_list_handle_t list = new_blocking_list();
    unsigned char *pattern = new_memory(LONGEST);
    for (size_t i = 0; i < LONGEST; i++)
        pattern[i] = 1 + (i % 251);
    for (size_t period = 1; period <= LONGEST; period *= 2) {
        unsigned char *bytes = new_memory(SIZE + 1);
        assert_ze(zeCommandListAppendMemoryFill(list, bytes, pattern, period, SIZE, NULL, 0, NULL));
        for (size_t start = 0; start < SIZE; start += period)
            assert_memory_equal(bytes + start, pattern, HK_MIN(period, SIZE - start));
        assert_int_equal(bytes[SIZE], 0);
    }
}

enum { SIDE = 8, CUBE = SIDE * SIDE * SIDE };

static uint32_t below(uint32_t limit, unsigned *seed) {
    return (uint32_t)rand_r(seed) % limit;
}

static ze_copy_region_t place(uint32_t width, uint32_t height, uint32_t depth, unsigned *seed) {
    ze_copy_region_t region = {.width = width, .height = height, .depth = depth};
    region.originX = below(SIDE - width + 1, seed);
    region.originY = below(SIDE - height + 1, seed);
    region.originZ = below(SIDE - depth + 1, seed);
    return region;
}

static size_t offset_in(const ze_copy_region_t *region, size_t index) {
    const size_t x = index % region->width;
    const size_t y = index / region->width % region->height;
    const size_t z = index / region->width / region->height;
    return region->originX + x + (SIDE * (region->originY + y + (SIDE * (region->originZ + z))));
}

/* Each box goes directly, and also through an image. */
TEST(random_boxes_are_copied_byte_for_byte) {
    ze_command_list_handle_t list = new_blocking_list();
    const ze_image_desc_t desc = {.type = ZE_IMAGE_TYPE_3D,
                                  .format = {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3},
                                  .width = SIDE,
                                  .height = SIDE,
                                  .depth = SIDE};
    ze_image_handle_t image = ZE_GET(ze_image_handle_t, zeImageCreate, context, device, &desc);
    unsigned seed = 6;
    char source[CUBE];
    for (int i = 0; i < CUBE; i++)
        source[i] = (char)(1 + below(255, &seed));
    assert_ze(zeCommandListAppendImageCopyFromMemory(list, image, source, NULL, NULL, 0, NULL));
    for (int round = 0; round < 300; round++) {
        const uint32_t shape = below(CUBE, &seed);
        const ze_copy_region_t to =
            place(1 + (shape % SIDE), 1 + (shape / SIDE % SIDE), 1 + (shape / SIDE / SIDE), &seed);
        const ze_copy_region_t from = place(to.width, to.height, to.depth, &seed);
        char want[CUBE] = {};
        char direct[CUBE] = {};
        char through[CUBE] = {};
        for (size_t i = 0; i < (size_t)to.width * to.height * to.depth; i++)
            want[offset_in(&to, i)] = source[offset_in(&from, i)];
        assert_ze(zeCommandListAppendMemoryCopyRegion(list, direct, &to, SIDE, SIDE * SIDE, source, &from, SIDE,
                                                      SIDE * SIDE, NULL, 0, NULL));
        const ze_image_region_t pixels = {from.originX, from.originY, from.originZ,
                                          from.width,   from.height,  from.depth};
        assert_ze(zeCommandListAppendImageCopyToMemoryExt(list, through + offset_in(&to, 0), image, &pixels, SIDE,
                                                          SIDE * SIDE, NULL, 0, NULL));
        assert_memory_equal(direct, want, CUBE);
        assert_memory_equal(through, want, CUBE);
    }
    assert_ze_error(zeCommandListAppendImageCopyToMemory(list, source, image, &(ze_image_region_t){1, 0, 0, SIDE, 1, 1},
                                                         NULL, 0, NULL),
                    INVALID_SIZE);
    ze_event_handle_t done = new_event();
    char untouched = 0;
    assert_ze(zeCommandListAppendImageCopyToMemory(list, &untouched, image, &(ze_image_region_t){0, 0, 0, 1, 0, 1},
                                                   done, 0, NULL));
    assert_ze(zeEventQueryStatus(done));
    assert_int_equal(untouched, 0);
    assert_ze(zeImageDestroy(image));
}

TEST(a_slice_pitch_parts_the_images_of_a_1d_array) {
    const ze_image_desc_t desc = {.type = ZE_IMAGE_TYPE_1DARRAY,
                                  .format = {ZE_IMAGE_FORMAT_LAYOUT_8, ZE_IMAGE_FORMAT_TYPE_UINT, 0, 1, 2, 3},
                                  .width = 2,
                                  .arraylevels = 3};
    ze_image_handle_t image = ZE_GET(ze_image_handle_t, zeImageCreate, context, device, &desc);
    ze_command_list_handle_t list = new_blocking_list();
    char bytes[] = "........";
    assert_ze(zeCommandListAppendImageCopyFromMemoryExt(list, image, "ab--cd--ef", NULL, 4, 0, NULL, 0, NULL));
    assert_ze(zeCommandListAppendImageCopyToMemoryExt(list, bytes, image, NULL, 0, 3, NULL, 0, NULL));
    assert_string_equal(bytes, "ab.cd.ef");
    assert_ze(zeImageDestroy(image));
}

TEST(physical_memory_shows_through_each_mapping) {
    const size_t page = ZE_GET(size_t, zeVirtualMemQueryPageSize, context, device, 0);
    char *range = ZE_GET(void *, zeVirtualMemReserve, context, NULL, 4 * page);
    ze_physical_mem_handle_t physical = ZE_GET(ze_physical_mem_handle_t, zePhysicalMemCreate, context, device,
                                               &(ze_physical_mem_desc_t){.size = 2 * page});
    assert_int_equal(
        ZE_GET(struct hk_ze_physical_properties, LATER(zePhysicalMemGetProperties), context, physical).size, 2 * page);
    assert_ze(zeVirtualMemMap(context, range, 2 * page, physical, 0, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE));
    assert_ze(zeVirtualMemMap(context, range + (3 * page), page, physical, page, ZE_MEMORY_ACCESS_ATTRIBUTE_READONLY));
    assert_ze_error(zeVirtualMemMap(context, range + page, page, physical, 0, 0), INVALID_ARGUMENT);
    assert_ze_error(zeVirtualMemMap(context, range + (4 * page), page, physical, 0, 0), INVALID_ARGUMENT);
    assert_ze_error(zeVirtualMemMap(context, range + (2 * page), page, physical, 2 * page, 0), INVALID_SIZE);
    assert_ze(zeCommandListAppendMemoryFill(new_blocking_list(), range + page, "v", 1, page, NULL, 0, NULL));
    assert_int_equal(range[(4 * page) - 1], 'v');

    ze_memory_access_attribute_t access;
    assert_int_equal(ZE_GET(size_t, zeVirtualMemGetAccessAttribute, context, range, 4 * page, &access), 2 * page);
    assert_int_equal(access, ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE);
    assert_int_equal(type_of(range), ZE_MEMORY_TYPE_DEVICE);
    assert_ze(zeVirtualMemUnmap(context, range, 2 * page));
    assert_int_equal(type_of(range), ZE_MEMORY_TYPE_UNKNOWN);
    assert_ze(zePhysicalMemDestroy(context, physical));
    assert_int_equal(range[3 * page], 'v');
    assert_ze(zeVirtualMemFree(context, range, 4 * page));
}

TEST(reservations_stay_apart_from_their_neighbours) {
    enum { COUNT = 32 };
    const size_t page = ZE_GET(size_t, zeVirtualMemQueryPageSize, context, device, 0);
    char *ranges[COUNT];
    for (int i = 0; i < COUNT; i++) {
        ranges[i] = ZE_GET(void *, zeVirtualMemReserve, context, NULL, 2 * page);
        assert_ze(zeVirtualMemSetAccessAttribute(context, ranges[i] + page, page, i % 3));
    }
    for (int turn = 0; turn < COUNT; turn++) {
        const int i = turn * 7 % COUNT;
        ze_memory_access_attribute_t access;
        assert_int_equal(ZE_GET(size_t, zeVirtualMemGetAccessAttribute, context, ranges[i] + page, page, &access),
                         page);
        assert_int_equal(access, i % 3);
        assert_ze_error(zeVirtualMemUnmap(context, ranges[i], 3 * page), INVALID_ARGUMENT);
        assert_ze(zeVirtualMemFree(context, ranges[i], 2 * page));
        assert_ze_error(zeVirtualMemUnmap(context, ranges[i] + page, page), INVALID_ARGUMENT);
    }
}

/* Lets the swizzle say what a kernel reads from the stored bytes 10, 20, 30 and 40. */
TEST(a_kernel_reads_each_swizzle) {
    static const char letters[] = "RGBA01X";
    static const struct {
        ze_image_format_layout_t layout;
        const char *swizzle;
        uint32_t color[4];
    } cases[] = {
        {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, "RGBA", {10, 20, 30, 40}},
        {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, "BGRA", {30, 20, 10, 40}},
        {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, "GBAR", {20, 30, 40, 10}},
        {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, "ABGR", {40, 30, 20, 10}},
        {ZE_IMAGE_FORMAT_LAYOUT_8_8, "RGXX", {10, 20, 0, 255}},
        {ZE_IMAGE_FORMAT_LAYOUT_8_8, "R00G", {10, 0, 0, 20}},
        {ZE_IMAGE_FORMAT_LAYOUT_8, "RGBA", {10, 0, 0, 255}},
        {ZE_IMAGE_FORMAT_LAYOUT_8, "000R", {0, 0, 0, 10}},
        {ZE_IMAGE_FORMAT_LAYOUT_8, "RRR1", {10, 10, 10, 255}},
        {ZE_IMAGE_FORMAT_LAYOUT_8, "RRRR", {10, 10, 10, 10}},
    };
    ze_kernel_handle_t kernel =
        new_kernel(new_module("kernel void k(read_only image2d_t i, sampler_t s, global uint4 *out) {"
                              "  *out = convert_uint4_rte(255 * read_imagef(i, s, (int2)(5, -5))); }"),
                   "k");
    const ze_sampler_desc_t clamped = {.addressMode = ZE_SAMPLER_ADDRESS_MODE_CLAMP};
    ze_sampler_handle_t sampler = ZE_GET(ze_sampler_handle_t, zeSamplerCreate, context, device, &clamped);
    uint32_t *color = new_memory(sizeof cases[0].color);
    set_pointer(kernel, 1, sampler);
    set_pointer(kernel, 2, color);
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        ze_image_desc_t desc = {.type = ZE_IMAGE_TYPE_2D,
                                .format = {.layout = cases[i].layout, .type = ZE_IMAGE_FORMAT_TYPE_UNORM},
                                .width = 1,
                                .height = 1};
        ze_image_format_swizzle_t *swizzles[] = {&desc.format.x, &desc.format.y, &desc.format.z, &desc.format.w};
        for (int component = 0; component < 4; component++)
            *swizzles[component] = strchr(letters, cases[i].swizzle[component]) - letters;
        ze_image_handle_t image = ZE_GET(ze_image_handle_t, zeImageCreate, context, device, &desc);
        assert_ze(zeCommandListAppendImageCopyFromMemory(new_blocking_list(), image, (char[]){10, 20, 30, 40}, NULL,
                                                         NULL, 0, NULL));
        set_pointer(kernel, 0, image);
        assert_ze(zeImageDestroy(image));
        launch(kernel, 1);
        assert_memory_equal(color, cases[i].color, sizeof cases[i].color);
    }
    assert_ze_error(zeKernelSetArgumentValue(kernel, 0, sizeof(void *), (void *)&sampler), INVALID_ARGUMENT);
    assert_ze(zeSamplerDestroy(sampler));
}

TEST(bad_images_are_refused) {
    ze_image_handle_t image;
    ze_image_desc_t desc = {
        .type = ZE_IMAGE_TYPE_2D, .format = {ZE_IMAGE_FORMAT_LAYOUT_NV12, 0, 0, 1, 2, 3}, .width = 2, .height = 2};
    assert_ze_error(zeImageCreate(context, device, &desc, &image), UNSUPPORTED_IMAGE_FORMAT);
    desc.format.layout = ZE_IMAGE_FORMAT_LAYOUT_32;
    desc.height = 0;
    assert_ze_error(zeImageCreate(context, device, &desc, &image), UNSUPPORTED_SIZE);
    assert_last_reason_has("height");
}

int test_memory(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_allocation_is_found_from_any_of_its_bytes),
        cmocka_unit_test(bad_allocations_are_refused),
        cmocka_unit_test(either_extension_relaxes_the_limit_on_size),
        cmocka_unit_test(a_deferred_free_follows_what_was_submitted),
        cmocka_unit_test(a_transfer_stays_within_its_allocations),
        cmocka_unit_test(a_pattern_of_any_power_of_two_fills_exactly_its_range),
        cmocka_unit_test(random_boxes_are_copied_byte_for_byte),
        cmocka_unit_test(a_slice_pitch_parts_the_images_of_a_1d_array),
        cmocka_unit_test(physical_memory_shows_through_each_mapping),
        cmocka_unit_test(reservations_stay_apart_from_their_neighbours),
        cmocka_unit_test(a_kernel_reads_each_swizzle),
        cmocka_unit_test(bad_images_are_refused),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}

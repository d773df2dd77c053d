/* The tables, the device's identity, and bad handles. */
#include "support.h"

#include <level_zero/zes_api.h>
#include <stdlib.h>

TEST(a_getter_fills_the_slots_of_its_version_and_no_more) {
    for (int table = 0; table < HK_ZE_TABLE_COUNT; table++) {
        for (unsigned minor = 0; minor <= 24; minor++) {
            hk_ze_function *slots[64] = {};
            assert_ze(get_table(table, ZE_MAKE_VERSION(1, minor), slots));
            for (unsigned slot = 0; slot < HK_COUNT(slots); slot++)
                assert_int_equal(slots[slot] != NULL, slot < hk_ze_table_length(table, ZE_MAKE_VERSION(1, minor)));
        }
    }
    assert_ze_error(get_table(HK_ZE_TABLE_Global, ZE_MAKE_VERSION(2, 0), (hk_ze_function *[2]){}), UNSUPPORTED_VERSION);
}

TEST(table_lengths_agree_with_the_headers) {
#define AGREES(table, ddi_name)                                                       \
    assert_int_equal(hk_ze_table_length(HK_ZE_TABLE_##table, ZE_API_VERSION_CURRENT), \
                     sizeof(ze_##ddi_name##_dditable_t) / sizeof(hk_ze_function *))
    AGREES(Global, global);
    AGREES(Driver, driver);
    AGREES(Device, device);
    AGREES(CommandQueue, command_queue);
    AGREES(CommandList, command_list);
    AGREES(Event, event);
    AGREES(EventPool, event_pool);
    AGREES(Image, image);
    AGREES(Mem, mem);
    AGREES(Module, module);
    AGREES(Kernel, kernel);
}

TEST(the_device_is_a_gpu_only_on_request) {
    const bool as_gpu = getenv("HK_AS_GPU");
    assert_int_equal(ZE_GET(ze_device_properties_t, zeDeviceGetProperties, device).type,
                     as_gpu ? ZE_DEVICE_TYPE_GPU : ZE_DEVICE_TYPE_CPU);
    uint32_t count = 0;
    struct hk_ze_flags_desc desc = {.flags = HK_ZE_INIT_DRIVER_TYPE_GPU};
    assert_ze(LATER(zeInitDrivers)(&count, NULL, &desc));
    assert_int_equal(count, as_gpu);
    ze_driver_handle_t found = NULL;
    desc.flags = UINT32_MAX;
    assert_ze(LATER(zeInitDrivers)(&(uint32_t){1}, &found, &desc));
    assert_ptr_equal(found, driver);
}

TEST(the_affinity_mask_can_hide_the_device) {
    static const struct {
        const char *mask;
        uint32_t devices;
    } cases[] = {{"", 1}, {"0", 1}, {"1, 0", 1}, {"0.0", 1}, {"1", 0}, {"10,0.1,", 0}};
    for (size_t i = 0; i < HK_COUNT(cases); i++) {
        uint32_t count = 0;
        setenv("ZE_AFFINITY_MASK", cases[i].mask, true);
        assert_ze(zeDeviceGet(driver, &count, NULL));
        unsetenv("ZE_AFFINITY_MASK");
        assert_int_equal(count, cases[i].devices);
    }
}

TEST(a_query_keeps_the_chain_and_fills_it_in) {
    ze_float_atomic_ext_properties_t atomics = {.stype = ZE_STRUCTURE_TYPE_FLOAT_ATOMIC_EXT_PROPERTIES};
    ze_device_module_properties_t properties = {.pNext = &atomics};
    assert_ze(zeDeviceGetModuleProperties(device, &properties));
    assert_ptr_equal(properties.pNext, &atomics);
    assert_true(atomics.fp32Flags & ZE_DEVICE_FP_ATOMIC_EXT_FLAG_GLOBAL_ADD);
    struct hk_ze_flags_desc events = {(ze_structure_type_t)HK_ZE_STRUCTURE_EVENT_PROPERTIES, .flags = UINT32_MAX};
    assert_ze(zeDeviceGetProperties(device, &(ze_device_properties_t){.pNext = &events}));
    assert_int_equal(events.flags, 0);
}

TEST(a_list_query_writes_no_more_than_there_is_room_for) {
    ze_command_queue_group_properties_t groups[3] = {};
    uint32_t count = 1;
    assert_ze(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
    assert_true(count == 1 && groups[0].numQueues && !groups[1].numQueues);
    count = 3;
    assert_ze(zeDeviceGetCommandQueueGroupProperties(device, &count, groups));
    assert_true(count == 2 && groups[1].numQueues && !groups[2].numQueues);
}

TEST(a_bad_handle_is_an_error) {
    ze_command_list_handle_t dead =
        ZE_GET(ze_command_list_handle_t, zeCommandListCreate, context, device, &(ze_command_list_desc_t){});
    assert_ze(zeCommandListDestroy(dead));
    ze_command_list_handle_t list = new_list();
    void *handles[] = {NULL, dead, (void *)0x1234, &dead, new_queue(), (char *)list + 8};
    for (size_t i = 0; i < HK_COUNT(handles); i++) {
        assert_ze_error(zeCommandListClose(handles[i]), INVALID_NULL_HANDLE);
        assert_ze_error(zeCommandListDestroy(handles[i]), INVALID_NULL_HANDLE);
        assert_ze_error(zeCommandListAppendWaitOnEvents(list, 1, (ze_event_handle_t *)&handles[i]),
                        INVALID_NULL_HANDLE);
        assert_ze_error(zeDeviceGetStatus(handles[i]), INVALID_NULL_HANDLE);
        assert_ze_error(zeFenceReset(handles[i]), INVALID_NULL_HANDLE);
    }
    assert_last_reason_has("is not a live fence");
}

TEST(a_destroyed_handle_is_bad_while_a_list_still_uses_its_object) {
    ze_event_pool_handle_t pool =
        ZE_GET(ze_event_pool_handle_t, zeEventPoolCreate, context, &(ze_event_pool_desc_t){.count = 1}, 0, NULL);
    ze_event_handle_t event = ZE_GET(ze_event_handle_t, zeEventCreate, pool, &(ze_event_desc_t){});
    ze_command_list_handle_t list = new_list();
    assert_ze(zeCommandListAppendSignalEvent(list, event));
    assert_ze(zeEventPoolDestroy(pool));
    assert_ze(zeEventDestroy(event));
    assert_ze_error(zeEventHostSignal(event), INVALID_NULL_HANDLE);
    assert_ze_error(zeEventDestroy(event), INVALID_NULL_HANDLE);
    ze_command_queue_handle_t queue = new_queue();
    close_and_execute(queue, list, NULL);
    assert_ze(zeCommandQueueSynchronize(queue, FOREVER));
}

TEST(what_is_absent_is_unsupported) {
    assert_ze_error(zeMemGetIpcHandle(context, new_memory(1), &(ze_ipc_mem_handle_t){}), UNSUPPORTED_FEATURE);
    assert_ze_error(zesDeviceGetProperties(device, &(zes_device_properties_t){}), UNSUPPORTED_FEATURE);
    assert_ze_error(zeDevicePciGetPropertiesExt(device, &(ze_pci_ext_properties_t){}), UNSUPPORTED_FEATURE);
    assert_ze_error(LATER(zeCommandListCreateCloneExp)(new_list(), &(ze_command_list_handle_t){}), UNSUPPORTED_FEATURE);
}

int test_driver(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_getter_fills_the_slots_of_its_version_and_no_more),
        cmocka_unit_test(table_lengths_agree_with_the_headers),
        cmocka_unit_test(the_device_is_a_gpu_only_on_request),
        cmocka_unit_test(the_affinity_mask_can_hide_the_device),
        cmocka_unit_test(a_query_keeps_the_chain_and_fills_it_in),
        cmocka_unit_test(a_list_query_writes_no_more_than_there_is_room_for),
        cmocka_unit_test(a_bad_handle_is_an_error),
        cmocka_unit_test(a_destroyed_handle_is_bad_while_a_list_still_uses_its_object),
        cmocka_unit_test(what_is_absent_is_unsupported),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}

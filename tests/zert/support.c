#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OBJECTS = 4096 };

ze_driver_handle_t driver;
ze_device_handle_t device;
ze_context_handle_t context;

enum kind { QUEUE, LIST, POOL, EVENT, FENCE, MODULE, KERNEL };

static struct {
    enum kind kind;
    void *handle;
} objects[MAX_OBJECTS];
static size_t object_count;

static void *track(enum kind kind, void *handle) {
    assert_in_range(object_count, 0, MAX_OBJECTS - 1);
    objects[object_count].kind = kind;
    return objects[object_count++].handle = handle;
}

static ze_result_t destroy(enum kind kind, void *handle) {
    switch (kind) {
    case QUEUE:
        return zeCommandQueueDestroy(handle);
    case LIST:
        return zeCommandListDestroy(handle);
    case POOL:
        return zeEventPoolDestroy(handle);
    case EVENT:
        return zeEventDestroy(handle);
    case FENCE:
        return zeFenceDestroy(handle);
    case MODULE:
        return zeModuleDestroy(handle);
    default:
        return zeKernelDestroy(handle);
    }
}

int open_context([[maybe_unused]] void **state) {
    assert_ze(zeInit(0));
    driver = ZE_GET(ze_driver_handle_t, zeDriverGet, &(uint32_t){1});
    device = ZE_GET(ze_device_handle_t, zeDeviceGet, driver, &(uint32_t){1});
    context = ZE_GET(ze_context_handle_t, zeContextCreate, driver, &(ze_context_desc_t){});
    return 0;
}

int close_context([[maybe_unused]] void **state) {
    while (object_count) {
        object_count--;
        assert_ze(destroy(objects[object_count].kind, objects[object_count].handle));
    }
    assert_ze(zeContextDestroy(context));
    return 0;
}

ze_result_t get_table(enum hk_ze_table table, ze_api_version_t version, hk_ze_function **slots) {
#define X(name, ...) "zeGet" #name "ProcAddrTable",
    static const char *const getters[] = {HK_ZE_CORE_TABLES(X)};
#undef X
    void *library = dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW | RTLD_NOLOAD);
    assert_non_null(library);
    ze_result_t (*getter)(ze_api_version_t, hk_ze_function **) = dlsym(library, getters[table]);
    assert_non_null(getter);
    dlclose(library);
    return getter(version, slots);
}

hk_ze_function *driver_function(enum hk_ze_table table, unsigned slot) {
    hk_ze_function *slots[64] = {};
    assert_ze(get_table(table, ZE_MAKE_VERSION(1, 18), slots));
    assert_non_null(slots[slot]);
    return slots[slot];
}

ze_command_queue_handle_t new_queue(void) {
    return track(
        QUEUE, ZE_GET(ze_command_queue_handle_t, zeCommandQueueCreate, context, device, &(ze_command_queue_desc_t){}));
}

ze_command_list_handle_t new_list(void) {
    return track(LIST,
                 ZE_GET(ze_command_list_handle_t, zeCommandListCreate, context, device, &(ze_command_list_desc_t){}));
}

ze_command_list_handle_t new_immediate_list(ze_command_queue_mode_t mode) {
    const ze_command_queue_desc_t desc = {.flags = HK_ZE_QUEUE_FLAG_IN_ORDER, .mode = mode};
    return track(LIST, ZE_GET(ze_command_list_handle_t, zeCommandListCreateImmediate, context, device, &desc));
}

ze_event_handle_t new_event(void) {
    const ze_event_pool_desc_t desc = {.flags = ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, .count = 1};
    ze_event_pool_handle_t pool =
        track(POOL, ZE_GET(ze_event_pool_handle_t, zeEventPoolCreate, context, &desc, 0, NULL));
    return track(EVENT, ZE_GET(ze_event_handle_t, zeEventCreate, pool, &(ze_event_desc_t){}));
}

ze_event_handle_t new_counter_based_event(void) {
    const struct hk_ze_counter_based_event_desc desc = {};
    return track(EVENT, ZE_GET(ze_event_handle_t, LATER(zeEventCounterBasedCreate), context, device, &desc));
}

ze_fence_handle_t new_fence(ze_command_queue_handle_t queue) {
    return track(FENCE, ZE_GET(ze_fence_handle_t, zeFenceCreate, queue, &(ze_fence_desc_t){}));
}

ze_result_t try_module(const char *opencl_c, ze_module_handle_t *module, ze_module_build_log_handle_t *log) {
    const ze_module_desc_t desc = {.format = HK_ZE_MODULE_FORMAT_OPENCL_C,
                                   .inputSize = strlen(opencl_c) + 1,
                                   .pInputModule = (const uint8_t *)opencl_c,
                                   .pBuildFlags = "-cl-std=CL3.0"};
    return zeModuleCreate(context, device, &desc, module, log);
}

ze_module_handle_t new_module(const char *opencl_c) {
    ze_module_handle_t module = NULL;
    assert_ze(try_module(opencl_c, &module, NULL));
    return track(MODULE, module);
}

ze_kernel_handle_t new_kernel(ze_module_handle_t module, const char *name) {
    return track(KERNEL, ZE_GET(ze_kernel_handle_t, zeKernelCreate, module, &(ze_kernel_desc_t){.pKernelName = name}));
}

void *new_memory(size_t size) {
    void *memory = ZE_GET(void *, zeMemAllocShared, context, &(ze_device_mem_alloc_desc_t){},
                          &(ze_host_mem_alloc_desc_t){}, size, 0, device);
    return memset(memory, 0, size);
}

void set_pointer(ze_kernel_handle_t kernel, uint32_t index, const void *pointer) {
    assert_ze(zeKernelSetArgumentValue(kernel, index, sizeof pointer, (const void *)&pointer));
}

void close_and_execute(ze_command_queue_handle_t queue, ze_command_list_handle_t list, ze_fence_handle_t fence) {
    assert_ze(zeCommandListClose(list));
    assert_ze(zeCommandQueueExecuteCommandLists(queue, 1, &list, fence));
}

void launch(ze_kernel_handle_t kernel, uint32_t groups) {
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    assert_ze(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){groups, 1, 1}, NULL, 0, NULL));
}

void assert_last_reason_has(const char *text) {
    const char *reason = ZE_GET(const char *, LATER(zeDriverGetLastErrorDescription), driver);
    if (!strstr(reason, text))
        fail_msg("'%s' is not in '%s'", text, reason);
}

int main(void) {
    return test_driver() + test_queues() + test_memory() + test_kernels() > 0;
}

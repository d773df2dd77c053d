#include "stage.h"

#include "core/util.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LETTERS = 26 };

ze_driver_handle_t driver;
ze_device_handle_t device;
ze_context_handle_t context;
ze_command_queue_handle_t queues[QUEUES];
char *source, *target;

static ze_event_pool_handle_t letter_pool;
static ze_event_handle_t events[LETTERS];
static ze_command_list_handle_t lists[256];
static size_t list_count;

void fail(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    _exit(99);
}

static ze_command_queue_desc_t queue_desc(ze_command_queue_mode_t mode, ze_command_queue_flags_t flags) {
    return (ze_command_queue_desc_t){ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .flags = flags, .mode = mode};
}

ze_command_queue_handle_t new_queue(ze_command_queue_mode_t mode) {
    const ze_command_queue_desc_t desc = queue_desc(mode, 0);
    ze_command_queue_handle_t queue;
    OK(zeCommandQueueCreate(context, device, &desc, &queue));
    return queue;
}

ze_command_list_handle_t new_list(void) {
    ze_command_list_handle_t list;
    OK(zeCommandListCreate(context, device, &(ze_command_list_desc_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC},
                           &list));
    return list;
}

ze_command_list_handle_t new_immediate_list(ze_command_queue_mode_t mode) {
    const ze_command_queue_desc_t desc = queue_desc(mode, HK_ZE_QUEUE_FLAG_IN_ORDER);
    ze_command_list_handle_t list;
    OK(zeCommandListCreateImmediate(context, device, &desc, &list));
    return list;
}

ze_event_pool_handle_t new_pool(uint32_t count, ze_event_pool_flags_t flags, const void *extension) {
    const ze_event_pool_desc_t desc = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, extension,
                                       flags | ZE_EVENT_POOL_FLAG_HOST_VISIBLE, count};
    ze_event_pool_handle_t pool;
    OK(zeEventPoolCreate(context, &desc, 1, &device, &pool));
    return pool;
}

ze_event_handle_t new_event(ze_event_pool_handle_t pool, uint32_t index) {
    ze_event_handle_t made;
    OK(zeEventCreate(pool, &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC, .index = index}, &made));
    return made;
}

ze_event_handle_t new_counter_based_event(const void *extension) {
    void *create;
    OK(zeDriverGetExtensionFunctionAddress(driver, "zexCounterBasedEventCreate2", &create));
    const struct hk_ze_counter_based_event_desc desc = {(ze_structure_type_t)HK_ZE_STRUCTURE_COUNTER_BASED_EVENT,
                                                        extension, .flags = HK_ZE_COUNTER_BASED_HOST_VISIBLE};
    ze_event_handle_t made;
    OK(((hk_zeEventCounterBasedCreate_fn *)create)(context, device, &desc, &made));
    return made;
}

ze_fence_handle_t new_fence(ze_command_queue_handle_t queue) {
    ze_fence_handle_t fence;
    OK(zeFenceCreate(queue, &(ze_fence_desc_t){.stype = ZE_STRUCTURE_TYPE_FENCE_DESC}, &fence));
    return fence;
}

ze_image_handle_t new_image(void) {
    const ze_image_desc_t desc = {ZE_STRUCTURE_TYPE_IMAGE_DESC,
                                  .type = ZE_IMAGE_TYPE_2D,
                                  .format = {ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8, ZE_IMAGE_FORMAT_TYPE_UINT,
                                             ZE_IMAGE_FORMAT_SWIZZLE_R, ZE_IMAGE_FORMAT_SWIZZLE_G,
                                             ZE_IMAGE_FORMAT_SWIZZLE_B, ZE_IMAGE_FORMAT_SWIZZLE_A},
                                  .width = 8,
                                  .height = 8,
                                  .depth = 2 /* A 2D image ignores it. */};
    ze_image_handle_t image;
    OK(zeImageCreate(context, device, &desc, &image));
    return image;
}

ze_sampler_handle_t new_sampler(void) {
    ze_sampler_handle_t sampler;
    OK(zeSamplerCreate(context, device, &(ze_sampler_desc_t){.stype = ZE_STRUCTURE_TYPE_SAMPLER_DESC}, &sampler));
    return sampler;
}

void *new_memory(size_t size) {
    void *memory;
    OK(zeMemAllocHost(context, &(ze_host_mem_alloc_desc_t){.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC}, size, 64,
                      &memory));
    return memory;
}

static ze_module_handle_t build_module(const char *text) {
    const ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, .format = HK_ZE_MODULE_FORMAT_OPENCL_C,
                                   .inputSize = strlen(text) + 1, .pInputModule = (const uint8_t *)text};
    ze_module_handle_t module;
    OK(zeModuleCreate(context, device, &desc, &module, NULL));
    return module;
}

ze_module_handle_t new_module(void) {
    return build_module("kernel void mark(global char *out) { *out = 1; }");
}

ze_module_handle_t new_module_taking(const char *type) {
    char text[128];
    snprintf(text, sizeof text, "kernel void mark(global char *out, %s other) { *out = 1; }", type);
    return build_module(text);
}

ze_kernel_handle_t new_kernel(ze_module_handle_t module) {
    ze_kernel_handle_t kernel;
    OK(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "mark"}, &kernel));
    OK(zeKernelSetGroupSize(kernel, 1, 1, 1));
    return kernel;
}

void set_up(void) {
    uint32_t one = 1;
    OK(zeInit(0));
    OK(zeDriverGet(&one, &driver));
    OK(zeDeviceGet(driver, &one, &device));
    OK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    for (int i = 0; i < QUEUES; i++)
        queues[i] = new_queue(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    letter_pool = new_pool(LETTERS, ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP, NULL);
    source = new_memory(BUFFER_SIZE);
    target = new_memory(BUFFER_SIZE);
}

void tear_down(void) {
    for (int i = 0; i < QUEUES; i++)
        synchronize(i);
    while (list_count)
        OK(zeCommandListDestroy(lists[--list_count]));
    for (int i = 0; i < LETTERS; i++)
        if (events[i])
            OK(zeEventDestroy(events[i]));
    OK(zeEventPoolDestroy(letter_pool));
    for (int i = 0; i < QUEUES; i++)
        OK(zeCommandQueueDestroy(queues[i]));
    OK(zeMemFree(context, source));
    OK(zeMemFree(context, target));
    OK(zeContextDestroy(context));
}

void set_event(char name, ze_event_handle_t handle) {
    events[name - 'a'] = handle;
}

ze_event_handle_t event(char name) {
    if (!events[name - 'a'])
        set_event(name, new_event(letter_pool, name - 'a'));
    return events[name - 'a'];
}

/* Copies on different queues may run at once, so each writes another byte. */
static char *next_target(void) {
    static _Atomic unsigned copies;
    return target + (copies++ % BUFFER_SIZE);
}

/* Returns the text after the command. */
static const char *append_one(ze_command_list_handle_t list, const char *text) {
    ze_event_handle_t waits[LETTERS];
    uint32_t count = 0;
    while (!strchr(">=!", *text))
        waits[count++] = event(*text++);
    const char operation = *text++;
    ze_event_handle_t last = *text && *text != ' ' ? event(*text++) : NULL;
    if (operation == '!')
        OK(zeCommandListAppendEventReset(list, last));
    else if (operation == '=')
        OK(zeCommandListAppendMemoryCopy(list, next_target(), source, 1, last, count, count ? waits : NULL));
    else if (count && !last)
        OK(zeCommandListAppendWaitOnEvents(list, count, waits));
    else if (last && !count)
        OK(zeCommandListAppendSignalEvent(list, last));
    else
        OK(zeCommandListAppendBarrier(list, last, count, count ? waits : NULL));
    return text;
}

void append(ze_command_list_handle_t list, const char *script) {
    while (*(script += strspn(script, " ")))
        script = append_one(list, script);
}

ze_command_list_handle_t record(const char *script) {
    REQUIRE(list_count < HK_COUNT(lists));
    ze_command_list_handle_t list = lists[list_count++] = new_list();
    append(list, script);
    OK(zeCommandListClose(list));
    return list;
}

void execute(int queue, ze_command_list_handle_t list) {
    OK(zeCommandQueueExecuteCommandLists(queues[queue], 1, &list, NULL));
}

void submit(int queue, const char *script) {
    execute(queue, record(script));
}

void synchronize(int queue) {
    OK(zeCommandQueueSynchronize(queues[queue], FOREVER));
}

void host_signal(char name) {
    OK(zeEventHostSignal(event(name)));
}

void host_reset(char name) {
    OK(zeEventHostReset(event(name)));
}

void host_wait(char name) {
    OK(zeEventHostSynchronize(event(name), FOREVER));
}

/* The worker for a Level Zero driver. It runs the kernel rows, and the rows of launches that have a counterpart here.
 * Launches go to an immediate list. Without --il, programs are OpenCL C, in the format that Intel's driver added. */
#include "session.h"
#include "worker.h"
#include "ze/api.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check(call, #call)

static ze_device_handle_t device;
static ze_context_handle_t context;

/* Of the one session that is open. */
static struct objects {
    void (*operation)(const struct session *session);
    ze_command_list_handle_t list;
    ze_command_queue_handle_t queue;
    ze_command_list_handle_t recording;
    ze_event_pool_handle_t pool;
    ze_event_handle_t event;
    void *memory[MAX_ARGS]; /* An allocation or an image. */
    ze_module_handle_t module;
    ze_kernel_handle_t kernel;
    ze_group_count_t groups;
} current;

static void check(ze_result_t result, const char *what) {
    if (result != ZE_RESULT_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with %#x", what, result);
}

static void open_device(struct device *described) {
    ze_driver_handle_t driver = NULL;
    CHECK(zeInit(0));
    CHECK(zeDriverGet(&(uint32_t){1}, &driver));
    CHECK(zeDeviceGet(driver, &(uint32_t){1}, &device));
    CHECK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    snprintf(described->name, sizeof described->name, "Level Zero");
}

static void append_launch(ze_command_list_handle_t list, ze_event_handle_t signal) {
    CHECK(zeCommandListAppendLaunchKernel(list, current.kernel, &current.groups, signal, 0, NULL));
}

/* API 1.4 can wait for an immediate list only through an event. */
static void wait_for_event(void) {
    CHECK(zeEventHostSynchronize(current.event, UINT64_MAX));
    CHECK(zeEventHostReset(current.event));
}

static void launch_and_wait([[maybe_unused]] const struct session *session) {
    append_launch(current.list, current.event);
    wait_for_event();
}

static void launch_with_new_event([[maybe_unused]] const struct session *session) {
    ze_event_handle_t event = NULL;
    CHECK(zeKernelSetArgumentValue(current.kernel, 0, sizeof(void *), (void *)&current.memory[0]));
    CHECK(zeEventCreate(current.pool, &(ze_event_desc_t){ZE_STRUCTURE_TYPE_EVENT_DESC, .index = 1}, &event));
    append_launch(current.list, event);
    CHECK(zeEventHostSynchronize(event, UINT64_MAX));
    CHECK(zeEventDestroy(event));
}

static void launch_chain(const struct session *session) {
    for (int i = 1; i < session->row->steps; i++)
        append_launch(current.list, NULL);
    launch_and_wait(session);
}

static void replay(const struct session *session) {
    if (!current.recording) {
        const ze_command_list_desc_t desc = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .flags = HK_ZE_LIST_FLAG_IN_ORDER};
        CHECK(zeCommandListCreate(context, device, &desc, &current.recording));
        for (int i = 0; i < session->row->steps; i++)
            append_launch(current.recording, NULL);
        CHECK(zeCommandListClose(current.recording));
    }
    CHECK(zeCommandQueueExecuteCommandLists(current.queue, 1, &current.recording, NULL));
    CHECK(zeCommandQueueSynchronize(current.queue, UINT64_MAX));
}

static bool begin(struct session *session) {
    static const struct {
        const char *row;
        void (*operation)(const struct session *session);
    } counterparts[] = {
        {"launch_with_event", launch_with_new_event}, {"launch_in_chain", launch_chain}, {"launch_replayed", replay}};
    const struct row *row = session->row;
    current = (struct objects){.operation = row->operation || row->queue_properties ? NULL : launch_and_wait};
    for (size_t i = 0; i < HK_COUNT(counterparts); i++)
        if (strcmp(row->name, counterparts[i].row) == 0)
            current.operation = counterparts[i].operation;
    if (!current.operation)
        return false;
    const ze_command_queue_desc_t queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .flags = HK_ZE_QUEUE_FLAG_IN_ORDER,
                                           .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    const ze_event_pool_desc_t pool = {ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                       .count = 2};
    const ze_event_desc_t event = {ZE_STRUCTURE_TYPE_EVENT_DESC, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
    CHECK(zeCommandListCreateImmediate(context, device, &queue, &current.list));
    CHECK(zeCommandQueueCreate(context, device, &queue, &current.queue));
    CHECK(zeEventPoolCreate(context, &pool, 0, NULL, &current.pool));
    CHECK(zeEventCreate(current.pool, &event, &current.event));
    return true;
}

static void write_memory(const struct session *session, int number, const void *from) {
    const struct arg *arg = &session->row->args[number];
    void *memory = current.memory[number];
    if (arg->image_width)
        CHECK(zeCommandListAppendImageCopyFromMemory(current.list, memory, from, NULL, current.event, 0, NULL));
    else
        CHECK(zeCommandListAppendMemoryCopy(current.list, memory, from, arg_bytes(arg), current.event, 0, NULL));
    wait_for_event();
}

static void read_memory(const struct session *session, int number, void *to) {
    const struct arg *arg = &session->row->args[number];
    void *memory = current.memory[number];
    if (arg->image_width)
        CHECK(zeCommandListAppendImageCopyToMemory(current.list, to, memory, NULL, current.event, 0, NULL));
    else
        CHECK(zeCommandListAppendMemoryCopy(current.list, to, memory, arg_bytes(arg), current.event, 0, NULL));
    wait_for_event();
}

static ze_image_handle_t create_image(const struct arg *arg) {
    const bool single = image_has_one_channel(arg);
    const ze_image_format_layout_t of_bytes = single ? ZE_IMAGE_FORMAT_LAYOUT_8 : ZE_IMAGE_FORMAT_LAYOUT_8_8_8_8;
    const ze_image_format_layout_t of_floats = single ? ZE_IMAGE_FORMAT_LAYOUT_32 : ZE_IMAGE_FORMAT_LAYOUT_32_32_32_32;
    const ze_image_desc_t desc = {
        ZE_STRUCTURE_TYPE_IMAGE_DESC,
        .flags = arg->role == ARG_OUTPUT ? ZE_IMAGE_FLAG_KERNEL_WRITE : 0,
        .type = ZE_IMAGE_TYPE_2D,
        .format = {arg->type == U8 ? of_bytes : of_floats,
                   arg->type == U8 ? ZE_IMAGE_FORMAT_TYPE_UNORM : ZE_IMAGE_FORMAT_TYPE_FLOAT, ZE_IMAGE_FORMAT_SWIZZLE_R,
                   ZE_IMAGE_FORMAT_SWIZZLE_G, ZE_IMAGE_FORMAT_SWIZZLE_B, ZE_IMAGE_FORMAT_SWIZZLE_A},
        .width = arg->image_width,
        .height = arg->image_height,
    };
    ze_image_handle_t image = NULL;
    CHECK(zeImageCreate(context, device, &desc, &image));
    return image;
}

static void add_memory(struct session *session, int number) {
    const struct arg *arg = &session->row->args[number];
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    if (arg->image_width)
        current.memory[number] = create_image(arg);
    else
        CHECK(zeMemAllocDevice(context, &desc, arg_bytes(arg), 0, device, &current.memory[number]));
    write_memory(session, number, session->data.initial[number].bytes);
}

static void set_sizes(const struct row *row) {
    uint32_t global[3];
    uint32_t local[3];
    for (unsigned dim = 0; dim < 3; dim++) {
        global[dim] = row->global[dim] ? row_global_size(row, dim) : 1;
        local[dim] = HK_MAX(row->local[dim], 1U);
    }
    if (!row->local[0])
        CHECK(
            zeKernelSuggestGroupSize(current.kernel, global[0], global[1], global[2], &local[0], &local[1], &local[2]));
    CHECK(zeKernelSetGroupSize(current.kernel, local[0], local[1], local[2]));
    current.groups = (ze_group_count_t){global[0] / local[0], global[1] / local[1], global[2] / local[2]};
}

static void release_module(void) {
    if (current.module) {
        CHECK(zeKernelDestroy(current.kernel));
        CHECK(zeModuleDestroy(current.module));
    }
}

static void build(struct session *session, const struct program_text *text) {
    const struct row *row = session->row;
    release_module();
    const ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC,
                                   .format = text->is_spirv ? ZE_MODULE_FORMAT_IL_SPIRV : HK_ZE_MODULE_FORMAT_OPENCL_C,
                                   .inputSize = text->size + !text->is_spirv, .pInputModule = text->bytes,
                                   .pBuildFlags = row->options};
    const ze_kernel_desc_t kernel = {ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = row_kernel_name(row)};
    CHECK(zeModuleCreate(context, device, &desc, &current.module, NULL));
    CHECK(zeKernelCreate(current.module, &kernel, &current.kernel));
    for (int i = 0; i < MAX_ARGS; i++) {
        const struct arg *arg = &row->args[i];
        if (current.memory[i])
            CHECK(zeKernelSetArgumentValue(current.kernel, i, sizeof(void *), (void *)&current.memory[i]));
        else if (arg->role == ARG_LOCAL)
            CHECK(zeKernelSetArgumentValue(current.kernel, i, arg_bytes(arg), NULL));
        else if (arg->role != ARG_NONE)
            CHECK(zeKernelSetArgumentValue(current.kernel, i, sizeof(int32_t), &session->data.initial[i]));
    }
    set_sizes(row);
}

static void operate(struct session *session) {
    current.operation(session);
}

static void end(struct session *session) {
    if (current.recording)
        CHECK(zeCommandListDestroy(current.recording));
    release_module();
    for (int i = 0; i < MAX_ARGS; i++)
        if (current.memory[i])
            CHECK(session->row->args[i].image_width ? zeImageDestroy(current.memory[i])
                                                    : zeMemFree(context, current.memory[i]));
    CHECK(zeEventDestroy(current.event));
    CHECK(zeEventPoolDestroy(current.pool));
    CHECK(zeCommandQueueDestroy(current.queue));
    CHECK(zeCommandListDestroy(current.list));
}

int main(int argc, char **argv) {
    static const struct api api = {open_device, begin, add_memory, build, operate, write_memory, read_memory, end};
    if (argc != 4 || strcmp(argv[1], WORKER_FLAG) != 0)
        errx(EXIT_FAILURE, "only runtime-bench runs this program");
    worker_serve(&api, (int)strtol(argv[2], NULL, 10), (int)strtol(argv[3], NULL, 10));
    return EXIT_SUCCESS;
}

/* Computes y += a x on the first Level Zero device, with a SPIR-V kernel, and checks the result. It needs only the
 * loader: cc saxpy.c -lze_loader. The script `run`, beside this file, builds it and runs it on hetkit's driver. */
#include <err.h>
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 1 << 20, GROUP_SIZE = 256 };

#define CHECK(call) check(call, #call)

static void check(ze_result_t result, const char *call) {
    if (result != ZE_RESULT_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with %#x", call, result);
}

static ze_module_handle_t load_module(ze_context_handle_t context, ze_device_handle_t device, const char *path) {
    static uint8_t code[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    const ze_module_desc_t desc = {ZE_STRUCTURE_TYPE_MODULE_DESC, .format = ZE_MODULE_FORMAT_IL_SPIRV,
                                   .inputSize = fread(code, 1, sizeof code, file), .pInputModule = code};
    fclose(file);
    ze_module_handle_t module;
    CHECK(zeModuleCreate(context, device, &desc, &module, NULL));
    return module;
}

static float *allocate(ze_context_handle_t context, ze_device_handle_t device) {
    const ze_device_mem_alloc_desc_t on_device = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    const ze_host_mem_alloc_desc_t on_host = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    void *memory;
    CHECK(zeMemAllocShared(context, &on_device, &on_host, ITEMS * sizeof(float), 0, device, &memory));
    return memory;
}

/* Records the launch in a list, executes that on a queue, and waits. */
static void launch(ze_context_handle_t context, ze_device_handle_t device, ze_kernel_handle_t kernel) {
    const ze_command_list_desc_t list_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
    const ze_command_queue_desc_t queue_desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC};
    ze_command_list_handle_t list;
    ze_command_queue_handle_t queue;
    CHECK(zeCommandListCreate(context, device, &list_desc, &list));
    CHECK(zeCommandQueueCreate(context, device, &queue_desc, &queue));

    CHECK(zeKernelSetGroupSize(kernel, GROUP_SIZE, 1, 1));
    CHECK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){ITEMS / GROUP_SIZE, 1, 1}, NULL, 0, NULL));
    CHECK(zeCommandListClose(list));
    CHECK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    CHECK(zeCommandQueueSynchronize(queue, UINT64_MAX));

    CHECK(zeCommandQueueDestroy(queue));
    CHECK(zeCommandListDestroy(list));
}

/* Returns how many results are wrong. */
static int run_saxpy(ze_context_handle_t context, ze_device_handle_t device, ze_module_handle_t module) {
    const float a = 3;
    float *x = allocate(context, device);
    float *y = allocate(context, device);
    for (int i = 0; i < ITEMS; i++) {
        x[i] = (float)i;
        y[i] = 1;
    }

    ze_kernel_handle_t kernel;
    CHECK(zeKernelCreate(module, &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "saxpy"}, &kernel));
    CHECK(zeKernelSetArgumentValue(kernel, 0, sizeof a, &a));
    CHECK(zeKernelSetArgumentValue(kernel, 1, sizeof x, (void *)&x));
    CHECK(zeKernelSetArgumentValue(kernel, 2, sizeof y, (void *)&y));
    launch(context, device, kernel);

    int wrong = 0;
    for (int i = 0; i < ITEMS; i++)
        wrong += y[i] != (a * (float)i) + 1;
    CHECK(zeKernelDestroy(kernel));
    CHECK(zeMemFree(context, x));
    CHECK(zeMemFree(context, y));
    return wrong;
}

int main(int argc, char **argv) {
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: %s saxpy.spv", argv[0]);
    ze_driver_handle_t driver;
    ze_device_handle_t device;
    ze_context_handle_t context;
    ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    CHECK(zeInit(0));
    CHECK(zeDriverGet(&(uint32_t){1}, &driver));
    CHECK(zeDeviceGet(driver, &(uint32_t){1}, &device));
    CHECK(zeDeviceGetProperties(device, &properties));
    CHECK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));

    ze_module_handle_t module = load_module(context, device, argv[1]);
    const int wrong = run_saxpy(context, device, module);
    printf("%s: %d of %d results are right\n", properties.name, ITEMS - wrong, ITEMS);

    CHECK(zeModuleDestroy(module));
    CHECK(zeContextDestroy(context));
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

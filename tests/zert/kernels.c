/* Modules, kernels and launches. */
#include "support.h"

#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char source[] =
    "global int variable = 40;"
    "kernel void add(global int *cells, int amount) { cells[get_global_id(0)] += amount; }"
    "kernel void read_variable(global int *out) { *out = variable; }"
    "kernel void describe(global uint *out) {"
    "    if (!get_global_linear_id())"
    "        vstore4((uint4)(get_work_dim(), get_num_groups(1), get_local_size(0), get_global_id(0)), 0, out);"
    "}"
    "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void reverse(global int *cells, local int *room) {"
    "    room[7 - get_local_id(0)] = cells[get_global_id(0)];"
    "    barrier(CLK_LOCAL_MEM_FENCE);"
    "    cells[get_global_id(0)] = room[get_local_id(0)];"
    "}";

static void set_int(ze_kernel_handle_t kernel, uint32_t index, int value) {
    assert_ze(zeKernelSetArgumentValue(kernel, index, sizeof value, &value));
}

static ze_kernel_handle_t new_add(int *cells, int amount) {
    ze_kernel_handle_t kernel = new_kernel(new_module(source), "add");
    set_pointer(kernel, 0, cells);
    set_int(kernel, 1, amount);
    return kernel;
}

static void run(ze_command_list_handle_t list) {
    ze_command_queue_handle_t queue = new_queue();
    close_and_execute(queue, list, NULL);
    assert_ze(zeCommandQueueSynchronize(queue, FOREVER));
}

TEST(a_launch_keeps_the_arguments_and_sizes_of_its_append) {
    int *cells = new_memory(4 * sizeof *cells);
    ze_module_handle_t module;
    assert_ze(try_module(source, &module, NULL));
    ze_kernel_handle_t kernel =
        ZE_GET(ze_kernel_handle_t, zeKernelCreate, module, &(ze_kernel_desc_t){.pKernelName = "add"});
    ze_command_list_handle_t list = new_list();
    set_pointer(kernel, 0, cells);
    for (int i = 1; i <= 3; i++) {
        set_int(kernel, 1, 1 << i);
        assert_ze(zeKernelSetGroupSize(kernel, i, 1, 1));
        assert_ze(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
    }
    assert_ze(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 0, 1}, NULL, 0, NULL));
    assert_ze(zeKernelDestroy(kernel));
    assert_ze(zeModuleDestroy(module));
    run(list);
    run(list);
    assert_memory_equal(cells, ((int[]){28, 24, 16, 0}), 4 * sizeof *cells);
}

TEST(a_large_launch_reaches_each_item_once) {
    enum { ITEMS = 3 * 5 * 7 * 4096 };
    int *cells = new_memory((ITEMS + 1) * sizeof *cells);
    ze_kernel_handle_t kernel = new_add(cells, 3);
    uint32_t size[3];
    assert_ze(zeKernelSuggestGroupSize(kernel, ITEMS, 1, 1, &size[0], &size[1], &size[2]));
    assert_ze(zeKernelSetGroupSize(kernel, size[0], size[1], size[2]));
    launch(kernel, ITEMS / size[0]);
    for (int i = 0; i <= ITEMS; i++)
        assert_int_equal(cells[i], i < ITEMS ? 3 : 0);
}

TEST(a_kernel_sees_its_range) {
    uint32_t *out = new_memory(4 * sizeof *out);
    ze_kernel_handle_t kernel = new_kernel(new_module(source), "describe");
    assert_ze(zeKernelSetGlobalOffsetExp(kernel, 100, 0, 0));
    assert_ze(LATER(zeCommandListAppendLaunchKernelWithArguments)(
        new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), kernel, (ze_group_count_t){2, 3, 1},
        (struct hk_ze_group_size){5, 1, 1}, (void *[]){(void *)&out}, NULL, NULL, 0, NULL));
    assert_memory_equal(out, ((uint32_t[]){2, 3, 5, 100}), 4 * sizeof *out);
}

TEST(a_required_size_and_local_memory_hold) {
    int cells[8] = {1, 2, 3};
    ze_kernel_handle_t kernel = new_kernel(new_module(source), "reverse");
    assert_int_equal(ZE_GET(ze_kernel_properties_t, zeKernelGetProperties, kernel).requiredGroupSizeX, 8);
    assert_ze_error(zeKernelSetGroupSize(kernel, 4, 1, 1), INVALID_GROUP_SIZE_DIMENSION);
    set_pointer(kernel, 0, cells);
    assert_ze(zeKernelSetArgumentValue(kernel, 1, sizeof cells, NULL));
    launch(kernel, 1);
    assert_memory_equal(cells, ((int[]){0, 0, 0, 0, 0, 3, 2, 1}), sizeof cells);
}

TEST(an_indirect_launch_reads_its_sizes_when_it_runs) {
    int *cells = new_memory(4 * sizeof *cells);
    ze_group_count_t groups[3] = {};
    uint32_t count = 0;
    ze_kernel_handle_t kernels[] = {new_add(cells, 1), new_add(cells, 10), new_add(cells, 100)};
    ze_command_list_handle_t list = new_list();
    assert_ze(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 3, kernels, &count, groups, NULL, 0, NULL));
    assert_ze(zeCommandListAppendLaunchKernelIndirect(list, kernels[2], &groups[2], NULL, 0, NULL));
    set_int(kernels[0], 1, -1);
    for (uint32_t i = 0; i < 3; i++)
        groups[i] = (ze_group_count_t){3 - i, 1, 1};
    count = 2;
    run(list);
    assert_memory_equal(cells, ((int[]){111, 11, 1, 0}), 4 * sizeof *cells);

    list = new_list();
    const ze_group_count_t *too_few = new_memory(2 * sizeof *too_few);
    assert_ze_error(zeCommandListAppendLaunchMultipleKernelsIndirect(list, 3, kernels, &count, too_few, NULL, 0, NULL),
                    INVALID_SIZE);
    assert_ze_error(
        zeCommandListAppendLaunchMultipleKernelsIndirect(list, 3, kernels, new_memory(1), groups, NULL, 0, NULL),
        INVALID_SIZE);
}

TEST(the_groups_of_a_cooperative_launch_can_wait_for_each_other) {
    ze_kernel_handle_t kernel = new_kernel(new_module("kernel void meet(global atomic_uint *arrived) {"
                                                      "    atomic_fetch_add(arrived, 1);"
                                                      "    while (atomic_load(arrived) < get_num_groups(0)) {}"
                                                      "}"),
                                           "meet");
    uint32_t *arrived = new_memory(sizeof *arrived);
    set_pointer(kernel, 0, arrived);
    const uint32_t most = ZE_GET(uint32_t, zeKernelSuggestMaxCooperativeGroupCount, kernel);
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    for (int round = 0; round < 5; round++) {
        *arrived = 0;
        assert_ze(
            zeCommandListAppendLaunchCooperativeKernel(list, kernel, &(ze_group_count_t){most, 1, 1}, NULL, 0, NULL));
        assert_int_equal(*arrived, most);
    }
    assert_ze_error(
        zeCommandListAppendLaunchCooperativeKernel(list, kernel, &(ze_group_count_t){most, 2, 1}, NULL, 0, NULL),
        INVALID_ARGUMENT);
}

TEST(a_value_may_gain_or_lose_zeros) {
    int cell = 0;
    ze_kernel_handle_t kernel = new_add(&cell, -1);
    assert_ze(zeKernelSetArgumentValue(kernel, 1, sizeof(char), &(char){5}));
    launch(kernel, 1);
    assert_ze(zeKernelSetArgumentValue(kernel, 1, sizeof(size_t), &(size_t){30}));
    launch(kernel, 1);
    assert_int_equal(cell, 35);
}

TEST(bad_arguments_are_refused) {
    ze_module_handle_t module = new_module(source);
    ze_kernel_handle_t kernel = new_kernel(module, "add");
    assert_ze_error(zeKernelCreate(module, &(ze_kernel_desc_t){.pKernelName = "none"}, &kernel), INVALID_KERNEL_NAME);
    assert_ze_error(zeKernelSetArgumentValue(kernel, 2, sizeof(int), &(int){}), INVALID_KERNEL_ARGUMENT_INDEX);
    assert_ze_error(zeKernelSetArgumentValue(kernel, 1, sizeof(long), &(long){1L << 32}), INVALID_KERNEL_ARGUMENT_SIZE);
    assert_ze_error(zeKernelSetGroupSize(kernel, 1 << 16, 1 << 16, 1), INVALID_GROUP_SIZE_DIMENSION);
    set_pointer(kernel, 0, NULL);
    const ze_group_count_t all = {UINT32_MAX, UINT32_MAX, UINT32_MAX};
    assert_ze_error(zeCommandListAppendLaunchKernel(new_list(), kernel, &all, NULL, 0, NULL), INVALID_ARGUMENT);
    assert_last_reason_has("argument 1 of kernel 'add' has not been set");
    set_int(kernel, 1, 0);
    assert_ze_error(zeCommandListAppendLaunchKernel(new_list(), kernel, &all, NULL, 0, NULL),
                    INVALID_GLOBAL_WIDTH_DIMENSION);
}

static void assert_log_has(ze_module_build_log_handle_t log, const char *part) {
    char text[1024];
    assert_ze(zeModuleBuildLogGetString(log, &(size_t){sizeof text}, text));
    assert_non_null(strstr(text, part));
    assert_ze(zeModuleBuildLogDestroy(log));
}

TEST(a_failed_build_leaves_a_log) {
    ze_module_handle_t module;
    ze_module_build_log_handle_t log;
    assert_ze_error(try_module("kernel void k(void) { k(); }", &module, &log), MODULE_BUILD_FAILURE);
    assert_log_has(log, "recursive");
    ze_module_desc_t desc = {.inputSize = sizeof source, .pInputModule = (const uint8_t *)source};
    assert_ze_error(zeModuleCreate(context, device, &desc, &module, &log), MODULE_BUILD_FAILURE);
    assert_log_has(log, "the SPIR-V module cannot be read: it starts as neither");
    desc.format = ZE_MODULE_FORMAT_NATIVE;
    assert_ze_error(zeModuleCreate(context, device, &desc, &module, &log), INVALID_NATIVE_BINARY);
    assert_log_has(log, "the native binary cannot be read: hetkit did not write it");
}

static int run_for_int(ze_module_handle_t module, const char *name) {
    int result = 0;
    ze_kernel_handle_t kernel = new_kernel(module, name);
    set_pointer(kernel, 0, &result);
    launch(kernel, 1);
    return result;
}

TEST(a_native_binary_is_a_module_with_variables_of_its_own) {
    ze_module_handle_t module = new_module(source);
    size_t size = 0;
    int *variable = ZE_GET(void *, zeModuleGetGlobalPointer, module, "variable", &size);
    assert_int_equal(size, sizeof *variable);
    *variable += 2;
    assert_int_equal(run_for_int(module, "read_variable"), 42);
    assert_ze_error(zeModuleGetGlobalPointer(module, "able", NULL, NULL), INVALID_GLOBAL_NAME);

    assert_ze(zeModuleGetNativeBinary(module, &size, NULL));
    uint8_t *binary = new_memory(size);
    assert_ze(zeModuleGetNativeBinary(module, &size, binary));
    const ze_module_desc_t desc = {.format = ZE_MODULE_FORMAT_NATIVE, .inputSize = size, .pInputModule = binary};
    assert_ze(zeModuleCreate(context, device, &desc, &module, NULL));
    assert_int_equal(run_for_int(module, "read_variable"), 40);
    assert_ze(zeModuleDestroy(module));
}

static const char importer[] = "extern global int shared; int twice(int);"
                               "kernel void import(global int *out) { *out = twice(shared); }";
static const char exporter[] = "global int shared = 4; int twice(int x) { return 2 * x; }"
                               "kernel void bump(global int *out) { *out = ++shared; }";

TEST(linked_modules_share_functions_and_variables) {
    ze_module_handle_t modules[] = {new_module(importer), new_module(exporter)};
    assert_int_equal(ZE_GET(ze_module_properties_t, zeModuleGetProperties, modules[0]).flags,
                     ZE_MODULE_PROPERTY_FLAG_IMPORTS);
    assert_ze_error(zeKernelCreate(modules[0], &(ze_kernel_desc_t){.pKernelName = "import"}, &(ze_kernel_handle_t){}),
                    INVALID_MODULE_UNLINKED);
    assert_last_reason_has("undefined");
    ze_module_build_log_handle_t log;
    assert_ze_error(zeModuleDynamicLink(1, modules, &log), MODULE_LINK_FAILURE);
    assert_log_has(log, "twice");
    assert_ze(zeModuleDynamicLink(2, modules, NULL));
    assert_int_equal(run_for_int(modules[1], "bump"), 5);
    assert_int_equal(run_for_int(modules[0], "import"), 10);

    modules[0] = new_module(importer); /* It would get a variable of its own. */
    assert_ze_error(zeModuleDynamicLink(2, modules, NULL), MODULE_LINK_FAILURE);
}

TEST(a_link_never_gives_a_variable_a_second_copy) {
    ze_module_handle_t modules[] = {
        new_module(importer), new_module(exporter),
        new_module("extern global int shared; kernel void peek(global int *out) { *out = shared; }")};
    assert_ze(zeModuleDynamicLink(2, modules, NULL));
    assert_ze_error(zeModuleDynamicLink(2, modules + 1, NULL), MODULE_LINK_FAILURE);
    assert_ze(zeModuleDynamicLink(3, modules, NULL));
    assert_int_equal(run_for_int(modules[1], "bump"), 5);
    assert_int_equal(run_for_int(modules[0], "import"), 10);
    assert_int_equal(run_for_int(modules[2], "peek"), 5);
}

TEST(a_linked_module_keeps_its_imports_in_a_later_link) {
    ze_module_handle_t modules[] = {
        new_module("int twice(int x) { return 2 * x; }"),
        new_module("int twice(int); int fourfold(int x) { return twice(twice(x)); }"
                   "kernel void own(global int *out) { *out = fourfold(1); }"),
        new_module("int fourfold(int); kernel void k(global int *out) { *out = fourfold(3); }")};
    assert_ze(zeModuleDynamicLink(2, modules, NULL));
    assert_ze(zeModuleDynamicLink(2, modules + 1, NULL));
    assert_int_equal(run_for_int(modules[2], "k"), 12);
}

TEST(the_parts_of_a_module_ignore_its_own_flags) {
    static const char part[] = "#ifndef N\n#define N 1\n#endif\nkernel void k(global int *out) { *out = N; }";
    const ze_module_program_exp_desc_t parts = {ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC, .count = 1,
                                                .inputSizes = &(size_t){sizeof part},
                                                .pInputModules = &(const uint8_t *){(const uint8_t *)part}};
    const ze_module_desc_t desc = {.pNext = &parts, .format = HK_ZE_MODULE_FORMAT_OPENCL_C, .pBuildFlags = "-DN=2"};
    ze_module_handle_t module;
    assert_ze(zeModuleCreate(context, device, &desc, &module, NULL));
    assert_int_equal(run_for_int(module, "k"), 1);
    assert_ze(zeModuleDestroy(module));
}

TEST(spirv_takes_specialisation_constants_and_unknown_flags) {
    uint8_t code[4096];
    const int file = open(CONSTANT_MODULE, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        err(EXIT_FAILURE, CONSTANT_MODULE);
    const size_t size = read(file, code, sizeof code);
    close(file);
    const ze_module_constants_t constants = {1, &(uint32_t){7}, &(const void *){&(int){99}}};
    for (int specialised = 0; specialised < 2; specialised++) {
        const ze_module_desc_t desc = {.inputSize = size,
                                       .pInputModule = code,
                                       .pBuildFlags = "-ze-opt-level=2 -vc-codegen",
                                       .pConstants = specialised ? &constants : NULL};
        ze_module_handle_t module;
        ze_module_build_log_handle_t log;
        assert_ze(zeModuleCreate(context, device, &desc, &module, &log));
        assert_log_has(log, "warning: the option '-vc-codegen' is not supported");
        assert_string_equal(ZE_GET(const char *, zeModuleGetKernelNames, module, &(uint32_t){1}), "store");
        assert_int_equal(run_for_int(module, "store"), specialised ? 99 : 11);
        assert_ze(zeModuleDestroy(module));
    }
}

/* Last, since the context stays lost. */
TEST(a_command_that_fails_later_loses_the_context_but_hangs_nothing) {
    ze_kernel_handle_t kernel = new_add(NULL, 0);
    ze_event_handle_t event = new_event();
    const uint32_t too_many = 2;
    assert_ze(zeCommandListAppendLaunchMultipleKernelsIndirect(new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS),
                                                               1, &kernel, &too_many, &(ze_group_count_t){}, event, 0,
                                                               NULL));
    assert_ze_error(zeEventHostSynchronize(event, FOREVER), DEVICE_LOST);
    assert_ze_error(LATER(zeDeviceSynchronize)(device), DEVICE_LOST);
    assert_ze_error(zeContextGetStatus(context), DEVICE_LOST);
}

int test_kernels(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_keeps_the_arguments_and_sizes_of_its_append),
        cmocka_unit_test(a_large_launch_reaches_each_item_once),
        cmocka_unit_test(a_kernel_sees_its_range),
        cmocka_unit_test(a_required_size_and_local_memory_hold),
        cmocka_unit_test(an_indirect_launch_reads_its_sizes_when_it_runs),
        cmocka_unit_test(the_groups_of_a_cooperative_launch_can_wait_for_each_other),
        cmocka_unit_test(a_value_may_gain_or_lose_zeros),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(a_failed_build_leaves_a_log),
        cmocka_unit_test(a_native_binary_is_a_module_with_variables_of_its_own),
        cmocka_unit_test(linked_modules_share_functions_and_variables),
        cmocka_unit_test(a_link_never_gives_a_variable_a_second_copy),
        cmocka_unit_test(a_linked_module_keeps_its_imports_in_a_later_link),
        cmocka_unit_test(the_parts_of_a_module_ignore_its_own_flags),
        cmocka_unit_test(spirv_takes_specialisation_constants_and_unknown_flags),
        cmocka_unit_test(a_command_that_fails_later_loses_the_context_but_hangs_nothing),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}

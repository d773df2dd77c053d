/* Programs with one fault each. Those that would hang leave by _exit, so a deadlock must be found at submission. */
#include "stage.h"

#include <stdlib.h>
#include <unistd.h>

#define LEAK "leak"
#define DEADLOCK "deadlock"
#define REUSE "event-reuse"
#define NEVER "never-signaled"
#define AFTER_DESTROY "use-after-destroy"
#define TWICE "double-destroy"
#define IN_USE "destroy-in-use"
#define INVALID_FREE "invalid-free"

static void give_up_on(int queue) {
    REQUIRE(zeCommandQueueSynchronize(queues[queue], SHORT_NS) == ZE_RESULT_NOT_READY);
    _exit(0);
}

PROGRAM(one_leak_of_each_type, LEAK) {
    ze_context_handle_t extra;
    OK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &extra));
    new_fence(new_queue(ZE_COMMAND_QUEUE_MODE_DEFAULT));
    new_kernel(new_module());
    new_event(new_pool(1, 0, NULL), 0);
    new_list();
    new_image();
    new_sampler();
    new_memory(4096);
}

PROGRAM(leak_in_a_loop, LEAK) {
    const ze_device_mem_alloc_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    for (int i = 0; i < 3; i++) {
        void *memory;
        OK(zeMemAllocDevice(context, &desc, 1000, 8, device, &memory)); /* site: leak */
    }
}

PROGRAM(leaked_immediate_list, LEAK) {
    new_immediate_list(ZE_COMMAND_QUEUE_MODE_DEFAULT);
}

PROGRAM(command_waits_for_its_own_signal, DEADLOCK) {
    submit(0, "a=a");
    _exit(0);
}

PROGRAM(wait_ahead_of_its_signal_in_a_list, DEADLOCK) {
    submit(0, "a> = > =a");
    _exit(0);
}

PROGRAM(wait_ahead_of_its_signal_in_a_queue, DEADLOCK) {
    submit(0, "a=");
    submit(0, "=a");
    _exit(0);
}

PROGRAM(two_queues_wait_for_each_other, DEADLOCK) {
    ze_event_handle_t events[] = {event('a'), event('b')};
    ze_command_list_handle_t lists[] = {new_list(), new_list()};
    OK(zeCommandListAppendWaitOnEvents(lists[0], 1, &events[0]));       /* site: wait */
    OK(zeCommandListAppendSignalEvent(lists[0], events[1]));            /* site: signal */
    OK(zeCommandListAppendBarrier(lists[1], events[0], 1, &events[1])); /* site: barrier */
    for (int i = 0; i < 2; i++) {
        OK(zeCommandListClose(lists[i]));
        OK(zeCommandQueueExecuteCommandLists(queues[i], 1, &lists[i], NULL)); /* site: execute */
    }
    _exit(0);
}

PROGRAM(cycle_through_four_queues, DEADLOCK) {
    submit(0, "d=a");
    submit(2, "b> > >c");
    submit(1, "a=b");
    submit(3, "c=");
    submit(3, "=d");
    _exit(0);
}

PROGRAM(cycle_with_two_branches, DEADLOCK) {
    submit(0, "a> >b >c");
    submit(1, "b=x");
    submit(2, "c=y");
    submit(3, "xy=a");
    _exit(0);
}

PROGRAM(cycle_of_immediate_lists, DEADLOCK) {
    append(new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), "a=b");
    append(new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), "b=a");
    _exit(0);
}

PROGRAM(cycle_with_resets_at_its_end, DEADLOCK) {
    submit(0, "a> >b !a");
    submit(1, "b> >a !b");
    _exit(0);
}

PROGRAM(cycle_behind_a_common_gate, DEADLOCK) {
    submit(0, "g> a>b");
    submit(1, "g> b>a");
    _exit(0);
}

PROGRAM(cycle_once_a_gate_opens, DEADLOCK) {
    submit(0, "a>b");
    submit(1, "g> b>a");
    host_signal('g');
    _exit(0);
}

PROGRAM(cycle_in_a_later_period, DEADLOCK) {
    submit(0, "g> >a a> !a a> >a");
    host_signal('g');
    _exit(0);
}

PROGRAM(cycle_only_after_a_host_reset, DEADLOCK) {
    submit(0, ">a");
    synchronize(0);
    host_reset('a');
    submit(0, "a>b");
    submit(1, "b>a");
    _exit(0);
}

PROGRAM(deadlock_broken_by_the_host, DEADLOCK) {
    submit(0, "a>b");
    submit(1, "b>a");
    host_signal('a');
}

PROGRAM(token_ring_that_is_never_started, DEADLOCK) {
    submit(0, "a> !a >b");
    submit(1, "b> !b >a");
    give_up_on(0);
}

PROGRAM(two_signals_in_one_list, REUSE) {
    submit(0, "=a =a");
}

PROGRAM(resubmission_without_a_reset, REUSE) {
    ze_command_list_handle_t list = record("=a");
    for (int round = 0; round < 3; round++) {
        execute(0, list);
        synchronize(0);
    }
}

PROGRAM(host_signals_what_the_device_has, REUSE) {
    submit(0, "=a");
    host_wait('a');
    host_signal('a');
}

PROGRAM(signal_races_with_a_reset, REUSE) {
    host_signal('a');
    submit(0, "!a");
    submit(1, ">a");
}

PROGRAM(reset_can_wipe_out_a_later_signal, REUSE) {
    submit(0, "!a");
    submit(1, ">a");
}

PROGRAM(reset_can_come_before_an_earlier_signal, REUSE) {
    submit(0, ">a");
    submit(1, "!a");
}

PROGRAM(device_reset_overtakes_an_earlier_waiter, REUSE) {
    submit(1, "a=");
    submit(0, ">a");
    synchronize(0);
    host_wait('a');
    submit(2, "!a");
    _exit(0);
}

PROGRAM(device_reset_overtakes_a_later_waiter, REUSE) {
    submit(0, ">a !a");
    submit(1, "a=");
    _exit(0);
}

PROGRAM(host_resets_as_soon_as_it_sees_the_signal, REUSE) {
    submit(0, "=a");
    submit(1, "a=");
    host_wait('a');
    host_reset('a');
    _exit(0);
}

PROGRAM(host_reset_overtakes_a_waiter_behind_a_gate, REUSE) {
    submit(0, "g> a=");
    host_signal('a');
    host_reset('a');
    host_signal('g');
    host_signal('a');
}

PROGRAM(host_waits_for_an_unused_event, NEVER) {
    REQUIRE(zeEventHostSynchronize(event('a'), SHORT_NS) == ZE_RESULT_NOT_READY);
}

PROGRAM(signal_is_recorded_but_not_submitted, NEVER) {
    record("=a");
    submit(0, "a=b");
    submit(1, "b=");
    give_up_on(1);
}

PROGRAM(signal_is_removed_by_list_reset, NEVER) {
    ze_command_list_handle_t list = record("=a");
    OK(zeCommandListReset(list));
    OK(zeCommandListClose(list));
    execute(0, list);
    submit(1, "a=");
    give_up_on(1);
}

PROGRAM(wait_after_the_last_reset, NEVER) {
    submit(0, ">a !a a>");
    give_up_on(0);
}

PROGRAM(fence_that_is_never_submitted, NEVER) {
    ze_fence_handle_t fence = new_fence(queues[0]);
    REQUIRE(zeFenceHostSynchronize(fence, SHORT_NS) == ZE_RESULT_NOT_READY);
    OK(zeFenceDestroy(fence));
}

PROGRAM(only_the_first_of_two_is_signaled, NEVER) {
    for (volatile char name = 'a'; name <= 'b'; name++)
        REQUIRE(zeEventHostSynchronize(event(name), SHORT_NS) == ZE_RESULT_NOT_READY);
    host_signal('a');
}

PROGRAM(exit_with_a_queue_blocked, LEAK " " NEVER) {
    submit(0, "a=");
    exit(0);
}

PROGRAM(event_destroyed_under_its_waiter, IN_USE " " NEVER) {
    submit(0, "a=");
    zeEventDestroy(event('a'));
    _exit(0);
}

static ze_event_handle_t destroyed_event(void) {
    ze_event_handle_t handle = event('z');
    OK(zeEventDestroy(handle));
    set_event('z', NULL);
    return handle;
}

PROGRAM(destroyed_event_is_appended, AFTER_DESTROY) {
    ze_command_list_handle_t list = new_list();
    REQUIRE(zeCommandListAppendSignalEvent(list, destroyed_event()) == ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
    OK(zeCommandListDestroy(list));
}

PROGRAM(destroyed_event_is_queried, AFTER_DESTROY) {
    zeEventQueryStatus(destroyed_event());
}

PROGRAM(destroyed_list_is_closed, AFTER_DESTROY) {
    ze_command_list_handle_t list = new_list();
    OK(zeCommandListDestroy(list));
    zeCommandListClose(list);
}

PROGRAM(list_with_a_destroyed_event_is_submitted, AFTER_DESTROY) {
    ze_command_list_handle_t list = record("=z");
    destroyed_event();
    zeCommandQueueExecuteCommandLists(queues[0], 1, &list, NULL);
}

static void copy_from_freed(size_t size, size_t offset) {
    char *memory = new_memory(size);
    OK(zeMemFree(context, memory));
    ze_command_list_handle_t list = new_list();
    zeCommandListAppendMemoryCopy(list, target, memory + offset, 8, NULL, 0, NULL);
    OK(zeCommandListDestroy(list));
}

PROGRAM(copy_from_inside_freed_memory, AFTER_DESTROY) {
    copy_from_freed(4096, 100);
}

PROGRAM(copy_from_large_freed_memory, AFTER_DESTROY) {
    copy_from_freed(64 << 20, 0);
}

PROGRAM(copy_from_inside_large_freed_memory, AFTER_DESTROY) {
    copy_from_freed(64 << 20, 5 << 20);
}

static void *freed_memory(void) {
    void *memory = new_memory(64);
    OK(zeMemFree(context, memory));
    return memory;
}

PROGRAM(fill_with_a_freed_pattern, AFTER_DESTROY) {
    zeCommandListAppendMemoryFill(new_list(), target, freed_memory(), 4, 64, NULL, 0, NULL);
    _exit(0);
}

PROGRAM(barrier_on_a_freed_range, AFTER_DESTROY) {
    zeCommandListAppendMemoryRangesBarrier(new_list(), 2, (size_t[]){8, 8}, (const void *[]){source, freed_memory()},
                                           NULL, 0, NULL);
    _exit(0);
}

PROGRAM(list_that_queries_a_destroyed_event_is_submitted, AFTER_DESTROY) {
    ze_command_list_handle_t list = new_list();
    OK(zeCommandListAppendQueryKernelTimestamps(list, 1, (ze_event_handle_t[]){event('z')}, target, NULL, NULL, 0,
                                                NULL));
    OK(zeCommandListClose(list));
    destroyed_event();
    zeCommandQueueExecuteCommandLists(queues[0], 1, &list, NULL);
    _exit(0);
}

PROGRAM(submission_in_a_destroyed_context, AFTER_DESTROY) {
    ze_command_list_handle_t list = record(">a");
    OK(zeContextDestroy(context));
    zeCommandQueueExecuteCommandLists(queues[0], 1, &list, NULL);
    _exit(0);
}

PROGRAM(view_of_a_destroyed_image, AFTER_DESTROY) {
    ze_image_handle_t image = new_image();
    OK(zeImageDestroy(image));
    zeImageViewCreateExp(context, device, &(ze_image_desc_t){.stype = ZE_STRUCTURE_TYPE_IMAGE_DESC}, image, &image);
}

PROGRAM(destroyed_image_is_an_argument, AFTER_DESTROY) {
    ze_image_handle_t image = new_image();
    OK(zeImageDestroy(image));
    zeKernelSetArgumentValue(new_kernel(new_module_taking("image2d_t")), 1, sizeof(ze_image_handle_t), &image);
    _exit(0);
}

PROGRAM(destroyed_sampler_is_an_argument_again, AFTER_DESTROY) {
    ze_kernel_handle_t kernel = new_kernel(new_module_taking("sampler_t"));
    ze_sampler_handle_t sampler = new_sampler();
    OK(zeKernelSetArgumentValue(kernel, 1, sizeof(ze_sampler_handle_t), &sampler));
    OK(zeSamplerDestroy(sampler));
    REQUIRE(zeKernelSetArgumentValue(kernel, 1, sizeof(ze_sampler_handle_t), &sampler) ==
            ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
    _exit(0);
}

PROGRAM(launch_with_a_freed_argument, AFTER_DESTROY) {
    ze_kernel_handle_t kernel = new_kernel(new_module());
    void *memory = new_memory(64);
    OK(zeKernelSetArgumentValue(kernel, 0, sizeof memory, &memory));
    OK(zeMemFree(context, memory));
    zeCommandListAppendLaunchKernel(new_list(), kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL);
    _exit(0);
}

PROGRAM(event_destroyed_twice, TWICE) {
    zeEventDestroy(destroyed_event());
}

PROGRAM(memory_freed_twice, TWICE) {
    zeMemFree(context, freed_memory());
}

PROGRAM(memory_freed_again_much_later, TWICE) {
    void *memory = freed_memory();
    const ze_memory_free_ext_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC};
    for (int i = 0; i < 10000; i++)
        OK(zeMemFreeExt(context, &desc, new_memory(64)));
    zeMemFree(context, memory);
}

PROGRAM(list_destroyed_again_after_many_events, TWICE) {
    ze_command_list_handle_t list = new_list();
    OK(zeCommandListDestroy(list));
    for (int i = 0; i < 10000; i++)
        destroyed_event();
    zeCommandListDestroy(list);
}

PROGRAM(pool_destroyed_before_its_event, IN_USE) {
    ze_event_pool_handle_t pool = new_pool(1, 0, NULL);
    ze_event_handle_t child = new_event(pool, 0);
    zeEventPoolDestroy(pool);
    zeEventDestroy(child);
    _exit(0);
}

PROGRAM(module_destroyed_before_its_kernel, IN_USE) {
    ze_module_handle_t module = new_module();
    new_kernel(module);
    zeModuleDestroy(module);
    _exit(0);
}

PROGRAM(queue_destroyed_before_its_fence, IN_USE) {
    new_fence(queues[0]);
    zeCommandQueueDestroy(queues[0]);
    _exit(0);
}

PROGRAM(list_destroyed_without_a_wait, IN_USE) {
    ze_command_list_handle_t list = new_list();
    append(list, "=");
    OK(zeCommandListClose(list));
    execute(0, list);
    OK(zeCommandListDestroy(list));
}

PROGRAM(list_reset_after_a_wait_for_the_wrong_queue, IN_USE) {
    ze_command_list_handle_t list = record("=");
    execute(0, list);
    synchronize(1);
    OK(zeCommandListReset(list));
}

PROGRAM(memory_freed_behind_a_gate, IN_USE) {
    submit(0, "g=");
    OK(zeMemFree(context, target));
    target = new_memory(BUFFER_SIZE);
    host_signal('g');
}

PROGRAM(kernel_argument_freed_without_a_wait, IN_USE) {
    ze_kernel_handle_t kernel = new_kernel(new_module());
    char *inside = target + 8;
    OK(zeKernelSetArgumentValue(kernel, 0, sizeof inside, &inside));
    OK(zeCommandListAppendLaunchKernel(new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), kernel,
                                       &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
    OK(zeMemFree(context, target));
    _exit(0);
}

PROGRAM(memory_freed_after_a_low_power_signal_without_a_wait, IN_USE) {
    const struct hk_ze_flags_desc low_power = {(ze_structure_type_t)HK_ZE_STRUCTURE_EVENT_SYNC_MODE, .flags = 1};
    set_event('a', new_counter_based_event(&low_power));
    append(new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS), "=a");
    OK(zeMemFree(context, target));
    _exit(0);
}

PROGRAM(context_destroyed_without_a_wait, IN_USE) {
    submit(0, "=");
    zeContextDestroy(context);
    _exit(0);
}

PROGRAM(free_of_plain_memory, INVALID_FREE) {
    char plain[8];
    zeMemFree(context, plain);
}

PROGRAM(free_inside_an_allocation, INVALID_FREE) {
    zeMemFree(context, source + 16);
}

PROGRAM(free_in_another_context, INVALID_FREE) {
    ze_context_handle_t other;
    OK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &other));
    zeMemFree(other, source);
    _exit(0);
}

/* Correct programs that look suspicious. */
#include "stage.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

PROGRAM(waits_submitted_before_signals, CORRECT) {
    submit(0, "b=c");
    submit(1, "a=b");
    submit(2, "=a");
    host_wait('c');
}

PROGRAM(event_polled_as_a_flag, CORRECT) {
    REQUIRE(zeEventQueryStatus(event('a')) == ZE_RESULT_NOT_READY);
    usleep(250000);
    REQUIRE(zeEventQueryStatus(event('a')) == ZE_RESULT_NOT_READY);
}

PROGRAM(cycle_that_is_never_submitted, CORRECT) {
    record("a> >b");
    record("b> >a");
}

PROGRAM(cycle_whose_halves_run_at_different_times, CORRECT) {
    ze_command_list_handle_t first = record("a>b");
    ze_command_list_handle_t second = record("b>a");
    host_signal('a');
    execute(0, first);
    synchronize(0);
    host_reset('a');
    execute(1, second);
}

PROGRAM(cycle_removed_by_list_reset, CORRECT) {
    ze_command_list_handle_t list = record("a> >a");
    OK(zeCommandListReset(list));
    append(list, ">a a>");
    OK(zeCommandListClose(list));
    execute(0, list);
}

PROGRAM(late_host_signal, CORRECT) {
    submit(0, "a=b");
    host_signal('a');
    host_wait('b');
}

PROGRAM(host_signal_after_a_timeout, CORRECT) {
    submit(0, "a=b");
    REQUIRE(zeEventHostSynchronize(event('b'), SHORT_NS) == ZE_RESULT_NOT_READY);
    REQUIRE(zeCommandQueueSynchronize(queues[0], SHORT_NS) == ZE_RESULT_NOT_READY);
    host_signal('a');
}

PROGRAM(signal_submitted_after_a_timeout, CORRECT) {
    REQUIRE(zeEventHostSynchronize(event('a'), SHORT_NS) == ZE_RESULT_NOT_READY);
    submit(0, "=a");
}

PROGRAM(unsignaled_event_is_only_queried, CORRECT) {
    REQUIRE(zeEventQueryStatus(event('a')) == ZE_RESULT_NOT_READY);
    REQUIRE(zeEventHostSynchronize(event('a'), 0) == ZE_RESULT_NOT_READY);
}

static void *signal_later(void *gate) {
    usleep(300000); /* Long enough to be suspected. */
    OK(zeEventHostSignal(gate));
    return NULL;
}

PROGRAM(late_signal_from_another_thread, CORRECT) {
    submit(0, "a=b");
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, signal_later, event('a')) == 0);
    synchronize(0);
    pthread_join(thread, NULL);
}

PROGRAM(resubmission_with_host_resets, CORRECT) {
    ze_command_list_handle_t producer = record("=a");
    ze_command_list_handle_t consumer = record("a=b");
    for (int round = 0; round < 3; round++) {
        execute(1, consumer);
        execute(0, producer);
        host_wait('b');
        host_reset('a');
        host_reset('b');
    }
}

PROGRAM(resubmission_with_device_resets, CORRECT) {
    ze_command_list_handle_t list = record("=a a= > !a");
    for (int round = 0; round < 3; round++) {
        execute(0, list);
        synchronize(0);
    }
}

PROGRAM(several_periods_in_one_list, CORRECT) {
    submit(0, "g> >a a> !a >a a> !a >a");
    host_signal('g');
}

PROGRAM(ping_pong_with_device_resets, CORRECT) {
    submit(1, "a> !a >b a> !a >b a> !a >b");
    submit(0, ">a b> !b >a b> !b >a b>");
}

PROGRAM(token_ring_started_by_the_host, CORRECT) {
    submit(0, "a> !a >b");
    submit(1, "b> !b >a");
    host_signal('a');
}

PROGRAM(ring_whose_reset_is_in_a_third_queue, CORRECT) {
    submit(0, "a> >b >c");
    submit(2, "c> !a >d");
    submit(1, "b> d> >a");
    host_signal('a');
}

PROGRAM(ring_whose_reset_is_behind_its_signal, CORRECT) {
    submit(0, "a> >b !a >c");
    submit(1, "c> b> >a");
    host_signal('a');
}

PROGRAM(ring_paced_by_the_host, CORRECT) {
    submit(0, "a> >b g> >a");
    host_signal('a');
    host_wait('b');
    host_reset('a');
    host_signal('g');
}

PROGRAM(ring_with_one_half_behind_a_gate, CORRECT) {
    submit(0, "a>b");
    submit(1, "g> b>a");
    host_signal('a');
    host_wait('b');
    host_reset('a');
    host_signal('g');
}

PROGRAM(ring_with_a_second_signaler, CORRECT) {
    submit(2, "g> >a");
    submit(0, "a> !a >b");
    submit(1, "b>a");
    host_signal('g');
}

PROGRAM(waiter_submitted_for_a_later_period, CORRECT) {
    submit(0, ">a g> >a");
    submit(1, "a>b h> a>");
    host_wait('b');
    host_reset('a');
    host_signal('h');
    host_signal('g');
}

PROGRAM(reset_ordered_through_a_third_queue, CORRECT) {
    submit(0, "=a");
    submit(1, "a=b");
    submit(2, "b>c");
    submit(3, "c> !a >a");
}

PROGRAM(reset_of_an_unsignaled_event, CORRECT) {
    submit(0, "a=b");
    host_reset('a');
    host_reset('a');
    host_signal('a');
}

PROGRAM(many_waiters_for_one_signal, CORRECT) {
    submit(0, "a=b");
    submit(1, "a>c");
    submit(2, "a>d");
    submit(3, ">a bcd> !a");
}

PROGRAM(device_reset_seen_by_polling, CORRECT) {
    host_signal('a');
    submit(0, "!a");
    while (zeEventQueryStatus(event('a')) == ZE_RESULT_SUCCESS)
        usleep(100);
    host_signal('a');
}

static ze_event_pool_handle_t make_counter_based(char first, char second) {
    const struct hk_ze_flags_desc desc = {(ze_structure_type_t)HK_ZE_STRUCTURE_COUNTER_BASED_POOL, NULL,
                                          HK_ZE_COUNTER_BASED_IMMEDIATE};
    ze_event_pool_handle_t pool = new_pool(2, 0, &desc);
    set_event(first, new_event(pool, 0));
    set_event(second, new_event(pool, 1));
    return pool;
}

static void destroy_event(char name) {
    OK(zeEventDestroy(event(name)));
    set_event(name, NULL);
}

PROGRAM(counter_based_events_need_no_reset, CORRECT) {
    ze_event_pool_handle_t pool = make_counter_based('a', 'b');
    ze_command_list_handle_t one = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ze_command_list_handle_t other = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    append(one, "g>");
    for (int round = 0; round < 3; round++) {
        append(one, "b=a");
        append(other, "a=b");
    }
    host_signal('g');
    host_wait('b');
    destroy_event('a');
    destroy_event('b');
    OK(zeCommandListDestroy(one));
    OK(zeCommandListDestroy(other));
    OK(zeEventPoolDestroy(pool));
}

PROGRAM(counter_based_event_from_an_extension, CORRECT) {
    set_event('a', new_counter_based_event(NULL));
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    append(list, "=a a=a");
    host_wait('a');
    OK(zeCommandListDestroy(list));
}

PROGRAM(handle_addresses_used_again, CORRECT) {
    ze_event_pool_handle_t pool = new_pool(1, 0, NULL);
    ze_event_handle_t first = NULL;
    bool came_back = false;
    for (int round = 0; round < 1000; round++) {
        ze_event_handle_t made = new_event(pool, 0);
        came_back |= made == first;
        first = first ? first : made;
        OK(zeEventHostSignal(made));
        OK(zeEventDestroy(made));
    }
    REQUIRE(came_back);
    OK(zeEventPoolDestroy(pool));
}

PROGRAM(malloc_takes_over_freed_memory, CORRECT) {
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    for (size_t size = 1024; size <= 8 << 20; size *= 8) {
        char *freed = new_memory(size);
        OK(zeMemFree(context, freed));
        char *plain = calloc(1, size + 4096);
        char *inside = freed >= plain && freed < plain + size ? freed : plain;
        OK(zeCommandListAppendMemoryCopy(list, target, inside, 16, NULL, 0, NULL));
        free(plain);
    }
    OK(zeCommandListDestroy(list));
}

PROGRAM(freed_memory_is_queried, CORRECT) {
    void *memory = new_memory(64);
    OK(zeMemFree(context, memory));
    ze_memory_allocation_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_MEMORY_ALLOCATION_PROPERTIES};
    OK(zeMemGetAllocProperties(context, memory, &properties, NULL));
    REQUIRE(properties.type == ZE_MEMORY_TYPE_UNKNOWN);
}

/* A list that fills the memory and then runs the script. */
static ze_command_list_handle_t filler(void *memory, const char *script) {
    ze_command_list_handle_t list = new_list();
    OK(zeCommandListAppendMemoryFill(list, memory, "x", 1, 64, NULL, 0, NULL));
    append(list, script);
    OK(zeCommandListClose(list));
    return list;
}

PROGRAM(completion_known_through_another_queue, CORRECT) {
    void *memory = new_memory(64);
    ze_command_list_handle_t list = filler(memory, "> >a");
    execute(0, list);
    submit(1, "a=");
    synchronize(1);
    OK(zeMemFree(context, memory));
    OK(zeCommandListDestroy(list));
}

PROGRAM(completion_known_by_a_later_fence, CORRECT) {
    void *memory = new_memory(64);
    ze_command_list_handle_t list = filler(memory, "");
    ze_command_list_handle_t later = record("=");
    ze_fence_handle_t fence = new_fence(queues[0]);
    execute(0, list);
    for (int round = 0; round < 2; round++) {
        OK(zeCommandQueueExecuteCommandLists(queues[0], 1, &later, fence));
        while (zeFenceQueryStatus(fence) != ZE_RESULT_SUCCESS)
            usleep(100);
        OK(zeFenceReset(fence));
    }
    OK(zeMemFree(context, memory));
    OK(zeCommandListDestroy(list));
    OK(zeFenceDestroy(fence));
}

PROGRAM(completion_known_by_a_timestamp, CORRECT) {
    ze_command_list_handle_t list = record("=a >");
    execute(0, list);
    ze_kernel_timestamp_result_t timestamp;
    while (zeEventQueryKernelTimestamp(event('a'), &timestamp) != ZE_RESULT_SUCCESS)
        usleep(100);
    OK(zeCommandListReset(list));
}

PROGRAM(memory_freed_while_later_commands_wait, CORRECT) {
    void *memory = new_memory(64);
    ze_command_list_handle_t list = filler(memory, "> >a g=");
    execute(0, list);
    host_wait('a');
    OK(zeMemFree(context, memory));
    host_signal('g');
    synchronize(0);
    OK(zeCommandListDestroy(list));
}

PROGRAM(synchronous_queues_need_no_wait, CORRECT) {
    ze_command_queue_handle_t queue = new_queue(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    ze_command_list_handle_t immediate = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    ze_command_list_handle_t list = record("=a");
    OK(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    append(immediate, "a=b");
    host_reset('a');
    OK(zeCommandListDestroy(immediate));
    OK(zeCommandQueueDestroy(queue));
}

PROGRAM(free_that_waits_for_the_device, CORRECT) {
    void *memory = new_memory(64);
    ze_command_list_handle_t list = filler(memory, "");
    execute(0, list);
    const ze_memory_free_ext_desc_t desc = {ZE_STRUCTURE_TYPE_MEMORY_FREE_EXT_DESC, NULL,
                                            ZE_DRIVER_MEMORY_FREE_POLICY_EXT_FLAG_BLOCKING_FREE};
    OK(zeMemFreeExt(context, &desc, memory));
    OK(zeCommandListDestroy(list));
}

PROGRAM(objects_destroyed_while_only_recorded, CORRECT) {
    void *memory = new_memory(64);
    ze_command_list_handle_t list = filler(memory, "a>b");
    OK(zeMemFree(context, memory));
    destroy_event('a');
    OK(zeCommandListDestroy(list));
}

PROGRAM(kernel_argument_replaced_after_a_free, CORRECT) {
    ze_module_handle_t module = new_module();
    ze_kernel_handle_t kernel = new_kernel(module);
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
    for (int round = 0; round < 2; round++) {
        char *memory = new_memory(64);
        OK(zeKernelSetArgumentValue(kernel, 0, sizeof memory, &memory));
        OK(zeCommandListAppendLaunchKernel(list, kernel, &(ze_group_count_t){1, 1, 1}, NULL, 0, NULL));
        REQUIRE(*memory == 1);
        OK(zeMemFree(context, memory));
    }
    OK(zeCommandListDestroy(list));
    OK(zeKernelDestroy(kernel));
    OK(zeModuleDestroy(module));
}

PROGRAM(number_equals_a_destroyed_handle, CORRECT) {
    ze_module_handle_t module = new_module_taking("ulong");
    ze_kernel_handle_t kernel = new_kernel(module);
    ze_image_handle_t image = new_image();
    OK(zeImageDestroy(image));
    OK(zeKernelSetArgumentValue(kernel, 1, sizeof(ze_image_handle_t), &image));
    OK(zeKernelDestroy(kernel));
    OK(zeModuleDestroy(module));
}

PROGRAM(timestamp_query_queued_for_a_later_period, CORRECT) {
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    submit(0, "=a");
    append(list, "g>");
    OK(zeCommandListAppendQueryKernelTimestamps(list, 1, (ze_event_handle_t[]){event('a')}, target, NULL, event('b'), 0,
                                                NULL));
    submit(0, "!a =a >g");
    host_wait('b');
    OK(zeCommandListDestroy(list));
}

PROGRAM(calls_that_the_driver_refuses, CORRECT) {
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ze_event_handle_t never = event('n');
    REQUIRE(zeCommandListAppendMemoryCopy(list, NULL, source, 8, event('a'), 1, &never) != ZE_RESULT_SUCCESS);
    REQUIRE(zeCommandListAppendMemoryCopy(list, NULL, source, 8, event('b'), 0, NULL) != ZE_RESULT_SUCCESS);
    append(list, "=a =b");
    host_wait('b');
    REQUIRE(zeEventCreate(NULL, NULL, &never) != ZE_RESULT_SUCCESS);
    REQUIRE(zeEventDestroy(NULL) != ZE_RESULT_SUCCESS);
    OK(zeCommandListDestroy(list));
}

PROGRAM(cleanup_in_an_exit_handler, CORRECT) {
    submit(0, "=a");
    atexit(tear_down);
    exit(0);
}

static bool cleans_up_last;

[[gnu::destructor]] static void clean_up_last(void) {
    if (cleans_up_last)
        tear_down();
}

PROGRAM(cleanup_in_a_destructor, CORRECT) {
    cleans_up_last = true;
    exit(0);
}

PROGRAM(forked_child_exits_with_its_parents_objects, CORRECT) {
    submit(0, "g=");
    if (fork() == 0)
        exit(0);
    int status;
    REQUIRE(wait(&status) > 0 && status == 0);
    host_signal('g');
}

PROGRAM(context_destroyed_before_its_objects, CORRECT) {
    ze_context_handle_t main_context = context;
    OK(zeContextCreate(driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &context));
    ze_command_list_handle_t list = new_list();
    OK(zeContextDestroy(context));
    OK(zeCommandListDestroy(list));
    context = main_context;
}

static void set_flag(void *flag) {
    *(_Atomic bool *)flag = true;
}

/* The loader of Debian 12 has none of these calls, and then this has nothing to try. */
PROGRAM(completion_known_through_newer_calls, CORRECT) {
    if (!LATER(zeCommandListAppendHostFunction))
        return;
    ze_command_list_handle_t list = new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
    ze_command_list_handle_t inner = record("=a");
    OK(LATER(zeCommandListImmediateAppendCommandListsExp)(list, 1, &inner, event('b'), 0, NULL));
    OK(LATER(zeCommandListHostSynchronize)(list, FOREVER));
    host_reset('a');
    execute(0, inner);
    OK(LATER(zeDeviceSynchronize)(device));
    OK(zeCommandListReset(inner));
    submit(0, "=c");
    ze_kernel_timestamp_result_t timestamp;
    struct hk_ze_timestamp_results results = {.kernel = &timestamp};
    while (LATER(zeEventQueryKernelTimestampsExt)(event('c'), device, &(uint32_t){1}, &results) != ZE_RESULT_SUCCESS)
        usleep(100);
    destroy_event('c');
    _Atomic bool has_run = false;
    append(list, "a=");
    OK(LATER(zeCommandListAppendHostFunction)(list, set_flag, (void *)&has_run, NULL, NULL, 0, NULL));
    while (!has_run)
        usleep(100);
    host_reset('a');
    OK(zeCommandListDestroy(list));
}

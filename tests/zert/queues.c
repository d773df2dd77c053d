/* Order, progress and time-outs: queues, lists, events and fences. */
#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { BRIEFLY_NS = 2000000, LARGE = 1 << 20 /* A transfer that never runs within its call. */ };

static ze_command_list_handle_t new_stream(void) {
    return new_immediate_list(ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
}

static ze_result_t finish(ze_command_list_handle_t list, uint64_t timeout) {
    return LATER(zeCommandListHostSynchronize)(list, timeout);
}

static void fill(ze_command_list_handle_t list, void *to, char value, size_t size, ze_event_handle_t signal,
                 ze_event_handle_t wait) {
    assert_ze(zeCommandListAppendMemoryFill(list, to, &value, 1, size, signal, wait != NULL, wait ? &wait : NULL));
}

TEST(every_wait_times_out_and_then_succeeds) {
    ze_event_handle_t gate = new_event();
    ze_event_handle_t done = new_event();
    ze_event_handle_t counted = new_counter_based_event();
    ze_command_queue_handle_t queue = new_queue();
    ze_fence_handle_t fence = new_fence(queue);
    ze_command_list_handle_t list = new_list();
    ze_command_list_handle_t stream = new_stream();
    assert_not_ready(zeFenceHostSynchronize(fence, BRIEFLY_NS));
    assert_ze(zeCommandListAppendBarrier(list, done, 1, &gate));
    assert_ze(zeCommandListAppendBarrier(stream, counted, 1, &done));
    close_and_execute(queue, list, fence);
    for (uint64_t timeout = 0; timeout <= BRIEFLY_NS; timeout += BRIEFLY_NS) {
        assert_not_ready(zeEventHostSynchronize(done, timeout));
        assert_not_ready(zeEventHostSynchronize(counted, timeout));
        assert_not_ready(zeFenceHostSynchronize(fence, timeout));
        assert_not_ready(zeCommandQueueSynchronize(queue, timeout));
        assert_not_ready(finish(stream, timeout));
    }
    assert_ze(zeEventHostSignal(gate));
    assert_ze(zeEventHostSynchronize(counted, FOREVER >> 8));
    assert_ze(zeFenceHostSynchronize(fence, FOREVER));
    assert_ze(zeFenceReset(fence));
    assert_not_ready(zeFenceQueryStatus(fence));
}

/* With more waiting queues than workers, a wait that held a worker would never end. */
TEST(queues_progress_whatever_the_order_of_submission) {
    enum { QUEUES = 200 };
    char *cells = new_memory(QUEUES + 1);
    ze_event_handle_t events[QUEUES + 1];
    for (int i = 0; i <= QUEUES; i++)
        events[i] = new_event();
    for (int i = QUEUES; i--;)
        assert_ze(
            zeCommandListAppendMemoryCopy(new_stream(), cells + i + 1, cells + i, 1, events[i + 1], 1, &events[i]));
    fill(new_stream(), cells, 7, 1, events[0], NULL);
    assert_ze(zeEventHostSynchronize(events[QUEUES], FOREVER));
    assert_int_equal(cells[QUEUES], 7);
}

TEST(a_wait_looks_at_its_event_only_when_its_turn_comes) {
    ze_event_handle_t gate = new_event();
    ze_event_handle_t event = new_event();
    ze_command_list_handle_t stream = new_stream();
    assert_ze(zeEventHostSignal(event));
    assert_ze(zeCommandListAppendWaitOnEvents(stream, 1, &gate));
    assert_ze(zeCommandListAppendEventReset(stream, event));
    assert_ze(zeCommandListAppendWaitOnEvents(stream, 1, &event));
    assert_ze(zeEventHostSignal(gate));
    while (zeEventQueryStatus(event) == ZE_RESULT_SUCCESS)
        sched_yield();
    assert_not_ready(finish(stream, BRIEFLY_NS));
    assert_ze(zeEventHostSignal(event));
    assert_ze(finish(stream, FOREVER));
}

TEST(a_reset_does_not_overtake_a_parked_wait) {
    ze_event_handle_t event = new_event();
    ze_command_list_handle_t stream = new_stream();
    char *bytes = new_memory(LARGE);
    fill(stream, bytes, 1, LARGE, NULL, event);
    assert_ze(zeEventHostSignal(event));
    assert_ze(zeEventHostReset(event));
    assert_ze(finish(stream, FOREVER));
    assert_int_equal(bytes[LARGE - 1], 1);
}

TEST(a_counter_based_event_stands_for_its_latest_signal) {
    ze_event_handle_t event = new_counter_based_event();
    ze_event_handle_t gates[] = {new_event(), new_event()};
    ze_command_list_handle_t followers[] = {new_stream(), new_stream()};
    assert_ze(zeEventQueryStatus(event));
    assert_ze_error(zeEventHostReset(event), UNSUPPORTED_FEATURE);
    for (int i = 0; i < 2; i++) {
        assert_ze(zeCommandListAppendBarrier(new_stream(), event, 1, &gates[i]));
        assert_ze(zeCommandListAppendWaitOnEvents(followers[i], 1, &event));
    }
    assert_ze(zeEventHostSignal(gates[0]));
    assert_ze(finish(followers[0], FOREVER));
    assert_not_ready(finish(followers[1], BRIEFLY_NS));
    assert_not_ready(zeEventQueryStatus(event));
    assert_ze(zeEventHostSignal(gates[1]));
    assert_ze(finish(followers[1], FOREVER));
    assert_ze(zeEventQueryStatus(event));
}

TEST(a_list_runs_once_for_each_submission_even_after_its_reset) {
    enum { SUBMISSIONS = 5 };
    char *cells = new_memory(SUBMISSIONS + 2);
    cells[0] = 1;
    ze_event_handle_t gate = new_event();
    ze_command_queue_handle_t queue = new_queue();
    ze_command_list_handle_t shift = new_list();
    assert_ze(zeCommandListAppendWaitOnEvents(shift, 1, &gate));
    for (int i = SUBMISSIONS + 1; i--;)
        assert_ze(zeCommandListAppendMemoryCopy(shift, cells + i + 1, cells + i, 1, NULL, 0, NULL));
    for (int i = 0; i < SUBMISSIONS; i++)
        close_and_execute(queue, shift, NULL);
    assert_ze(zeCommandListReset(shift));
    assert_ze(zeEventHostSignal(gate));
    assert_ze(zeCommandQueueSynchronize(queue, FOREVER));
    assert_memory_equal(cells, "\1\1\1\1\1\1", SUBMISSIONS + 2);
}

TEST(an_immediate_list_runs_regular_ones_between_its_events) {
    char *bytes = new_memory(2);
    ze_event_handle_t gate = new_event();
    ze_event_handle_t done = new_event();
    ze_command_list_handle_t lists[] = {new_list(), new_list()};
    fill(lists[0], bytes, 5, 1, NULL, NULL);
    assert_ze(zeCommandListAppendMemoryCopy(lists[1], bytes + 1, bytes, 1, NULL, 0, NULL));
    for (int i = 0; i < 2; i++)
        assert_ze(zeCommandListClose(lists[i]));
    assert_ze(LATER(zeCommandListImmediateAppendCommandListsExp)(new_stream(), 2, lists, done, 1, &gate));
    assert_not_ready(zeEventHostSynchronize(done, BRIEFLY_NS));
    assert_int_equal(bytes[0], 0);
    assert_ze(zeEventHostSignal(gate));
    assert_ze(zeEventHostSynchronize(done, FOREVER));
    assert_int_equal(bytes[1], 5);
}

TEST(misused_lists_and_fences_are_refused) {
    ze_command_queue_handle_t queue = new_queue();
    ze_command_list_handle_t list = new_list();
    ze_command_list_handle_t stream = new_stream();
    assert_ze_error(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL), INVALID_ARGUMENT);
    assert_ze_error(zeCommandQueueExecuteCommandLists(queue, 1, &stream, NULL), INVALID_COMMAND_LIST_TYPE);
    assert_ze_error(zeCommandListAppendBarrier(list, NULL, 1, NULL), INVALID_SIZE);
    assert_ze_error(finish(list, 0), INVALID_ARGUMENT);
    assert_ze(zeCommandListClose(list));
    assert_ze_error(zeCommandQueueExecuteCommandLists(queue, 1, &list, new_fence(new_queue())),
                    INVALID_SYNCHRONIZATION_OBJECT);

    ze_context_handle_t other = ZE_GET(ze_context_handle_t, zeContextCreate, driver, &(ze_context_desc_t){});
    queue = ZE_GET(ze_command_queue_handle_t, zeCommandQueueCreate, other, device, &(ze_command_queue_desc_t){});
    assert_ze_error(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL), INVALID_ARGUMENT);
    assert_last_reason_has("another context");
    assert_ze(zeCommandQueueDestroy(queue));
    assert_ze(zeContextDestroy(other));
}

static void spin_until_set(void *flag) {
    while (!atomic_load((atomic_bool *)flag))
        sched_yield();
}

/* A waiter works on its queue, but what follows the signal may be waiting for the waiter's next move. */
TEST(a_waiter_takes_on_nothing_beyond_its_event) {
    char *bytes = new_memory(LARGE);
    ze_event_handle_t event = new_event();
    ze_command_queue_handle_t queue = new_queue();
    ze_command_list_handle_t list = new_list();
    atomic_bool flag;
    fill(list, bytes, 1, LARGE, event, NULL);
    assert_ze(LATER(zeCommandListAppendHostFunction)(list, spin_until_set, &flag, NULL, NULL, 0, NULL));
    for (int round = 0; round < 20; round++) {
        flag = false;
        close_and_execute(queue, list, NULL);
        assert_ze(zeEventHostSynchronize(event, FOREVER));
        flag = true;
        assert_ze(zeCommandQueueSynchronize(queue, FOREVER));
        assert_ze(zeEventHostReset(event));
    }
}

static void set_flag(void *flag) {
    atomic_store((atomic_bool *)flag, true);
}

TEST(a_queue_that_never_ends_does_not_hold_up_another) {
    enum { SPINNERS = 4 };
    static atomic_bool flag;
    for (int i = 0; i < SPINNERS; i++)
        assert_ze(LATER(zeCommandListAppendHostFunction)(new_stream(), spin_until_set, &flag, NULL, NULL, 0, NULL));
    fill(new_stream(), new_memory(LARGE), 1, LARGE, NULL, NULL);
    ze_event_handle_t gate = new_event();
    assert_ze(LATER(zeCommandListAppendHostFunction)(new_stream(), set_flag, &flag, NULL, NULL, 1, &gate));
    assert_ze(zeEventHostSignal(gate));
    assert_ze(LATER(zeDeviceSynchronize)(device));
    assert_true(flag);
}

static uint64_t raw_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (now.tv_sec * UINT64_C(1000000000)) + now.tv_nsec;
}

TEST(timestamps_follow_the_order_of_commands_on_the_raw_clock) {
    const uint64_t start = raw_clock_ns();
    ze_event_handle_t event = new_event();
    ze_command_list_handle_t stream = new_stream();
    uint64_t *stamps = new_memory(2 * sizeof *stamps);
    ze_kernel_timestamp_result_t *queried = new_memory(2 * sizeof *queried);
    assert_not_ready(zeEventQueryKernelTimestamp(event, queried));
    assert_ze(zeCommandListAppendWriteGlobalTimestamp(stream, &stamps[0], NULL, 0, NULL));
    fill(stream, new_memory(LARGE), 1, LARGE, event, NULL);
    assert_ze(zeCommandListAppendWriteGlobalTimestamp(stream, &stamps[1], NULL, 0, NULL));
    assert_ze(zeCommandListAppendQueryKernelTimestamps(stream, 1, &event, queried, &(size_t){sizeof *queried}, NULL, 0,
                                                       NULL));
    assert_ze(finish(stream, FOREVER));
    const ze_kernel_timestamp_result_t times = ZE_GET(ze_kernel_timestamp_result_t, zeEventQueryKernelTimestamp, event);
    assert_memory_equal(&queried[1], &times, sizeof times);
    assert_true(start <= stamps[0] && stamps[0] <= times.global.kernelStart);
    assert_true(times.global.kernelStart < times.global.kernelEnd && times.global.kernelEnd <= stamps[1]);
    const uint64_t end = ZE_GET(uint64_t, zeDeviceGetGlobalTimestamps, device, &(uint64_t){});
    assert_in_range(end, stamps[1], raw_clock_ns());
}

struct player {
    ze_command_list_handle_t stream;
    ze_event_handle_t ping;
    ze_event_handle_t pong;
    int failures;
};

enum { RALLIES = 2000 };

/* Its short time-outs race with the signals that end them. */
static void *play(void *data) {
    struct player *player = data;
    for (int i = 0; i < RALLIES; i++) {
        player->failures += zeCommandListAppendWaitOnEvents(player->stream, 1, &player->ping) != ZE_RESULT_SUCCESS;
        player->failures += zeCommandListAppendEventReset(player->stream, player->ping) != ZE_RESULT_SUCCESS;
        player->failures += zeCommandListAppendSignalEvent(player->stream, player->pong) != ZE_RESULT_SUCCESS;
        player->failures += zeEventQueryStatus(player->pong) != ZE_RESULT_NOT_READY;
        player->failures += zeEventHostSignal(player->ping) != ZE_RESULT_SUCCESS;
        while (zeEventHostSynchronize(player->pong, i % 2 ? FOREVER : 1000) == ZE_RESULT_NOT_READY)
            continue;
        player->failures += zeEventHostReset(player->pong) != ZE_RESULT_SUCCESS;
    }
    return NULL;
}

TEST(threads_reuse_events_with_their_queues) {
    struct player players[4];
    pthread_t threads[HK_COUNT(players)];
    for (size_t i = 0; i < HK_COUNT(players); i++) {
        players[i] = (struct player){new_stream(), new_event(), new_event(), 0};
        assert_int_equal(pthread_create(&threads[i], NULL, play, &players[i]), 0);
    }
    for (size_t i = 0; i < HK_COUNT(players); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < HK_COUNT(players); i++)
        assert_int_equal(players[i].failures, 0);
}

static thread_local int yields;

/* The driver's calls come here too. */
[[gnu::visibility("default")]] int sched_yield(void) {
    yields++;
    return (int)syscall(SYS_sched_yield);
}

TEST(a_thread_that_polls_lets_others_run) {
    enum { POLLS = 100 };
    ze_event_handle_t gate = new_event();
    ze_command_list_handle_t stream = new_stream();
    assert_ze(zeCommandListAppendWaitOnEvents(stream, 1, &gate));
    for (int polls_list = 0; polls_list < 2; polls_list++) {
        yields = 0;
        for (int i = 0; i < POLLS; i++)
            assert_not_ready(polls_list ? finish(stream, 0) : zeEventQueryStatus(gate));
        assert_in_range(yields, 1, POLLS / 10);
    }
    assert_ze(zeEventHostSignal(gate));
}

TEST(a_long_chain_of_waits_needs_no_deep_stack) {
    ze_event_handle_t gate = new_event();
    ze_command_list_handle_t stream = new_stream();
    for (int i = 0; i < 100000; i++)
        assert_ze(zeCommandListAppendWaitOnEvents(stream, 1, &gate));
    assert_ze(zeEventHostSignal(gate));
    assert_ze(finish(stream, FOREVER));
}

TEST(brief_commands_of_high_priority_run_within_the_signal) {
    enum { CHAIN = 50000 }; /* Too long for a stack. */
    static ze_event_handle_t events[CHAIN + 1];
    const ze_command_queue_desc_t urgent = {.priority = ZE_COMMAND_QUEUE_PRIORITY_PRIORITY_HIGH};
    ze_event_pool_handle_t pool = ZE_GET(ze_event_pool_handle_t, zeEventPoolCreate, context,
                                         &(ze_event_pool_desc_t){.count = HK_COUNT(events)}, 0, NULL);
    for (uint32_t i = 0; i <= CHAIN; i++)
        assert_ze(zeEventCreate(pool, &(ze_event_desc_t){.index = i}, &events[i]));
    for (int i = 0; i < CHAIN; i++) {
        ze_command_list_handle_t stream =
            ZE_GET(ze_command_list_handle_t, zeCommandListCreateImmediate, context, device, &urgent);
        assert_ze(zeCommandListAppendBarrier(stream, events[i + 1], 1, &events[i]));
        assert_ze(zeCommandListDestroy(stream));
    }
    assert_not_ready(zeEventQueryStatus(events[CHAIN]));
    assert_ze(zeEventHostSignal(events[0]));
    assert_ze(zeEventQueryStatus(events[CHAIN]));
    for (int i = 0; i <= CHAIN; i++)
        assert_ze(zeEventDestroy(events[i]));
    assert_ze(zeEventPoolDestroy(pool));
}

int test_queues(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_wait_times_out_and_then_succeeds),
        cmocka_unit_test(queues_progress_whatever_the_order_of_submission),
        cmocka_unit_test(a_wait_looks_at_its_event_only_when_its_turn_comes),
        cmocka_unit_test(a_reset_does_not_overtake_a_parked_wait),
        cmocka_unit_test(a_counter_based_event_stands_for_its_latest_signal),
        cmocka_unit_test(a_list_runs_once_for_each_submission_even_after_its_reset),
        cmocka_unit_test(an_immediate_list_runs_regular_ones_between_its_events),
        cmocka_unit_test(misused_lists_and_fences_are_refused),
        cmocka_unit_test(a_waiter_takes_on_nothing_beyond_its_event),
        cmocka_unit_test(a_queue_that_never_ends_does_not_hold_up_another),
        cmocka_unit_test(timestamps_follow_the_order_of_commands_on_the_raw_clock),
        cmocka_unit_test(threads_reuse_events_with_their_queues),
        cmocka_unit_test(a_thread_that_polls_lets_others_run),
        cmocka_unit_test(brief_commands_of_high_priority_run_within_the_signal),
        cmocka_unit_test(a_long_chain_of_waits_needs_no_deep_stack),
    };
    return cmocka_run_group_tests(tests, open_context, close_context);
}

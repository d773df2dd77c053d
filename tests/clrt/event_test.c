/* User events, failures, callbacks and profiling. */
#include "steps.h"

#include "core/util.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FAILURE = -1234 };

TEST(a_user_event_is_set_once) {
    const struct cl_test *cl = *state;
    cl_event events[2] = {user_event(cl)};
    assert_int_equal(cl_test_status(events[0]), CL_SUBMITTED);
    assert_null(CL_INFO(cl_command_queue, clGetEventInfo, events[0], CL_EVENT_COMMAND_QUEUE));
    assert_cl_error(clSetUserEventStatus(events[0], CL_RUNNING), CL_INVALID_VALUE);
    assert_cl(clSetUserEventStatus(events[0], FAILURE));
    assert_cl_error(clSetUserEventStatus(events[0], CL_COMPLETE), CL_INVALID_OPERATION);
    assert_int_equal(cl_test_status(events[0]), FAILURE);
    assert_cl(clEnqueueMarker(cl->queue, &events[1]));
    assert_cl_error(clSetUserEventStatus(events[1], CL_COMPLETE), CL_INVALID_EVENT);
    release_events(events, HK_COUNT(events));
}

TEST(a_failure_reaches_dependants_and_spares_the_queue) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, 1, "a");
    struct step steps[3] = {0};
    cl_event events[3] = {user_event(cl)};
    assert_cl(step_enqueue(cl->queue, &steps[0], 1, &events[0], &events[1]));
    assert_cl(step_enqueue(cl->queue, &steps[1], 1, &events[1], &events[2]));
    assert_cl(step_enqueue(cl->queue, &steps[2], 0, NULL, NULL));
    assert_cl(clSetUserEventStatus(events[0], FAILURE));
    assert_cl_error(clWaitForEvents(1, &events[2]), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_cl(clFinish(cl->queue));
    assert_true(cl_test_status(events[1]) < 0);
    assert_int_equal(steps[0].started + steps[1].started, 0);
    assert_int_equal(steps[2].position, 1);

    char seen = 0;
    cl_event untouched = NULL;
    assert_cl_error(clEnqueueReadBuffer(cl->queue, buffer, CL_TRUE, 0, 1, &seen, 1, &events[2], &untouched),
                    CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_int_equal(seen, 0);
    assert_null(untouched);
    release_events(events, HK_COUNT(events));
    assert_cl(clReleaseMemObject(buffer));
}

TEST(wait_lists_are_checked) {
    const struct cl_test *cl = *state;
    cl_context other = CL_CREATE(clCreateContext, NULL, 1, &cl->device, NULL, NULL);
    const cl_event events[] = {user_event(cl), CL_CREATE(clCreateUserEvent, other)};
    assert_cl_error(clEnqueueMarkerWithWaitList(cl->queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    assert_cl_error(clEnqueueMarkerWithWaitList(cl->queue, 0, events, NULL), CL_INVALID_EVENT_WAIT_LIST);
    assert_cl_error(clEnqueueMarkerWithWaitList(cl->queue, 2, events, NULL), CL_INVALID_CONTEXT);
    assert_cl_error(clEnqueueWaitForEvents(cl->queue, 0, NULL), CL_INVALID_VALUE);
    assert_cl_error(clWaitForEvents(2, events), CL_INVALID_CONTEXT);
    release_events(events, HK_COUNT(events));
    assert_cl(clReleaseContext(other));
}

struct call {
    atomic_int count;
    cl_int status;
};

static void CL_CALLBACK note_call(cl_event event, cl_int status, void *user_data) {
    struct call *call = user_data;
    call->status = cl_test_status(event) <= status ? status : CL_QUEUED;
    call->count++;
}

static void expect_call(struct call *call, cl_int status) {
    await(&call->count, 1);
    assert_int_equal(call->count, 1);
    assert_int_equal(call->status, status);
}

TEST(each_callback_comes_with_its_status) {
    const struct cl_test *cl = *state;
    atomic_int go = 0;
    struct step step = {.hold = &go};
    struct call calls[CL_QUEUED] = {0};
    cl_event events[2] = {user_event(cl)};
    assert_cl(step_enqueue(cl->queue, &step, 1, &events[0], &events[1]));
    for (cl_int status = CL_COMPLETE; status < CL_QUEUED; status++)
        assert_cl(clSetEventCallback(events[1], status, note_call, &calls[status]));
    assert_cl_error(clSetEventCallback(events[1], CL_QUEUED, note_call, NULL), CL_INVALID_VALUE);
    assert_int_equal(calls[CL_SUBMITTED].count + calls[CL_RUNNING].count, 0);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    release_events(events, HK_COUNT(events));
    expect_call(&calls[CL_SUBMITTED], CL_SUBMITTED);
    expect_call(&calls[CL_RUNNING], CL_RUNNING);
    assert_int_equal(calls[CL_COMPLETE].count, 0);
    go = 1;
    expect_call(&calls[CL_COMPLETE], CL_COMPLETE);
}

TEST(callbacks_hear_of_a_failure_however_late_they_come) {
    const struct cl_test *cl = *state;
    struct call calls[4] = {0};
    cl_event events[2] = {user_event(cl)};
    assert_cl(clEnqueueMarkerWithWaitList(cl->queue, 1, &events[0], &events[1]));
    assert_cl(clSetEventCallback(events[0], CL_COMPLETE, note_call, &calls[0]));
    assert_cl(clSetEventCallback(events[1], CL_RUNNING, note_call, &calls[1]));
    assert_cl(clSetEventCallback(events[1], CL_COMPLETE, note_call, &calls[2]));
    assert_cl(clSetUserEventStatus(events[0], FAILURE));
    assert_cl(clSetEventCallback(events[0], CL_COMPLETE, note_call, &calls[3]));
    expect_call(&calls[0], FAILURE);
    expect_call(&calls[1], CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    expect_call(&calls[2], CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    expect_call(&calls[3], FAILURE);
    release_events(events, HK_COUNT(events));
}

enum { RELAY_LENGTH = 2000 };

struct relay {
    cl_command_queue queue;
    atomic_int legs;
    atomic_int done;
    atomic_bool recursed;
};

static void CL_CALLBACK pass_baton(cl_event event, cl_int status, void *user_data) {
    static thread_local bool running;
    struct relay *relay = user_data;
    (void)status;
    if (running)
        relay->recursed = true;
    running = true;
    assert_cl(clReleaseEvent(event));
    if (++relay->legs == RELAY_LENGTH) {
        relay->done = 1;
    } else {
        assert_cl(clEnqueueMarker(relay->queue, &event));
        assert_cl(clSetEventCallback(event, CL_COMPLETE, pass_baton, relay));
    }
    running = false;
}

TEST(callbacks_that_enqueue_the_next_do_not_recurse) {
    const struct cl_test *cl = *state;
    struct relay relay = {.queue = cl->queue};
    cl_event first = NULL;
    assert_cl(clEnqueueMarker(cl->queue, &first));
    assert_cl(clSetEventCallback(first, CL_COMPLETE, pass_baton, &relay));
    await(&relay.done, 1);
    assert_false(relay.recursed);
}

static long peak_kib(void) {
    struct rusage usage;
    assert_int_equal(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss;
}

TEST(a_chain_of_a_million_events_runs_in_flat_memory) {
    const struct cl_test *cl = *state;
    const long before = peak_kib();
    for (int batch = 0; batch < 1000; batch++) {
        cl_event gate = user_event(cl);
        cl_event last = gate;
        assert_cl(clRetainEvent(gate));
        for (int i = 0; i < 1000; i++) {
            cl_event previous = last;
            assert_cl(clEnqueueMarkerWithWaitList(cl->queue, 1, &last, &last));
            assert_cl(clReleaseEvent(previous));
        }
        assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
        assert_cl(clWaitForEvents(1, &last));
        release_events((cl_event[]){gate, last}, 2);
    }
    assert_in_range(peak_kib() - before, 0, 32 << 10);
}

TEST(profiled_times_rise_along_a_queue) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl_test_queue(cl, CL_QUEUE_PROFILING_ENABLE);
    struct step step = {0};
    cl_ulong time = 0;
    cl_ulong unused = 0;
    cl_event events[4] = {user_event(cl)};
    assert_cl(clGetHostTimer(cl->device, &time));
    assert_cl(clEnqueueMarker(queue, &events[1]));
    assert_cl(step_enqueue(queue, &step, 1, &events[0], &events[2]));
    assert_cl(clEnqueueMarker(cl->queue, &events[3]));
    for (int i = 0; i < 4; i++)
        assert_cl_error(clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof unused, &unused, NULL),
                        i == 1 ? CL_SUCCESS : CL_PROFILING_INFO_NOT_AVAILABLE);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clFinish(queue));
    for (int i = 1; i <= 2; i++)
        time = expect_times_after(events[i], time);
    release_events(events, HK_COUNT(events));
    assert_cl(clReleaseCommandQueue(queue));
}

static thread_local volatile int yields;

/* Linked in place of the C library's. */
[[gnu::visibility("default")]] int sched_yield(void) {
    yields++;
    return (int)syscall(SYS_sched_yield);
}

static int yields_in_polls(cl_event event, int polls) {
    yields = 0;
    while (polls--)
        cl_test_status(event);
    return yields;
}

TEST(polling_an_unfinished_event_yields_now_and_then) {
    enum { POLLS = 256 };
    cl_event event = user_event(*state);
    assert_in_range(yields_in_polls(event, POLLS), 1, POLLS / 4);
    assert_cl(clSetUserEventStatus(event, CL_COMPLETE));
    assert_int_equal(yields_in_polls(event, POLLS), 0);
    assert_cl(clReleaseEvent(event));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_user_event_is_set_once),
        cmocka_unit_test(a_failure_reaches_dependants_and_spares_the_queue),
        cmocka_unit_test(wait_lists_are_checked),
        cmocka_unit_test(each_callback_comes_with_its_status),
        cmocka_unit_test(callbacks_hear_of_a_failure_however_late_they_come),
        cmocka_unit_test(callbacks_that_enqueue_the_next_do_not_recurse),
        cmocka_unit_test(a_chain_of_a_million_events_runs_in_flat_memory),
        cmocka_unit_test(profiled_times_rise_along_a_queue),
        cmocka_unit_test(polling_an_unfinished_event_yields_now_and_then),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

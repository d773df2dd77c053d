/* The order in which commands run, and on which thread. */
#include "steps.h"

#include "core/util.h"

#include <malloc.h>
#include <stdlib.h>

#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

static void finish_and_release(cl_command_queue queue) {
    assert_cl(clFinish(queue));
    assert_cl(clReleaseCommandQueue(queue));
}

TEST(a_small_command_ends_within_the_call_but_never_overtakes) {
    const struct cl_test *cl = *state;
    cl_mem buffer = cl_test_buffer(cl, 1, "a");
    cl_event events[3] = {user_event(cl)};
    char seen[2] = {0};
    assert_cl(clEnqueueReadBuffer(cl->queue, buffer, CL_FALSE, 0, 1, &seen[0], 0, NULL, &events[1]));
    assert_int_equal(cl_test_status(events[1]), CL_COMPLETE);
    assert_cl(clEnqueueWriteBuffer(cl->queue, buffer, CL_FALSE, 0, 1, "b", 1, &events[0], NULL));
    assert_cl(clEnqueueReadBuffer(cl->queue, buffer, CL_FALSE, 0, 1, &seen[1], 0, NULL, &events[2]));
    assert_int_equal(cl_test_status(events[2]), CL_QUEUED);
    assert_cl(clReleaseMemObject(buffer));
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clFinish(cl->queue));
    assert_memory_equal(seen, "ab", 2);
    release_events(events, HK_COUNT(events));
}

TEST(a_long_command_starts_unprompted_on_another_thread) {
    const struct cl_test *cl = *state;
    atomic_int go = 0;
    struct step step = {.hold = &go};
    cl_event event = NULL;
    assert_cl(step_enqueue(cl->queue, &step, 0, NULL, &event));
    await(&step.started, 1);
    assert_int_equal(cl_test_status(event), CL_RUNNING);
    go = 1;
    assert_cl(clFinish(cl->queue));
    assert_int_equal(cl_test_status(event), CL_COMPLETE);
    assert_cl(clReleaseEvent(event));
}

TEST(commands_that_never_end_do_not_starve_another_queue) {
    const struct cl_test *cl = *state;
    cl_command_queue stuck = cl_test_queue(cl, OUT_OF_ORDER);
    const cl_uint workers = CL_INFO(cl_uint, clGetDeviceInfo, cl->device, CL_DEVICE_MAX_COMPUTE_UNITS);
    struct step releaser = {0};
    struct step *waiters = calloc(workers, sizeof *waiters);
    for (cl_uint i = 0; waiters && i < workers; i++) {
        waiters[i].hold = &releaser.position;
        assert_cl(step_enqueue(stuck, &waiters[i], 0, NULL, NULL));
        await(&waiters[i].started, 1);
    }
    assert_cl(step_enqueue(cl->queue, &releaser, 0, NULL, NULL));
    finish_and_release(stuck);
    assert_int_equal(releaser.position, 1);
    assert_cl(clFinish(cl->queue));
    free(waiters);
}

/* A random program for one queue, and for each command the set of earlier ones that it must follow. */
enum { COMMANDS = 48 };
enum kind { STEP, MARKER, BARRIER };

struct program {
    atomic_int clock;
    struct step steps[COMMANDS];
    enum kind kinds[COMMANDS];
    cl_event events[COMMANDS];
    uint64_t follows[COMMANDS];
    uint64_t behind_barrier;
};

static void enqueue_random(cl_command_queue queue, bool in_order, struct program *program, int index, cl_event gate,
                           unsigned *seed) {
    const enum kind kind = rand_r(seed) % 4 ? STEP : MARKER + (rand_r(seed) % 2);
    cl_event waits[3];
    cl_uint count = 0;
    uint64_t follows = program->behind_barrier;
    while (index && count < 2 && rand_r(seed) % 2) {
        const int earlier = rand_r(seed) % index;
        waits[count++] = program->events[earlier];
        follows |= program->follows[earlier] | (UINT64_C(1) << earlier);
    }
    if (rand_r(seed) % 8 == 0)
        waits[count++] = gate;
    if (in_order || (kind != STEP && !count))
        follows = (UINT64_C(1) << index) - 1;
    if (kind == BARRIER)
        program->behind_barrier = follows;
    program->kinds[index] = kind;
    program->follows[index] = follows;
    program->steps[index].clock = &program->clock;

    const cl_event *list = count ? waits : NULL;
    if (kind == STEP)
        assert_cl(step_enqueue(queue, &program->steps[index], count, list, &program->events[index]));
    else
        assert_cl((kind == MARKER ? clEnqueueMarkerWithWaitList
                                  : clEnqueueBarrierWithWaitList)(queue, count, list, &program->events[index]));
}

TEST(random_programs_keep_their_order) {
    const struct cl_test *cl = *state;
    for (unsigned round = 0; round < 100; round++) {
        unsigned seed = round;
        const bool in_order = round % 4 == 0;
        cl_command_queue queue = cl_test_queue(cl, in_order ? 0 : OUT_OF_ORDER);
        cl_event gate = user_event(cl);
        struct program program = {0};
        for (int i = 0; i < COMMANDS; i++)
            enqueue_random(queue, in_order, &program, i, gate, &seed);
        assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
        finish_and_release(queue);
        for (int i = 0; i < COMMANDS; i++) {
            assert_int_equal(cl_test_status(program.events[i]), CL_COMPLETE);
            for (int earlier = 0; program.kinds[i] == STEP && earlier < i; earlier++)
                if ((program.follows[i] >> earlier) & 1)
                    assert_true(program.steps[earlier].position < program.steps[i].position);
        }
        release_events(program.events, COMMANDS);
        assert_cl(clReleaseEvent(gate));
    }
}

TEST(out_of_order_commands_pass_a_marker_but_not_a_barrier) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl_test_queue(cl, OUT_OF_ORDER);
    struct step steps[3] = {0};
    cl_event events[3] = {user_event(cl)};
    assert_cl(step_enqueue(queue, &steps[0], 1, &events[0], NULL));
    assert_cl(clEnqueueMarker(queue, &events[1]));
    assert_cl(step_enqueue(queue, &steps[1], 0, NULL, &events[2]));
    assert_cl(clEnqueueBarrier(queue));
    assert_cl(step_enqueue(queue, &steps[2], 0, NULL, NULL));
    assert_cl(clWaitForEvents(1, &events[2]));
    pause_briefly();
    assert_int_equal(cl_test_status(events[1]), CL_QUEUED);
    assert_int_equal(steps[0].started + steps[2].started, 0);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    finish_and_release(queue);
    assert_int_equal(steps[2].position, 1);
    release_events(events, HK_COUNT(events));
}

TEST(a_released_queue_runs_what_it_holds) {
    const struct cl_test *cl = *state;
    cl_command_queue queue = cl_test_queue(cl, OUT_OF_ORDER);
    cl_event events[2] = {user_event(cl)};
    struct step step = {0};
    assert_cl(clEnqueueWaitForEvents(queue, 1, &events[0]));
    assert_cl(step_enqueue(queue, &step, 0, NULL, &events[1]));
    assert_cl(clReleaseCommandQueue(queue));
    assert_int_equal(cl_test_status(events[1]), CL_QUEUED);
    assert_cl(clSetUserEventStatus(events[0], CL_COMPLETE));
    assert_cl(clWaitForEvents(1, &events[1]));
    assert_int_equal(step.position, 1);
    release_events(events, HK_COUNT(events));
}

/* If each marker had an edge to every earlier command, this would take gigabytes. */
TEST(a_long_run_of_blocked_markers_is_linear) {
    const struct cl_test *cl = *state;
    enum { MARKERS = 20000 };
    cl_command_queue queue = cl_test_queue(cl, OUT_OF_ORDER);
    cl_event gate = user_event(cl);
    const size_t before = mallinfo2().uordblks;
    for (int i = 0; i < MARKERS; i++) {
        assert_cl(clEnqueueMarkerWithWaitList(queue, 1, &gate, NULL));
        assert_cl(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
        assert_true(i % 1000 || mallinfo2().uordblks <= before + (MARKERS * 100));
    }
    assert_cl(clSetUserEventStatus(gate, CL_COMPLETE));
    finish_and_release(queue);
    assert_cl(clReleaseEvent(gate));
}

TEST(properties_are_checked_kept_and_changed) {
    const struct cl_test *cl = *state;
    assert_cl_refused(CL_INVALID_VALUE, clCreateCommandQueue, cl->context, cl->device, 1 << 20);
    assert_cl_refused(CL_INVALID_VALUE, clCreateCommandQueue, cl->context, cl->device, CL_QUEUE_ON_DEVICE);
    assert_cl_refused(CL_INVALID_QUEUE_PROPERTIES, clCreateCommandQueue, cl->context, cl->device,
                      CL_QUEUE_ON_DEVICE | OUT_OF_ORDER);

    const cl_queue_properties given[] = {CL_QUEUE_PROPERTIES, OUT_OF_ORDER, 0};
    cl_command_queue queue = CL_CREATE(clCreateCommandQueueWithProperties, cl->context, cl->device, given);
    cl_queue_properties kept[HK_COUNT(given)];
    assert_cl(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof kept, (void *)kept, NULL));
    assert_memory_equal(kept, given, sizeof given);
    cl_command_queue_properties old = 0;
    assert_cl(clSetCommandQueueProperty(queue, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, &old));
    assert_int_equal(old, OUT_OF_ORDER);
    assert_cl(clSetCommandQueueProperty(queue, OUT_OF_ORDER, CL_FALSE, NULL));
    assert_int_equal(CL_INFO(cl_command_queue_properties, clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES),
                     CL_QUEUE_PROFILING_ENABLE);
    finish_and_release(queue);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_command_ends_within_the_call_but_never_overtakes),
        cmocka_unit_test(a_long_command_starts_unprompted_on_another_thread),
        cmocka_unit_test(commands_that_never_end_do_not_starve_another_queue),
        cmocka_unit_test(random_programs_keep_their_order),
        cmocka_unit_test(out_of_order_commands_pass_a_marker_but_not_a_barrier),
        cmocka_unit_test(a_released_queue_runs_what_it_holds),
        cmocka_unit_test(a_long_run_of_blocked_markers_is_linear),
        cmocka_unit_test(properties_are_checked_kept_and_changed),
    };
    return cmocka_run_group_tests(tests, cl_test_setup, cl_test_teardown);
}

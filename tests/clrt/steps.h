/* Commands that a test can watch and hold up: native kernels, and flags that threads wait on. */
#pragma once

#include "support.h"

#include <pthread.h>
#include <stdatomic.h>

struct step {
    atomic_int *clock; /* Shared by the steps whose order matters; optional. */
    atomic_int *hold;  /* If set, the step does not end until this is not 0. */
    atomic_int started;
    atomic_int position; /* The clock's tick at its end, from 1; 0 if it has not ended. */
    pthread_t thread;
};

cl_int step_enqueue(cl_command_queue queue, struct step *step, cl_uint wait_count, const cl_event *wait_list,
                    cl_event *event);

/* Sleeps until `*value` is at least `target`. The test's time-out catches one that never gets there. */
void await(atomic_int *value, int target);

/* Gives other threads the chance to do what they must not. */
void pause_briefly(void);

cl_event user_event(const struct cl_test *cl);
void release_events(const cl_event *events, size_t count);

/* Of the whole process. */
int thread_count(void);

/* Checks that the event's five times rise from `earliest` to no later than now, and returns the last. */
cl_ulong expect_times_after(cl_event event, cl_ulong earliest);

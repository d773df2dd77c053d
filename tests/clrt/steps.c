#include "steps.h"

#include <sys/stat.h>
#include <unistd.h>

static void CL_CALLBACK run_step(void *arguments) {
    struct step *step = *(struct step **)arguments;
    step->thread = pthread_self();
    step->started++;
    if (step->hold)
        await(step->hold, 1);
    step->position = step->clock ? ++*step->clock : 1;
}

cl_int step_enqueue(cl_command_queue queue, struct step *step, cl_uint wait_count, const cl_event *wait_list,
                    cl_event *event) {
    return clEnqueueNativeKernel(queue, run_step, (void *)&step, sizeof(struct step *), 0, NULL, NULL, wait_count,
                                 wait_list, event);
}

void await(atomic_int *value, int target) {
    while (*value < target)
        usleep(100);
}

void pause_briefly(void) {
    usleep(20000);
}

cl_event user_event(const struct cl_test *cl) {
    return CL_CREATE(clCreateUserEvent, cl->context);
}

void release_events(const cl_event *events, size_t count) {
    for (size_t i = 0; i < count; i++)
        assert_cl(clReleaseEvent(events[i]));
}

int thread_count(void) {
    struct stat tasks;
    assert_int_equal(stat("/proc/self/task", &tasks), 0);
    return (int)tasks.st_nlink - 2; /* One link for each subdirectory. */
}

cl_ulong expect_times_after(cl_event event, cl_ulong earliest) {
    cl_command_queue queue = CL_INFO(cl_command_queue, clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    cl_ulong now = 0;
    assert_cl(clGetHostTimer(CL_INFO(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE), &now));
    for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
        const cl_ulong time = CL_INFO(cl_ulong, clGetEventProfilingInfo, event, name);
        assert_in_range(time, earliest, now);
        earliest = time;
    }
    return earliest;
}

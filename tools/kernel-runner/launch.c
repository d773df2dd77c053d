#include "launch.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct deadline {
    const struct sim_options *options;
    const struct sim_file *file;
    timer_t timer;
};

/* OpenCL has no way to stop a kernel. */
static void give_up(union sigval value) {
    const struct deadline *deadline = value.sival_ptr;
    if (!deadline->options->unchecked)
        chk_flush();
    const struct sim_name *kernel = &deadline->file->kernel;
    hk_finding_end(sim_begin_finding("timeout", kernel->place, "kernel '%s' did not end within %g s", kernel->text,
                                     deadline->options->timeout_seconds));
    hk_findings_finish();
    _exit(HK_EXIT_CLEAN);
}

static bool arm(struct deadline *deadline) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_value.sival_ptr = deadline};
    event.sigev_notify_function = give_up;
    double whole;
    const double fraction = modf(deadline->options->timeout_seconds, &whole);
    const struct itimerspec delay = {.it_value = {(time_t)whole, (long)(fraction * 1e9)}};
    return (timer_create(CLOCK_MONOTONIC, &event, &deadline->timer) == 0 &&
            timer_settime(deadline->timer, 0, &delay, NULL) == 0) ||
           SIM_FAIL(SIM_NOWHERE, "cannot start the timer for --timeout: %s", strerror(errno));
}

static bool check_limits(const struct sim_session *session, const struct sim_file *file, cl_kernel kernel) {
    const struct chk_flags *limits = &session->options->shared;
    double items = 1;
    for (unsigned i = 0; i < file->local.dimensions; i++)
        items *= (double)file->local.size[i];
    if (limits->group_size && items > (double)limits->group_size)
        return SIM_FAIL(file->local.place, "a work-group has %.0f work-items, and --max-wgsize allows %" PRIu64, items,
                        limits->group_size);
    cl_ulong bytes = 0;
    session->cl->clGetKernelWorkGroupInfo(kernel, session->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof bytes, &bytes,
                                          NULL);
    return !limits->local_bytes || bytes <= limits->local_bytes ||
           SIM_FAIL(file->kernel.place,
                    "the kernel needs %" PRIu64 " bytes of local memory, and --local-mem-size allows %" PRIu64, bytes,
                    limits->local_bytes);
}

static cl_ulong time_of(const struct sim_session *session, cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    session->cl->clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL);
    return nanoseconds;
}

static const size_t *sizes_of(const struct sim_extent *extent) {
    return extent->dimensions ? extent->size : NULL;
}

static bool enqueue_and_wait(struct sim_session *session, const struct sim_file *file, cl_kernel kernel,
                             uint64_t *kernel_ns) {
    cl_event event;
    cl_int status =
        session->cl->clEnqueueNDRangeKernel(session->queue, kernel, file->global.dimensions, sizes_of(&file->offset),
                                            file->global.size, sizes_of(&file->local), 0, NULL, &event);
    const struct sim_extent *blamed = status == CL_INVALID_GLOBAL_WORK_SIZE ? &file->global : &file->local;
    if (!sim_session_check(session, status, (status == CL_INVALID_GLOBAL_OFFSET ? &file->offset : blamed)->place,
                           "launch the kernel"))
        return false;
    status = session->cl->clWaitForEvents(1, &event);
    if (status == CL_SUCCESS && session->options->timed)
        *kernel_ns =
            time_of(session, event, CL_PROFILING_COMMAND_END) - time_of(session, event, CL_PROFILING_COMMAND_START);
    session->cl->clReleaseEvent(event);
    return sim_session_check(session, status, file->kernel.place, "run the kernel");
}

bool sim_launch(struct sim_session *session, const struct sim_file *file, cl_kernel kernel, uint64_t *kernel_ns) {
    static struct deadline deadline; /* The timer's thread may still read it as the kernel ends. */
    deadline = (struct deadline){session->options, .file = file};
    const bool has_deadline = session->options->timeout_seconds > 0;
    if (!check_limits(session, file, kernel) || (has_deadline && !arm(&deadline)))
        return false;
    const bool ran = enqueue_and_wait(session, file, kernel, kernel_ns);
    if (has_deadline)
        timer_delete(deadline.timer);
    return ran;
}

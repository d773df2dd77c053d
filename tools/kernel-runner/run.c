#include "run.h"

#include "debugger.h"
#include "launch.h"
#include "program.h"
#include "results.h"

#include <errno.h>
#include <string.h>

static double milliseconds(uint64_t nanoseconds) {
    return (double)nanoseconds / 1e6;
}

static bool launch_and_show(struct sim_session *session, const struct sim_file *file, cl_kernel kernel,
                            const struct sim_arguments *arguments, uint64_t build_ns) {
    const struct sim_options *options = session->options;
    const uint64_t start_ns = hk_now_ns();
    uint64_t kernel_ns = 0;
    if (!sim_launch(session, file, kernel, &kernel_ns))
        return false;
    if (options->timed)
        hk_tool_say("%s: the kernel took %.3f ms, after %.1f ms to compile and start it", file->path,
                    milliseconds(kernel_ns), milliseconds(build_ns + hk_now_ns() - start_ns) - milliseconds(kernel_ns));
    return sim_show_results(session, arguments);
}

static bool run_file(struct sim_session *session, const struct sim_file *file) {
    const struct sim_options *options = session->options;
    const uint64_t start_ns = hk_now_ns();
    cl_kernel kernel = sim_build_kernel(session, file);
    if (!kernel)
        return false;
    const uint64_t build_ns = hk_now_ns() - start_ns;
    struct sim_arguments arguments;
    bool ran = sim_arguments_bind(&arguments, session, file, kernel);
    if (ran && options->interactive && !options->is_debugged) /* Only now, so that gdb is not started on a bad file. */
        ran = sim_become_debugger(options, file);
    else if (ran)
        ran = launch_and_show(session, file, kernel, &arguments, build_ns);
    sim_arguments_free(&arguments, session);
    session->cl->clReleaseKernel(kernel);
    return ran;
}

int sim_run(const struct sim_options *options, const char *path) {
    struct sim_file file;
    struct sim_session session = {};
    bool ran = sim_file_load(&file, path) && sim_session_open(&session, options) && run_file(&session, &file);
    sim_session_close(&session);
    sim_file_free(&file);
    if (fflush(stdout) != 0 || ferror(stdout))
        ran = SIM_FAIL(SIM_NOWHERE, "cannot write the output: %s", strerror(errno));
    hk_findings_finish();
    return ran ? HK_EXIT_CLEAN : HK_EXIT_ERROR;
}

/* kernel-runner: runs the kernel that a .sim file describes, with no host program. */
#include "dump.h"
#include "options.h"
#include "program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool launch(struct sim_session *session, const struct sim_file *file, cl_kernel kernel) {
    cl_event event;
    cl_int status = session->cl->clEnqueueNDRangeKernel(session->queue, kernel, file->global.dimensions, NULL,
                                                        file->global.size, file->local.size, 0, NULL, &event);
    const struct sim_extent *blamed = status == CL_INVALID_GLOBAL_WORK_SIZE ? &file->global : &file->local;
    if (!sim_session_check(session, status, blamed->place, "launch the kernel"))
        return false;
    status = session->cl->clWaitForEvents(1, &event);
    session->cl->clReleaseEvent(event);
    return sim_session_check(session, status, file->kernel.place, "run the kernel");
}

static bool run_file(struct sim_session *session, const struct sim_file *file, const struct sim_options *options) {
    cl_kernel kernel = sim_build_kernel(session, file, options->build_options ? options->build_options : "");
    if (!kernel)
        return false;
    struct sim_arguments arguments;
    const bool ran = sim_arguments_bind(&arguments, session, file, kernel) && launch(session, file, kernel) &&
                     sim_dump_arguments(session, &arguments) &&
                     (!options->global_memory || sim_dump_global_memory(session, &arguments));
    sim_arguments_free(&arguments, session);
    session->cl->clReleaseKernel(kernel);
    return ran;
}

static bool run(const struct sim_options *options) {
    struct sim_file file;
    struct sim_session session = {0};
    const bool ran =
        sim_file_load(&file, options->path) && sim_session_open(&session) && run_file(&session, &file, options);
    sim_session_close(&session);
    sim_file_free(&file);
    return ran;
}

int main(int argc, char **argv) {
    static char output_buffer[1 << 16];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);

    struct sim_options options;
    if (!sim_options_parse(&options, argc, argv))
        return EXIT_FAILURE;
    if (options.help)
        sim_print_help();
    else if (options.version)
        puts("kernel-runner (hetkit) " HK_VERSION);
    else if (!run(&options))
        return EXIT_FAILURE;

    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    sim_print_error(SIM_NOWHERE, "cannot write the output: %s", strerror(errno));
    return EXIT_FAILURE;
}

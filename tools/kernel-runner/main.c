/* kernel-runner: runs the kernels that .sim files describe, with no host program. */
#include "batch.h"
#include "run.h"

int main(int argc, char **argv) {
    static char output_buffer[1 << 16];
    setvbuf(stdout, output_buffer, _IOFBF, sizeof output_buffer);

    static struct sim_options options;
    sim_options_parse(&options, argc, argv);
    hk_tool_log_to(options.shared.log);
    if (options.is_debugged)
        return sim_run(&options, options.files.words[0]);
    return chk_flags_apply(&options.shared) ? sim_run_batch(&options) : HK_EXIT_ERROR;
}

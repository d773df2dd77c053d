/* zevalidate: runs a Level Zero application under the checker layer, and reads what its tracker records. */
#include "findings/tool.h"
#include "options.h"

int main(int argc, char **argv) {
    static int (*const modes[])(const struct zev_options *) = {
        [ZEV_RUN] = zev_run, [ZEV_REPORT] = zev_report, [ZEV_DIFF] = zev_diff};
    struct zev_options options;
    int status = HK_EXIT_CLEAN;
    if (!zev_options_parse(&options, argc, argv))
        status = HK_EXIT_ERROR;
    else if (options.help)
        zev_print_help();
    else if (options.version)
        puts("zevalidate (hetkit) " HK_VERSION);
    else
        status = modes[options.mode](&options);
    json_decref(options.suppressions);
    const bool prints = options.mode != ZEV_RUN || options.help || options.version;
    return !prints || hk_output_close(stdout, "the output") ? status : HK_EXIT_ERROR;
}

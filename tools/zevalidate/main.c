/* zevalidate: runs a Level Zero application under the checker layer, and reads what its tracker records. */
#include "cli/tool.h"
#include "options.h"

int main(int argc, char **argv) {
    static int (*const modes[])(const struct zev_options *) = {
        [ZEV_RUN] = zev_run, [ZEV_REPORT] = zev_report, [ZEV_DIFF] = zev_diff};
    struct zev_options options;
    zev_options_parse(&options, argc, argv);
    const int status = modes[options.mode](&options);
    json_decref(options.suppressions);
    return options.mode == ZEV_RUN || hk_output_close(stdout, "the output") ? status : HK_EXIT_ERROR;
}

#include "result.h"

#include "cli/tool.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

const struct hist_status_text hist_statuses[HIST_STATUS_COUNT] = {
#define X(id, ...) [HIST_##id] = {__VA_ARGS__},
    HIST_STATUSES(X)
#undef X
};

void hist_result_fail(struct hist_result *result, enum hist_status status, const char *format, ...) {
    result->status = status;
    result->ns = result->run_count = 0;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->detail, sizeof result->detail, format, arguments);
    va_end(arguments);
    for (char *letter = result->detail; *letter; letter++)
        if (!isprint((unsigned char)*letter))
            *letter = ' ';
}

const struct hist_design *hist_results_best(const struct hist_results *results) {
    const struct hist_design *best = NULL;
    for (unsigned id = 0; id < results->space->design_count; id++) {
        const struct hist_result *result = &results->by_id[id];
        if (result->status == HIST_CORRECT && (!best || result->ns < results->by_id[best->id].ns))
            best = &results->space->designs[id];
    }
    return best;
}

void hist_print_speed(const struct hist_design *design, uint64_t bytes, uint64_t ns) {
    printf("%s %u: ", design->space->name, design->id);
    hist_design_write(design, stdout);
    printf("\n%.3f GB/s: %" PRIu64 " byte%s in %.4f ms, verified\n", hist_gb_per_s(bytes, ns), bytes, hk_plural(bytes),
           (double)ns / 1e6);
}

void hist_print_failure(const struct hist_design *design, const struct hist_result *result) {
    char *text = hk_format("%s design %u: %s", design->space->name, design->id, result->detail);
    hk_tool_print(hist_statuses[result->status].name, true, text);
    free(text);
}

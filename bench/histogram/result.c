#include "result.h"

#include <ctype.h>
#include <stdarg.h>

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

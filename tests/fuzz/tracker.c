/* The resource tracker's CSV files. Every figure of a report must be a number. */
#include "fuzz.h"
#include "record.h"

#include <math.h>

static void require_finite(const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        FUZZ_REQUIRE(isfinite(values[i]));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct zev_record *record = zev_record_load(fuzz_file("input.csv", data, size), 0);
    if (!record)
        return 0;
    require_finite(record->whole.highest, HK_COUNT(record->whole.highest));
    require_finite(record->last, HK_COUNT(record->last));
    size_t calls = 0;
    for (const struct zev_function *function = zev_record_rank(record, ZEV_MEAN_GROWTH); function;
         function = function->hh.next) {
        require_finite(function->measures, HK_COUNT(function->measures));
        calls += (size_t)function->measures[ZEV_CALLS];
    }
    FUZZ_REQUIRE(calls == record->row_count);
    zev_record_free(record);
    return 0;
}

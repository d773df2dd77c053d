/* Prints each row as it ends, and geometric means of the ratios to the best peer. */
#pragma once

#include "race.h"
#include "row.h"

struct mean {
    double log_sum;
    int count;
};

struct report {
    const struct race *race;
    struct mean class_rows, class_capped_rows;
    struct mean kernel_rows, kernel_classes;
    const char *worst_kernel;
    double worst_ratio;
    int subject_faults;
};

void report_begin(struct report *report, const struct race *race);
void report_row(struct report *report, const struct row_class *class, const struct row *row,
                const struct result *results);
void report_end_class(struct report *report, const struct row_class *class);
void report_end(const struct report *report);

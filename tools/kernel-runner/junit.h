/* The results of a batch as JUnit XML: one test case for each file. */
#pragma once

#include <jansson.h>

struct sim_result {
    const char *path;
    double seconds;
    json_t *findings; /* An array, as the journal has them. */
    json_t *error;    /* A string that says why the file did not run to its end, or NULL. */
};

struct sim_totals {
    size_t files, errors;
    size_t failures; /* Files with findings and no error. */
    double seconds;
};

/* Closes the file. Says so if it could not be written. */
bool sim_junit_write(FILE *file, const char *path, const struct sim_result *results, struct sim_totals totals);

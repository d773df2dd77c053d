/* Findings in SARIF 2.1.0, for code scanning services and editors. */
#pragma once

#include <jansson.h>

/* The log for an array of the journal's findings. */
json_t *hk_sarif_log(const json_t *findings);

/* Takes over the log, and closes the file. */
bool hk_sarif_write(FILE *file, const char *path, json_t *log);

/* Findings in SARIF 2.1.0, for code scanning services and editors. */
#pragma once

#include <jansson.h>

/* The log for an array of the journal's findings. */
json_t *hk_sarif_log(const json_t *findings);

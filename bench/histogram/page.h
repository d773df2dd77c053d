/* A sweep's report: one HTML page, with no script and nothing to fetch. */
#pragma once

#include "store.h"

void hist_page_write(const struct hist_store *store, FILE *page);

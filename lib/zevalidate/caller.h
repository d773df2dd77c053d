/* Finds the application's call behind the loader's frames, in a few nanoseconds. */
#pragma once

#include <stdint.h>

/* Notes where the loader's libraries are. Returns the path of the loader itself, or NULL. */
const char *zev_caller_survey(void);

/* `return_address` and `frame` are a hook's own, and `route` is its cache, at first 0. */
const void *zev_caller(_Atomic uint64_t *route, const void *return_address, const void *frame);

/* Where files are kept between runs. */
#pragma once

#include "core/util.h"

#include <limits.h>
#include <sys/types.h>

/* The path of a name in the user's cache for hetkit. False if the user has no cache, or the path is too long. */
bool hk_cache_path(char path[static PATH_MAX], const char *name_format, ...) HK_PRINTF(2, 3);

/* Makes each folder that a slash of `path` ends. Returns false and sets errno if it cannot. */
bool hk_make_parents(char *path, mode_t mode);

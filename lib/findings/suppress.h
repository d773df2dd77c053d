/* Suppressions. A file has one on each line, as KIND:PATTERN, and comments that start with '#'.
 * KIND may be '*'. The pattern is a shell glob for a function, a file, a FILE:LINE or a library. */
#pragma once

#include "findings/source.h"

#include <jansson.h>

/* The parser of a flag. Adds the file's rules to the json_t * in `field`, an array or NULL, or says what is wrong. */
bool hk_suppressions_load(void *field, const char *path);

/* Whether a finding that names this place is suppressed. `rules` may be NULL. */
bool hk_suppressions_match(const json_t *rules, const char *kind, const struct hk_source *source);

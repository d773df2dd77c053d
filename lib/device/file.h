/* Whole files. */
#pragma once

#include "compiler/compiler.h"

/* Reads a regular file of at most `limit` bytes into malloc'ed memory. Returns 0, -ENOENT or another negative errno. */
int dev_file_read(const char *path, size_t limit, struct kc_blob *out);

/* Gives `path` these contents in one step, so that no reader sees a part. Returns 0, -ENOENT or another negative errno.
 */
int dev_file_replace(const char *path, struct kc_blob contents);

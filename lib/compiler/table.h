/* A side table, from LLVM's objects to anything, in a job's memory. An empty one is NULL. */
#pragma once

#include "compiler/job.h"

struct kc_table;

/* NULL for a key that is not there. */
void *kc_table_get(const struct kc_table *table, const void *key);

/* Returns false, and changes nothing, if the key is already there. */
bool kc_table_add(struct kc_job *job, struct kc_table **table, const void *key, void *value);

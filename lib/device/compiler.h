/* Finds the compiler module, and loads it only when something must be compiled. */
#pragma once

#include "compiler/compiler.h"
#include "device/hash.h"
#include "device/status.h"

/* Names the compiler's build without loading it, as the start of a cache key. False if what the compiler makes must
 * be neither reused nor stored: its build is unknown, or HK_DEBUG asks to watch it work. */
bool dev_compiler_identify(struct dev_hash *build);

enum dev_status dev_compiler_load(const struct kc_module **module, char **reason);

enum dev_status dev_compiler_status(enum kc_status status);

void dev_compiler_free_output(struct kc_output *output);

/* Copies to malloc'ed memory; an empty blob stays empty. False if there is no memory. */
bool dev_blob_copy(struct kc_blob blob, struct kc_blob *copy);

/* Checks on the compiler's records, for when they come back from a binary or from the cache. A checksum tells that a
 * file is as it was written; these tell that nothing in it leads outside it. Blobs are aligned to 8 bytes. */
#pragma once

#include "compiler/compiler.h"

/* A struct kc_program_info, with all that it refers to. */
bool dev_info_is_sound(struct kc_blob info);

/* The dependency at this offset of their blob, or NULL if there is no whole one. */
const struct kc_dependency *dev_dependency_at(struct kc_blob records, size_t offset);

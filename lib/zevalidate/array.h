/* Arrays that grow. */
#pragma once

#include "cli/tool.h"

#include <stdlib.h>

/* Returns an array from malloc, moved if need be, with room for `needed` elements of `size` bytes. */
static inline void *zev_make_room(void *array, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity)
        return array;
    *capacity = HK_MAX(needed, 2 * *capacity);
    return hk_allocated(reallocarray(array, *capacity, size));
}

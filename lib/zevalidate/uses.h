/* The commands that need an object. Except where noted, the model's lock must be held. */
#pragma once

#include "zevalidate/clock.h"

/* The last use of something on each timeline. */
struct zev_uses {
    struct zev_stamp first;
    struct zev_stamp *more; /* A hash table, by timeline. */
    uint32_t more_count;
    uint32_t more_capacity;
};

void zev_uses_add(struct zev_uses *uses, const struct zev_stamp *stamp);

/* A use that zev_precedes denies, or NULL. */
const struct zev_stamp *zev_uses_unordered(const struct zev_uses *uses, const struct zev_timeline *timeline);

/* Needs no lock. */
void zev_uses_clear(struct zev_uses *uses);

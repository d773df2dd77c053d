#include "zevalidate/uses.h"

#include "cli/tool.h"

#include <stdlib.h>

/* The timeline's slot, or the free one where it belongs. At most half are taken. */
static struct zev_stamp *slot_of(const struct zev_uses *uses, const struct zev_timeline *timeline) {
    const uint32_t hash = timeline->number * UINT32_C(0x9e3779b9); /* Fibonacci hashing (Knuth). */
    uint32_t index = ((uint64_t)hash * uses->more_capacity) >> 32;
    while (uses->more[index].timeline && uses->more[index].timeline != timeline)
        index = (index + 1) % uses->more_capacity;
    return &uses->more[index];
}

/* Drops the uses that are retired, and leaves room for more than there are left. */
static void rebuild(struct zev_uses *uses) {
    const struct zev_uses old = *uses;
    uses->more_count = 0;
    for (uint32_t i = 0; i < old.more_capacity; i++)
        uses->more_count += !zev_is_retired(&old.more[i]);
    uses->more_capacity = 4 * (uses->more_count + 1);
    uses->more = hk_allocated(calloc(uses->more_capacity, sizeof *uses->more));
    for (uint32_t i = 0; i < old.more_capacity; i++)
        if (!zev_is_retired(&old.more[i]))
            *slot_of(uses, old.more[i].timeline) = old.more[i];
    free(old.more);
}

void zev_uses_add(struct zev_uses *uses, const struct zev_stamp *stamp) {
    if (uses->first.timeline == stamp->timeline || zev_is_retired(&uses->first)) {
        uses->first = *stamp;
        return;
    }
    if (2 * uses->more_count >= uses->more_capacity)
        rebuild(uses);
    struct zev_stamp *slot = slot_of(uses, stamp->timeline);
    uses->more_count += !slot->timeline;
    *slot = *stamp;
}

const struct zev_stamp *zev_uses_unordered(const struct zev_uses *uses, const struct zev_timeline *timeline) {
    if (!zev_precedes(&uses->first, timeline))
        return &uses->first;
    for (uint32_t i = 0; i < uses->more_capacity; i++)
        if (!zev_precedes(&uses->more[i], timeline))
            return &uses->more[i];
    return NULL;
}

void zev_uses_clear(struct zev_uses *uses) {
    free(uses->more);
    uses->more = NULL;
    uses->more_count = uses->more_capacity = 0;
    uses->first.timeline = NULL;
}

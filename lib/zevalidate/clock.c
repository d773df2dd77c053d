/* A clock leaves out its own timeline and whatever is retired, so it is usually empty or has one entry. */
#include "zevalidate/clock.h"

#include "cli/tool.h"

#include <stdatomic.h>
#include <stdlib.h>

struct entry {
    struct zev_timeline *timeline;
    uint64_t position;
};

struct zev_clock {
    _Atomic uint32_t references;
    uint32_t count;
    struct entry entries[];
};

static uint32_t length_of(const struct zev_clock *clock) {
    return clock ? clock->count : 0;
}

void zev_clock_release(struct zev_clock **clock) {
    if (*clock && atomic_fetch_sub_explicit(&(*clock)->references, 1, memory_order_acq_rel) == 1)
        free(*clock);
    *clock = NULL;
}

bool zev_precedes(const struct zev_stamp *stamp, const struct zev_timeline *timeline) {
    if (stamp->timeline == timeline || zev_is_retired(stamp))
        return true;
    for (uint32_t i = 0; timeline && i < length_of(timeline->clock); i++)
        if (timeline->clock->entries[i].timeline == stamp->timeline)
            return stamp->position <= timeline->clock->entries[i].position;
    return false;
}

/* A timeline remembers where it went in the clock being built, which makes a merge linear. */
static void merge(struct zev_clock *clock, const struct zev_timeline *owner, struct entry entry) {
    if (entry.timeline == owner || entry.position <= entry.timeline->retired)
        return;
    const uint32_t index = entry.timeline->merge_index;
    if (index < clock->count && clock->entries[index].timeline == entry.timeline) {
        clock->entries[index].position = HK_MAX(clock->entries[index].position, entry.position);
    } else {
        entry.timeline->merge_index = clock->count;
        clock->entries[clock->count++] = entry;
    }
}

void zev_timeline_join(struct zev_timeline *timeline, const struct zev_mark *mark) {
    if (zev_precedes(&mark->stamp, timeline))
        return;
    const size_t room = 1 + length_of(timeline->clock) + length_of(mark->clock);
    struct zev_clock *joined = hk_allocated(malloc(sizeof *joined + (room * sizeof(struct entry))));
    atomic_init(&joined->references, 1);
    joined->count = 0;
    merge(joined, timeline, (struct entry){mark->stamp.timeline, mark->stamp.position});
    for (uint32_t i = 0; i < length_of(timeline->clock); i++)
        merge(joined, timeline, timeline->clock->entries[i]);
    for (uint32_t i = 0; i < length_of(mark->clock); i++)
        merge(joined, timeline, mark->clock->entries[i]);
    zev_clock_release(&timeline->clock);
    timeline->clock = joined;
}

void zev_retire(struct zev_timeline *timeline, uint64_t position, const struct zev_clock *clock) {
    if (!timeline || position <= timeline->retired)
        return;
    timeline->retired = position;
    for (uint32_t i = 0; i < length_of(clock); i++) {
        const struct entry *entry = &clock->entries[i];
        entry->timeline->retired = HK_MAX(entry->timeline->retired, entry->position);
    }
}

void zev_mark_set(struct zev_mark *mark, const struct zev_stamp *stamp) {
    struct zev_clock *clock = stamp->timeline ? stamp->timeline->clock : NULL;
    mark->stamp = *stamp;
    if (clock == mark->clock)
        return;
    if (clock)
        atomic_fetch_add_explicit(&clock->references, 1, memory_order_relaxed);
    zev_clock_release(&mark->clock);
    mark->clock = clock;
}

static struct zev_stamp *use_at(const struct zev_uses *uses, uint32_t index) {
    return index ? &uses->more[index - 1] : (struct zev_stamp *)&uses->first;
}

void zev_uses_add(struct zev_uses *uses, const struct zev_stamp *stamp) {
    uint32_t index = 0;
    while (index <= uses->more_count && use_at(uses, index)->timeline != stamp->timeline &&
           !zev_is_retired(use_at(uses, index)))
        index++;
    if (index > uses->more_count)
        uses->more = hk_allocated(reallocarray(uses->more, ++uses->more_count, sizeof *uses->more));
    *use_at(uses, index) = *stamp;
}

const struct zev_stamp *zev_uses_unordered(const struct zev_uses *uses, const struct zev_timeline *timeline) {
    for (uint32_t index = 0; index <= uses->more_count; index++)
        if (!zev_precedes(use_at(uses, index), timeline))
            return use_at(uses, index);
    return NULL;
}

void zev_uses_clear(struct zev_uses *uses) {
    free(uses->more);
    uses->more = NULL;
    uses->more_count = 0;
    uses->first.timeline = NULL;
}

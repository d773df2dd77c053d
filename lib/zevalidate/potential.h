/* Notes on cycles among commands that are only recorded. Whether such a cycle is a deadlock depends on what is
 * submitted, and when, so a note is no finding. */
#pragma once

#include "zevalidate/list.h"

/* Takes the model's lock. */
void zev_sketch_add(struct zev_list *list, const struct zev_command *command, struct zev_object *const *events);

/* The rest need it. */

/* The list has been submitted, reset or destroyed. */
void zev_sketch_discard(struct zev_list *list);

/* What is recorded from now on belongs to the event's next period. */
static inline void zev_sketch_end_period(struct zev_event *event) {
    event->sketch = NULL;
}

/* With many events alive, waiting for memory would be most of a submission. So two cursors run ahead of it: the far one
 * asks for the events of a command, and the near one for the nodes to which those lead. Needs the model's lock. */
#pragma once

#include "zevalidate/list.h"

struct zev_lookahead {
    const struct zev_record *near, *far;
};

struct zev_lookahead zev_lookahead_start(const struct zev_record *first);

/* Call it once for each command. */
void zev_lookahead_step(struct zev_lookahead *lookahead);

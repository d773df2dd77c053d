/* Memory for things that are freed in the order in which they were made, as the nodes of a stream are.
 * Needs the model's lock. */
#pragma once

#include <stddef.h>

struct zev_fifo { /* Private. Start at zero. */
    struct zev_chunk *oldest, *newest;
};

/* `size` is a multiple of 8. */
void *zev_fifo_push(struct zev_fifo *fifo, size_t size);

/* Frees the oldest thing. */
void zev_fifo_pop(struct zev_fifo *fifo);

/* Gives back the memory that an empty one keeps. */
void zev_fifo_trim(struct zev_fifo *fifo);

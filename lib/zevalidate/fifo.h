/* Memory for things that are freed in the order in which they were made: the nodes of a stream, and the commands of a
 * list. The owner serialises calls on one. */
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

/* Around a fork. */
void zev_fifo_lock(void);
void zev_fifo_unlock(void);

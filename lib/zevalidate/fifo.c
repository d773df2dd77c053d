/* Page faults would cost more than all else that is done for a command. So chunks grow until each is a huge
 * page, and those are kept for the next submission. The system may take back all but a few. */
#include "zevalidate/fifo.h"

#include "zevalidate/array.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FIRST_CHUNK = 2 << 10, HUGE_PAGE = 2 << 20, FIRM_SPARES = 8, PREFETCH_BYTES = 2 << 10 };

struct zev_chunk {
    struct zev_chunk *next;
    size_t size, used; /* Both count this header. */
    size_t live;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct zev_chunk **spares; /* Of a huge page each. */
static size_t spare_count, spare_capacity;

void zev_fifo_lock(void) {
    pthread_mutex_lock(&lock);
}

void zev_fifo_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static struct zev_chunk *huge_chunk(size_t size) {
    zev_fifo_lock();
    struct zev_chunk *chunk = size == HUGE_PAGE && spare_count ? spares[--spare_count] : NULL;
    zev_fifo_unlock();
    if (!chunk) {
        chunk = hk_allocated(aligned_alloc(HUGE_PAGE, size));
        madvise(chunk, size, MADV_HUGEPAGE);
    }
    return chunk;
}

static void free_chunk(struct zev_chunk *chunk) {
    if (!chunk || chunk->size != HUGE_PAGE) {
        free(chunk);
        return;
    }
    zev_fifo_lock();
    if (spare_count >= FIRM_SPARES)
        madvise(chunk, HUGE_PAGE, MADV_FREE);
    spares = zev_make_room(spares, &spare_capacity, spare_count + 1, sizeof *spares);
    spares[spare_count++] = chunk;
    zev_fifo_unlock();
}

static struct zev_chunk *new_chunk(size_t size) {
    const bool is_huge = size >= HUGE_PAGE;
    size = is_huge ? hk_align_up(size, HUGE_PAGE) : size;
    struct zev_chunk *chunk = is_huge ? huge_chunk(size) : hk_allocated(malloc(size));
    *chunk = (struct zev_chunk){.size = size, .used = sizeof *chunk};
    return chunk;
}

void zev_fifo_trim(struct zev_fifo *fifo) {
    free_chunk(fifo->newest);
    *fifo = (struct zev_fifo){};
}

void *zev_fifo_push(struct zev_fifo *fifo, size_t size) {
    struct zev_chunk *chunk = fifo->newest;
    if (!chunk || chunk->size - chunk->used < size) {
        const size_t usual = chunk ? HK_MIN(2 * chunk->size, HUGE_PAGE) : FIRST_CHUNK;
        if (chunk && !chunk->live)
            zev_fifo_trim(fifo);
        chunk = new_chunk(HK_MAX(usual, sizeof *chunk + size));
        *(fifo->newest ? &fifo->newest->next : &fifo->oldest) = chunk;
        fifo->newest = chunk;
    }
    void *memory = (char *)chunk + chunk->used;
    for (size_t ahead = 0; chunk->size >= HUGE_PAGE && ahead < size; ahead += HK_CACHE_LINE)
        __builtin_prefetch((const void *)((uintptr_t)memory + PREFETCH_BYTES + ahead), 1);
    chunk->used += size;
    chunk->live++;
    return memory;
}

void zev_fifo_pop(struct zev_fifo *fifo) {
    struct zev_chunk *chunk = fifo->oldest;
    if (--chunk->live)
        return;
    if (chunk == fifo->newest) {
        chunk->used = sizeof *chunk;
    } else {
        fifo->oldest = chunk->next;
        free_chunk(chunk);
    }
}

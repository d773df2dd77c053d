/* Everything comes from malloc: it is quicker than aligned_alloc for small blocks, and it keeps freed blocks of
 * several megabytes, which spares an application's temporaries their page faults. */
#include "device/memory/storage.h"

#include "device/checker.h"

#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    /* Addresses that agree modulo this share a first-level cache set, and their loads wait for each other's stores. */
    ALIASING_PERIOD = 4096,
    /* About the golden section of the period, which keeps any few consecutive blocks far apart. */
    STAGGER_STEP = 13 * DEV_MEMORY_ALIGNMENT,
    MIN_STAGGERED_SIZE = 32 << 10,
    /* GPU drivers hand out cleared pages, and applications lean on that for counters and indices that they never
     * write (FFmpeg's tone mapper does). Such state is small, and clearing it costs next to nothing. */
    MAX_CLEARED_SIZE = 64 << 10,
    HUGE_PAGE_SIZE = 2 << 20,
};

/* The first address from `pointer` on that is `offset` past a multiple of `period`. */
static char *advance_to_offset(char *pointer, size_t period, size_t offset) {
    return pointer + ((offset - (uintptr_t)pointer) & (period - 1));
}

static size_t next_stagger(void) {
    static atomic_size_t next;
    return atomic_fetch_add_explicit(&next, STAGGER_STEP, memory_order_relaxed);
}

/* Beyond PIECE_SIZE the C library uses a string instruction, which is slow to start. */
static void clear(char *data, size_t size) {
    enum { PIECE_SIZE = 2048, MAX_PIECES = 4 };
    size_t piece = size <= MAX_PIECES * PIECE_SIZE ? PIECE_SIZE : size;
    for (size_t done = 0; done < size; done += piece)
        memset(data + done, 0, size - done < piece ? size - done : piece);
}

/* Only advice: the memory is as good without. */
static void advise_huge_pages(char *data, size_t size) {
    char *first = advance_to_offset(data, HUGE_PAGE_SIZE, 0);
    size_t length = (size - (size_t)(first - data)) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE;
    madvise(first, length, MADV_HUGEPAGE);
}

bool dev_storage_create(struct dev_storage *storage, size_t size, size_t alignment) {
    *storage = (struct dev_storage){0};
    if (alignment < DEV_MEMORY_ALIGNMENT)
        alignment = DEV_MEMORY_ALIGNMENT;
    bool staggered = size >= MIN_STAGGERED_SIZE && alignment < ALIASING_PERIOD;
    size_t period = staggered ? ALIASING_PERIOD : alignment;
    if (size > PTRDIFF_MAX - period)
        return false;
    storage->block = malloc(size + period);
    if (!storage->block)
        return false;
    storage->data = advance_to_offset(storage->block, period, staggered ? next_stagger() & ~(alignment - 1) : 0);
    if (size <= MAX_CLEARED_SIZE)
        clear(storage->data, size);
    if (size >= (size_t)2 * HUGE_PAGE_SIZE)
        advise_huge_pages(storage->data, size);
    return true;
}

void dev_storage_destroy(struct dev_storage *storage) {
    if (dev_checker && storage->data)
        dev_checker->destroyed(storage->data);
    free(storage->block);
}

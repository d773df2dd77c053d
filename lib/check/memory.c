/* What outlasts a launch: the device's allocations, and which of their bytes are set. */
#include "check/launch.h"

#include <inttypes.h>
#include <search.h>
#include <string.h>
#include <sys/mman.h>

struct block {
    struct dev_extent memory;
    unsigned char *shadow;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks;

static int compare_blocks(const void *left, const void *right) {
    return chk_compare_extents(((const struct block *)left)->memory, ((const struct block *)right)->memory);
}

/* Whoever asks is using the block, and so keeps it alive. */
static struct block *find_block(uintptr_t address) {
    pthread_mutex_lock(&lock);
    struct block **node =
        (struct block **)tfind(&(struct block){.memory = {.start = address, .size = 1}}, &blocks, compare_blocks);
    struct block *block = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    return block;
}

void chk_memory_created(struct dev_extent memory, bool is_unset) {
    struct block *block = CHK_NEW(struct block, 1);
    block->memory = memory;
    if (is_unset && chk_options.uninitialized) {
        block->shadow = memset(hk_allocated(malloc(memory.size)), KC_ORIGIN_GLOBAL, memory.size);
        memset((void *)memory.start, 0, memory.size);
    }
    pthread_mutex_lock(&lock);
    hk_allocated(tsearch(block, &blocks, compare_blocks));
    pthread_mutex_unlock(&lock);
}

void chk_memory_destroyed(const void *start) {
    struct block *block = find_block((uintptr_t)start);
    if (!block)
        return;
    pthread_mutex_lock(&lock);
    tdelete(block, &blocks, compare_blocks);
    pthread_mutex_unlock(&lock);
    free(block->shadow);
    free(block);
}

struct dev_extent chk_memory_find(uintptr_t address) {
    const struct block *block = find_block(address);
    return block ? block->memory : (struct dev_extent){};
}

struct dev_extent chk_memory_find_host(uintptr_t address) {
    struct dev_extent found = {};
    FILE *file = fopen("/proc/self/maps", "re");
    char *line = NULL;
    for (size_t capacity; file && !found.size && getline(&line, &capacity, file) > 0;) {
        char *rest;
        uintptr_t start = strtoumax(line, &rest, 16);
        uintptr_t end = strtoumax(rest + 1, &rest, 16);
        if (address >= start && address < end)
            found = (struct dev_extent){start, end - start, rest[1] != 'r', rest[2] != 'w'};
    }
    free(line);
    if (file)
        (void)fclose(file);
    return found;
}

unsigned char *chk_memory_shadow(struct dev_extent memory) {
    const struct block *block = chk_options.uninitialized ? find_block(memory.start) : NULL;
    if (!block || !block->shadow || memory.size > block->memory.start + block->memory.size - memory.start)
        return NULL;
    return block->shadow + (memory.start - block->memory.start);
}

void *chk_map_zeros(size_t bytes) {
    void *zeros = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return hk_allocated(zeros == MAP_FAILED ? NULL : zeros);
}

/* What a kernel leaves in global memory counts as set, so these stay zeros, and all launches can share them. */
unsigned char *chk_memory_blank_shadow(uint64_t size) {
    static unsigned char *by_width[UINT64_WIDTH];
    const unsigned width = UINT64_WIDTH - __builtin_clzll(size | 1);
    pthread_mutex_lock(&lock);
    unsigned char *shadow = by_width[width] = by_width[width] ?: chk_map_zeros(UINT64_C(1) << width);
    pthread_mutex_unlock(&lock);
    return shadow;
}

void chk_memory_mapped(const void *object, struct dev_extent memory, bool for_writing) {
    /* What the host does with a map is out of sight. */
    unsigned char *shadow = for_writing ? chk_memory_shadow(memory) : NULL;
    if (shadow)
        memset(shadow, 0, memory.size);
    chk_maps_add(object, memory, for_writing);
}

static struct dev_extent span_of(struct dev_view view, struct dev_box box) {
    return (struct dev_extent){.start = (uintptr_t)view.data, .size = view.data ? dev_view_span(view, box) : 0};
}

static size_t row_offset(struct dev_view view, struct dev_box box, size_t row) {
    return (row / box.rows * view.slice_pitch) + (row % box.rows * view.row_pitch);
}

void chk_memory_transferred(const struct dev_transfer *transfer, const bool objects[2]) {
    static const char *const users[] = {"a command writes a memory object", "a command reads a memory object"};
    const struct dev_box box = transfer->extent;
    if (!dev_box_bytes(box))
        return;
    const struct dev_extent spans[] = {span_of(transfer->to, box), span_of(transfer->from, box)};
    for (int side = 0; side < 2; side++)
        if (objects[side])
            chk_maps_check_use(spans[side], side == 0, users[side], (struct hk_finding_key){{users[side]}});
    unsigned char *to = chk_memory_shadow(spans[0]);
    const unsigned char *from = to && objects[1] ? chk_memory_shadow(spans[1]) : NULL;
    for (size_t row = 0; to && row < box.rows * box.slices; row++) {
        unsigned char *shadow = to + row_offset(transfer->to, box, row);
        if (from)
            memmove(shadow, from + row_offset(transfer->from, box, row), box.row_bytes);
        else
            memset(shadow, 0, box.row_bytes);
    }
}

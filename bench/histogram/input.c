#include "input.h"

#include "cli/tool.h"
#include "core/pool.h"
#include "distribution.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16, MAX_READ_BYTES = 1 << 24, SHORTEST_PREFIX = 1 << 20, PREFIX_SHIFT = 3 };

static uint64_t machine_memory(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

static void draw(struct hist_input *input, const struct hist_input_request *request) {
    if (request->size > machine_memory())
        errx(HK_EXIT_ERROR, "%" PRIu64 " bytes do not fit this machine's memory of %" PRIu64, request->size,
             machine_memory());
    uint64_t *words = mmap(NULL, request->size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (words == MAP_FAILED)
        err(HK_EXIT_ERROR, "cannot allocate %" PRIu64 " bytes of input", request->size);
    madvise(words, request->size, MADV_HUGEPAGE);
    hist_distribution_draw(request->distribution, request->seed, words, hk_div_up(request->size, sizeof *words));

    input->bytes = (const uint8_t *)words;
    input->size = request->size;
    snprintf(input->description, sizeof input->description, "%s, seed %" PRIu64, request->distribution, request->seed);
}

/* Maps a file from its start, if it has a size and allows that. */
static bool map(struct hist_input *input, int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || lseek(file, 0, SEEK_CUR) != 0)
        return false;
    input->size = status.st_size;
    input->bytes = mmap(NULL, input->size, PROT_READ, MAP_PRIVATE, file, 0);
    return input->bytes != MAP_FAILED;
}

/* For a pipe or the like. */
static void read_to_end(struct hist_input *input, int file, const char *path) {
    size_t capacity = BLOCK_BYTES;
    uint8_t *bytes = mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const uint64_t limit = machine_memory() / 2;
    input->size = 0;
    for (ssize_t got = 1; got > 0; input->size += got) {
        if (input->size > limit)
            errx(HK_EXIT_ERROR, "%s fills half of this machine's memory; only a regular file may be larger", path);
        if (input->size == capacity) {
            bytes = mremap(bytes, capacity, 2 * capacity, MREMAP_MAYMOVE);
            capacity *= 2;
        }
        if (bytes == MAP_FAILED ||
            (got = read(file, bytes + input->size, HK_MIN(capacity - input->size, MAX_READ_BYTES))) < 0)
            err(HK_EXIT_ERROR, "cannot read %s", path);
    }
    input->bytes = bytes;
}

static void load(struct hist_input *input, const char *path) {
    const int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY);
    if (file < 0)
        err(HK_EXIT_ERROR, "cannot open %s", path);
    if (!map(input, file))
        read_to_end(input, file, path);
    close(file);
    snprintf(input->description, sizeof input->description, "%s", path);
}

void hist_input_open(struct hist_input *input, const struct hist_input_request *request) {
    *input = (struct hist_input){};
    if (request->path)
        load(input, request->path);
    else
        draw(input, request);
}

/* Several tables for each thread, so that equal bytes do not wait for each other. */
enum { TABLES = 8 };

struct counting {
    const uint8_t *bytes;
    uint64_t (*tables)[TABLES][HIST_BINS + 1];
};

static void count_range(void *context, uint64_t begin, uint64_t end, unsigned worker) {
    const struct counting *counting = context;
    const uint8_t *bytes = counting->bytes;
    auto tables = counting->tables[worker];
    for (; end - begin >= TABLES; begin += TABLES) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < TABLES; i++)
            tables[i][bytes[begin + i]]++;
    }
    while (begin < end)
        tables[0][bytes[begin++]]++;
}

void hist_input_count(struct hist_input *input) {
    input->prefix_count = 1;
    while (input->prefix_count < HIST_MAX_PREFIXES &&
           input->size >> (PREFIX_SHIFT * input->prefix_count) >= SHORTEST_PREFIX)
        input->prefix_count++;

    struct counting counting = {.tables = hk_allocated(calloc(hk_pool_size(), sizeof *counting.tables))};
    uint64_t counted = 0;
    for (unsigned i = 0; i < input->prefix_count; i++) {
        struct hist_prefix *prefix = &input->prefixes[i];
        prefix->length = input->size >> (PREFIX_SHIFT * (input->prefix_count - 1 - i));
        counting.bytes = input->bytes + counted;
        hk_pool_for(&(struct hk_loop){
            .body = count_range, .context = &counting, .count = prefix->length - counted, .grain = BLOCK_BYTES});
        counted = prefix->length;
        for (unsigned table = 0; table < hk_pool_size() * TABLES; table++)
            for (unsigned bin = 0; bin < HIST_BINS; bin++)
                prefix->bins[bin] += counting.tables[table / TABLES][table % TABLES][bin];
    }
    free(counting.tables);
}

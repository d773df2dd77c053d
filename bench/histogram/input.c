#include "input.h"

#include "cli/tool.h"
#include "core/pool.h"
#include "random.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16, QUANTILES = 1 << 16, SHORTEST_PREFIX = 1 << 20, PREFIX_SHIFT = 3 };

/* Rounded from normal(128, 43), with the tails in the end bins. */
static double spector_weight(unsigned byte) {
    const double scale = 43 * M_SQRT2;
    return (byte == UINT8_MAX ? 1 : erf((byte + 0.5 - 128) / scale)) - (byte ? erf((byte - 0.5 - 128) / scale) : -1);
}

/* Roughly English, in parts per thousand. */
static double text_weight(unsigned byte) {
    static const double letters[] = {64, 12, 22, 33, 99, 17, 16, 48, 55, 1,  6, 31, 19,
                                     53, 59, 15, 1,  47, 49, 71, 22, 8,  18, 1, 15, 1};
    static const double others[HIST_BINS] = {[' '] = 170, ['\n'] = 15, [','] = 11, ['.'] = 9, ['"'] = 3, ['-'] = 2};
    if (byte >= 'a' && byte <= 'z')
        return letters[byte - 'a'];
    if (byte >= 'A' && byte <= 'Z')
        return letters[byte - 'A'] / 30;
    return byte >= '0' && byte <= '9' ? 0.3 : others[byte];
}

struct drawing {
    const struct distribution *distribution;
    uint64_t *words;
    uint64_t word_count;
    uint64_t key; /* From the seed. */
    uint8_t quantiles[QUANTILES];
};

static uint64_t draw_weighted(const struct drawing *drawing, uint64_t *state) {
    uint64_t word = 0;
    for (int half = 0; half < 2; half++) {
        const uint64_t bits = hist_random(state);
        for (int shift = 0; shift < 64; shift += 16)
            word = (word << 8) | drawing->quantiles[(uint16_t)(bits >> shift)];
    }
    return word;
}

static uint64_t draw_uniform([[maybe_unused]] const struct drawing *drawing, uint64_t *state) {
    return hist_random(state);
}

static uint64_t draw_equal(const struct drawing *drawing, [[maybe_unused]] uint64_t *state) {
    return (uint8_t)drawing->key * (UINT64_MAX / UINT8_MAX);
}

static uint64_t draw_skewed([[maybe_unused]] const struct drawing *drawing, uint64_t *state) {
    uint64_t word = UINT64_MAX;
    for (int i = 0; i < 3; i++)
        word &= hist_random(state);
    return word;
}

static const struct distribution {
    const char *name;
    uint64_t (*draw)(const struct drawing *drawing, uint64_t *state); /* Eight bytes. */
    double (*weight)(unsigned byte);
} distributions[] = {
    {"spector", draw_weighted, spector_weight},
    {"uniform", draw_uniform, NULL},
    {"equal", draw_equal, NULL},
    {"skewed", draw_skewed, NULL},
    {"text", draw_weighted, text_weight},
};

static const struct distribution *find_distribution(const char *name) {
    for (size_t i = 0; i < HK_COUNT(distributions); i++)
        if (strcmp(distributions[i].name, name) == 0)
            return &distributions[i];
    fprintf(stderr, "%s: unknown distribution '%s'; the distributions are", hk_tool.name, name);
    for (size_t i = 0; i < HK_COUNT(distributions); i++)
        fprintf(stderr, " %s", distributions[i].name);
    fputc('\n', stderr);
    exit(HK_EXIT_ERROR);
}

static void tabulate(double (*weight)(unsigned byte), uint8_t quantiles[QUANTILES]) {
    double total = 0;
    for (unsigned byte = 0; byte < HIST_BINS; byte++)
        total += weight(byte);
    double sum = 0;
    for (unsigned byte = 0, filled = 0; byte < HIST_BINS; byte++)
        for (sum += weight(byte); filled < lround(sum / total * QUANTILES); filled++)
            quantiles[filled] = byte;
}

/* Each block has a stream of its own, so the bytes do not depend on how threads share the blocks. */
static void draw_blocks(void *context, uint64_t begin, uint64_t end, [[maybe_unused]] unsigned worker) {
    const struct drawing *drawing = context;
    const uint64_t block_words = BLOCK_BYTES / sizeof(uint64_t);
    for (uint64_t block = begin; block < end; block++) {
        uint64_t state = hist_random(&(uint64_t){drawing->key + block});
        for (uint64_t i = block * block_words; i < HK_MIN((block + 1) * block_words, drawing->word_count); i++)
            drawing->words[i] = drawing->distribution->draw(drawing, &state);
    }
}

static void draw(struct hist_input *input, const struct hist_input_request *request) {
    struct drawing drawing = {
        .distribution = find_distribution(request->distribution),
        .word_count = hk_div_up(request->size, sizeof(uint64_t)),
        .key = hist_random(&(uint64_t){request->seed}),
    };
    const uint64_t memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (request->size > memory)
        errx(HK_EXIT_ERROR, "%" PRIu64 " bytes do not fit this machine's memory of %" PRIu64, request->size, memory);
    drawing.words = mmap(NULL, request->size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (drawing.words == MAP_FAILED)
        err(HK_EXIT_ERROR, "cannot allocate %" PRIu64 " bytes of input", request->size);
    madvise(drawing.words, request->size, MADV_HUGEPAGE);
    if (drawing.distribution->weight)
        tabulate(drawing.distribution->weight, drawing.quantiles);
    hk_pool_for(
        &(struct hk_loop){.body = draw_blocks, .context = &drawing, .count = hk_div_up(request->size, BLOCK_BYTES)});

    input->bytes = (const uint8_t *)drawing.words;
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
    input->size = 0;
    for (ssize_t got = 1; got > 0; input->size += got) {
        if (input->size == capacity) {
            bytes = mremap(bytes, capacity, 2 * capacity, MREMAP_MAYMOVE);
            capacity *= 2;
        }
        if (bytes == MAP_FAILED || (got = read(file, bytes + input->size, capacity - input->size)) < 0)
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

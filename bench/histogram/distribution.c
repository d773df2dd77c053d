#include "distribution.h"

#include "cli/tool.h"
#include "core/pool.h"
#include "random.h"
#include "space.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_WORDS = 1 << 13, QUANTILES = 1 << 16 };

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
    for (uint64_t block = begin; block < end; block++) {
        uint64_t state = hist_random(&(uint64_t){drawing->key + block});
        for (uint64_t i = block * BLOCK_WORDS; i < HK_MIN((block + 1) * BLOCK_WORDS, drawing->word_count); i++)
            drawing->words[i] = drawing->distribution->draw(drawing, &state);
    }
}

void hist_distribution_draw(const char *name, uint64_t seed, uint64_t *words, uint64_t count) {
    struct drawing drawing = {find_distribution(name), words, count, .key = hist_random(&seed)};
    if (drawing.distribution->weight)
        tabulate(drawing.distribution->weight, drawing.quantiles);
    hk_pool_for(&(struct hk_loop){.body = draw_blocks, .context = &drawing, .count = hk_div_up(count, BLOCK_WORDS)});
}

/* A core makes about one store in a cycle, and an increment waits several for the last one of the same counter. So
 * successive bytes go to successive tables, and where the data allow it one increment counts more than one byte. */
#include "device/count.h"

#include "core/util.h"

#include <string.h>

enum {
    /* One or the other is a multiple of the channels. */
    FEW_TABLES = 6,
    MANY_TABLES = 8,
    BLOCK_BYTES = 2 * FEW_TABLES * MANY_TABLES,
    MAX_STRETCH_BYTES = BLOCK_BYTES << 24, /* Within 32-bit counters. */
    PREFETCH_DISTANCE = 1024,
    LOW_VALUES = 128,
    MIN_PAIRED_BYTES = 1 << 18, /* To pay for clearing and adding up the pairs. */
};

struct tally {
    unsigned tables;
    /* The padding keeps equal bytes from being 4 KiB apart, which a core takes for a dependence. */
    uint32_t singles[MANY_TABLES][KC_BYTE_VALUES + 4];
    bool has_pairs;
    /* Of bytes below 128, which text has few of in common use. Such a pair is its own index in the first half of a row,
     * and every other one goes to the second half. */
    uint32_t pairs[LOW_VALUES * KC_BYTE_VALUES];
};

typedef uint64_t words __attribute__((vector_size(16), aligned(1), may_alias));

static uint64_t word_at(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static size_t pair_at(const uint8_t *bytes) {
    uint16_t pair;
    memcpy(&pair, bytes, sizeof pair);
    return pair;
}

/* In this and the next, the first word nearly always settles it for other data. */
static bool equals_next_block(const uint8_t *block) {
    if (word_at(block) != word_at(block + BLOCK_BYTES))
        return false;
    words difference = {};
#pragma GCC unroll BLOCK_BYTES
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(words))
        difference |= *(const words *)(block + at) ^ *(const words *)(block + BLOCK_BYTES + at);
    return !(difference[0] | difference[1]);
}

static bool is_low(const uint8_t *block) {
    const uint64_t top_bits = 0x8080808080808080;
    if (word_at(block) & top_bits)
        return false;
    words all = {};
#pragma GCC unroll BLOCK_BYTES
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(words))
        all |= *(const words *)(block + at);
    return !((all[0] | all[1]) & top_bits);
}

static void prefetch_ahead_of(const uint8_t *block) {
    for (size_t at = 0; at < BLOCK_BYTES; at += HK_CACHE_LINE)
        __builtin_prefetch(block + PREFETCH_DISTANCE + at, 0, 0);
}

[[gnu::always_inline]] static inline void add_singles(struct tally *tally, size_t tables, const uint8_t *block,
                                                      uint32_t times) {
#pragma GCC unroll BLOCK_BYTES
    for (size_t at = 0; at < BLOCK_BYTES; at += 2) {
        const size_t pair = pair_at(block + at);
        tally->singles[at % tables][pair & UINT8_MAX] += times;
        tally->singles[(at + 1) % tables][pair >> 8] += times;
    }
}

static void add_pairs(struct tally *tally, const uint8_t *block) {
    if (!tally->has_pairs)
        memset(tally->pairs, 0, sizeof tally->pairs);
    tally->has_pairs = true;
#pragma GCC unroll BLOCK_BYTES
    for (size_t at = 0; at < BLOCK_BYTES; at += 2)
        tally->pairs[pair_at(block + at) + (at / 2 % 2 * LOW_VALUES)]++;
}

static void split_pairs(struct tally *tally) {
    for (size_t high = 0; high < LOW_VALUES; high++) {
        uint32_t sum = 0;
        for (size_t low = 0; low < LOW_VALUES; low++) {
            const uint32_t *first = &tally->pairs[(high * KC_BYTE_VALUES) + low];
            sum += first[0] + first[LOW_VALUES];
            tally->singles[0][low] += first[0] + first[LOW_VALUES];
        }
        tally->singles[1][high] += sum;
    }
}

/* Inlined so that the number of tables is a constant. */
[[gnu::always_inline]] static inline void tally_stretch(struct tally *tally, size_t tables, const uint8_t *bytes,
                                                        size_t length, bool may_pair) {
    tally->tables = tables;
    memset(tally->singles, 0, tables * sizeof *tally->singles);
    tally->has_pairs = false;
    for (; length >= BLOCK_BYTES; bytes += BLOCK_BYTES, length -= BLOCK_BYTES) {
        uint32_t times = 1;
        prefetch_ahead_of(bytes);
        for (; length >= 2 * (size_t)BLOCK_BYTES && equals_next_block(bytes); times++) {
            bytes += BLOCK_BYTES;
            length -= BLOCK_BYTES;
            prefetch_ahead_of(bytes);
        }
        if (times == 1 && may_pair && is_low(bytes))
            add_pairs(tally, bytes);
        else
            add_singles(tally, tables, bytes, times);
    }
    for (size_t at = 0; at < length; at++)
        tally->singles[at % tables][bytes[at]]++;
    if (tally->has_pairs)
        split_pairs(tally);
}

static void add_channel(const struct tally *tally, size_t channel, size_t channels, uint64_t counts[KC_BYTE_VALUES]) {
    uint32_t sums[KC_BYTE_VALUES] = {};
    for (size_t table = channel; table < tally->tables; table += channels)
        for (size_t value = 0; value < KC_BYTE_VALUES; value++)
            sums[value] += tally->singles[table][value];
    for (size_t value = 0; value < KC_BYTE_VALUES; value++)
        counts[value] += sums[value];
}

void dev_count_bytes(const uint8_t *bytes, uint64_t length, uint32_t channels, uint64_t counts[][KC_BYTE_VALUES]) {
    struct tally tally;
    memset(counts, 0, channels * sizeof *counts);
    for (uint64_t done = 0; done < length; done += MAX_STRETCH_BYTES) {
        const size_t stretch = HK_MIN(length - done, MAX_STRETCH_BYTES);
        if (FEW_TABLES % channels)
            tally_stretch(&tally, MANY_TABLES, bytes + done, stretch, false);
        else
            tally_stretch(&tally, FEW_TABLES, bytes + done, stretch, channels == 1 && stretch >= MIN_PAIRED_BYTES);
        for (size_t channel = 0; channel < channels; channel++)
            add_channel(&tally, channel, channels, counts[channel]);
    }
}

#ifdef __clang__
#define RARELY(condition) __builtin_expect(condition, 0)
#else
#define RARELY(condition) (condition)
#endif

/* One increment counts two bytes. The counters are 8 bits wide, to stay in a CPU's cache, and carry into `singles`. */
typedef struct {
    uchar pairs[256 * 256];
    uint singles[256];
} tally_t;

static void clear(tally_t *tally) {
    for (uint pair = 0; pair < 256 * 256; pair++)
        tally->pairs[pair] = 0;
    for (uint bin = 0; bin < 256; bin++)
        tally->singles[bin] = 0;
}

static void add_bytes(tally_t *tally, uchar byte, uint amount) {
    tally->singles[byte] += amount;
}

static void add_batch(tally_t *tally, batch_t *batch) {
#pragma unroll
    for (uint i = 0; i < BATCH_BYTES / 2; i++) {
        const size_t pair = pair_of(batch, i);
        if (RARELY(++tally->pairs[pair] == 0)) {
            add_bytes(tally, pair & 255, 256);
            add_bytes(tally, pair >> 8, 256);
        }
    }
}

static uint total(const tally_t *tally, uint bin) {
    uint sum = tally->singles[bin];
    for (uint other = 0; other < 256; other++)
        sum += tally->pairs[bin * 256 + other] + tally->pairs[other * 256 + bin];
    return sum;
}

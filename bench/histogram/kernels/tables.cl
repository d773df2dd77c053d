/* NUM_HIST tables of 256 counters. By bin, each table lies in a bank of its own of a GPU's local memory.
 * By table, one word of padding moves equal bins apart. */
#ifdef LAYOUT_BY_BIN
#define COUNTERS (256 * NUM_HIST)
#define COUNTER(table, bin) counters[(bin) * NUM_HIST + (table)]
#else
#define COUNTERS (257 * NUM_HIST)
#define COUNTER(table, bin) counters[(table) * 257 + (bin)]
#endif

typedef struct {
    uint counters[COUNTERS];
} tally_t;

static void clear(TALLY_SPACE tally_t *tally) {
    for (uint i = SHARER; i < COUNTERS; i += SHARERS)
        tally->counters[i] = 0;
}

#ifdef METHOD_ATOMIC
/* Neighbouring work-items use different tables. */
static void add_bytes(local tally_t *tally, uchar byte, uint amount) {
    atomic_add(&tally->COUNTER(SHARER % NUM_HIST, byte), amount);
}

static void add_batch(local tally_t *tally, batch_t *batch) {
#pragma unroll
    for (uint i = 0; i < BATCH_BYTES; i++)
        add_bytes(tally, byte_of(batch, i), 1);
}
#else
static void add_bytes(tally_t *tally, uchar byte, uint amount) {
    tally->COUNTER(0, byte) += amount;
}

/* Successive bytes use different tables. */
static void add_batch(tally_t *tally, batch_t *batch) {
#pragma unroll
    for (uint i = 0; i < BATCH_BYTES; i++)
        tally->COUNTER(i % NUM_HIST, byte_of(batch, i))++;
}
#endif

/* Each sharer starts at another table, and so in another bank. */
static uint total(TALLY_SPACE const tally_t *tally, uint bin) {
    uint sum = 0;
    for (uint i = 0; i < NUM_HIST; i++)
        sum += tally->COUNTER((SHARER + i) % NUM_HIST, bin);
    return sum;
}

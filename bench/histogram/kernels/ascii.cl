/* Bytes below 128 are counted two at a time, whatever the method. Text has so few common pairs that their counters stay
 * in the cache even at 32 bits, and then none needs a carry. The rows are half empty, so that a pair is its own index. */
typedef struct {
    uint pairs[128 * 256];
} ascii_t;

static void clear_ascii(ascii_t *ascii) {
    for (uint high = 0; high < 128; high++)
        for (uint low = 0; low < 128; low++)
            ascii->pairs[high * 256 + low] = 0;
}

/* The first test nearly always settles it for other data. */
static bool is_ascii(const batch_t *batch) {
    const ulong top_bits = 0x8080808080808080;
    if (batch->longs[0] & top_bits)
        return false;
    ulong all = 0;
#pragma unroll
    for (uint i = 1; i < BATCH_BYTES / 8; i++)
        all |= batch->longs[i];
    return !(all & top_bits);
}

static void add_ascii(ascii_t *ascii, const batch_t *batch) {
#pragma unroll
    for (uint i = 0; i < BATCH_BYTES / 2; i++)
        ascii->pairs[pair_of(batch, i)]++;
}

static void move_ascii(tally_t *tally, const ascii_t *ascii) {
    uint lows[128] = {0};
    for (uint high = 0; high < 128; high++) {
        uint sum = 0;
        for (uint low = 0; low < 128; low++) {
            sum += ascii->pairs[high * 256 + low];
            lows[low] += ascii->pairs[high * 256 + low];
        }
        add_bytes(tally, high, sum);
    }
    for (uint low = 0; low < 128; low++)
        add_bytes(tally, low, lows[low]);
}

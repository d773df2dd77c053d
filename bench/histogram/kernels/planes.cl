/* Eight loads become eight planes, each with one bit of every byte. The bytes of one value are then an AND of planes,
 * and their number is a population count. No address depends on the data, so neither does the speed. */
typedef struct {
    union {
        load_t whole;
        ulong lanes[SIMD / 8];
    } counts[256];
} tally_t;

static void clear(tally_t *tally) {
    for (uint bin = 0; bin < 256; bin++)
        tally->counts[bin].whole = 0;
}

static void add_bytes(tally_t *tally, uchar byte, uint amount) {
    tally->counts[byte].lanes[0] += amount;
}

/* One of the three rounds that transpose 8 x 8 bits. */
static void swap_bits(load_t *words, uint distance, ulong mask) {
#pragma unroll
    for (uint i = 0; i < 8; i++) {
        if (i & distance)
            continue;
        const load_t difference = ((words[i] >> distance) ^ words[i + distance]) & mask;
        words[i] ^= difference << distance;
        words[i + distance] ^= difference;
    }
}

/* A bit for each byte whose bits in the four planes spell `nibble`. */
static load_t matches(const load_t *planes, uint nibble) {
    return (nibble & 1 ? planes[0] : ~planes[0]) & (nibble & 2 ? planes[1] : ~planes[1]) &
           (nibble & 4 ? planes[2] : ~planes[2]) & (nibble & 8 ? planes[3] : ~planes[3]);
}

static void add_batch(tally_t *tally, batch_t *batch) {
    load_t *planes = batch->loads;
    swap_bits(planes, 1, 0x5555555555555555);
    swap_bits(planes, 2, 0x3333333333333333);
    swap_bits(planes, 4, 0x0f0f0f0f0f0f0f0f);

    load_t lows[16], highs[16];
#pragma unroll
    for (uint nibble = 0; nibble < 16; nibble++) {
        lows[nibble] = matches(planes, nibble);
        highs[nibble] = matches(planes + 4, nibble);
    }
#pragma unroll 1
    for (uint high = 0; high < 16; high++) {
#pragma unroll
        for (uint low = 0; low < 16; low++)
            tally->counts[high * 16 + low].whole += popcount(highs[high] & lows[low]);
    }
}

static uint total(const tally_t *tally, uint bin) {
    ulong sum = 0;
    for (uint lane = 0; lane < SIMD / 8; lane++)
        sum += tally->counts[bin].lanes[lane];
    return (uint)sum;
}

#if RUNS
/* Whether all the bytes are equal. The first comparison nearly always settles it. */
static bool is_run(const batch_t *batch) {
    const ulong first = batch->longs[0];
    if (first != rotate(first, 8UL))
        return false;
    ulong difference = 0;
#pragma unroll
    for (uint i = 1; i < BATCH_BYTES / 8; i++)
        difference |= batch->longs[i] ^ first;
    return difference == 0;
}
#endif

/* Counts the loads at, at + step and so on, below `end`. */
static void add_loads(TALLY_SPACE tally_t *tally, global const load_t *loads, uint at, uint step, uint end) {
#if ASCII
    ascii_t ascii;
    clear_ascii(&ascii);
#endif
    batch_t batch;
    for (; at + (LOADS_IN_FLIGHT - 1) * step < end; at += LOADS_IN_FLIGHT * step) {
#pragma unroll
        for (uint i = 0; i < LOADS_IN_FLIGHT; i++)
            batch.loads[i] = (loads + at)[i * step];
#if RUNS
        if (is_run(&batch)) {
            add_bytes(tally, byte_of(&batch, 0), BATCH_BYTES);
            continue;
        }
#endif
#if ASCII
        if (is_ascii(&batch)) {
            add_ascii(&ascii, &batch);
            continue;
        }
#endif
        add_batch(tally, &batch);
    }
#if ASCII
    move_ascii(tally, &ascii);
#endif

    /* A last batch is padded with zeros, which are then taken off again. */
    if (LOADS_IN_FLIGHT > 1 && at < end) {
        uint padding = 0;
#pragma unroll
        for (uint i = 0; i < LOADS_IN_FLIGHT; i++, at += step) {
            batch.loads[i] = at < end ? loads[at] : (load_t)0;
            padding += at < end ? 0 : SIMD;
        }
        add_batch(tally, &batch);
        add_bytes(tally, 0, -padding);
    }
}

__attribute__((reqd_work_group_size(NUM_WORK_ITEMS, 1, 1)))
#ifdef MERGE_ATOMIC
/* Adds to the 256 bins in `out`, which start as zeros, and zeros those of the next launch, which saves a command. */
kernel void count(global const uchar *restrict input, uint length, global uint *out, global uint *next_out) {
#else
/* Writes 256 counts to `out` for each tally. */
kernel void count(global const uchar *restrict input, uint length, global uint *out) {
#endif
    const uint item = get_global_id(0), items = get_global_size(0);
    TALLY_SPACE tally_t tally;
    clear(&tally);
    WAIT_FOR_SHARERS();

    const uint loads = length / SIMD;
#ifdef ACCESS_STRIDED
    add_loads(&tally, (global const load_t *)input, item, items, loads);
#else
    const uint chunk = (loads + items - 1) / items;
    add_loads(&tally, (global const load_t *)input, item * chunk, 1, min((item + 1) * chunk, loads));
#endif
    for (uint at = loads * SIMD + item; at < length; at += items)
        add_bytes(&tally, input[at], 1);
    WAIT_FOR_SHARERS();

#ifdef MERGE_ATOMIC
    for (uint bin = SHARER; bin < 256; bin += SHARERS)
        atomic_add(&out[bin], total(&tally, bin));
    for (uint bin = item; bin < 256; bin += items)
        next_out[bin] = 0;
#else
    for (uint bin = SHARER; bin < 256; bin += SHARERS)
        out[item / SHARERS * 256 + bin] = total(&tally, bin);
#endif
}

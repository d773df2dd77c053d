/* Each work-item counts one contiguous chunk of the input in NUM_HIST private tables.
 * `out` receives 256 counts for each work-item, or with ACCUM_SMEM the 256 bins themselves. */
#if defined(COMPUTE_UNITS) && (defined(INTELFPGA_CL) || defined(ALTERA_CL))
__attribute__((num_compute_units(COMPUTE_UNITS)))
#endif
kernel void count(global const uchar *restrict input, uint length, global uint *restrict out) {
    const uint item = get_global_id(0), items = get_global_size(0);

    uint tables[NUM_HIST][HIST_SIZE];
    for (uint bin = 0; bin < 256; bin++) {
#pragma unroll
        for (uint table = 0; table < NUM_HIST; table++)
            tables[table][bin] = 0;
    }

    /* Successive bytes go to successive tables, so that equal ones do not wait for each other. */
    const uint chunk = length / items / NUM_HIST * NUM_HIST;
    global const uchar *next = input + item * chunk;
#pragma unroll UNROLL_FACTOR
    for (uint done = 0; done < chunk; done += NUM_HIST, next += NUM_HIST) {
#pragma unroll
        for (uint table = 0; table < NUM_HIST; table++)
            tables[table][next[table]]++;
    }
    /* What did not divide evenly. */
    for (uint at = items * chunk + item; at < length; at += items)
        tables[0][input[at]]++;

    for (uint bin = 0; bin < 256; bin++) {
#pragma unroll
        for (uint table = 1; table < NUM_HIST; table++)
            tables[0][bin] += tables[table][bin];
    }

#if ACCUM_SMEM
    local uint merged[256];
    for (uint bin = item; bin < 256; bin += items)
        merged[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = 0; bin < 256; bin++)
        atomic_add(&merged[bin], tables[0][bin]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = item; bin < 256; bin += items)
        out[bin] = merged[bin];
#else
    for (uint bin = 0; bin < 256; bin++)
        out[item * 256 + bin] = tables[0][bin];
#endif
}

/* One work-item adds up the partial histograms. */
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void merge(global const uint *restrict partials, uint length, global uint *restrict bins) {
    uint sums[256];
    for (uint bin = 0; bin < 256; bin++)
        sums[bin] = 0;
    for (global const uint *partial = partials; partial < partials + length; partial += 256)
        for (uint bin = 0; bin < 256; bin++)
            sums[bin] += partial[bin];
    for (uint bin = 0; bin < 256; bin++)
        bins[bin] = sums[bin];
}

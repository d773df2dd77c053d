/* Each of 256 work-items adds up one bin of the partial histograms. */
kernel void merge(global const uint *restrict partials, uint length, global uint *restrict bins) {
    const uint bin = get_global_id(0);
    uint sum = 0;
    for (global const uint *partial = partials; partial < partials + length; partial += 256)
        sum += partial[bin];
    bins[bin] = sum;
}

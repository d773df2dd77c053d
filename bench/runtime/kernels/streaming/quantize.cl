__kernel void quantize(__global short *out, __global const float *in, float scale, uint n) {
    uint i = get_global_id(0);
    if (i >= n)
        return;
    out[i] = convert_short_sat_rte(in[i] * scale);
}

__kernel void fir(__global float *out, __global const float *in, __global const float *taps, int tap_count, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float sum = 0;
    for (int k = 0; k < tap_count; k++)
        if (i - k >= 0)
            sum += taps[k] * in[i - k];
    out[i] = sum;
}

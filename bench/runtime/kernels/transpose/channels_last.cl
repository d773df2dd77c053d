__kernel void channels_last(__global float *out, __global const float *in, int pixels, int channels) {
    int i = get_global_id(0);
    if (i < pixels * channels)
        out[i] = in[i % channels * pixels + i / channels];
}

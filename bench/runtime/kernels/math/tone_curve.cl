__kernel void tone_curve(__global float *out, __global const float *in) {
    int i = get_global_id(0);
    if (in[i] <= 0.0031308f)
        out[i] = 12.92f * in[i];
    else
        out[i] = 1.055f * pow(in[i], 1 / 2.4f) - 0.055f;
}

__kernel void polynomial(__global float16 *out, __global const float16 *in, __constant float *coefficients, int terms) {
    float16 x = in[get_global_id(0)];
    float16 sum = 0;
    for (int k = 0; k < terms; k++)
        sum = mad(sum, x, (float16)coefficients[k]);
    out[get_global_id(0)] = sum;
}

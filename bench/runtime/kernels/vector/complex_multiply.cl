__kernel void complex_multiply(__global float2 *out, __global const float2 *left, __global const float2 *right) {
    int i = get_global_id(0);
    float2 a = left[i];
    float2 b = right[i];
    out[i] = (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

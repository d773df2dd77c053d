__kernel void half_storage(__global half *out, __global const half *x, __global const half *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        vstore_half(0.5f * vload_half(i, x) + vload_half(i, y), i, out);
}

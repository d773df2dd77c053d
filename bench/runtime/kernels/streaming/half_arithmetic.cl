#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__kernel void half_arithmetic(__global half *out, __global const half *x, __global const half *y, int n) {
    int i = get_global_id(0);
    if (i < n)
        out[i] = (half)0.5f * x[i] + y[i];
}

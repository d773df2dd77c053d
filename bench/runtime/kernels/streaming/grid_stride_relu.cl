__kernel void grid_stride_relu(__global float *out, __global const float *in, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        out[i] = in[i] > 0 ? in[i] : 0.01f * in[i];
}

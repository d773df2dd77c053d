__kernel void gather(__global float *out, __global const int *indices, __global const float *table) {
    size_t i = get_global_id(0);
    out[i] = table[indices[i]];
}

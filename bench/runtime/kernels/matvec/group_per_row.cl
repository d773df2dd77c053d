__kernel void group_per_row(__global float *y, __global const float *a, __global const float *x, uint n,
                            __local float *partial) {
    __global const float *row = a + get_group_id(0) * n;
    uint lid = get_local_id(0);
    float sum = 0;
    for (uint k = lid; k < n; k += get_local_size(0))
        sum += row[k] * x[k];
    partial[lid] = sum;
    for (uint stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < stride)
            partial[lid] += partial[lid + stride];
    }
    if (lid == 0)
        y[get_group_id(0)] = partial[0];
}

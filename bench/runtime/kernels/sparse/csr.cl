__kernel void csr(__global float *y, __global const int *offsets, __global const int *columns,
                  __global const float *values, __global const float *x, int rows) {
    int row = get_global_id(0);
    if (row < rows) {
        float sum = 0;
        for (int k = offsets[row]; k < offsets[row + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[row] = sum;
    }
}

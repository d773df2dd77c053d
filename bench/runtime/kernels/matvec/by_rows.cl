__kernel void by_rows(__global float *y, __global const float *a, __global const float *x, int n) {
    int row = get_global_id(0);
    if (row < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * x[k];
        y[row] = sum;
    }
}

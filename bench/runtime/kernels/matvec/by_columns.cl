__kernel void by_columns(__global float *y, __global const float *a, __global const float *x, int n) {
    int column = get_global_id(0);
    if (column < n) {
        float sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[k * n + column] * x[k];
        y[column] = sum;
    }
}

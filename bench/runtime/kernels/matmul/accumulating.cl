__kernel void accumulating(__global double *c, __global const double *a, __global const double *b, int n) {
    int j = get_global_id(0);
    int i = get_global_id(1);
    if (i < n && j < n) {
        c[i * n + j] *= 0.5;
        for (int k = 0; k < n; k++)
            c[i * n + j] += 1.5 * a[i * n + k] * b[k * n + j];
    }
}

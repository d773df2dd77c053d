__kernel void heat_3d(__global double *out, __global const double *in, int n) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    int z = get_global_id(2);
    int i = (z * n + y) * n + x;
    if (x == 0 || y == 0 || z == 0 || x == n - 1 || y == n - 1 || z == n - 1) {
        out[i] = in[i];
        return;
    }
    double around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n];
    out[i] = in[i] + 0.125 * (around - 6 * in[i]);
}

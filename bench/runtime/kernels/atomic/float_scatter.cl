void add_float(volatile __global float *cell, float value) {
    uint seen = as_uint(*cell);
    uint expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg((volatile __global uint *)cell, expected, as_uint(as_float(expected) + value));
    } while (seen != expected);
}

__kernel void float_scatter(__global float *grid, __global const int *cells, __global const float *charges, int n) {
    int i = get_global_id(0);
    if (i < n)
        add_float(&grid[cells[i]], charges[i]);
}

__kernel void count_and_max(__global int *count, __global int *largest, __global const int *in) {
    int value = in[get_global_id(0)];
    if (value % 3 == 0)
        atomic_inc(count);
    atomic_max(largest, value);
}

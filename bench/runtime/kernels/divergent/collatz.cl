__kernel void collatz(__global int *out) {
    ulong value = get_global_id(0) + 1;
    int steps = 0;
    while (value != 1) {
        if (value & 1)
            value = 3 * value + 1;
        else
            value >>= 1;
        steps++;
    }
    out[get_global_id(0)] = steps;
}

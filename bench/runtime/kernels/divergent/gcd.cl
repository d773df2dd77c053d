__kernel void gcd(__global uint *out, __global const uint *first, __global const uint *second, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint a = first[i];
    uint b = second[i];
    while (b != 0) {
        uint rest = a % b;
        a = b;
        b = rest;
    }
    out[i] = a;
}

__kernel void apply(__global real *out, __global const real *first, __global const real *second) {
    size_t i = get_global_id(0);
    real x = first[i];
    real y = second[i];
    int n = (int)ceil(y);
    real extra = 0;
    int exponent = 0;
    real result = CALL;
    out[i] = result + extra + exponent;
}

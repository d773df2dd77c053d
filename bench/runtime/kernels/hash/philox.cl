__kernel void philox(__global uint2 *out, uint key, uint n) {
    uint i = get_global_id(0);
    uint2 state = (uint2)(i, 0);
    for (int round = 0; round < 10; round++) {
        state = (uint2)(mul_hi(state.x, 0xd256d193u) ^ state.y ^ key, state.x * 0xd256d193u);
        key += 0x9e3779b9;
    }
    if (i < n)
        out[i] = state;
}

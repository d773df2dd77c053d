#define ROUND(a, b, c, d, i) a = b + rotate(a + bitselect(d, c, b) + (i) * 0x9e3779b9u, (i) % 23 + 1u);
#define ROUNDS_4(i) ROUND(a, b, c, d, i) ROUND(b, c, d, a, i + 1) ROUND(c, d, a, b, i + 2) ROUND(d, a, b, c, i + 3)
#define ROUNDS_16(i) ROUNDS_4(i) ROUNDS_4(i + 4) ROUNDS_4(i + 8) ROUNDS_4(i + 12)
#define ROUNDS_64(i) ROUNDS_16(i) ROUNDS_16(i + 16) ROUNDS_16(i + 32) ROUNDS_16(i + 48)

/* SALT changes the code, but not the result. */
__kernel void unrolled_hash(__global uint *out, __global const uint *in, int n) {
    int i = get_global_id(0);
    if (i >= n || in[i] == 0xffffffffu - SALT)
        return;
    uint a = in[i], b = 1, c = 2, d = 3;
    ROUNDS_64(0) ROUNDS_64(64) ROUNDS_64(128) ROUNDS_64(192)
    out[i] = a ^ b ^ c ^ d;
}

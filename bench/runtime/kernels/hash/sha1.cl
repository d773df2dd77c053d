__kernel void sha1(__global uint *digests, __global const uint *blocks) {
    uint id = get_global_id(0);
    uint w[16];
    for (int i = 0; i < 16; i++)
        w[i] = blocks[16 * id + i];
    uint a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476, e = 0xc3d2e1f0;
#pragma unroll
    for (int t = 0; t < 80; t++) {
        if (t >= 16)
            w[t & 15] = rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 1u);
        uint mixed;
        if (t < 20)
            mixed = bitselect(d, c, b) + 0x5a827999;
        else if (t < 40)
            mixed = (b ^ c ^ d) + 0x6ed9eba1;
        else if (t < 60)
            mixed = bitselect(b, c, b ^ d) + 0x8f1bbcdc;
        else
            mixed = (b ^ c ^ d) + 0xca62c1d6;
        uint next = rotate(a, 5u) + mixed + e + w[t & 15];
        e = d;
        d = c;
        c = rotate(b, 30u);
        b = a;
        a = next;
    }
    digests[5 * id] = a + 0x67452301;
    digests[5 * id + 1] = b + 0xefcdab89;
    digests[5 * id + 2] = c + 0x98badcfe;
    digests[5 * id + 3] = d + 0x10325476;
    digests[5 * id + 4] = e + 0xc3d2e1f0;
}

__kernel void mix_64(__global ulong *out, __global const ulong *keys) {
    ulong hash = keys[get_global_id(0)];
    hash = (hash ^ hash >> 33) * 0xff51afd7ed558ccdUL;
    hash = (hash ^ hash >> 33) * 0xc4ceb9fe1a85ec53UL;
    out[get_global_id(0)] = hash ^ hash >> 33;
}

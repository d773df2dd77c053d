__kernel void bitonic_sort(__global int *out, __global const int *in, __local int *keys) {
    uint lid = get_local_id(0);
    keys[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= get_local_size(0); size <<= 1) {
        for (uint distance = size >> 1; distance > 0; distance >>= 1) {
            uint partner = lid ^ distance;
            if (partner > lid) {
                int mine = keys[lid];
                int theirs = keys[partner];
                if ((mine > theirs) == ((lid & size) == 0)) {
                    keys[lid] = theirs;
                    keys[partner] = mine;
                }
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    out[get_global_id(0)] = keys[lid];
}

#define TILE 16

__kernel void through_tile(__global float *out, __global const float *in, int width, int height) {
    __local float tile[TILE][TILE + 1];
    uint lx = get_local_id(0);
    uint ly = get_local_id(1);
    tile[ly][lx] = in[get_global_id(1) * width + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * TILE + ly) * height + get_group_id(1) * TILE + lx] = tile[lx][ly];
}

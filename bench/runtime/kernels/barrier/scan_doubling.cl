#define GROUP 256

__kernel void scan_doubling(__global int *out, __global const int *in) {
    __local int sums[GROUP];
    int lid = get_local_id(0);
    sums[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < GROUP; distance *= 2) {
        int before = lid >= distance ? sums[lid - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lid] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = sums[lid];
}

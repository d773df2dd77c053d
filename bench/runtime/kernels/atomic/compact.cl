/* The order of the kept values is open, so each group reports their sum. */
__kernel void compact(__global int *sums, __global const int *in, int n) {
    __local int kept[256];
    __local int count;
    int i = get_global_id(0);
    if (get_local_id(0) == 0)
        count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n && in[i] % 2)
        kept[atomic_inc(&count)] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (int k = 0; k < count; k++)
            sum += kept[k];
        sums[get_group_id(0)] = sum;
    }
}

__kernel void shuffle_sum(__global int *sums, __global const int *in) {
    __local int total;
    if (get_local_id(0) == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = in[get_global_id(0)];
    for (uint distance = get_max_sub_group_size() / 2; distance > 0; distance /= 2)
        sum += sub_group_shuffle_xor(sum, distance);
    if (get_sub_group_local_id() == 0)
        atomic_add(&total, sum);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = total;
}

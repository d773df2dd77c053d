__kernel void sub_group_sum(__global int *sums, __global const int *in) {
    __local int partial[128];
    int sum = sub_group_reduce_add(in[get_global_id(0)]);
    if (get_sub_group_local_id() == 0)
        partial[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        for (uint i = 1; i < get_num_sub_groups(); i++)
            sum += partial[i];
        sums[get_group_id(0)] = sum;
    }
}

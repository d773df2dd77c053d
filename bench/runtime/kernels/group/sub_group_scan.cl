__kernel void sub_group_scan(__global int *ranks, __global const int *in) {
    __local int totals[128];
    int positive = in[get_global_id(0)] > 0;
    int rank = sub_group_scan_exclusive_add(positive);
    if (get_sub_group_local_id() == get_sub_group_size() - 1)
        totals[get_sub_group_id()] = rank + positive;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = 0; i < get_sub_group_id(); i++)
        rank += totals[i];
    ranks[get_global_id(0)] = rank;
}

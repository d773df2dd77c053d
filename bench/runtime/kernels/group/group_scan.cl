__kernel void group_scan(__global int *ranks, __global const int *in) {
    ranks[get_global_id(0)] = work_group_scan_exclusive_add(in[get_global_id(0)] > 0 ? 1 : 0);
}

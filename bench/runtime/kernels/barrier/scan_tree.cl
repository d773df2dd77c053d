__kernel void scan_tree(__global int *out, __global const int *in, __local int *tree) {
    int lid = get_local_id(0);
    int gid = get_global_id(0);
    int n = 2 * get_local_size(0);
    tree[2 * lid] = in[2 * gid];
    tree[2 * lid + 1] = in[2 * gid + 1];
    int span = 1;
    for (int active = n / 2; active > 0; active /= 2, span *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active)
            tree[span * (2 * lid + 2) - 1] += tree[span * (2 * lid + 1) - 1];
    }
    if (lid == 0)
        tree[n - 1] = 0;
    for (int active = 1; active < n; active *= 2) {
        span /= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < active) {
            int left = span * (2 * lid + 1) - 1;
            int carried = tree[left];
            tree[left] = tree[left + span];
            tree[left + span] += carried;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2 * gid] = tree[2 * lid];
    out[2 * gid + 1] = tree[2 * lid + 1];
}

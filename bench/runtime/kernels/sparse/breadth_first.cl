__kernel void breadth_first(__global uchar *next_frontier, __global const int *offsets, __global const int *edges,
                            __global const int *levels, int level, int nodes) {
    int node = get_global_id(0);
    if (node < nodes && levels[node] == level)
        for (int k = offsets[node]; k < offsets[node + 1]; k++)
            if (levels[edges[k]] > level)
                next_frontier[edges[k]] = 1;
}

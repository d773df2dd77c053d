__kernel void most_common(__global int *out, __global const uchar *votes, int voters, int n) {
    int id = get_global_id(0);
    if (id >= n)
        return;
    int counts[32] = {0};
    for (int k = 0; k < voters; k++)
        counts[votes[k * n + id]]++;
    int most = 0;
    for (int i = 0; i < 32; i++)
        most = max(most, counts[i]);
    out[id] = most;
}

__kernel void binary_search(__global int *out, __global const int *queries, __global const int *keys, int key_count,
                            int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    int wanted = queries[i];
    int low = 0;
    int high = key_count - 1;
    int found = -1;
    while (low <= high) {
        int middle = (low + high) / 2;
        if (keys[middle] == wanted) {
            found = middle;
            break;
        }
        if (keys[middle] < wanted)
            low = middle + 1;
        else
            high = middle - 1;
    }
    out[i] = found;
}

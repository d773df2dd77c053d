#define LONGEST 32

__kernel void edit_distance(__global int *out, __global const uchar *words, __constant uchar *query, int length) {
    int id = get_global_id(0);
    int cost[LONGEST + 1];
    for (int j = 0; j <= length; j++)
        cost[j] = j;
    for (int i = 0; i < length; i++) {
        uchar letter = words[id * length + i];
        int diagonal = cost[0]++;
        for (int j = 1; j <= length; j++) {
            int above = cost[j];
            cost[j] = min(min(above, cost[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = above;
        }
    }
    out[id] = cost[length];
}

#define GROUP 16
#define EACH 4
#define BLOCK (GROUP * EACH)

__kernel __attribute__((reqd_work_group_size(GROUP, GROUP, 1))) void
register_blocked(__global float *c, __global const float *a, __global const float *b, int n) {
    __local float a_tile[BLOCK][GROUP];
    __local float b_tile[GROUP][BLOCK];
    int lx = get_local_id(0);
    int ly = get_local_id(1);
    int left = get_group_id(0) * BLOCK;
    int top = get_group_id(1) * BLOCK;
    float sums[EACH][EACH] = {{0}};
    for (int start = 0; start < n; start += GROUP) {
        for (int i = 0; i < EACH; i++) {
            a_tile[ly + i * GROUP][lx] = a[(top + ly + i * GROUP) * n + start + lx];
            b_tile[ly][lx + i * GROUP] = b[(start + ly) * n + left + lx + i * GROUP];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < GROUP; k++)
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++)
                    sums[i][j] += a_tile[ly + i * GROUP][k] * b_tile[k][lx + j * GROUP];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < EACH; i++)
        for (int j = 0; j < EACH; j++)
            c[(top + ly + i * GROUP) * n + left + lx + j * GROUP] = sums[i][j];
}

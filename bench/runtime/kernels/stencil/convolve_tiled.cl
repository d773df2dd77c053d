#define TILE 16
#define RADIUS 2
#define SPAN (TILE + 2 * RADIUS)

__kernel void convolve_tiled(__global float *out, __global const float *in, __constant float *weights, int width,
                             int height) {
    __local float tile[SPAN][SPAN];
    int lx = get_local_id(0);
    int ly = get_local_id(1);
    int left = get_group_id(0) * TILE;
    int top = get_group_id(1) * TILE;
    for (int j = ly; j < SPAN; j += TILE)
        for (int i = lx; i < SPAN; i += TILE)
            tile[j][i] = in[clamp(top + j - RADIUS, 0, height - 1) * width + clamp(left + i - RADIUS, 0, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + lx >= width || top + ly >= height)
        return;
    float sum = 0;
    for (int j = 0; j <= 2 * RADIUS; j++)
        for (int i = 0; i <= 2 * RADIUS; i++)
            sum += weights[j * (2 * RADIUS + 1) + i] * tile[ly + j][lx + i];
    out[(top + ly) * width + left + lx] = sum;
}

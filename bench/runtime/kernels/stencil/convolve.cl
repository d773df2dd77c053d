__kernel void convolve(__global float *out, __global const float *in, __constant float *weights, int width, int height,
                       int radius) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++) {
        for (int dx = -radius; dx <= radius; dx++) {
            int column = clamp(x + dx, 0, width - 1);
            int row = clamp(y + dy, 0, height - 1);
            sum += weights[(dy + radius) * (2 * radius + 1) + dx + radius] * in[row * width + column];
        }
    }
    out[y * width + x] = sum;
}

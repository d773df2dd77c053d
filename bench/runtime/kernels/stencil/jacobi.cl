__kernel void jacobi(__global float *out, __global const float *in, int width, int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= 1 && x < width - 1 && y >= 1 && y < height - 1)
        out[y * width + x] = 0.2f * (in[y * width + x] + in[y * width + x - 1] + in[y * width + x + 1] +
                                     in[(y - 1) * width + x] + in[(y + 1) * width + x]);
}

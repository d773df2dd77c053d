kernel void product(global const float *a, global const float *b, global float *c, int n) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

kernel void reduce(global const int *values, global int *sums, local int *partial, int n) {
    int id = get_local_id(0);
    int sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += values[i];
    partial[id] = sum;
    for (int distance = get_local_size(0) / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < distance)
            partial[id] += partial[id + distance];
    }
    if (id == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void blur(global const float *in, global float *out, int width, int height) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    out[y * width + x] = sum / 25;
}

kernel void idle(global int *data) {
}

#define GROUP 128

float combine(__local float *scratch, float value, bool take_max) {
    int lid = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    scratch[lid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = GROUP / 2; stride > 0; stride /= 2) {
        if (lid < stride)
            scratch[lid] = take_max ? fmax(scratch[lid], scratch[lid + stride]) : scratch[lid] + scratch[lid + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return scratch[0];
}

/* Scaled so that a row's mean is 1. */
__kernel void softmax(__global float *out, __global const float *in, int width) {
    __local float scratch[GROUP];
    in += get_group_id(0) * width;
    out += get_group_id(0) * width;
    float largest = -INFINITY;
    for (int i = get_local_id(0); i < width; i += GROUP)
        largest = fmax(largest, in[i]);
    largest = combine(scratch, largest, true);
    float sum = 0;
    for (int i = get_local_id(0); i < width; i += GROUP)
        sum += out[i] = exp(in[i] - largest);
    float scale = width / combine(scratch, sum, false);
    for (int i = get_local_id(0); i < width; i += GROUP)
        out[i] *= scale;
}

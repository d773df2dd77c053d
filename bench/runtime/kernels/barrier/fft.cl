#define POINTS 256

__kernel void fft(__global float2 *out, __global const float2 *in) {
    __local float2 data[POINTS];
    int lid = get_local_id(0);
    int base = get_group_id(0) * POINTS;
    data[lid] = in[base + lid];
    data[lid + POINTS / 2] = in[base + lid + POINTS / 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int span = 1; span < POINTS; span *= 2) {
        int k = lid & (span - 1);
        float angle = -M_PI_F * k / span;
        float c = cos(angle);
        float s = sin(angle);
        float2 even = data[lid];
        float2 odd = data[lid + POINTS / 2];
        odd = (float2)(odd.x * c - odd.y * s, odd.x * s + odd.y * c);
        barrier(CLK_LOCAL_MEM_FENCE);
        data[2 * lid - k] = even + odd;
        data[2 * lid - k + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[base + lid] = data[lid];
    out[base + lid + POINTS / 2] = data[lid + POINTS / 2];
}

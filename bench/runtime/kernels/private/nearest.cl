#define KEPT 8

__kernel void nearest(__global float *out, __global const float *queries, __global const float *points, int count,
                      int n) {
    int id = get_global_id(0);
    if (id >= n)
        return;
    float best[KEPT];
    for (int i = 0; i < KEPT; i++)
        best[i] = MAXFLOAT;
    for (int k = 0; k < count; k++) {
        float distance = fabs(queries[id] - points[k]);
        if (distance >= best[KEPT - 1])
            continue;
        int i = KEPT - 1;
        for (; i > 0 && best[i - 1] > distance; i--)
            best[i] = best[i - 1];
        best[i] = distance;
    }
    out[id] = best[KEPT - 1];
}

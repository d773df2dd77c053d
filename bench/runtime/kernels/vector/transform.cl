__kernel void transform(__global float4 *out, __global const float4 *points, __constant float4 *matrix, int n) {
    int i = get_global_id(0);
    if (i < n) {
        float4 p = points[i];
        out[i] = (float4)(dot(matrix[0], p), dot(matrix[1], p), dot(matrix[2], p), dot(matrix[3], p));
    }
}

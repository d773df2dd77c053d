__kernel void normals(__global float *out, __global const float *first, __global const float *second, int n) {
    int i = get_global_id(0);
    if (i < n)
        vstore3(normalize(cross(vload3(i, first), vload3(i, second))), i, out);
}

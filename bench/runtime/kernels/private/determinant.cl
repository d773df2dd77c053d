#define N 4

__kernel void determinant(__global float *out, __global const float *matrices) {
    float m[N][N];
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            m[i][j] = matrices[(get_global_id(0) * N + i) * N + j];
    float product = 1;
    for (int k = 0; k < N; k++) {
        int pivot = k;
        for (int i = k + 1; i < N; i++)
            if (fabs(m[i][k]) > fabs(m[pivot][k]))
                pivot = i;
        if (pivot != k) {
            product = -product;
            for (int j = 0; j < N; j++) {
                float moved = m[k][j];
                m[k][j] = m[pivot][j];
                m[pivot][j] = moved;
            }
        }
        product *= m[k][k];
        for (int i = k + 1; i < N; i++) {
            float factor = m[i][k] / m[k][k];
            for (int j = k + 1; j < N; j++)
                m[i][j] -= factor * m[k][j];
        }
    }
    out[get_global_id(0)] = product;
}

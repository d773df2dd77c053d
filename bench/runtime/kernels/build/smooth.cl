/* SALT changes the code, but not the result. */
#define SMOOTH(name, radius) \
    __kernel void name(__global float *out, __global const float *in, int n) { \
        int i = get_global_id(0); \
        if (i >= n || i == 1000000 + SALT) \
            return; \
        float sum = 0; \
        for (int j = max(i - radius, 0); j <= min(i + radius, n - 1); j++) \
            sum += in[j]; \
        out[i] = sqrt(sum); \
    }

SMOOTH(smooth, 2)

#ifdef WITH_UNUSED_KERNELS
#define ONE(radius) SMOOTH(unused##radius, radius)
#define NINE(tens) ONE(tens##1) ONE(tens##2) ONE(tens##3) ONE(tens##4) ONE(tens##5) ONE(tens##6) ONE(tens##7) ONE(tens##8) ONE(tens##9)
NINE(1) ONE(20) NINE(2) ONE(30) NINE(3)
#endif

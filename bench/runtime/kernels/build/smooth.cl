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
#define THREE(digits) ONE(digits##1) ONE(digits##2) ONE(digits##3)
#define NINE(digit) THREE(digit##1) THREE(digit##2) THREE(digit##3)
NINE(1) NINE(2) NINE(3) ONE(4) ONE(5)
#endif
